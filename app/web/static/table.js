// What the play page and the replay page share: the players' plates and the list of moves.

import { button, classes, fill, html } from "./dom.js";
import { decimal } from "./format.js";

export const CHANCE = -1; // as the side of a move
const MOST_ROWS = 250; // of the list of moves, around the present one

const plate = (game, side, name, remark, isToMove) =>
  html(
    "div",
    { class: classes("plate", isToMove && "to-move") },
    html("span", { class: `swatch ${game} side-${side}` }),
    html("strong", {}, name),
    html("span", { class: "quiet" }, remark),
  );

/** One seat's plate goes `near` the viewer, and all the others `far`. A lone player's has the score. */
export function showPlates({ far, near }, { game, sides, frame }, names, nearSide, isOver) {
  const remark = (side) => (frame.score === undefined ? sides[side] : `Score ${decimal(frame.score)}`);
  const plates = sides.map((_, side) => plate(game, side, names[side], remark(side), !isOver && frame.turn === side));
  fill(far, plates.toSpliced(nearSide, 1));
  fill(near, plates[nearSide]);
}

/**
 * A row for each turn of all the seats, in which one may move more than once.
 * Chance goes with who moved last, or else with a lone player's next move.
 */
export function showMoves(list, moves, seats, { current = moves.length, openingPlies = 0, goTo } = {}) {
  const turns = [];
  let [column, currentRow] = [0, 0];
  moves.forEach(({ side }, index) => {
    const beginsRow = seats === 1 ? moves[index - 1]?.side === 0 : side !== CHANCE && side < column;
    if (!index || beginsRow) turns.push(Array.from({ length: seats }, () => []));
    if (side !== CHANCE) column = side;
    turns.at(-1)[column].push(index);
    if (index < current) currentRow = turns.length;
  });

  function move(index) {
    const { name, side } = moves[index];
    const look = { class: classes("move", side === CHANCE && "chance", index + 1 === current && "current", index < openingPlies && "opening") };
    return goTo ? button(name, () => goTo(index + 1), { ...look, tabindex: -1 }) : html("span", look, name);
  }

  const first = Math.max(0, Math.min(currentRow - MOST_ROWS / 2, turns.length - MOST_ROWS));
  list.style.setProperty("--seats", seats);
  list.style.counterReset = `turn ${first}`;
  fill(list, turns.slice(first, first + MOST_ROWS).map((row) => html("li", {}, row.map((own) => html("span", {}, own.map(move))))));
  const shown = list.querySelector(".current");
  list.scrollTop = shown ? shown.offsetTop - list.clientHeight / 2 : 0;
}
