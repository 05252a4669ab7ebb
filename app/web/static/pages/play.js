// Playing a game, or watching agents. The game is its list of moves, which the server checks at every step.

import { Board, GAMES } from "../boards/board.js";
import { button, card, fill, html, keepingFocus } from "../dom.js";
import { capital } from "../format.js";
import { call, pause, remember, report, showProblem } from "../server.js";
import {
  HUMAN,
  authors,
  gameTabs,
  keep,
  kept,
  newSeed,
  playerControls,
  playerName,
  readSetup,
  rulesForm,
  seatNames,
  setupParameters,
} from "../setup.js";
import { CHANCE, showMoves, showPlates } from "../table.js";
import { thoughtCards } from "../thought.js";

const LEAST_REPLY_MS = 550; // so that the eye can follow
const SLOW_LOAD_MS = 2500;
const THOUGHTS_KEPT = 8; // over a reload

export async function playPage(page, parameters, signal) {
  const catalogue = await call("catalogue", {}, signal);
  const table = new PlayTable(page, catalogue, readSetup(parameters, catalogue.games), signal);
  await table.begin();
}

const question = ({ game, options, start, moves, seed }) => ({ game, options, start, moves, dice: seed });

class PlayTable {
  #state; // what the server says of the game so far
  #thoughts = history.state?.thoughts ?? [];
  #runs = [];
  #loaded = new Set(); // the games whose engine has been asked for
  #compiling = new Set();
  #turn = new AbortController();
  #board = new Board(
    (move) => this.#change({ moves: [...this.setup.moves, move], paused: false }, { animate: !GAMES[this.setup.game].movesWhilePicked }),
    (hint) => this.#showStatus(hint),
  );
  #showsShares = false;
  // These are made once: a button that is replaced between a press and its release loses the click.
  #actions = {
    pause: button("Pause", () => this.#change({ paused: !this.setup.paused })),
    undo: button("Undo", () => this.#undo()),
    back: button("Previous game", () => this.#takeBackNewGame()),
    again: button("New game", () => this.#newGame()),
    save: button("Save", () => this.#save().catch(report)),
  };
  #parts = {
    tabs: html("div"),
    seats: html("div", { class: "seats" }),
    rules: html("details", { class: "card rules" }),
    moves: html("ol", { class: "moves" }),
    far: html("div", { class: "plates" }),
    near: html("div"),
    status: html("p", { class: "status", role: "status" }),
    thought: html("div", { class: "column mind" }),
  };

  constructor(page, catalogue, setup, signal) {
    Object.assign(this, { catalogue, setup, signal });
    signal.addEventListener("abort", () => this.#turn.abort());
    const { tabs, seats, rules, moves, far, near, status, thought } = this.#parts;
    const actions = html("div", { class: "actions" }, Object.values(this.#actions));
    for (const action of Object.values(this.#actions)) action.hidden = true;
    const typed = html("input", { "aria-label": "Type a move", placeholder: "Type a move", autocomplete: "off" });
    const form = html("form", { onsubmit: (event) => this.#playTyped(event, typed) }, typed);
    fill(
      page,
      html("div", { class: "games" }, tabs),
      html("div", { class: "column stage" }, far, this.#board.element, html("div", { class: "foot" }, near, actions), status),
      html("div", { class: "column side" }, card("Players", seats), card("Moves", moves, form), rules),
      thought,
    );
  }

  async begin() {
    this.#showSetup();
    const started = this.#change({});
    this.#runs = (await call("folders", {}, this.signal)).runs;
    this.#showSetup();
    await started;
  }

  get #game() {
    return this.catalogue.games.find(({ name }) => name === this.setup.game);
  }

  get #humanToMove() {
    return !this.#state.outcome && this.setup.players[this.#state.frame.turn] === HUMAN;
  }

  get #watching() {
    return !this.setup.players.includes(HUMAN);
  }

  /** Take on the changes if the server accepts them, and then let the agents move. This ends any turn under way. */
  async #change(changes, { animate = false } = {}) {
    this.#turn.abort();
    const { signal } = (this.#turn = new AbortController());
    const wanted = { ...this.setup, ...changes };
    showProblem("");
    try {
      await this.#adopt(wanted, animate, signal).catch(async (error) => {
        if (signal.aborted || !this.#state) throw error;
        report(error);
        await this.#adopt(this.setup, false, signal);
      });
      while (!this.#state.outcome && !this.#humanToMove && !this.setup.paused) {
        await this.#letAgentMove(signal);
      }
    } catch (error) {
      report(error);
    }
  }

  async #adopt(setup, animate, signal, thought) {
    const state = await call("state", question(setup), signal);
    const controlsDiffer = ["game", "options", "start", "players", "strengths"].some((key) => setup[key] !== this.setup[key]);
    if (setup.game !== this.setup.game || setup.seed !== this.setup.seed) this.#thoughts = [];
    const earlier = setup.earlier.map(([plies, ...names]) => [Math.min(plies, setup.moves.length), ...names]).filter(([plies]) => plies);
    [this.#state, this.setup] = [state, { ...setup, earlier, moves: state.moves.map(({ text }) => text) }];
    keep(setup.game, this.setup);
    this.#thoughts = [...this.#thoughts.filter(({ ply }) => ply <= setup.moves.length), ...(thought ? [thought] : [])];
    remember("play", setupParameters(this.setup), { thoughts: this.#thoughts.slice(-THOUGHTS_KEPT) });
    document.querySelector("#to-play").href = location.hash;
    if (controlsDiffer) this.#showSetup();
    this.#showGame(animate);
    this.#loadEngine(setup.game).catch(report);
  }

  async #letAgentMove(signal) {
    const { players, strengths, seed, moves } = this.setup;
    const side = this.#state.frame.turn;
    const last = this.#thoughts.findLast((thought) => thought.side === side);
    const turn = { player: players[side], strength: strengths[side], seed: 2 * seed + side };
    const [reply] = await Promise.all([
      call("reply", { ...question(this.setup), ...turn, before: last ? [last.comment, last.value] : null }, signal),
      pause(LEAST_REPLY_MS, signal),
    ]);
    const thought = { ...reply, name: playerName(players[side]), ply: moves.length + 1 };
    await this.#adopt({ ...this.setup, moves: [...moves, reply.move] }, true, signal, thought);
  }

  /** Ahead of the first reply, while the person thinks. */
  async #loadEngine(game) {
    if (this.#loaded.has(game)) return;
    this.#loaded.add(game);
    const slow = setTimeout(() => this.#compiling.add(game) && this.#showStatus(), SLOW_LOAD_MS);
    await call("engine", { game }, this.signal).finally(() => clearTimeout(slow));
    if (this.#compiling.delete(game)) this.#showStatus();
  }

  #playTyped(event, input) {
    event.preventDefault();
    if (!this.#state || !input.value.trim()) return;
    if (!this.#humanToMove) return showProblem(this.#state.outcome ? "The game is over." : "It is not your move.");
    this.#change({ moves: [...this.setup.moves, input.value.trim()], paused: false }, { animate: true });
    input.value = "";
  }

  /** The ply of the last move by a person, or by any agent if no person plays. */
  get #undoPly() {
    return this.#state?.moves.findLastIndex(({ side }) => (this.#watching ? side !== CHANCE : this.setup.players[side] === HUMAN)) ?? -1;
  }

  /** The game that New game last replaced. */
  get #previous() {
    return kept(`before ${this.setup.game}`);
  }

  #undo() {
    if (this.#undoPly < 0) return this.#takeBackNewGame();
    return this.#change({ moves: this.setup.moves.slice(0, this.#undoPly), paused: this.#watching });
  }

  #newGame(changes = {}) {
    if (this.#undoPly >= 0) keep(`before ${this.setup.game}`, this.setup);
    return this.#change({ moves: [], earlier: [], seed: newSeed(), paused: false, ...changes });
  }

  /** The two games change places, so that neither is lost. */
  #takeBackNewGame() {
    const previous = this.#previous;
    keep(`before ${this.setup.game}`, this.#undoPly >= 0 ? this.setup : null);
    return this.#change(previous);
  }

  /** Give a side to someone else. The moves so far stay with those who made them. */
  #handOver(changes) {
    const { earlier, moves } = this.setup;
    return this.#change({ earlier: [...earlier, [moves.length, ...seatNames(this.setup)]].filter(([plies], index, all) => plies !== all[index - 1]?.[0]), ...changes });
  }

  /** An agent that is given the person's own turn waits, since one arrow key on the list is enough to choose it. */
  #chooseSeat(changes) {
    const takesTurn = this.#state && this.#humanToMove && (changes.players ?? this.setup.players)[this.#state.frame.turn] !== HUMAN;
    return this.#handOver({ ...changes, paused: this.setup.paused || Boolean(takesTurn) });
  }

  #swapSides() {
    const rotated = (seats) => [seats.at(-1), ...seats.slice(0, -1)];
    const swapped = { players: rotated(this.setup.players), strengths: rotated(this.setup.strengths) };
    return this.#state?.outcome ? this.#newGame(swapped) : this.#handOver({ ...swapped, paused: this.setup.paused && this.#watching });
  }

  get #authors() {
    return authors(this.setup, this.#state.moves);
  }

  async #save() {
    const names = this.#authors.map((own) => own.join(", then "));
    const { file, text } = await call("save", { ...question(this.setup), names });
    html("a", { href: `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`, download: file }).click();
  }

  #showSetup() {
    const { setup, catalogue } = this;
    const { tabs, seats, rules } = this.#parts;
    document.title = `${this.#game.title} · plytune`;
    keepingFocus(() => {
      fill(tabs, gameTabs(setup, catalogue.games, (changes) => this.#change(changes)));
      const controls = playerControls(setup, this.#game, catalogue.strengths, this.#runs, (changes) => this.#chooseSeat(changes));
      fill(seats, controls, setup.players.length > 1 && button("Swap sides", () => this.#swapSides(), { "aria-label": "Swap sides" }));
      fill(rules, rulesForm(setup, this.#game, ({ options, start }) => this.#newGame({ options, start })));
    });
  }

  #showGame(animate) {
    const { sides, moves, choices, outcome } = this.#state;
    const { players, paused } = this.setup;
    const nearSide = Math.max(0, players.indexOf(HUMAN));
    const flipped = nearSide === 1;
    const names = outcome ? this.#authors.map((own) => own.join(", then ")) : seatNames(this.setup);
    this.#board.show({ ...this.#state, flipped, choices: this.#humanToMove ? choices : [] }, animate);
    showPlates(this.#parts, this.#state, names, nearSide, Boolean(outcome));

    const { pause, undo, back, again, save } = this.#actions;
    if (pause.textContent !== (paused ? "Go on" : "Pause")) pause.textContent = paused ? "Go on" : "Pause";
    Object.assign(pause, { hidden: !this.#watching && (!paused || this.#humanToMove), disabled: Boolean(outcome) });
    Object.assign(undo, { hidden: false, disabled: this.#undoPly < 0 && !this.#previous });
    Object.assign(save, { hidden: false, disabled: !moves.length });
    [back.hidden, again.hidden] = [!this.#previous, false];
    showMoves(this.#parts.moves, moves, sides.length);
    this.#showThought();
    this.#showStatus();
  }

  #showThought() {
    const thought = this.#thoughts.at(-1);
    const toggle = (shown) => {
      this.#showsShares = shown;
      this.#showThought();
    };
    this.#board.showValues(this.#showsShares && thought?.ply === this.setup.moves.length ? thought.spots : {});
    keepingFocus(() => fill(this.#parts.thought, thoughtCards(thought, this.#state.sides, this.#showsShares, toggle)));
  }

  #showStatus(hint = "") {
    const { sides, frame, moves, notice, outcome } = this.#state;
    const { players, paused, game } = this.setup;
    const againstAgent = players.filter((player) => player === HUMAN).length === 1;
    let [kind, headline, detail] = ["waiting", `${sides[frame.turn]} is thinking…`, ""];
    if (outcome) {
      const authors = this.#authors;
      const [winners, losers] = [outcome.winner, 1 - outcome.winner].map((side) => authors[side] ?? []);
      const youWin = winners.join() === playerName(HUMAN) && !losers.includes(playerName(HUMAN));
      headline = outcome.headline ?? (outcome.winner === null ? "A draw." : youWin ? "You win!" : `${sides[outcome.winner]} wins.`);
      [kind, detail] = ["over", `${capital(outcome.reason)}.`];
    } else if (this.#humanToMove) {
      headline = againstAgent ? "Your move." : `${sides[frame.turn]} to move.`;
      [kind, detail] = ["yours", hint || notice];
    } else if (paused) {
      headline = "Paused.";
    } else if (this.#compiling.has(game)) {
      detail = "Its engine is being compiled. This can take a minute, the first time only.";
    }
    this.#parts.status.dataset.kind = kind;
    // The captures of the last turn, which in Kalah may be several moves.
    const lastTurn = moves.slice(moves.findLastIndex(({ side }) => side !== moves.at(-1).side) + 1);
    const events = hint || outcome ? [] : lastTurn.map(({ event }) => event).filter(Boolean);
    fill(this.#parts.status, html("strong", {}, headline), " ", [...events, detail].join(" ").trim());
  }
}
