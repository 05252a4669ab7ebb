// The play page's controls, which choose the game, its players and its rules.

import { button, html, quiet, select, signButton } from "./dom.js";
import { capital, counted } from "./format.js";
import { HUMAN, RUN_PREFIX, playerName, readSetup } from "./setup.js";

export function gameTabs(setup, games, choose) {
  const tab = ({ name, title }) =>
    button(title, () => choose(name), { "aria-label": title, "aria-pressed": String(name === setup.game) });
  return html("div", { class: "tabs" }, games.map(tab));
}

/** Entries of the shelf. `open` and `remove` get one's id. */
export function gameList(entries, games, open, remove) {
  function item({ id, setup, turns, isOver }) {
    const { title } = games.find(({ name }) => name === setup.game);
    const length = `${counted(turns, "move")}${isOver ? ", finished" : ""}`;
    const words = [`${title}: ${length}`, html("small", {}, setup.players.map(playerName).join(" against "))];
    return html("li", {}, button(words, () => open(id)), signButton("×", "Delete", () => remove(id)));
  }
  return [html("summary", {}, `Your other games (${entries.length})`), html("ul", {}, entries.map(item))];
}

export function playerControls(setup, { sides, players: shipped, runs = [] }, strengths, change) {
  const players = [...new Set([HUMAN, ...shipped, ...runs.map(({ name }) => RUN_PREFIX + name), ...setup.players])];
  const titles = new Map([
    ["learned", "learned: shipped tables"],
    ["tuned", "tuned: shipped weights"],
    ["start", "start: untuned weights"],
  ]);
  const playerChoices = players.map((player) => [player, titles.get(player) ?? playerName(player)]);
  const strengthChoices = Object.entries(strengths).map(([name, limit]) => [name, `${capital(name)}: ${limit}`]);

  // A second choice may come before the server has answered the first, so each builds on the last.
  let chosen = { players: setup.players, strengths: setup.strengths };

  function controls(title, side) {
    const choose = (key) => (value) => change((chosen = { ...chosen, [key]: chosen[key].with(side, value) }));
    return html(
      "div",
      { class: "seat" },
      html("span", {}, html("span", { class: `swatch ${setup.game} side-${side}` }), title),
      select(`${title} is played by`, playerChoices, setup.players[side], choose("players")),
      setup.players[side] !== HUMAN &&
        select(`${title}'s strength`, strengthChoices, setup.strengths[side], choose("strengths")),
    );
  }
  return sides.map(controls);
}

/** The game's options and a position to start from. `begin` gets them, and may refuse. */
export function rulesForm(setup, { help, options, choices, players, sides }, begin) {
  function onsubmit(event) {
    event.preventDefault();
    const { start, ...texts } = Object.fromEntries(new FormData(event.target));
    begin(readSetup({ game: setup.game, start: start.trim(), ...texts }, [{ name: setup.game, options, players, sides }]));
  }
  function field(title, name, value, usual) {
    const option = (word) => html("option", { value: word, selected: word === (value ?? usual) }, word.replace("_", " "));
    const text = () => html("input", { name, value, placeholder: usual, autocomplete: "off", spellcheck: "false" });
    return html("label", {}, title, choices[name] ? html("select", { name }, choices[name].map(option)) : text());
  }
  return [
    html("summary", {}, "Rules and position"),
    quiet(help),
    quiet("With the keyboard: the arrows choose on the board, Enter picks, and Escape takes back."),
    html(
      "form",
      { onsubmit },
      Object.entries(options).map(([name, usual]) => field(capital(name), name, setup.options[name], usual)),
      field("Position", "start", setup.start, "the usual start"),
      html("button", {}, "Start a game"),
    ),
  ];
}
