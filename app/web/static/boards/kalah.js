// The Kalah board. Spots are numbered in sowing order: player 1's pits and store, then player 2's.

import { svg } from "../dom.js";

const PITCH = 104;
const RADIUS = 45;
const HEIGHT = 360;
const ROW_HEIGHTS = [238, 122]; // the near row, then the far one
const MARGIN = 12;
const GOLDEN_ANGLE = 2.39996;
const SEED_COLOURS = 5;

export const prompt = () => "";

/** Laid out like a sunflower's, and closer together when there are many. `stretch` suits them to a store. */
function seeds(count, place, stretch) {
  const spacing = Math.min(9.6, (RADIUS - 11) / Math.sqrt(count / stretch));
  const squeeze = Math.min(1, (RADIUS - 11) / (spacing * Math.sqrt(count)));
  return Array.from({ length: count }, (_, index) => {
    const angle = index * GOLDEN_ANGLE + place;
    const reach = count > 1 ? spacing * Math.sqrt(index + 0.5) : 0;
    const centre = `${reach * Math.cos(angle) * squeeze} ${(reach * Math.sin(angle)) / squeeze}`;
    return svg(
      "g",
      { class: `seed colour-${(index + 2 * place) % SEED_COLOURS}`, transform: `translate(${centre})` },
      svg("circle", { r: 8.5 }),
      svg("circle", { class: "glint", cx: -2.6, cy: -2.8, r: 2.4 }),
    );
  });
}

export function draw({ layout: { pits }, frame, sides, flipped, spot, animate }) {
  const width = (pits + 2) * PITCH + 2 * MARGIN;

  function hollow([name, count]) {
    const place = Number(name);
    const [side, along] = [Math.floor(place / (pits + 1)), place % (pits + 1)];
    const isStore = along === pits;
    const isNear = Boolean(side) === flipped;
    const fromEdge = MARGIN + (along + 1.5) * PITCH;
    const [x, y] = [isNear ? fromEdge : width - fromEdge, isStore ? HEIGHT / 2 : ROW_HEIGHTS[isNear ? 0 : 1]];
    const half = isStore ? (ROW_HEIGHTS[0] - ROW_HEIGHTS[1]) / 2 + RADIUS : RADIUS;
    const outward = isNear ? 1 : -1;
    const label = `${isStore ? `${sides[side]}'s store` : `Pit ${name}`}, ${count} ${count === 1 ? "seed" : "seeds"}`;
    const order = frame.last?.touched.indexOf(name) ?? -1;
    const heap = svg("g", {}, seeds(count, place, half / RADIUS));
    if (animate && order >= 0) {
      heap.animate({ transform: ["scale(1)", "scale(1.22)", "scale(1)"] }, { duration: 320, delay: 70 * order });
    }
    return svg(
      "g",
      { ...spot(name, label, "hollow", isStore && "store", order >= 0 && "sown"), transform: `translate(${x} ${y})` },
      svg("rect", { class: "lip", x: -RADIUS, y: 3 - half, width: 2 * RADIUS, height: 2 * half, rx: RADIUS }),
      svg("rect", { class: "bowl", x: -RADIUS, y: -half, width: 2 * RADIUS, height: 2 * half, rx: RADIUS }),
      heap,
      svg("text", { class: "count", y: outward * (half + 24) }, String(count)),
      !isStore && svg("text", { class: "number", y: outward * (half + 56) }, `pit ${name}`),
    );
  }

  return svg(
    "svg",
    { class: "kalah", viewBox: `0 0 ${width} ${HEIGHT + 8}` },
    svg("rect", { class: "base", y: 8, width, height: HEIGHT, rx: 56 }),
    svg("rect", { class: "wood", width, height: HEIGHT, rx: 56 }),
    Object.entries(frame.pieces).map(hollow),
  );
}
