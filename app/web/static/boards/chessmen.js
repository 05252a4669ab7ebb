// Chess pieces as shapes, since fonts differ in whether and how they draw them. Each stands on (0, 0), 40 units tall.

import { svg } from "../dom.js";

const FOOT = "M-12 0v-2.5q0-2.5 3-2.5h18q3 0 3 2.5V0Z";
const SHAPES = {
  p: "M-8-5q5-5 5-12h-3.5v-2.5h3.3a6 6 0 1 1 6.4 0h3.3v2.5H3q0 7 5 12Z",
  r: "M-8.5-5l2-18-3.5-3v-8h4.5v3.5h3.3V-34h4.4v3.5h3.3V-34H10v8l-3.5 3 2 18ZM-6.5-23h13",
  n: "M-8-5q0-7 7-14-3-1-6 1l-3 2q-4-1-4-4l7-11 1-5 4 3q13 1 12 28ZM-5.5-27.5l.6-.6",
  b: "M-8-5q4-4 4-9h-3v-2.5h2.5q-8-8 4.5-17.5a2.3 2.3 0 1 1 .1 0q12.4 9.5 4.4 17.5H7v2.5H4q0 5 4 9ZM3-28l-3.5 6",
  q: "M-8.5-5q2-5 1-9l-6-17 7 8-.5-13 4.8 11L0-39l2.2 14L7-36l-.5 13 7-8-6 17q-1 4 1 9ZM-7.5-13.5h15",
  k: "M-8.5-5l1-8q-7-7-4.5-12 3-5 10.3-1.5V-33h-3.5v-3.4h3.5V-40h3.4v3.6h3.5v3.4H1.7v6.5Q9-30 12-25q2.5 5-4.5 12l1 8ZM-7.5-13h15M0-25v12",
};
export const PIECE_NAMES = { p: "pawn", r: "rook", n: "knight", b: "bishop", q: "queen", k: "king" };

/** Capitals are White's. */
export const sideOf = (letter) => (letter === letter.toUpperCase() ? 0 : 1);

export const chessman = (letter) =>
  svg("path", { class: `chessman side-${sideOf(letter)}`, d: SHAPES[letter.toLowerCase()] + FOOT });
