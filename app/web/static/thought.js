// An agent's last reply: what it said, how it searched, and where its values come from.

import { card, classes, html, quiet } from "./dom.js";
import { count, decimal, signed } from "./format.js";

const SMALLEST_SCALE = 20; // so that a level position does not fill the bars with noise

/** `rows` have a label, a value, its text and perhaps a title. Values beyond `scale` fill the bar. */
function bars(rows, scale) {
  function bar({ label, value, text, title, chosen }) {
    const style = { "--share": Math.min(1, Math.abs(value) / Math.max(scale, SMALLEST_SCALE)) };
    return html(
      "li",
      { class: classes(value < 0 && "negative", chosen && "chosen"), title },
      html("span", { class: "label" }, label),
      html("span", { class: "bar", style }),
      html("span", { class: "amount" }, text),
    );
  }
  return html("ul", { class: "bars", tabindex: 0 }, rows.map(bar));
}

const largest = (rows) => Math.max(0, ...rows.map(({ value }) => Math.abs(value)));

function statistics({ depth, nodes, evaluations, alpha_cutoffs, beta_cutoffs, seconds }) {
  const figures = {
    depth: String(depth),
    nodes: count(nodes),
    time: `${decimal(seconds * 1000, seconds < 0.01 ? 1 : 0)} ms`,
    evaluated: count(evaluations),
    "alpha cuts": count(alpha_cutoffs),
    "beta cuts": count(beta_cutoffs),
  };
  const figure = ([name, text]) => html("div", {}, html("dt", {}, name), html("dd", {}, text));
  return html("dl", { class: "figures" }, Object.entries(figures).map(figure));
}

export function thoughtCards(thought, sides, showsShares, showShares) {
  if (!thought) {
    const lone = sides.length === 1 && "Choose one under Players to watch it play. ";
    return card("The agent", quiet(lone, "After each of its moves, it shows here what it thought of them all, and why."));
  }
  const { name, side, move, comment, search, values, shares, spots = {} } = thought;
  const moves = values.map((row) => ({
    label: row.name,
    value: row.value,
    text: row.decided ?? signed(row.value, 1),
    chosen: row.move === move,
  }));
  const parts = shares
    .toSorted((one, other) => Math.abs(other.value) - Math.abs(one.value))
    .map((share) => ({
      label: [share.name, html("small", {}, share.weight === null ? "table" : decimal(share.weight, 1))],
      value: share.value,
      text: signed(share.value, 1),
      title: share.weight === null ? share.meaning : `${share.meaning} (weight ${decimal(share.weight)})`,
    }));
  const total = shares.reduce((sum, { value }) => sum + value, 0);
  return [
    html(
      "section",
      { class: "card", "aria-label": "The agent" },
      html("h2", {}, "The agent", html("small", {}, `${name}, as ${sides[side]}`)),
      html("p", { class: "comment" }, comment),
      statistics(search),
    ),
    card(
      "Value of each move",
      quiet(`What ${sides[side]} expects from it, looking ${search.depth} ${search.depth === 1 ? "ply" : "plies"} ahead.`),
      bars(moves, largest(values.filter(({ decided }) => !decided))),
    ),
    card(
      "What each weight adds",
      quiet(`The board after ${moves.find(({ chosen }) => chosen)?.label ?? move}, with no looking ahead: ${signed(total, 1)} in all for ${sides[side]}. So it may differ from the move's value above.`),
      Object.keys(spots).length > 0 &&
        html(
          "label",
          { class: "quiet toggle", title: "What the value would lose if that place were empty" },
          html("input", { type: "checkbox", checked: showsShares, "aria-label": "Show each piece's share on the board", onchange: (event) => showShares(event.target.checked) }),
          "Show each piece's share on the board",
        ),
      bars(parts, largest(shares)),
    ),
  ];
}
