// The page on which a person plays a game, or watches agents.

import { Board, GAMES } from "../boards/board.js";
import { gameList, gameTabs, playerControls, rulesForm } from "../controls.js";
import { button, card, fill, html, keepingFocus, quiet } from "../dom.js";
import { LiveGame } from "../game.js";
import { address, call, report, showProblem } from "../server.js";
import { HUMAN, carriedOver, readSetup, seatNames, setupParameters, withRuns } from "../setup.js";
import { deleteGame, keptGame, keptGames, lastOpenHere } from "../shelf.js";
import { statusOf } from "../status.js";
import { showMoves, showPlates } from "../table.js";
import { thoughtCards } from "../thought.js";

export async function playPage(page, parameters, signal) {
  const catalogue = await call("catalogue", {}, signal);
  if (parameters.game && !catalogue.games.some(({ name }) => name === parameters.game)) {
    return fill(page, notServed(parameters.game, catalogue.games));
  }
  const listed = call("folders", {}, signal).then(({ runs }) => {
    catalogue.games = withRuns(catalogue.games, runs);
  });
  // Many runs take a while to list, so we wait only where one of them may be the usual opponent.
  if (catalogue.games.some(({ players }) => players.length === 1)) await listed;
  const entry = entryFor(parameters, catalogue.games);
  const table = new PlayTable(page, catalogue, entry.setup, signal);
  await Promise.all([table.game.open(entry), listed.then(() => table.showSetup())]);
}

function notServed(game, games) {
  document.title = "No such game · plytune";
  return card(
    "This game is not served",
    html("p", {}, `The address names the game “${game.replace(/^own-/, "")}”, but this server has only ${games.map(({ title }) => title).join(", ")}.`),
    quiet("To play a game of your own, start the server with its config: ", html("code", {}, "plytune serve CONFIG"), ". Then reload this page."),
    html("a", { class: "button", href: address("play") }, "Play another game"),
  );
}

const isAmong = (games) => (entry) => games.some(({ name }) => name === entry?.setup.game);

/** The game that an address means. A bare one goes on with the last game, and any other leaves that on the shelf. */
function entryFor(parameters, games) {
  const kept = keptGames().filter(isAmong(games));
  const isBare = Object.keys(parameters).length === 0;
  const found = isBare
    ? [lastOpenHere(), kept.find(({ turns, isOver }) => turns && !isOver)]
    : [keptGame(history.state?.id), kept.find(({ setup }) => address("play", setupParameters(setup)) === location.hash)];
  return found.find(isAmong(games)) ?? { setup: readSetup(parameters, games) };
}

