// The games that this browser keeps. Each has an entry of its own, which only its own moves change.
//
// An entry has the game's `id`, its `setup` with the moves, the agents' last `thoughts`, the number of `turns` that
// players have taken, whether it `isOver`, and the `time` at which it was last open.

import { showProblem } from "./server.js";

const PREFIX = "plytune game ";
const OPEN_HERE = "plytune open game"; // the id of the game that this tab had open last
const FINISHED_KEPT = 30; // an unfinished game stays until it is deleted

const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;

/** A browser may forbid storage, and an entry may be damaged. */
function orElse(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export function keptGame(id) {
  const entry = orElse(null, () => JSON.parse(localStorage.getItem(PREFIX + id)));
  return Array.isArray(entry?.setup?.moves) ? entry : null;
}

/** All of them, the latest first. */
export function keptGames() {
  const keys = orElse([], () => Object.keys(localStorage)).filter((key) => key.startsWith(PREFIX));
  return keys.flatMap((key) => keptGame(key.slice(PREFIX.length)) ?? []).sort((one, other) => other.time - one.time);
}

export const lastOpenHere = () => keptGame(orElse(null, () => sessionStorage.getItem(OPEN_HERE)));

export const deleteGame = (id) => localStorage.removeItem(PREFIX + id);

/** Store an entry, and return its id. That is a new one if another tab has played on from `movesBefore`. */
export function keepGame(entry, movesBefore) {
  const stored = keptGame(entry.id);
  const hasMovedOn = stored && stored.setup.moves.join(" ") !== movesBefore.join(" ");
  const id = entry.id && !hasMovedOn ? entry.id : newId();
  try {
    if (id !== stored?.id) makeRoom(entry.setup.game);
    localStorage.setItem(PREFIX + id, JSON.stringify({ ...entry, id, time: Date.now() }));
    sessionStorage.setItem(OPEN_HERE, id);
  } catch {
    showProblem("The browser's storage is full or switched off, so only this page's address keeps the game.");
  }
  return id;
}

/** Drop the games of this kind in which nobody has moved, and the oldest of all that are finished. */
function makeRoom(game) {
  const entries = keptGames();
  const blank = entries.filter(({ setup, turns }) => setup.game === game && !turns);
  for (const { id } of [...blank, ...entries.filter(({ isOver }) => isOver).slice(FINISHED_KEPT)]) deleteGame(id);
}
