// The charts of a run and of a game, drawn to the width they are given so that their text keeps its size.

import { html, svg } from "./dom.js";
import { count, counted, decimal, scaleOf, signed } from "./format.js";

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

/** About `wanted` round numbers from `low` to `high`. */
function ticks(low, high, wanted, smallestStep = 1) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(smallestStep, power * [1, 2, 5, 10].find((factor) => power * factor >= rough));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** A plot that the server has drawn. It opens at its full size, since a phone makes it small. */
export const plot = (src, alt) => html("a", { class: "plot-link", href: src, target: "_blank" }, html("img", { class: "plot", alt, src }));

const gamesAxis = (x, budget, width, height) => [
  ticks(0, budget, width / 130).map((games) => svg("text", { x: x(games), y: height - 28 }, count(games))),
  svg("text", { x: x(budget / 2), y: height - 8 }, "games spent on tuning"),
];

export function strengthChart(run, width) {
  const { strength: measured, level, budget } = run;
  const [height, shown] = [270, scaleOf(run)];
  const origin = { games_spent: 0, [shown.key]: level, [shown.low]: level, [shown.high]: level };
  const points = run.starts_level ? [origin, ...measured] : measured;
  // With one player, `level` is the opponent's score on the checkpoints' seeds. A verdict has other seeds.
  const loneVerdicts = measured.filter((point) => point.kind === "verdict" && "opponent_mean_score" in point);
  const levels = [level, ...loneVerdicts.map((point) => point.opponent_mean_score)];
  const low = Math.min(...levels, ...points.map((point) => point[shown.low]));
  const high = Math.max(level + shown.leastRise, ...levels, ...points.map((point) => point[shown.high]));
  const marks = ticks(low, high, 5, shown.leastStep);
  const x = scale(0, budget, Math.max(48, ...marks.map((mark) => 12 + 8 * shown.text(mark).length)), width - 30);
  const y = scale(low, high, height - 46, 12);
  const line = (key) => points.map((point) => [x(point.games_spent), y(point[key])]);
  const dot = (point) =>
    svg(
      "circle",
      { class: point.kind, cx: x(point.games_spent), cy: y(point[shown.key]), r: point.kind === "verdict" ? 6 : 4 },
      svg("title", {}, `${shown.headline(point)} (${shown.interval(point)}) after ${counted(point.games_spent, "game")}`),
    );
  const opponentDot = ({ games_spent, opponent_mean_score: score }) =>
    svg(
      "circle",
      { class: "opponent", cx: x(games_spent), cy: y(score), r: 5 },
      svg("title", {}, `${run.checkpoint_opponent}, on the verdict's seeds: ${shown.text(score)}`),
    );
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${shown.title(run.checkpoint_opponent)}, by the games spent` },
    marks.map((mark) => [
      svg("line", { class: "grid", x1: x(0), x2: x(budget), y1: y(mark), y2: y(mark) }),
      svg("text", { class: "beside", x: x(0) - 8, y: y(mark) }, shown.text(mark)),
    ]),
    svg("line", { class: "zero", x1: x(0), x2: x(budget), y1: y(level), y2: y(level) }),
    gamesAxis(x, budget, width, height),
    svg("polygon", { class: "band", points: [...line(shown.high), ...line(shown.low).reverse()].join(" ") }),
    svg("polyline", { class: "line", points: line(shown.key).join(" ") }),
    loneVerdicts.map(opponentDot),
    measured.map(dot),
  );
}

/** A learner's loss on new positions, and on those that it learns from. */
export function lossChart(losses, budget, width) {
  const height = 220;
  const high = Math.max(0, ...losses.flatMap(({ new_loss, old_loss }) => [new_loss, old_loss])) || 1;
  const marks = ticks(0, high, 5, 0);
  const x = scale(0, budget, Math.max(48, ...marks.map((mark) => 12 + 8 * decimal(mark, 9).length)), width - 30);
  const y = scale(0, high, height - 46, 12);
  const line = (key) => losses.map((point) => [x(point.games_spent), y(point[key])]).join(" ");
  const dot = (key, kind) => svg("circle", { class: kind, cx: x(losses[0].games_spent), cy: y(losses[0][key]), r: 4 });
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Mean squared error by the games spent" },
    marks.map((loss) => [
      svg("line", { class: "grid", x1: x(0), x2: x(budget), y1: y(loss), y2: y(loss) }),
      svg("text", { class: "beside", x: x(0) - 8, y: y(loss) }, decimal(loss, 9)),
    ]),
    gamesAxis(x, budget, width, height),
    svg("polyline", { class: "line", points: line("old_loss") }),
    svg("polyline", { class: "line new", points: line("new_loss") }),
    losses.length === 1 && [dot("old_loss", "old"), dot("new_loss", "new")], // one point makes no line
  );
}

/** Each seat's scores by the ply. Large ones are squeezed, so that a won ending does not flatten the rest of the game. */
export function scoreChart({ moves, figures }, current, goTo, width) {
  const height = 120;
  const largest = Math.max(1, ...figures.map((found) => Math.abs(found?.score ?? 0)));
  const limit = Math.ceil(largest);
  const squeezed = (score) => Math.asinh((10 * score) / limit);
  const [left, right] = [14 + 7 * signed(limit).length, width - 4];
  const x = scale(0, moves.length, left, right);
  const y = scale(squeezed(-limit), squeezed(limit), height - 8, 8);
  const lines = new Map(); // of each seat, its points
  figures.forEach((found, index) => {
    const [score, { side }] = [found?.mate ? found.mate.sign * limit : found?.score, moves[index]];
    if (score == null) return;
    if (!lines.has(side)) lines.set(side, []);
    lines.get(side).push([x(index + 1), y(squeezed(score))]);
  });
  const onclick = (event) => goTo(Math.round(scale(left, right, 0, moves.length)(Math.min(Math.max(event.offsetX, left), right))));
  return svg(
    "svg",
    { class: "chart scores", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Each player's score by the ply", onclick },
    [-limit, 0, limit].map((mark) => [
      svg("line", { class: mark ? "grid" : "zero", x1: left, x2: right, y1: y(squeezed(mark)), y2: y(squeezed(mark)) }),
      svg("text", { class: "beside", x: left - 6, y: y(squeezed(mark)) }, signed(mark)),
    ]),
    svg("line", { class: "now", x1: x(current), x2: x(current), y1: 0, y2: height }),
    [...lines].map(([side, points]) => svg("polyline", { class: `line seat-${side}`, points: points.join(" ") })),
  );
}

/** A small chart for one weight. It spans at least four steps, so that a weight that stays put looks flat. */
export function weightPath({ name, meaning, step, path }, games, budget) {
  const [start, now] = [path[0], path.at(-1)];
  const x = scale(0, budget, 0, 100);
  const y = scale(Math.min(start - 2 * step, ...path), Math.max(start + 2 * step, ...path), 38, 2);
  const points = path.map((value, index) => [x(games[index]), y(value)]);
  const digits = step < 1 ? Math.ceil(2 - Math.log10(step)) : 1; // a hundredth of a small step
  return html(
    "li",
    { title: meaning },
    html("span", { class: "label" }, name),
    html("span", { class: "amount" }, html("small", {}, `${decimal(start, 9)} → `), decimal(now, digits)),
    svg(
      "svg",
      { class: "chart", viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("polygon", { class: "band", points: [...points, [x(games.at(-1)), y(start)]].join(" ") }),
      svg("line", { class: "zero", x2: 100, y1: y(start), y2: y(start) }),
      svg("polyline", { class: "line", points: points.join(" ") }),
    ),
  );
}
