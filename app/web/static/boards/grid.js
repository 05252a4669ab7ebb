// The board of any game with a grid of squares or of hexagons. A spot is a cell's number, or a move's button.

import { classes, html, svg } from "../dom.js";
import { moveButtons } from "./buttons.js";

const SIZE = 100; // between the centres of neighbouring cells
const MARGIN = 46; // for the coordinates
const GOAL_WIDTH = 0.42; // of a coloured edge, in cells
const HEXAGON = [0, 1, 2, 3, 4, 5].map((corner) => [Math.sin, Math.cos].map((part) => (SIZE / Math.sqrt(3)) * part((corner * Math.PI) / 3)));

export const prompt = () => "Choose one of the marked cells.";

/** The centre of a cell, which may lie between others or outside the board. */
const centre = ({ lean }, row, column) => [SIZE * (column + (lean * row) / 2), SIZE * row * (lean ? Math.sqrt(3) / 2 : 1)];

/** The board's corners, clockwise from the top left, at this many cells outside its edges. */
function corners(layout, outside) {
  const [first, lastRow, lastColumn] = [-0.5 - outside, layout.rows - 0.5 + outside, layout.columns - 0.5 + outside];
  return [[first, first], [first, lastColumn], [lastRow, lastColumn], [lastRow, first]].map((place) => centre(layout, ...place));
}

/** Where each side must join two edges, those have its colour. */
function goalEdges(layout) {
  const [outer, middle] = [corners(layout, GOAL_WIDTH), centre(layout, (layout.rows - 1) / 2, (layout.columns - 1) / 2)];
  const side = (edge) => layout.goals.indexOf(edge % 2 ? "columns" : "rows");
  return outer.map((corner, edge) => svg("polygon", { class: `goal side-${side(edge)}`, points: [corner, outer[(edge + 1) % 4], middle].join(" ") }));
}

function coordinates(layout, outside) {
  const label = (text, [x, y]) => svg("text", { class: "coordinate", x, y }, text);
  return [
    layout.column_names.map((name, column) => label(name, centre(layout, -0.5 - outside, column))),
    layout.row_names.map((name, row) => label(name, centre(layout, row, -0.5 - outside))),
  ];
}

function legend({ layout, frame, sides, hasPerson }) {
  const owners = Object.values(frame.pieces).map(({ side }) => side);
  const key = (look, ...words) => html("li", {}, html("span", { class: look }), words);
  const goal = (side) => (layout.goals[side] === "rows" ? "top to bottom" : "left to right");
  const count = (side) => html("b", {}, String(owners.filter((owner) => owner === side).length));
  return html(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    sides.length > 1 && sides.map((name, side) => key(`swatch side-${side}`, `${name}: `, layout.goals.length ? goal(side) : count(side))),
    sides.length > 1 && owners.includes(null) && key("swatch unowned", "nobody's"),
    layout.has_clicks && key("tint last", "last move"),
    !layout.goals.length && key("tint changed", "changed by it"),
    layout.has_clicks && hasPerson && key("tint legal", "legal move"),
  );
}

export function draw(view) {
  const { layout, frame, sides, spot } = view;
  const { rows, columns, lean, goals } = layout;

  function cell(index) {
    const [name, row, column] = [String(index), Math.floor(index / columns), index % columns];
    const piece = frame.pieces[name];
    const content = piece ? [sides[piece.side], piece.state].filter(Boolean).join(" ") : "empty";
    const label = `Row ${layout.row_names[row]}, column ${layout.column_names[column]}, ${content}`;
    return svg(
      "g",
      {
        ...spot(name, label, "square", frame.last?.touched.includes(name) && "changed"),
        transform: `translate(${centre(layout, row, column).join(" ")})`,
      },
      lean ? svg("polygon", { points: HEXAGON.join(" ") }) : svg("rect", { x: -SIZE / 2, y: -SIZE / 2, width: SIZE, height: SIZE }),
      !piece && layout.cell_names[name] && svg("text", { class: "cell-name", y: -29 }, layout.cell_names[name]),
      piece && svg("circle", { class: classes("counter", `side-${piece.side}`), r: 38 }),
      piece?.state && svg("text", { class: `side-${piece.side}` }, String(piece.state)),
      svg("circle", { class: "ring", r: 44 }),
      svg("circle", { class: "dot", r: lean ? 9 : 12 }),
    );
  }

  const rim = goals.length ? GOAL_WIDTH : lean ? 0.2 : 0;
  const outline = corners(layout, rim + MARGIN / SIZE);
  const [xs, ys] = [0, 1].map((axis) => outline.map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return html(
    "div",
    { class: classes("cell-grid", lean && "hexagons") },
    svg(
      "svg",
      { viewBox: `${left - 8} ${top - 8} ${Math.max(...xs) - left + 16} ${Math.max(...ys) - top + 16}` },
      svg("polygon", { class: "wood", points: outline.join(" ") }),
      goals.length > 0 && goalEdges(layout),
      coordinates(layout, rim + MARGIN / SIZE / 2 + 0.03),
      Array.from({ length: rows * columns }, (_, index) => cell(index)),
    ),
    legend(view),
    moveButtons(view),
  );
}
