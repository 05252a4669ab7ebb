// Buttons for the moves that have no place of their own on a board.

import { html } from "../dom.js";

export const BUTTON = "move:"; // begins the name of such a move's spot

const mostRows = {}; // of each game's buttons so far, so that what lies below them stays put

/** Moves such as T1-a and T1-b share a row, which is headed T1. */
function inRows(choices) {
  const parts = choices.map(({ name }) => name.match(/^(.+)-([^-]+)$/));
  const headings = new Set(parts.map((found) => found?.[1]));
  if (headings.has(undefined) || 2 * headings.size > choices.length) return [["", choices]];
  const row = (heading) => choices.flatMap((choice, index) => (parts[index][1] === heading ? { ...choice, label: parts[index][2] } : []));
  return [...headings].map((heading) => [heading, row(heading)]);
}

/** A game with only a few moves shows them all, so that each keeps its place. `more` gives a button further attributes. */
export function moveButtons({ game, layout, choices, spot, hasPerson }, more = () => ({})) {
  const offered = choices.filter(({ path }) => path[0].startsWith(BUTTON));
  const button = (choice) => html("span", { ...spot(choice.path[0], choice.name, "button"), ...more(choice) }, choice.label ?? choice.name);
  if (hasPerson && layout.buttons.length) {
    const idle = layout.buttons.filter((name) => !offered.some((choice) => choice.name === name)).map((name) => ({ name }));
    const all = [...offered, ...idle].sort((one, other) => layout.buttons.indexOf(one.name) - layout.buttons.indexOf(other.name));
    const shown = (choice) => (choice.path ? button(choice) : html("span", { class: "button idle", "aria-hidden": "true" }, choice.name));
    return html("div", { class: "other-moves few" }, all.map(shown));
  }
  const row = ([heading, own]) => html("div", { class: heading ? "other-moves headed" : "other-moves" }, heading && html("b", {}, heading), own.map(button));
  const rows = inRows(offered);
  mostRows[game] = Math.max(mostRows[game] ?? 0, rows.filter(([heading]) => heading).length);
  return html("div", { class: "move-rows", style: { "--rows": hasPerson ? mostRows[game] : 0 } }, rows.map(row));
}
