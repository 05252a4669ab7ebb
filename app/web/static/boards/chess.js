// The chess board, for replays. The layout gives each square's file and rank.

import { svg } from "../dom.js";
import { PIECE_NAMES, chessman, sideOf } from "./chessmen.js";
import { slide } from "./motion.js";

const SIZE = 50;

export function draw({ layout, frame, sides, flipped, spot, animate }) {
  function corner(name) {
    const [file, rank] = layout[name];
    return flipped ? [SIZE * (7 - file), SIZE * rank] : [SIZE * file, SIZE * (7 - rank)];
  }

  function square([name, [file, rank]]) {
    const [[x, y], letter] = [corner(name), frame.pieces[name]];
    const label = letter ? `${name}, ${sides[sideOf(letter)]} ${PIECE_NAMES[letter.toLowerCase()]}` : name;
    return svg(
      "g",
      { ...spot(name, label, "square", (file + rank) % 2 ? "pale" : "dark", frame.check === name && "check"), transform: `translate(${x} ${y})` },
      svg("rect", { width: SIZE, height: SIZE }),
      x === 0 && svg("text", { x: 2, y: 10 }, name[1]),
      y === 7 * SIZE && svg("text", { x: SIZE - 7, y: SIZE - 2.5 }, name[0]),
    );
  }

  function piece([name, letter]) {
    const [[x, y], shape] = [corner(name), chessman(letter)];
    if (animate && frame.last?.path.at(-1) === name) {
      slide(shape, frame.last.path.map(corner).map(([left, top]) => [left - x, top - y]));
    }
    return svg("g", { transform: `translate(${x + SIZE / 2} ${y + SIZE - 5})` }, shape);
  }

  return svg(
    "svg",
    { class: "chess", viewBox: `0 0 ${8 * SIZE} ${8 * SIZE}` },
    Object.entries(layout).map(square),
    svg("g", { class: "pieces" }, Object.entries(frame.pieces).map(piece)),
  );
}
