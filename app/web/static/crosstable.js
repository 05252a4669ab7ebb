// Who played whom. A cell opens the list of that pairing's games, and each game its replay.

import { breakable, button, classes, fill, html, keepingFocus, quiet, row, table, withCode } from "./dom.js";
import { count, counted, decimal, resultText, signed } from "./format.js";
import { address, call, report } from "./server.js";

const LARGEST_GRID = 24;
const HEADINGS = { 1: ["Player", "Score"], 2: ["First", "Second", "Result"], 3: ["Player", "In the other seats", "Share"] }; // by the number of players
const CELLS = {
  1: "A cell has the row's mean score. Choose it to see its games.",
  2: "A cell has the row's points against one opponent. Choose it to see their games.",
  3: "A cell has the row's points above an even share, against one opponent. Choose it to see their games.",
};

export const cellsCaption = (players) => CELLS[Math.min(players, 3)];

const pairingName = (players, one, other) => (players === 1 ? one : `${one} against ${other}`);

const pager = (page, pages, turnTo) =>
  pages > 1 &&
  html(
    "div",
    { class: "actions" },
    button("Previous", () => turnTo(page - 1), { disabled: page === 0 }),
    html("span", { class: "quiet" }, `Page ${page + 1} of ${count(pages)}`),
    button("Next", () => turnTo(page + 1), { disabled: page + 1 >= pages }),
  );

const transcriptAddress = (folder, game) => `/games?${new URLSearchParams({ folder, game })}`;

/** A link to the moves of one game, or of all. `suffix` is that of their file, if there is one. */
export const gamesFile = (folder, suffix, game = "all") =>
  suffix && html("a", { class: "button", href: transcriptAddress(folder, game) }, `Save ${game === "all" ? "all games" : "this game"} as ${suffix === "txt" ? "text" : suffix.toUpperCase()}`);

export class Crosstable {
  #grid = html("div");
  #games = html("div", { class: "pairing" });
  #asking = new AbortController();
  #chosen; // the slots of the open cell and its page, as in "3-7-0"
  #page = 0;
  #gamesPage;

