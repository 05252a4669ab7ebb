// Tri-D chess, pulled apart so that nothing is hidden: the main levels one above the other, each with its attack
// boards beside it. A map shows the same position from above, and pointing at a square lights all that overlap it.

import { classes, html, svg } from "../dom.js";
import { PIECE_NAMES, chessman, sideOf } from "./chessmen.js";
import { slide } from "./motion.js";

// A square's width and depth, and how far each rank is shifted. A phone has no room for the slant.
const SLANTED = { width: 58, depth: 37, slant: 15, margin: 30 };
const UPRIGHT = { width: 44, depth: 39, slant: 0, margin: 3 };
const LEVEL_RISE = 4.25; // in ranks
const WING_SHIFT = 1.36; // in files
const THICKNESS = 6;
const MAP_CELL = 30;

const isPin = (level) => level.name !== level.mount;
const isPromotion = (spot) => spot?.startsWith("=");
const cellOf = (square) => square.slice(0, 2);
const squaresOf = ({ name, files, ranks }) => ranks.flatMap((rank) => [...files].map((file) => file + rank + name));

export function prompt(picked, open) {
  if (isPromotion(open[0].path[picked.length])) return "Choose what the pawn becomes.";
  if (/^[QK]L/.test(picked[0])) return "Choose the pin that the attack board moves to.";
  const castles = open.some(({ text }) => text.startsWith("O-O"));
  return `Choose one of the marked squares, on any level.${castles ? " To castle, choose the blue one." : ""}`;
}

/** Where things lie in the picture, whose centre is (0, 0). */
function projection({ files, ranks, levels }, flipped) {
  const { width, depth, slant, margin } = matchMedia("(max-width: 640px)").matches ? UPRIGHT : SLANTED;
  const mains = levels.filter((level) => !isPin(level)).map(({ name }) => name);
  const way = flipped ? -1 : 1;

  function point(level, file, rank) {
    const wing = isPin(level) ? WING_SHIFT * (level.files.includes(files[0]) ? -1 : 1) : 0;
    const [right, forward] = [file + wing - files.length / 2, rank - ranks / 2];
    const height = (mains.indexOf(level.mount) - 1) * LEVEL_RISE;
    return [way * (right * width + forward * slant), -way * (forward + height) * depth];
  }

  const place = (square) => [files.indexOf(square[0]), Number(square[1])];
  const levelOf = (spot) => levels.find(({ name }) => name === spot || name === spot.slice(2));
  /** The corners of a spot, which is a square or a whole level. */
  function outline(spot) {
    const level = levelOf(spot);
    const [file, rank] = place(spot === level.name ? squaresOf(level)[0] : spot);
    const size = spot === level.name ? level.ranks.length : 1;
    return [[0, 0], [size, 0], [size, size], [0, size]].map(([x, y]) => point(level, file + x, rank + y));
  }

  function centre(spot) {
    const [[left, bottom], , [right, top]] = outline(spot);
    return [(left + right) / 2, (bottom + top) / 2];
  }

  const [halfWidth, halfHeight] = [0, 1].map((axis) =>
    Math.max(...levels.flatMap(({ name }) => outline(name).map((corner) => corner[axis]))),
  );
  const [x, y] = [halfWidth + margin, halfHeight + 26];
  return { point, place, outline, centre, viewBox: `${-x} ${-y} ${2 * x} ${2 * y}` };
}

