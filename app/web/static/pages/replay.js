// Stepping through a stored game of a run or a tournament.

import { Board, GAMES } from "../boards/board.js";
import { scoreChart } from "../charts.js";
import { gamesFile } from "../crosstable.js";
import { breakable, button, card, fill, html, quiet, row, signButton, table } from "../dom.js";
import { count, decimal, resultText, roundName, signed, signedFixed } from "../format.js";
import { address, call, remember, report } from "../server.js";
import { HUMAN, SEATS, rulesParameters } from "../setup.js";
import { showMoves, showPlates } from "../table.js";

const AUTOPLAY_MS = 700;

function refereeCard(stored) {
  const { view, margin, tiebreak, tiebreak_margin, cause, judged, counted, tiebreak_counted } = stored.referee;
  const finding = (title, value, needed) =>
    html("div", {}, html("dt", {}, title), html("dd", {}, signed(value, 1)), html("dt", {}, `wins beyond ±${decimal(needed)}`));
  const terms = (title, found) =>
    table(
      [title, "Lead", "Weight", "Value"],
      found.map((term) => row(html("span", { title: term.meaning }, term.name), signed(term.amount, 2), decimal(term.weight), signed(term.value, 1))),
      { class: "counted" },
    );
  const board = new Board();
  board.show({ ...stored, frame: judged.frame, flipped: false });
  board.element.setAttribute("aria-label", "The position that the referee judged");
  const which = judged.moves.length ? `played out ${judged.moves.join(", ")}, and valued this position` : "valued the last position";
  return card(
    "The referee's view",
    quiet(`${cause}, so the referee ${which}. Above 0 favours ${stored.sides[0]}.`),
    judged.moves.length > 0 && board.element,
    html("dl", { class: "figures two" }, finding("view", view, margin), finding("tie-break", tiebreak, tiebreak_margin)),
    terms("The view counts", counted),
    Math.abs(view) <= margin && tiebreak_counted.length > 0 && terms("The tie-break counts", tiebreak_counted),
  );
}

const hasScore = (figures) => Boolean(figures?.mate) || figures?.score != null;

/** As in the comments of PGN, where +M5 is a win in 5 plies. */
const scoreText = ({ score, mate }) => (mate ? `${mate.sign > 0 ? "+" : "−"}M${mate.plies}` : signedFixed(score, Math.abs(score) < 100 ? 2 : 0));

/** What the player reported with the move that is shown, and a chart of all the scores. */
function scoresCard({ sides }, goTo) {
  const [list, chart] = [html("dl", { class: "figures four" }), html("div")];
  const keys = sides.map((side, seat) => [seat > 0 && (seat + 1 < sides.length ? ", " : " and "), html("span", { class: `key seat-${seat}` }, side)]);
  const whose = sides.length === 2 ? `Above 0 favours ${sides[0]}.` : "A player's score is for itself.";
  const legend = quiet("The scores of ", keys, `. ${whose} +M5 is a forced win in 5 plies.`);
  const element = card("The player's search", list, chart, legend);

  function show(stretch, current) {
    const [found, isScored] = [stretch.figures[current - 1], stretch.figures.some(hasScore)];
    const figure = (name, text) => html("div", {}, html("dt", {}, name), html("dd", {}, text || "–"));
    fill(
      list,
      figure("score", hasScore(found) && scoreText(found)),
      figure("depth", found?.depth),
      figure("nodes", found?.nodes && count(found.nodes)),
      figure("time", found && `${count(found.time_ms)} ms`),
    );
    [element.hidden, legend.hidden] = [!stretch.figures.some(Boolean), !isScored];
    fill(chart, isScored && scoreChart(stretch, current, (place) => goTo(stretch.first + place), chart.clientWidth));
  }

  return { element, show };
}

/** The moves as the list shows them, each with its score. */
const scoredMoves = ({ moves, figures }) =>
  moves.map((move, index) => (hasScore(figures[index]) ? { ...move, name: [move.name, " ", html("small", {}, scoreText(figures[index]))] } : move));

/** Unless the game is for two, `winner` is the score or the share of the player in `seat`. */
function outcomeText({ winner, names, sides, seat }) {
  if (sides.length === 1) return `A score of ${decimal(winner)} for ${names[0]}.`;
  if (sides.length > 2) return `${names[seat]}, in ${sides[seat]}, takes ${decimal(100 * winner, 1)}% of the points.`;
  const won = winner > 0 ? 0 : 1;
  return `${resultText(winner)}. ${winner ? `A win for ${names[won]}, as ${sides[won]}` : "A draw"}.`;
}

/** The play page after these moves, with a person as the side to move. */
function playOnAddress({ rules, start, sides, opponent }, frame, moves) {
  const players = Object.fromEntries(sides.map((_, side) => [SEATS[side], side === Math.max(frame.turn, 0) ? HUMAN : opponent]));
  return address("play", { ...rulesParameters(rules), start, ...players, moves: moves.join(" ").trim() });
}

