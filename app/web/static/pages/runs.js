// The list of runs and of all other folders, kept up to date.

import { card, fill, html, quiet, row, table } from "../dom.js";
import { count, counted, scaleOf } from "../format.js";
import { address, call, pause } from "../server.js";
import { RUN_PREFIX, rulesParameters } from "../setup.js";

const LIST_REFRESH_MS = 3000;
export const REFRESH_MS = { running: 1000, stopped: 3000, finished: 3000 }; // of a job's page; a finished job may be extended

export const badge = (word) => html("span", { class: `badge ${word}` }, word);

export const progressBar = (state, value, max) => html("progress", { class: state, value, max, "aria-label": "Progress" });

/** How much of a job has been played. */
export const extent = ({ state, games, planned, unit }) =>
  state !== "finished" && planned ? `${count(games)} of ${counted(planned, unit)}` : counted(games, unit);

/** The run's weights take every seat but the first, or else the only one. */
export function playLink(name, { rules, playable, players }, playLabel, watchLabel) {
  const [seat, label] = players === 1 ? ["first", watchLabel] : ["second", playLabel];
  return playable && html("a", { class: "button primary", href: address("play", { ...rulesParameters(rules), [seat]: RUN_PREFIX + name }) }, label);
}

const link = (page, name) => html("a", { class: "name", href: address(page, { name }) }, name);

function runRow(run) {
  const { name, game, optimizer, state, games, budget, verdict, opponent } = run;
  const [finished, shown] = [state === "finished", scaleOf(run)];
  return row(
    link("run", name),
    game,
    optimizer,
    badge(state),
    html("span", { class: "whole" }, extent({ state, games, planned: budget, unit: "game" })),
    finished
      ? [badge(verdict.verdict), html("strong", {}, ` ${shown.headline(verdict)} `), html("small", { class: "whole" }, shown.interval(verdict)), opponent && html("small", { class: "against" }, ` against ${opponent}`)]
      : progressBar(state, games, budget),
    playLink(name, run, "Play", "Watch"),
  );
}

const contestRow = (contest) => row(link("tournament", contest.name), contest.game, contest.kind, badge(contest.state), extent(contest));

function listing({ runs, tournaments, unreadable }) {
  const noRuns = quiet("No run yet. Start one with ", html("code", {}, "plytune tune checkers"), ", and watch it here.");
  const runHeadings = ["Run", "Game", "Optimizer", "State", "Tuning", "Verdict", ""];
  return [
    card("Runs", runs.length ? table(runHeadings, runs.map(runRow), { class: "listing" }) : noRuns),
    tournaments.length > 0 &&
      card("Contests, comparisons and fits", table(["Folder", "Game", "Kind", "State", "Size"], tournaments.map(contestRow), { class: "listing" })),
    unreadable.length > 0 &&
      card("Folders that are not shown", unreadable.map(({ name, problem }) => html("p", {}, html("strong", {}, name), " ", problem))),
  ];
}

export async function runsPage(page, parameters, signal) {
  document.title = "Runs · plytune";
  for (let shown; ; await pause(LIST_REFRESH_MS, signal)) {
    const folders = await call("folders", {}, signal);
    if (JSON.stringify(folders) !== shown) fill(page, listing(folders));
    shown = JSON.stringify(folders);
  }
}
