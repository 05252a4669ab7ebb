// The settings of a game: how they are kept in the page's address, and the controls that change them.

import { button, html, quiet, select } from "./dom.js";
import { capital, count } from "./format.js";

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

/** The catalogue's games, each with the `runs` that can play it, the newest first. */
export function withRuns(games, runs) {
  const runsOf = (game) => runs.filter(({ rules, playable }) => playable && rules.name === game);
  return games.map((game) => ({ ...game, runs: runsOf(game.name) }));
}

/** The strongest player that is shipped. If that is the untuned one, the newest run that has played is better. */
function usualOpponent({ players, runs = [] }) {
  const newest = runs.find(({ games }) => games > 0);
  return players.length === 1 && newest ? RUN_PREFIX + newest.name : players[0];
}

/** An address that names only the `second` player means it for all the other seats, or else for the only one. */
function readPlayer(parameters, game, side) {
  if (game.sides.length === 1) return parameters.first ?? parameters.second ?? HUMAN;
  const second = parameters.second === HUMAN ? undefined : parameters.second;
  return parameters[SEATS[side]] ?? (side ? (second ?? usualOpponent(game)) : HUMAN);
}

export function readSetup(parameters, games) {
  const game = games.find(({ name }) => name === parameters.game) ?? games[0];
  const given = Object.keys(game.options).filter((name) => parameters[name]);
  const typed = (text) => (/^\d+$/.test(text) ? Number(text) : text);
  return {
    game: game.name,
    options: Object.fromEntries(given.map((name) => [name, typed(parameters[name])])),
    start: parameters.start ?? "",
    players: game.sides.map((_, side) => readPlayer(parameters, game, side)),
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

/** The setup for a first game of another kind. A person keeps the side, and a shipped player or strength that was chosen stays. */
export function carriedOver(setup, from, to) {
  const fresh = readSetup({}, [to]);
  if (from.sides.length !== to.sides.length) return fresh;
  const stays = (player) => player === HUMAN || (player !== usualOpponent(from) && to.players.includes(player));
  const players = setup.players.map((player) => (stays(player) ? player : usualOpponent(to)));
  return { ...fresh, players, strengths: from.strength === to.strength ? setup.strengths : fresh.strengths };
}

export function gameTabs(setup, games, choose) {
  const tab = ({ name, title }) =>
    button(title, () => choose(name), { "aria-label": title, "aria-pressed": String(name === setup.game) });
  return html("div", { class: "tabs" }, games.map(tab));
}

/** Entries of the shelf. `open` and `remove` get one's id. */
export function gameList(entries, games, open, remove) {
  function item({ id, setup, turns, isOver }) {
    const { title } = games.find(({ name }) => name === setup.game);
    const length = `${count(turns)} ${turns === 1 ? "move" : "moves"}${isOver ? ", finished" : ""}`;
    const words = [`${title}: ${length}`, html("small", {}, setup.players.map(playerName).join(" against "))];
    return html("li", {}, button(words, () => open(id)), button("×", () => remove(id), { "aria-label": "Delete", title: "Delete" }));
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