class PlayTable {
  #board = new Board({
    play: (move) => this.game.play(move, { animate: !GAMES[this.game.setup.game].movesWhilePicked }),
    prompt: (hint) => this.#showStatus(hint),
    objection: async (path) => (await this.game.ask("objection", { path })).reason,
  });
  #showsShares = false;
  #shownSetup = ""; // what the controls were last made from
  // These are made once, and stay in their places: else a click might be lost, or a second one hit a neighbour.
  #actions = {
    pause: button("Pause", () => this.game.change({ paused: !this.game.setup.paused && !this.game.failure }), { hidden: true }),
    undo: button("Undo", () => this.game.undo(), { disabled: true }),
    back: button("Previous game", () => this.#previous && this.game.open(this.#previous), { disabled: true }),
    again: button("New game", () => this.game.startAnother()),
    save: button("Save", () => this.#save().catch(report), { disabled: true }),
  };
  #parts = {
    tabs: html("div"),
    seats: html("div", { class: "seats" }),
    rules: html("details", { class: "card rules" }),
    shelf: html("details", { class: "card shelf" }),
    moves: html("ol", { class: "moves" }),
    far: html("div", { class: "plates" }),
    near: html("div"),
    status: html("p", { class: "status", role: "status" }),
    thought: html("div", { class: "column mind" }),
  };

  constructor(page, catalogue, setup, signal) {
    this.catalogue = catalogue;
    this.game = new LiveGame(setup, { changed: (shown) => this.#show(shown), waiting: () => this.#showWait() }, signal);
    const { tabs, seats, rules, shelf, moves, far, near, status, thought } = this.#parts;
    const actions = html("div", { class: "actions" }, Object.values(this.#actions));
    const typed = html("input", { "aria-label": "Type a move", placeholder: "Type a move", autocomplete: "off" });
    const form = html("form", { onsubmit: (event) => this.#playTyped(event, typed) }, typed);
    fill(
      page,
      html("div", { class: "games" }, tabs),
      html("div", { class: "column stage" }, far, this.#board.element, html("div", { class: "foot" }, near, actions), status),
      html("div", { class: "column side" }, card("Players", seats), card("Moves", moves, form), rules, shelf),
      thought,
    );
    addEventListener("keydown", (event) => event.target.closest("input, select") || this.#board.playArrow(event), { signal });
    this.showSetup();
  }

  #described(game = this.game.setup.game) {
    return this.catalogue.games.find(({ name }) => name === game);
  }

  /** The other games on the shelf that have begun. */
  get #others() {
    return keptGames().filter(isAmong(this.catalogue.games)).filter(({ id, turns }) => turns && id !== this.game.id);
  }

  get #previous() {
    return this.#others.find(({ setup }) => setup.game === this.game.setup.game);
  }

  #switchTo(name) {
    const { setup } = this.game;
    if (name === setup.game) return;
    const kept = keptGames().find((entry) => entry.setup.game === name);
    this.game.open(kept ?? { setup: carriedOver(setup, this.#described(), this.#described(name)) });
  }

  #playTyped(event, input) {
    event.preventDefault();
    const [{ state, humanToMove }, typed] = [this.game, input.value.trim()];
    if (!state || !typed) return;
    if (!humanToMove) return showProblem(state.outcome ? "The game is over." : "It is not your move.");
    const plain = (text) => text.toLowerCase().replaceAll(" ", "");
    const named = state.choices.filter(({ name }) => plain(name) === plain(typed));
    this.game.play(named.length === 1 ? named[0].text : typed, { animate: true });
    input.value = "";
  }

  get #authorNames() {
    return this.game.authors.map((own) => own.join(", then "));
  }

  async #save() {
    const { file, text } = await this.game.ask("save", { names: this.#authorNames });
    html("a", { href: `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`, download: file }).click();
  }

  #show(shown) {
    const { id, setup, state } = this.game;
    const controlled = JSON.stringify([id, setup.game, setup.options, setup.start, setup.players, setup.strengths]);
    if (controlled !== this.#shownSetup) this.showSetup();
    this.#shownSetup = controlled;
    if (state) this.#showGame(shown);
  }

  showSetup() {
    const { game, catalogue } = this;
    const { tabs, seats, rules } = this.#parts;
    document.title = `${this.#described().title} · plytune`;
    keepingFocus(() => {
      fill(tabs, gameTabs(game.setup, catalogue.games, (name) => this.#switchTo(name)));
      const controls = playerControls(game.setup, this.#described(), catalogue.strengths, (changes) => game.chooseSeats(changes));
      fill(seats, controls, game.setup.players.length > 1 && button("Swap sides", () => game.swapSides(), { "aria-label": "Swap sides" }));
      fill(rules, rulesForm(game.setup, this.#described(), ({ options, start }) => game.startAnother({ options, start })));
    });
    this.#showShelf();
  }

  #showShelf() {
    const open = (id) => (keptGame(id) ? this.game.open(keptGame(id)) : this.#showShelf());
    const remove = (id) => {
      if (confirm("Delete this game for good?")) deleteGame(id);
      this.#showShelf();
    };
    const others = this.#others;
    fill(this.#parts.shelf, gameList(others, this.catalogue.games, open, remove)).hidden = !others.length;
    this.#actions.back.disabled = !this.#previous;
  }

  #showGame({ animate = false, isReply = false }) {
    const { state, setup, humanToMove, isWatched } = this.game;
    const { sides, moves, choices, outcome } = state;
    const nearSide = Math.max(0, setup.players.indexOf(HUMAN));
    this.#board.show({ ...state, flipped: nearSide === 1, choices: humanToMove ? choices : [], hasPerson: !isWatched }, animate);
    showPlates(this.#parts, state, outcome ? this.#authorNames : seatNames(setup), nearSide, Boolean(outcome));
    showMoves(this.#parts.moves, moves, sides.length);
    this.#showActions();
    this.#showThought();
    this.#showStatus();
    if (isReply && !isWatched) this.#board.revealLastMove();
  }

  #showActions() {
    const { state, setup, humanToMove, isWatched, failure, undoPly } = this.game;
    const { pause, undo, save } = this.#actions;
    const label = failure ? "Try again" : setup.paused ? "Go on" : "Pause";
    if (pause.textContent !== label) pause.textContent = label;
    pause.hidden = !(isWatched || failure || (setup.paused && !humanToMove));
    pause.disabled = Boolean(state.outcome);
    undo.disabled = undoPly < 0;
    save.disabled = !state.moves.length;
  }

  #showThought() {
    const { thoughts, setup, state } = this.game;
    const thought = thoughts.at(-1);
    const toggle = (shown) => {
      this.#showsShares = shown;
      this.#showThought();
    };
    this.#board.showValues(this.#showsShares && thought?.ply === setup.moves.length ? thought.spots : {});
    keepingFocus(() => fill(this.#parts.thought, thoughtCards(thought, state.sides, this.#showsShares, toggle)));
  }

  /** A person's hint stays, since only an agent is kept waiting. */
  #showWait() {
    if (!this.game.humanToMove) this.#showStatus();
  }

  #showStatus(hint = "") {
    const [kind, headline, details] = statusOf(this.game, hint);
    this.#parts.status.dataset.kind = kind;
    fill(this.#parts.status, html("strong", {}, headline), " ", details.filter(Boolean).join(" "));
  }
}
