// A game in play. It is its list of moves, which the server checks at every step, and it asks for the agents' replies.

import { Refusal, call, pause, remember, report, showProblem } from "./server.js";
import { HUMAN, authors, newSeed, playerName, seatNames, setupParameters } from "./setup.js";
import { keepGame } from "./shelf.js";
import { CHANCE } from "./table.js";

const LEAST_REPLY_MS = 550; // so that the eye can follow
const SLOW_LOAD_MS = 2500;
const TABLES_POLL_MS = 1000;
const THOUGHTS_KEPT = 8; // on the shelf

const question = ({ game, options, start, moves, seed }) => ({ game, options, start, moves, dice: seed });

export class LiveGame {
  id; // on the shelf
  setup;
  state; // what the server says of the game so far, once it has accepted one
  thoughts = []; // of the agents' replies
  failure = ""; // why the agent to move has made no reply
  awaitsTables = false;
  #loaded = new Set(); // the games whose engine has been asked for
  #compiling = new Set();
  #turn = new AbortController();
  #signal;
  #listener;

  /** `listener.changed` is told of each new state, and `listener.waiting` when the reason for a wait changes. */
  constructor(setup, listener, signal) {
    this.setup = setup;
    this.#listener = listener;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#turn.abort());
  }

  get humanToMove() {
    return Boolean(this.state) && !this.state.outcome && this.setup.players[this.state.frame.turn] === HUMAN;
  }

  get isWatched() {
    return !this.setup.players.includes(HUMAN);
  }

  get isCompiling() {
    return this.#compiling.has(this.setup.game);
  }

  /** For each side, all who made its moves. */
  get authors() {
    return authors(this.setup, this.state.moves);
  }

  /** The ply of the last move by a person, or by any agent if no person plays. It is -1 if there is none. */
  get undoPly() {
    const counts = ({ side }) => (this.isWatched ? side !== CHANCE : this.setup.players[side] === HUMAN);
    return this.state?.moves.findLastIndex(counts) ?? -1;
  }

  /** Ask the server something about the game so far. A change to the game gives the call up. */
  ask(name, more) {
    return call(name, { ...question(this.setup), ...more }, this.#turn.signal);
  }

  /** Go over to a game from the shelf, or to a new one, if the server accepts it. Then let the agents move. */
  async open(entry, shown = {}) {
    this.#turn.abort();
    const { signal } = (this.#turn = new AbortController());
    showProblem("");
    this.failure = "";
    try {
      await this.#adopt(entry, shown, signal);
    } catch (error) {
      report(error);
      if (signal.aborted) return;
      this.#listener.changed({});
    }
    if (this.state) await this.#letAgentsMove(signal);
  }

  change(changes, shown) {
    return this.open({ id: this.id, setup: { ...this.setup, ...changes }, thoughts: this.thoughts }, shown);
  }

  play(move, shown) {
    return this.change({ moves: [...this.setup.moves, move], paused: false }, shown);
  }

  undo() {
    return this.change({ moves: this.setup.moves.slice(0, this.undoPly), paused: this.isWatched });
  }

  /** The present game stays on the shelf. If the server has refused it, its options and position are not tried again. */
  startAnother(changes = {}) {
    const usual = this.state ? {} : { options: {}, start: "" };
    return this.open({ setup: { ...this.setup, ...usual, moves: [], earlier: [], seed: newSeed(), paused: false, ...changes } });
  }

  /** An agent that is given the person's own turn waits, since one arrow key on the list is enough to choose it. */
  chooseSeats(changes) {
    const takesTurn = this.humanToMove && changes.players[this.state.frame.turn] !== HUMAN;
    return this.#handOver({ ...changes, paused: this.setup.paused || takesTurn });
  }

  swapSides() {
    const rotated = (seats) => [seats.at(-1), ...seats.slice(0, -1)];
    const swapped = { players: rotated(this.setup.players), strengths: rotated(this.setup.strengths) };
    if (this.state?.outcome) return this.startAnother(swapped);
    return this.#handOver({ ...swapped, paused: this.setup.paused && this.isWatched });
  }

  /** Give a side to someone else. The moves so far stay with those who made them. */
  #handOver(changes) {
    const { earlier, moves } = this.setup;
    const isNoted = earlier.at(-1)?.[0] === moves.length;
    return this.change({ earlier: isNoted ? earlier : [...earlier, [moves.length, ...seatNames(this.setup)]], ...changes });
  }

  async #adopt({ id, setup, thoughts = [] }, shown, signal) {
    const state = await call("state", question(setup), signal);
    const movesBefore = (id === this.id ? this.setup : setup).moves;
    const plies = setup.moves.length;
    const earlier = setup.earlier.map(([until, ...names]) => [Math.min(until, plies), ...names]).filter(([until]) => until);
    this.state = state;
    this.setup = { ...setup, earlier, moves: state.moves.map(({ text }) => text) };
    this.thoughts = thoughts.filter(({ ply }) => ply <= plies);

    const progress = { turns: state.moves.filter(({ side }) => side !== CHANCE).length, isOver: Boolean(state.outcome) };
    this.id = keepGame({ id, setup: this.setup, thoughts: this.thoughts.slice(-THOUGHTS_KEPT), ...progress }, movesBefore);
    remember("play", setupParameters(this.setup), { id: this.id });
    this.#listener.changed(shown);
    this.#loadEngine(setup.game).catch(report);
  }

  async #letAgentsMove(signal) {
    try {
      while (!this.state.outcome && !this.humanToMove && !this.setup.paused) await this.#letAgentMove(signal);
    } catch (error) {
      report(error);
      if (!(error instanceof Refusal)) return;
      this.failure = error.message;
      this.#listener.changed({});
    }
  }

  async #letAgentMove(signal) {
    const { players, strengths, seed, moves } = this.setup;
    const side = this.state.frame.turn;
    const last = this.thoughts.findLast((thought) => thought.side === side);
    const turn = { player: players[side], strength: strengths[side], seed: 2 * seed + side };
    const replied = new AbortController();
    this.#watchTables(turn.strength, AbortSignal.any([signal, replied.signal]));
    const [reply] = await Promise.all([
      this.ask("reply", { ...turn, before: last ? [last.comment, last.value] : null }).finally(() => replied.abort()),
      pause(LEAST_REPLY_MS, signal),
    ]);
    const thought = { ...reply, name: playerName(players[side]), ply: moves.length + 1 };
    const setup = { ...this.setup, moves: [...moves, reply.move] };
    await this.#adopt({ id: this.id, setup, thoughts: [...this.thoughts, thought] }, { animate: true, isReply: true }, signal);
  }

  /** While a reply is slow to come, find out whether it waits for endgame tables. */
  async #watchTables(strength, signal) {
    const { game, options } = this.setup;
    signal.addEventListener("abort", () => (this.awaitsTables = false));
    try {
      do {
        await pause(TABLES_POLL_MS, signal);
        this.awaitsTables = (await call("tables", { game, options, strength }, signal)).missing;
        this.#listener.waiting();
      } while (this.awaitsTables);
    } catch (error) {
      if (!signal.aborted) report(error);
    }
  }

  /** Ahead of the first reply, while the person thinks. */
  async #loadEngine(game) {
    if (this.#loaded.has(game)) return;
    this.#loaded.add(game);
    const slow = setTimeout(() => {
      this.#compiling.add(game);
      this.#listener.waiting();
    }, SLOW_LOAD_MS);
    try {
      await call("engine", { game }, this.#signal);
    } finally {
      clearTimeout(slow);
      if (this.#compiling.delete(game)) this.#listener.waiting();
    }
  }
}
