// The board of a game that has only its diagram, which is text. A spot is the button of a move.

import { html } from "../dom.js";

export const prompt = () => "";

export function draw({ frame, choices, spot }) {
  const { diagram } = frame.pieces;
  const lines = diagram.split("\n");
  const columns = Math.max(...lines.map((line) => line.length));
  // The size is that of the present position, so that the buttons stay put under a preview.
  const picture = html("pre", { role: "img", "aria-label": diagram, style: { "--columns": columns, "--rows": lines.length } }, diagram);

  function moveButton({ text, path, preview }) {
    const show = (shown) => () => {
      if (shown !== diagram) picture.style.minHeight = `${picture.offsetHeight}px`;
      picture.textContent = shown;
      picture.classList.toggle("preview", shown !== diagram);
    };
    const [enter, leave] = [show(preview), show(diagram)];
    return html("span", { ...spot(path[0], text, "button"), onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave }, text);
  }

  return html("div", { class: "diagram" }, picture, html("div", { class: "other-moves" }, choices.map(moveButton)));
}
