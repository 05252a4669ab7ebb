// What all boards share: entering a move spot by spot, with the mouse or the keyboard.
//
// The server lists each legal move with its path, the spots to click. A game's `draw` gives every spot a `data-spot`.

import { classes, fill, html } from "../dom.js";
import { signed } from "../format.js";
import { call, report } from "../server.js";

// Each game's drawing script lies beside this one, under the name that the catalogue gives.
const { games } = await call("catalogue", {});
export const GAMES = Object.fromEntries(
  await Promise.all(games.map(async ({ name, board }) => [name, await import(`./${board}.js`)])),
);
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const startsWith = (path, spots) => spots.every((spot, index) => path[index] === spot);

export class Board {
  element = html("div", {
    class: "board",
    tabindex: 0,
    role: "group",
    "aria-label": "Board",
    onclick: (event) => this.#pick(event.target.closest("[data-spot]")?.dataset.spot),
    onkeydown: (event) => this.#press(event),
  });
  #view;
  #picked = [];
  #values = {};
  #overlay = html("div", { class: "shares" });
  #player;
  #clicks = 0; // so far. The objection to one is dropped if it comes after the next

  /**
   * On a board that is played on, `player.play` gets the text of a move that is complete, and `player.prompt` a hint for
   * each click that leads there. `player.objection` finds out why no move begins with some spots.
   */
  constructor(player) {
    this.#player = player;
    new ResizeObserver(() => this.showValues(this.#values)).observe(this.element);
  }

  /** `view` has the game, layout and frame, whether it is `flipped`, and the `choices` if a person is to move. */
  show(view, animate = false) {
    this.#view = { choices: [], ...view };
    this.#picked = [];
    this.#draw(animate && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /** Colour the spots by these values, each with its number. */
  showValues(values) {
    this.#values = values;
    const [board, largest] = [this.element.getBoundingClientRect(), Math.max(1, ...Object.values(values).map(Math.abs))];
    const mark = ([name, value]) => {
      const spot = this.element.querySelector(`[data-spot="${CSS.escape(name)}"]`);
      if (!spot) return null;
      const { x, y, width, height } = spot.querySelector("rect, polygon").getBoundingClientRect();
      const place = { left: `${x - board.x}px`, top: `${y - board.y}px`, width: `${width}px`, height: `${height}px` };
      const style = { ...place, "--share": Math.abs(value) / largest };
      return html("span", { class: classes(value < 0 && "negative"), "data-share": name, style }, html("b", {}, signed(value)));
    };
    fill(this.#overlay, Object.entries(values).map(mark));
  }

  /** On a board that is taller than the window, scroll to where the last move ended, unless the board is out of sight. */
  revealLastMove() {
    const board = this.element.getBoundingClientRect();
    const spots = this.#view.frame.last?.path.map((name) => this.element.querySelector(`[data-spot="${CSS.escape(name)}"]`));
    const target = spots?.findLast(Boolean)?.getBoundingClientRect();
    if (!target || board.bottom < 0 || board.top > innerHeight) return;
    const covered = Number.parseFloat(getComputedStyle(this.element).scrollMarginTop);
    const [above, below] = [covered - target.top, target.bottom - innerHeight];
    if (above > 0) scrollBy({ top: -above - target.height, behavior: "smooth" });
    else if (below > 0) scrollBy({ top: below + target.height, behavior: "smooth" });
  }

  /** An arrow key plays a move that is called left, right, up or down. */
  playArrow(event) {
    const direction = event.key.match(/^Arrow(.+)/)?.[1].toLowerCase();
    const isDirection = (name) => name.toLowerCase() === direction;
    if (!this.#view?.hasPerson || !this.#view.layout.buttons?.some(isDirection) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const choice = this.#view.choices.find(({ name }) => isDirection(name));
    if (choice) this.#pick(choice.path[0]);
  }

  #open(picked = this.#picked) {
    return this.#view.choices.filter(({ path }) => startsWith(path, picked));
  }

  #pick(spot) {
    if (!this.#view?.choices.length) return;
    this.#clicks += 1;
    // A click that does not go on with the move may begin another, and else it takes the move back.
    const tries = spot ? [[...this.#picked, spot], ...(spot === this.#picked[0] ? [] : [[spot]])] : [];
    this.#picked = tries.find((spots) => this.#open(spots).length) ?? [];
    const complete = this.#open().find(({ path }) => path.length === this.#picked.length);
    if (complete) {
      this.#view.choices = [];
      for (const target of this.element.querySelectorAll(".target")) target.classList.remove("target");
      this.#player.play(complete.text);
      return;
    }
    this.#draw(false);
    this.#player.prompt(this.#picked.length ? GAMES[this.#view.game].prompt(this.#picked, this.#open()) : "");
    if (spot && !this.#picked.length) this.#explainRefusal(tries[0]).catch(report);
  }

  async #explainRefusal(path) {
    const click = this.#clicks;
    const reason = await this.#player.objection(path);
    if (reason && click === this.#clicks) this.#player.prompt(reason);
  }

  #draw(animate) {
    const { game, frame, choices } = this.#view;
    const picked = this.#picked;
    const next = new Set(this.#open().map(({ path }) => path[picked.length]));
    const starts = new Set(choices.map(({ path }) => path[0]));
    const spot = (name, label, ...ownClasses) => ({
      "data-spot": name,
      "aria-label": label,
      role: next.has(name) || starts.has(name) ? "button" : "img",
      tabindex: next.has(name) ? -1 : null,
      class: classes(
        ...ownClasses,
        next.has(name) && (picked.length ? "target" : "movable"),
        picked.includes(name) && "picked",
        frame.last?.path.includes(name) && "last",
      ),
    });
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, GAMES[game].draw({ ...this.#view, picked, open: this.#open(), spot, animate }), this.#overlay);
    this.element.dataset.game = game;
    if (hadFocus) this.#neighbour(null, ARROWS.ArrowRight).focus({ preventScroll: true });
  }

  #offered() {
    return [...this.element.querySelectorAll("[tabindex]")];
  }

  #press(event) {
    const spot = event.target.dataset.spot;
    if (event.key === "Escape") this.#pick(null);
    else if (!this.#offered().length) return;
    else if (event.key in ARROWS) this.#neighbour(event.target, ARROWS[event.key]).focus();
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (spot) this.#pick(spot);
    else this.#neighbour(null, ARROWS.ArrowRight).focus();
    event.preventDefault();
  }

  /** The next offered spot in reading order for left and right, so that all can be reached; else the nearest. */
  #neighbour(from, [right, down]) {
    const spots = this.#offered().map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { element, x: x + width / 2, y: Math.round((y + height / 2) / 10) * 10 };
    });
    spots.sort((one, other) => one.y - other.y || one.x - other.x);
    const index = spots.findIndex(({ element }) => element === from);
    if (index < 0) return spots[0]?.element ?? this.element;
    if (right) return spots.at((index + right) % spots.length).element;
    const { x, y } = spots[index];
    const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
    const beyond = spots.filter((spot) => (spot.y - y) * down > 0).sort((one, other) => distance(one) - distance(other));
    return beyond[0]?.element ?? from;
  }
}