  element = html("div", {}, this.#grid, this.#games);

  /** `obstacle` says why the games cannot be replayed, if so. `onChoice` is told each new `place` in it. */
  constructor(folder, obstacle, place, onChoice) {
    Object.assign(this, { folder, obstacle, onChoice });
    const [chosen, gamesPage] = place?.split(".") ?? [];
    [this.#chosen, this.#gamesPage] = [chosen, Math.max(Number.parseInt(gamesPage) || 0, 0)];
    this.#grid.addEventListener("keydown", (event) => this.#press(event));
  }

  /** Show another round, with no cell open. */
  async show(round, page = 0) {
    this.#chosen = undefined;
    await this.refresh(round, page);
  }

  /** `round` has the kind and number of a run's round, or the number of a contest's round robin. The open cell stays. */
  async refresh(round, page = Number(this.#chosen?.split("-")[2]) || this.#page) {
    this.#page = page;
    const { players, names, rows, pages, caption, totals_are_shares } = await this.#ask("crosstable", { ...round, page });
    const isAlone = players === 1;
    const amount = isAlone ? decimal : signed;
    const most = Math.max(1, ...rows.flatMap(({ cells }) => cells.map(({ points }) => Math.abs(points))));
    const cell = ({ slot }, { opponent, points, games }, withName) => {
      const label = `${pairingName(players, names[slot], names[opponent])}: ${amount(points, 1)} in ${counted(games, "game")}`;
      const name = `${slot}-${opponent}-${page}`;
      const open = async () => {
        this.#markChosen((this.#chosen = name));
        await this.#turnGames(round, names, slot, opponent, 0);
        this.#games.firstChild.focus({ preventScroll: true });
        this.#games.firstChild.scrollIntoView({ block: "center", behavior: "smooth" });
      };
      return button([withName && !isAlone && html("small", {}, `${names[opponent]}: `), amount(points, 1)], () => open().catch(report), {
        "data-cell": name,
        class: classes("cell", points < 0 && "negative"),
        style: { "--share": Math.abs(points) / most },
        title: label,
        "aria-label": label,
      });
    };
    const entrant = ({ name, note, details }) => html("span", { class: "player", title: details }, breakable(name), " ", html("small", {}, note));
    const total = ({ points }) => html("strong", {}, totals_are_shares ? `${decimal(100 * points, 1)}%` : amount(points, 1));
    const totals = totals_are_shares ? "Share" : "Points";

    // Where each meets only a few others, a grid would be mostly empty.
    const isGrid = !isAlone && rows.length <= LARGEST_GRID && pages === 1 && rows.some(({ cells }) => 3 * cells.length >= rows.length);
    const against = (own, { slot }) => own.cells.filter(({ opponent }) => opponent === slot).map((one) => cell(own, one));
    const grid = () =>
      table(
        ["#", "Player", totals, ...rows.map((_, index) => index + 1)],
        rows.map((own, index) => row(index + 1, entrant(own), total(own), ...rows.map((other) => against(own, other)))),
        { class: "crosstable grid" },
      );
    const list = () =>
      table(
        isAlone ? ["Player", "Mean score"] : ["Player", totals, "Against"],
        rows.map((own) => row(entrant(own), ...(isAlone ? [] : [total(own)]), own.cells.map((one) => cell(own, one, true)))),
        { class: "crosstable" },
      );
    keepingFocus(() => fill(this.#grid, caption && html("p", {}, caption), isGrid ? grid() : list(), pager(page, pages, (next) => this.show(round, next).catch(report))));
    if (!this.#markChosen(this.#chosen)) return void fill(this.#games);
    const [wasEmpty, [one, other]] = [!this.#games.firstChild, this.#chosen.split("-").map(Number)];
    await this.#showGames(round, names, one, other);
    if (wasEmpty) this.#games.firstChild.scrollIntoView({ block: "center" });
  }

  get #cells() {
    return [...this.#grid.querySelectorAll(".cell")];
  }

  /** Returns whether there is such a cell. The table is one stop for Tab, and the arrows move within it. */
  #markChosen(name) {
    const chosen = this.#cells.find((cell) => cell.dataset.cell === name);
    for (const [index, cell] of this.#cells.entries()) {
      cell.classList.toggle("chosen", cell === chosen);
      cell.tabIndex = (chosen ? cell === chosen : index === 0) ? 0 : -1;
    }
    return Boolean(chosen);
  }

  #press(event) {
    const [cells, from] = [this.#cells, event.target];
    if (!cells.includes(from) || !event.key.startsWith("Arrow")) return;
    const away = (cell) => Math.abs(cell.getBoundingClientRect().x - from.getBoundingClientRect().x);
    const nearestIn = (line) => [...(line?.querySelectorAll(".cell") ?? [])].sort((one, other) => away(one) - away(other))[0];
    const next = {
      ArrowLeft: cells[cells.indexOf(from) - 1],
      ArrowRight: cells[cells.indexOf(from) + 1],
      ArrowUp: nearestIn(from.closest("tr").previousElementSibling),
      ArrowDown: nearestIn(from.closest("tr").nextElementSibling),
    }[event.key];
    event.preventDefault();
    if (!next) return;
    [from.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }

  /** The open cell and the page of its games. */
  get #place() {
    return this.#gamesPage ? `${this.#chosen}.${this.#gamesPage}` : this.#chosen;
  }

  async #turnGames(round, names, one, other, page) {
    this.#gamesPage = page;
    this.onChoice(this.#place);
    await this.#showGames(round, names, one, other);
  }

  async #showGames(round, names, one, other) {
    const page = this.#gamesPage;
    const { players, games, pages } = await this.#ask("pairing", { ...round, slots: [one, other], page });
    const replay = (game) => address("replay", { folder: this.folder, game, cell: this.#place, number: round.number });
    const link = ({ game }) => html("a", { href: this.obstacle ? transcriptAddress(this.folder, game) : replay(game) }, `Game ${count(game)}`);
    const player = (slot) => html("span", { class: "player" }, breakable(names[slot]));
    const rows = games.map((game) =>
      row(
        link(game),
        ...[game.first, game.second].slice(0, players).map(player),
        players === 2 ? resultText(game.winner) : game.result,
        game.plies,
        html("span", { class: "ending" }, game.ending, !game.counted && html("small", {}, " (a repeat, not counted)")),
      ),
    );
    fill(
      this.#games,
      html("h3", { tabindex: -1 }, breakable(pairingName(players, names[one], names[other]))),
      this.obstacle && quiet(withCode(this.obstacle), " A game's link saves its moves."),
      table(["Game", ...HEADINGS[Math.min(players, 3)], "Plies", "Ending"], rows),
      pager(page, pages, (next) => this.#turnGames(round, names, one, other, next).catch(report)),
    );
  }

  /** Only the answer to the latest question counts. */
  #ask(name, question) {
    this.#asking.abort();
    this.#asking = new AbortController();
    return call(name, { folder: this.folder, ...question }, this.#asking.signal);
  }
}
