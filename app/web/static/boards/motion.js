// Showing a move as it happens.

/** Slide `element` to where it stands, through these [x, y] offsets from there. */
export function slide(element, offsets) {
  const frames = offsets.map(([x, y]) => ({ transform: `translate(${x}px, ${y}px)` }));
  element.animate(frames, { duration: 220 * (offsets.length - 1), easing: "ease-in-out" });
}
