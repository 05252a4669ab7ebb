// The board of a game that has only its diagram, which is text. A spot is the button of a move.
//
// A paragraph that is a rectangle of marks or numbers is drawn as tiles, in which a dot is an empty one.

import { classes, fill, html } from "../dom.js";
import { moveButtons } from "./buttons.js";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz";

export const prompt = () => "";

const tallest = {}; // of each game's diagrams so far, in lines, so that what lies below them stays put

/** A paragraph's rows of tiles, with its heading and its columns' letters if it has them. Null if it is mere text. */
function readTiles(paragraph) {
  const lines = paragraph.split("\n");
  const heading = lines[0].endsWith(":") ? lines.shift().slice(0, -1) : "";
  const all = lines.map((line) => (line.includes(" ") ? line.trim().split(/ +/) : [...line]));
  const letters = [all[0], all.at(-1)].find((row) => row?.length > 1 && ALPHABET.startsWith(row.join("")));
  const rows = all.filter((row) => row !== letters);
  const isRectangle = lines.every((line, index) => line.length === lines[0].length && all[index].length === all[0].length);
  const isMarks = rows.flat().every((tile) => /^([.#A-Z]|\d+)$/.test(tile));
  return isRectangle && isMarks && rows.length > (heading ? 0 : 1) ? { heading, rows, letters } : null;
}

/** Equal tiles get the same colour, and a number's moves on as it doubles. */
const hueOf = (tile) => (/^\d+$/.test(tile) ? 75 - 27 * Math.log2(Number(tile) || 1) : 47 * tile.charCodeAt(0));

/** The tiles that differ from those `before` are marked. */
function tiles({ heading, rows, letters }, before = rows) {
  function tile(text, row, column) {
    const look = classes("tile", text === "." && "empty", text === "#" && "solid", text !== before[row]?.[column] && "new");
    return html("span", { class: look, style: { "--hue": hueOf(text), "--length": Math.max(text.length, 2) } }, /[.#]/.test(text) ? "" : text);
  }
  return html(
    "figure",
    { class: "tiles", style: { "--columns": rows[0].length, "--rows": rows.length } },
    heading && html("figcaption", {}, heading),
    rows.map((texts, row) => texts.map((text, column) => tile(text, row, column))),
    letters?.map((letter) => html("small", {}, letter)),
  );
}

const paragraphsOf = (diagram) => diagram.split(/\n\n+/);

/** The first paragraph is the board, and the others stand beside it. */
function tiledPicture(diagram) {
  const [first, ...others] = paragraphsOf(diagram);
  const [board, present] = [html("div", { class: "main" }), readTiles(first)];
  const note = (paragraph) => (readTiles(paragraph) ? tiles(readTiles(paragraph)) : html("p", {}, paragraph));
  const element = html("div", { class: "picture tiled" }, board, others.length > 0 && html("aside", {}, others.map(note)));
  return { element, show: (shown) => fill(board, tiles(readTiles(paragraphsOf(shown)[0]) ?? present, present.rows)) };
}

function textPicture(diagram, { game, choices }) {
  const lines = diagram.split("\n");
  const columns = Math.max(...lines.map((line) => line.length));
  tallest[game] = Math.max(tallest[game] ?? 0, lines.length, ...choices.map(({ preview = "" }) => preview.split("\n").length));
  const element = html("pre", { class: "picture", style: { "--columns": columns, "--rows": tallest[game] } });
  function show(shown) {
    if (element.isConnected) element.style.height = `${element.offsetHeight}px`; // else a button might slip from under the pointer
    element.textContent = shown;
    element.classList.toggle("preview", shown !== diagram);
  }
  return { element, show };
}

export function draw(view) {
  const { diagram } = view.frame.pieces;
  const { element, show } = readTiles(paragraphsOf(diagram)[0]) ? tiledPicture(diagram) : textPicture(diagram, view);
  Object.assign(element, { role: "img", ariaLabel: diagram });
  show(diagram);

  let [isTouch, tapped] = [false, null];
  /** A finger cannot point, so its first tap shows a move, and its second plays it. */
  function previewing({ preview }) {
    function onclick(event) {
      if (!isTouch || tapped === event.currentTarget) return;
      event.stopPropagation();
      tapped?.classList.remove("tapped");
      tapped = event.currentTarget;
      tapped.classList.add("tapped");
      show(preview);
    }
    return {
      onclick,
      onpointerdown: (event) => (isTouch = event.pointerType === "touch"),
      onpointermove: (event) => event.pointerType === "touch" || show(preview),
      onpointerleave: (event) => event.pointerType === "touch" || show(diagram),
      onfocus: (event) => event.target.matches(":focus-visible") && show(preview),
      onblur: () => tapped || show(diagram),
    };
  }

  return html("div", { class: "diagram" }, element, moveButtons(view, (choice) => (choice.preview ? previewing(choice) : {})));
}