export async function replayPage(page, parameters, signal) {
  const { folder, game: number, cell } = parameters;
  const firstShown = Math.max(Number.parseInt(parameters.ply) || 0, 0);
  const stored = await call("replay", { folder, game: Number(number), ply: Math.min(firstShown, Number.MAX_SAFE_INTEGER) }, signal);
  const { game, sides, names, plies: last } = stored;
  GAMES[game] ??= await import(`../boards/${stored.board}.js`); // the catalogue has only the games that can be played
  signal.throwIfAborted();
  let [stretch, fetching] = [stored, new AbortController()];
  let [ply, flipped, autoplay] = [0, false, null];

  const board = new Board();
  const [far, near, positionText] = [html("div", { class: "plates" }), html("div"), html("code", { class: "position" })];
  const list = html("ol", { class: "moves" });
  const status = html("p", { class: "status", role: "status" });
  const playOn = html("a", { class: "button" }, "Play on from here");
  const slider = html("input", { type: "range", max: last, "aria-label": "Ply", oninput: () => step(slider.valueAsNumber) });
  const scores = scoresCard(stored, step);
  const playButton = button("Play", () => setAutoplay(!autoplay));

  /** A long game comes in stretches. Of several that are asked for, the last counts. */
  async function fetchStretch() {
    fetching.abort();
    fetching = new AbortController();
    stretch = await call("replay", { folder, game: Number(number), ply }, AbortSignal.any([signal, fetching.signal]));
    show(ply);
  }

  function show(wanted) {
    const isNext = wanted === ply + 1;
    ply = Math.min(Math.max(wanted, 0), last);
    slider.value = ply;
    const { first, earlier, moves, frames } = stretch;
    const frame = frames[ply - first];
    if (!frame) {
      fill(status, html("strong", {}, `Ply ${ply} of ${last}.`), " Loading…");
      return fetchStretch().catch(report);
    }
    board.show({ ...stored, frame, flipped }, isNext && ply === wanted);
    showPlates({ far, near }, { game, sides, frame }, names, flipped ? 1 : 0, ply === last);
    scores.show(stretch, ply - first);
    showMoves(list, scoredMoves(stretch), sides.length, { current: ply - first, openingPlies: stored.opening_plies - first, goTo: (place) => step(first + place) });
    list.classList.toggle("unnumbered", first > 0);
    list.style.counterIncrement = `turn ${(stretch.first_turn ?? 1) - 1}`; // a position from a book may have a move number
    const remark = ply === last ? `Game over: ${stored.ending}.` : ply && ply <= stored.opening_plies && "Part of the set opening.";
    fill(status, html("strong", {}, `Ply ${ply} of ${last}.`), " ", moves[ply - first - 1]?.event, " ", remark || "");
    positionText.textContent = frame.text;
    if (stored.rules) playOn.href = playOnAddress(stored, frame, [earlier, ...moves.slice(0, ply - first).map(({ text }) => text)]);
    remember("replay", { folder, game: number, ply, cell, number: parameters.number });
  }

  function step(wanted) {
    setAutoplay(false);
    show(wanted);
  }

  function setAutoplay(on) {
    clearInterval(autoplay);
    if (on && ply === last) show(0);
    autoplay = on ? setInterval(() => (ply < last ? show(ply + 1) : setAutoplay(false)), AUTOPLAY_MS) : null;
    playButton.textContent = on ? "Pause" : "Play";
  }

  function press(event) {
    const wanted = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(wanted);
  }

  function flip() {
    flipped = !flipped;
    show(ply);
  }

  const jump = (sign, label, wanted) => signButton(sign, label, () => step(wanted()));
  const actions = html(
    "div",
    { class: "actions" },
    jump("«", "First", () => 0),
    jump("‹", "Back", () => ply - 1),
    playButton,
    jump("›", "Forward", () => ply + 1),
    jump("»", "Last", () => last),
    sides.length === 2 && button("Flip", flip),
  );
  const back = html("a", { href: address(stored.kind, { name: folder, number: parameters.number, ...stored.round, cell }) }, `‹ ${folder}`);
  const where = stored.round ? `${roundName(stored.round.kind)} ${count(stored.round.number)}, game` : "Game";
  document.title = `Game ${number} of ${folder} · plytune`;
  fill(
    page,
    html("div", { class: "games" }, back, html("h1", {}, `${where} ${count(Number(number))}`)),
    html("div", { class: "column stage" }, far, board.element, html("div", { class: "foot" }, near, actions), slider, status),
    html("div", { class: "column side" }, card("Moves", list)),
    html(
      "div",
      { class: "column mind" },
      scores.element,
      card(
        "Result",
        html("p", { class: "comment" }, breakable(outcomeText(stored))),
        quiet(`Ending: ${stored.ending}.`),
        stored.explores && quiet("In a learner's games against itself, a few moves are random."),
      ),
      stored.referee && refereeCard(stored),
      card("Position", positionText, html("div", { class: "actions" }, stored.rules && playOn, gamesFile(folder, stored.transcript, number))),
    ),
  );
  addEventListener("keydown", press, { signal });
  addEventListener("resize", () => show(ply), { signal });
  signal.addEventListener("abort", () => setAutoplay(false));
  show(firstShown);
}
