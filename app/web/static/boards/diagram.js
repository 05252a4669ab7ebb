// The board of a game that has only its diagram, which is text. A spot is the button of a move.

import { html } from "../dom.js";

export const prompt = () => "";

const tallest = {}; // of each game's diagrams so far, in lines, so that what lies below them stays put

export function draw({ game, frame, choices, spot }) {
  const { diagram } = frame.pieces;
  const lines = diagram.split("\n");
  const columns = Math.max(...lines.map((line) => line.length));
  tallest[game] = Math.max(tallest[game] ?? 0, lines.length, ...choices.map(({ preview }) => preview.split("\n").length));
  const picture = html("pre", { role: "img", "aria-label": diagram, style: { "--columns": columns, "--rows": tallest[game] } }, diagram);

  function moveButton({ text, path, preview }) {
    const show = (shown) => () => {
      picture.style.height = `${picture.offsetHeight}px`; // else a button might slip from under the pointer
      picture.textContent = shown;
      picture.classList.toggle("preview", shown !== diagram);
    };
    const [enter, leave] = [show(preview), show(diagram)];
    return html("span", { ...spot(path[0], text, "button"), onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave }, text);
  }

  return html("div", { class: "diagram" }, picture, html("div", { class: "other-moves" }, choices.map(moveButton)));
}
