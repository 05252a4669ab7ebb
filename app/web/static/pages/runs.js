// The list of runs and of all other folders, kept up to date.

import { card, fill, html, quiet, row, table } from "../dom.js";
import { count, scaleOf } from "../format.js";
import { address, call, pause } from "../server.js";
import { RUN_PREFIX, rulesParameters } from "../setup.js";

const REFRESH_MS = 3000;

export const badge = (word) => html("span", { class: `badge ${word}` }, word);

export const playLink = (name, { rules, playable }, label) =>
  playable &&
  html("a", { class: "button primary", href: address("play", { ...rulesParameters(rules), second: RUN_PREFIX + name }) }, label);

const link = (page, name) => html("a", { class: "name", href: address(page, { name }) }, name);

function runRow(run) {
  const { name, game, optimizer, state, games, budget, verdict, opponent } = run;
  const [finished, shown] = [state === "finished", scaleOf(run)];
  return row(
    link("run", name),
    game,
    optimizer,
    badge(state),
    finished ? `${count(games)} games` : `${count(games)} of ${count(budget)} games`,
    finished
      ? [badge(verdict.verdict), html("strong", {}, ` ${shown.headline(verdict)} `), html("small", {}, shown.interval(verdict)), opponent && html("small", { class: "against" }, ` against ${opponent}`)]
      : html("progress", { value: games, max: budget, "aria-label": "Progress" }),
    playLink(name, run, "Play"),
  );
}

/** How much of a contest or a comparison has been played. */
export const extent = ({ state, games, planned, unit }) =>
  state !== "finished" && planned ? `${count(games)} of ${count(planned)} ${unit}` : `${count(games)} ${unit}`;

const contestRow = (contest) => row(link("tournament", contest.name), contest.game, contest.kind, badge(contest.state), extent(contest));

function listing({ runs, tournaments, unreadable }) {
  const noRuns = quiet("No run yet. Start one with ", html("code", {}, "plytune tune checkers"), ", and watch it here.");
  const runHeadings = ["Run", "Game", "Optimizer", "State", "Tuning", "Verdict", ""];
  return [
    card("Runs", runs.length ? table(runHeadings, runs.map(runRow), { class: "listing" }) : noRuns),
    tournaments.length > 0 &&
      card("Contests, comparisons and fits", table(["Folder", "Game", "Kind", "State", "Played"], tournaments.map(contestRow), { class: "listing" })),
    unreadable.length > 0 &&
      card("Folders that are not shown", unreadable.map(({ name, problem }) => html("p", {}, html("strong", {}, name), " ", problem))),
  ];
}

export async function runsPage(page, parameters, signal) {
  document.title = "Runs · plytune";
  for (let shown; ; await pause(REFRESH_MS, signal)) {
    const folders = await call("folders", {}, signal);
    if (JSON.stringify(folders) !== shown) fill(page, listing(folders));
    shown = JSON.stringify(folders);
  }
}
