// The settings of a game: how they are kept in the page's address, and the controls that change them.

import { button, html, quiet, select } from "./dom.js";
import { capital } from "./format.js";

export const HUMAN = "you";
export const RUN_PREFIX = "run:";
export const SEATS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]; // in an address

export const newSeed = () => Math.floor(Math.random() * 1e6);

export const playerName = (player) => (player === HUMAN ? "You" : player.replace(RUN_PREFIX, ""));

/** The parameters of an address that give a config's [game] table. */
export const rulesParameters = ({ name, ...options }) => ({ game: name, ...options });

/** Who had the sides before they changed hands: each entry has the plies played by then, and the names. */
function readEarlier(text) {
  try {
    return JSON.parse(text).map(([plies, ...names]) => [Number(plies), ...names.map(String)]);
  } catch {
    return [];
  }
}

/** Who has each side now, with an agent's strength. */
export const seatNames = ({ players, strengths }) =>
  players.map((player, side) => (player === HUMAN ? playerName(HUMAN) : `${playerName(player)} (${strengths[side]})`));

/** For each side, all who made its `moves`; or else whoever has it now. */
export function authors(setup, moves) {
  const author = (ply, side) => setup.earlier.find(([plies]) => ply < plies)?.[1 + side] ?? seatNames(setup)[side];
  const made = (side) => new Set(moves.flatMap((move, ply) => (move.side === side ? author(ply, side) : [])));
  return setup.players.map((_, side) => (made(side).size ? [...made(side)] : [seatNames(setup)[side]]));
}

export function readSetup(parameters, games) {
  const game = games.find(({ name }) => name === parameters.game) ?? games[0];
  const given = Object.keys(game.options).filter((name) => parameters[name]);
  const typed = (text) => (/^\d+$/.test(text) ? Number(text) : text);
  return {
    game: game.name,
    options: Object.fromEntries(given.map((name) => [name, typed(parameters[name])])),
    start: parameters.start ?? "",
    players: game.sides.map((_, side) => parameters[SEATS[side]] ?? (side ? game.players[0] : HUMAN)),
    strengths: game.sides.map((_, side) => parameters[`${SEATS[side]}_strength`] ?? game.strength),
    seed: Number(parameters.seed ?? newSeed()),
    paused: Boolean(parameters.paused),
    earlier: readEarlier(parameters.earlier),
    moves: parameters.moves?.split(" ").filter(Boolean) ?? [],
  };
}

export function setupParameters({ game, options, start, players, strengths, seed, paused, earlier, moves }) {
  const sides = Object.fromEntries([...players.map((player, side) => [SEATS[side], player]), ...strengths.map((strength, side) => [`${SEATS[side]}_strength`, strength])]);
  return { game, ...options, start, ...sides, seed, paused: paused ? 1 : null, earlier: earlier.length ? JSON.stringify(earlier) : null, moves: moves.join(" ") };
}

/** Keep a game under a name for as long as this tab is open. */
export const keep = (name, setup) => sessionStorage.setItem(name, JSON.stringify(setup));
export const kept = (name) => JSON.parse(sessionStorage.getItem(name));

/** `change` gets the settings of the game that is chosen: those that it was left with, or else new ones. */
export function gameTabs(setup, games, change) {
  function choose(game) {
    const [left, { sides, strength, players: shipped }] = [setup.game, game].map((wanted) => games.find(({ name }) => name === wanted));
    const players = sides.map((_, side) => ([HUMAN, ...shipped].includes(setup.players[side]) ? setup.players[side] : shipped[0]));
    const strengths = sides.map((_, side) => (strength === left.strength && setup.strengths[side]) || strength);
    if (game !== setup.game) change(kept(game) ?? { game, players, strengths, options: {}, start: "", earlier: [], moves: [], paused: false });
  }
  const tab = ({ name, title }) =>
    button(title, () => choose(name), { "aria-label": title, "aria-pressed": String(name === setup.game) });
  return html("div", { class: "tabs" }, games.map(tab));
}

export function playerControls(setup, { sides, players: shipped }, strengths, runs, change) {
  const ownRuns = runs.filter(({ rules, playable }) => playable && rules.name === setup.game).map(({ name }) => RUN_PREFIX + name);
  const players = [...new Set([HUMAN, ...shipped, ...ownRuns, ...setup.players])];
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
