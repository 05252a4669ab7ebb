// The line that says how a game in play stands: its kind, a headline, and the details.

import { capital } from "./format.js";
import { HUMAN, playerName } from "./setup.js";
import { CHANCE } from "./table.js";

const COMPILING = "Its engine is being compiled. This can take a minute, the first time only.";
const BUILDING = "Its endgame tables are being built. This can take a few minutes, the first time only.";

function resultHeadline({ state: { outcome, sides }, authors }) {
  if (outcome.headline) return outcome.headline;
  if (outcome.winner === null) return "A draw.";
  const [winners, losers] = [authors[outcome.winner], authors[1 - outcome.winner]];
  const youWin = winners.join() === playerName(HUMAN) && !losers.includes(playerName(HUMAN));
  return youWin ? "You win!" : `${sides[outcome.winner]} wins.`;
}

/** Sentences on the last player's moves, which in Kalah may be several, and on what chance has done since. */
function lastTurn({ state: { moves, sides }, setup }) {
  const last = moves.findLastIndex(({ side }) => side !== CHANCE);
  const side = moves[last]?.side;
  const first = moves.findLastIndex((move, ply) => ply < last && move.side !== side) + 1;
  const names = moves.slice(first, last + 1).map(({ name }) => name);
  const isAgents = names.length > 0 && setup.players[side] !== HUMAN;
  return [isAgents && `${sides[side]} played ${names.join(", ")}.`, ...moves.slice(first).map(({ event }) => event)];
}

/** `hint` is for a person who has begun to enter a move. */
export function statusOf(game, hint) {
  const { sides, frame, notice, outcome } = game.state;
  const mover = sides[frame.turn];
  if (outcome) return ["over", resultHeadline(game), [`${capital(outcome.reason)}.`]];
  if (game.humanToMove) {
    const isOnlyPerson = game.setup.players.filter((player) => player === HUMAN).length === 1;
    return ["yours", isOnlyPerson ? "Your move." : `${mover} to move.`, hint ? [hint] : [...lastTurn(game), notice]];
  }
  if (game.failure) return ["failed", `${mover} could not reply.`, ["Try again, or choose another player."]];
  if (game.setup.paused) return ["waiting", "Paused.", lastTurn(game)];
  const delay = game.awaitsTables ? BUILDING : game.isCompiling && COMPILING;
  return ["waiting", `${mover} is thinking…`, delay ? [delay] : lastTurn(game)];
}