export function draw(view) {
  const { layout, frame, sides, flipped, picked, open, spot, animate } = view;
  const { point, place, outline, centre, viewBox } = projection(layout, flipped);
  const present = layout.levels.filter((level) => !isPin(level) || frame.pieces[level.name]);
  const squares = present.flatMap(squaresOf);
  const shade = (square) => ((place(square)[0] + place(square)[1]) % 2 ? "pale" : "dark");
  const castling = open.filter(({ text }) => text.startsWith("O-O")).map(({ path }) => path[1]);
  const at = ([x, y]) => `translate(${x} ${y})`;

  function square(name) {
    const letter = frame.pieces[name];
    const label = letter ? `${name}, ${sides[sideOf(letter)]} ${PIECE_NAMES[letter.toLowerCase()]}` : name;
    return svg(
      "g",
      { ...spot(name, label, "square", shade(name), castling.includes(name) ? "castling" : letter && "occupied"), "data-cell": cellOf(name) },
      svg("title", {}, label),
      svg("polygon", { points: outline(name).join(" ") }),
      svg("ellipse", { class: "dot", rx: 9, ry: 7, transform: at(centre(name)) }),
    );
  }

  const slab = (level) =>
    [THICKNESS, THICKNESS / 2, 0].map((drop) =>
      svg("polygon", { class: "slab", points: outline(level.name).join(" "), transform: at([0, drop]) }),
    );

  /** Files along the near edge, and ranks along the side. */
  function coordinates(level) {
    const [[file, rank], size] = [place(squaresOf(level)[0]), level.ranks.length];
    const near = flipped ? rank + size + 0.45 : rank - 0.45;
    const side = level.files.includes(layout.files.at(-1)) ? file + size + 0.17 : file - 0.18;
    const text = (where, words) => svg("text", { class: "coordinate", transform: at(point(level, ...where)) }, words);
    return [
      [...level.files].map((letter, index) => text([file + index + 0.5, near], letter)),
      !isPin(level) && level.ranks.map((number) => text([side, number + 0.5], String(number))),
    ];
  }

  function mainLevel(level) {
    const [file, rank] = place(squaresOf(level)[0]);
    const beside = point(level, flipped ? file + 5.3 : file - 1.3, rank + 2);
    const title = svg("text", { class: "level-name", transform: at(beside) }, `level ${level.name}`);
    return [slab(level), squaresOf(level).map(square), coordinates(level), title];
  }

  /** A board is picked up by its label, and put down anywhere on an empty pin. */
  function pin(level) {
    const owner = frame.pieces[level.name];
    const label = owner ? `${sides["wb".indexOf(owner)]}'s attack board on ${level.name}` : `Empty pin ${level.name}`;
    const [x, y] = centre(level.name);
    if (!owner) {
      const ghost = svg("polygon", { points: outline(level.name).join(" ") });
      return svg("g", spot(level.name, label, "empty-pin"), ghost, svg("text", { x, y }, level.name));
    }
    const [file, rank] = place(squaresOf(level)[0]);
    const inward = level.files.includes(layout.files[0]) ? file + 2.62 : file - 0.62;
    const mount = layout.levels.find(({ name }) => name === level.mount);
    const overhang = mount.ranks.includes(rank) ? rank + 1.62 : rank + 0.06;
    const handle = svg(
      "g",
      { ...spot(level.name, label, "handle", `owner-${owner}`), transform: at(point(level, inward, overhang)) },
      svg("rect", { x: -21, y: -11, width: 42, height: 22, rx: 11 }),
      svg("text", {}, level.name),
    );
    return [slab(level), squaresOf(level).map(square), coordinates(level), handle];
  }

  function piece(name) {
    const shape = svg("g", {}, chessman(frame.pieces[name]));
    const [from, to] = frame.last?.path ?? [];
    if (animate && (to === name || to === name.slice(2))) {
      slide(shape, [centre(from).map((value, axis) => value - centre(to)[axis]), [0, 0]]);
    }
    const [x, y] = centre(name);
    return svg("g", { transform: at([x, y + 13]) }, shape);
  }

  const beam = svg("polyline", { class: "beam" });
  const standing = squares.filter((name) => frame.pieces[name]).sort((one, other) => centre(one)[1] - centre(other)[1]);
  const picture = svg(
    "svg",
    { class: "levels", viewBox },
    layout.levels.map((level) => (isPin(level) ? pin(level) : mainLevel(level))),
    svg("g", { class: "pieces" }, beam, standing.map(piece)),
  );
  const caption = html("figcaption", {});
  const whole = html(
    "div",
    {
      class: "tridchess",
      onpointerover: (event) => light(event.target.closest("[data-cell]")?.dataset.cell),
      onfocusin: (event) => light(event.target.dataset.cell),
      onpointerleave: () => light(),
    },
    picture,
    html("figure", {}, html("h2", {}, "From above"), map(view, squares, place, shade), caption),
    promotions(open.map(({ path }) => path[picked.length]).filter(isPromotion), view),
  );

  function light(pointedAt) {
    const cell = pointedAt ?? cellOf(picked[0] ?? frame.last?.path[1] ?? "");
    const stack = squares.filter((name) => cellOf(name) === cell);
    for (const element of whole.querySelectorAll("[data-cell]")) {
      element.classList.toggle("overlap", element.dataset.cell === cell);
    }
    beam.setAttribute("points", stack.map(centre).sort((one, other) => one[1] - other[1]).join(" "));
    caption.textContent =
      stack.length > 1 ? `${stack.join(", ")} lie over each other.` : "Point at a square to see what overlaps it.";
  }

  light();
  return whole;
}

/** One flat grid. The pieces that share a cell are drawn side by side. */
function map({ layout: { files, ranks }, frame, flipped, picked, open }, squares, place, shade) {
  const targets = picked.length === 1 ? open.map(({ path }) => cellOf(path[1])) : [];
  const left = (file) => MAP_CELL * (flipped ? files.length - 1 - file : file);
  const top = (rank) => MAP_CELL * (flipped ? rank : ranks - 1 - rank);

  function cell(name) {
    const [file, rank] = place(name);
    const letters = squares.filter((square) => cellOf(square) === name).flatMap((square) => frame.pieces[square] ?? []);
    const scale = letters.length > 1 ? 0.5 : 0.64;
    const standing = (index) => `translate(${(MAP_CELL * (index + 0.5)) / letters.length} 27) scale(${scale})`;
    return svg(
      "g",
      { class: classes("square", shade(name)), "data-cell": name, transform: `translate(${left(file)} ${top(rank)})` },
      svg("rect", { width: MAP_CELL, height: MAP_CELL }),
      letters.map((letter, index) => svg("g", { transform: standing(index) }, chessman(letter))),
      targets.includes(name) && svg("circle", { class: "reach", cx: MAP_CELL / 2, cy: MAP_CELL / 2, r: 5 }),
    );
  }

  const label = (x, y, text) => svg("text", { class: "coordinate", x, y }, text);
  return svg(
    "svg",
    { class: "map", "aria-hidden": "true", viewBox: `-18 0 ${files.length * MAP_CELL + 20} ${ranks * MAP_CELL + 20}` },
    [...new Set(squares.map(cellOf))].map(cell),
    [...files].map((letter, file) => label(left(file) + MAP_CELL / 2, ranks * MAP_CELL + 11, letter)),
    Array.from({ length: ranks }, (_, rank) => label(-10, top(rank) + MAP_CELL / 2, String(rank))),
  );
}

function promotions(names, { frame, spot }) {
  function choice(name) {
    const letter = frame.turn ? name[1].toLowerCase() : name[1];
    const shape = svg("svg", { viewBox: "-22 -42 44 46" }, chessman(letter));
    return html("div", spot(name, `Promote to a ${PIECE_NAMES[letter.toLowerCase()]}`), shape);
  }
  const strongestFirst = names.sort((one, other) => "QRBN".indexOf(one[1]) - "QRBN".indexOf(other[1]));
  return names.length > 0 && html("div", { class: "promotions" }, strongestFirst.map(choice));
}
