// Who played whom. A cell opens the list of that pairing's games, and each game its replay.

import { button, classes, fill, html, quiet, row, table } from "./dom.js";
import { count, resultText, signed } from "./format.js";
import { address, call, report } from "./server.js";

const LARGEST_GRID = 24;

const pager = (page, pages, turnTo) =>
  pages > 1 &&
  html(
    "div",
    { class: "actions" },
    button("Previous", () => turnTo(page - 1), { disabled: page === 0 }),
    html("span", { class: "quiet" }, `Page ${page + 1} of ${count(pages)}`),
    button("Next", () => turnTo(page + 1), { disabled: page + 1 >= pages }),
  );

export class Crosstable {
  #grid = html("div");
  #games = html("div", { class: "pairing" });
  #asking = new AbortController();
  element = html("div", {}, this.#grid, this.#games);

  /** `canReplay` is false for a game whose code the server does not run. */
  constructor(folder, canReplay) {
    Object.assign(this, { folder, canReplay });
  }

  /** `round` has the kind and number of a run's round, and is empty for a tournament. */
  async show(round, page = 0) {
    const { names, rows, pages } = await this.#ask("crosstable", { ...round, page });
    const most = Math.max(1, ...rows.flatMap(({ cells }) => cells.map(({ points }) => Math.abs(points))));
    const cell = ({ slot }, { opponent, points, games }, withName) => {
      const label = `${names[slot]} against ${names[opponent]}: ${signed(points, 1)} in ${count(games)} game${games > 1 ? "s" : ""}`;
      const open = (event) => {
        this.#grid.querySelector(".chosen")?.classList.remove("chosen");
        event.currentTarget.classList.add("chosen");
        this.#showGames(round, names, slot, opponent, 0).catch(report);
      };
      return button([withName && html("small", {}, `${names[opponent]} `), signed(points, 1)], open, {
        class: classes("cell", points < 0 && "negative"),
        style: { "--share": Math.abs(points) / most },
        title: label,
        "aria-label": label,
      });
    };
    const entrant = ({ name, note, details }) => html("span", { title: details }, name, " ", html("small", {}, note));
    const total = ({ points }) => html("strong", {}, signed(points, 1));

    // Where each meets only a few others, a grid would be mostly empty.
    const isGrid = rows.length <= LARGEST_GRID && pages === 1 && rows.some(({ cells }) => 3 * cells.length >= rows.length);
    const against = (own, { slot }) => own.cells.filter(({ opponent }) => opponent === slot).map((one) => cell(own, one));
    const grid = () =>
      table(
        ["#", "Player", "Points", ...rows.map((_, index) => index + 1)],
        rows.map((own, index) => row(index + 1, entrant(own), total(own), ...rows.map((other) => against(own, other)))),
        { class: "crosstable grid" },
      );
    const list = () =>
      table(
        ["Player", "Points", "Against"],
        rows.map((own) => row(entrant(own), total(own), own.cells.map((one) => cell(own, one, true)))),
        { class: "crosstable" },
      );
    fill(this.#grid, isGrid ? grid() : list(), pager(page, pages, (next) => this.show(round, next).catch(report)));
    fill(this.#games);
  }

  async #showGames(round, names, one, other, page) {
    const { games, pages } = await this.#ask("pairing", { ...round, slots: [one, other], page });
    const link = ({ game }) =>
      this.canReplay
        ? html("a", { href: address("replay", { folder: this.folder, game }) }, `Game ${count(game)}`)
        : `Game ${count(game)}`;
    const rows = games.map((game) =>
      row(link(game), names[game.first], names[game.second], resultText(game.winner), game.plies, game.ending),
    );
    fill(
      this.#games,
      html("h3", {}, `${names[one]} against ${names[other]}`),
      !this.canReplay && quiet("These games cannot be replayed here, since that would run code from outside plytune."),
      table(["Game", "First", "Second", "Result", "Plies", "Ending"], rows),
      pager(page, pages, (next) => this.#showGames(round, names, one, other, next).catch(report)),
    );
    this.#games.firstChild.scrollIntoView({ block: "center", behavior: "smooth" });
  }

  /** Only the answer to the latest question counts. */
  #ask(name, question) {
    this.#asking.abort();
    this.#asking = new AbortController();
    return call(name, { folder: this.folder, ...question }, this.#asking.signal);
  }
}
