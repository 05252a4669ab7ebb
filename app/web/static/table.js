// What the play page and the replay page share: the players' plates and the list of moves.

import { button, classes, fill, html } from "./dom.js";

export const plate = (game, sides, side, name, isToMove) =>
  html(
    "div",
    { class: classes("plate", isToMove && "to-move") },
    html("span", { class: `swatch ${game} side-${side}` }),
    html("strong", {}, name),
    html("span", { class: "quiet" }, sides[side]),
  );

/** A row for each turn of both sides, in which a side may move more than once. */
export function showMoves(list, moves, { current = moves.length, openingPlies = 0, goTo } = {}) {
  const turns = [];
  moves.forEach(({ text, side }, index) => {
    if (!index || (side === 0 && moves[index - 1].side === 1)) turns.push([[], []]);
    const look = { class: classes("move", index + 1 === current && "current", index < openingPlies && "opening") };
    turns.at(-1)[side].push(goTo ? button(text, () => goTo(index + 1), { ...look, tabindex: -1 }) : html("span", look, text));
  });
  fill(list, turns.map((sides) => html("li", {}, sides.map((own) => html("span", {}, own)))));
  const shown = list.querySelector(".current");
  list.scrollTop = shown ? shown.offsetTop - list.clientHeight / 2 : 0;
}
