// The settings of a game, and how the page's address gives them.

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
