// One run, followed while it is played.

import { lossChart, plot, strengthChart, weightPath } from "../charts.js";
import { Crosstable, cellsCaption, gamesFile } from "../crosstable.js";
import { card, fill, html, keepingFocus, quiet, row, select, signButton, table, withCode } from "../dom.js";
import { capital, count, counted, decimal, roundName, scaleOf } from "../format.js";
import { call, pause, remember, report } from "../server.js";
import { REFRESH_MS, badge, playLink, progressBar } from "./runs.js";

const DIAGNOSIS_MS = 10_000; // it reads the whole run

function heading(name, run) {
  const reportAddress = `/report?${new URLSearchParams({ run: name })}`;
  return [
    html(
      "div",
      {},
      html("h1", {}, name, " ", badge(run.state)),
      quiet(`${run.game} · ${run.optimizer} · ${run.search} · seed ${run.seed}`),
    ),
    html(
      "div",
      { class: "actions" },
      run.has_report && html("a", { class: "button", href: reportAddress }, "Full report"),
      playLink(name, run, "Play against these weights", "Watch these weights play"),
    ),
  ];
}

/** While a run is being extended, its latest figure may be the verdict of the earlier budget. */
const measuredAt = ({ kind, games_spent }) => `${kind === "verdict" ? "in the earlier verdict" : "at the last checkpoint"}, after ${counted(games_spent, "game")}`;

function standing(run) {
  const { state, verdict, strength, games, budget, rounds, activity, advice, conditions, comparison, evidence, yardstick } = run;
  const shown = scaleOf(run);
  const latest = state === "finished" ? verdict : strength.at(-1);
  const played = state === "finished" && games < budget ? counted(games, "game") : `${count(games)} of ${counted(budget, "game")}`;
  const spent = `${played}, in ${counted(rounds.generation, "generation")}.`;
  const now = { running: `Now: ${activity}.`, stopped: ["It has stopped. ", html("code", {}, "plytune resume"), " goes on with it."] };
  return [
    html("h2", {}, state === "finished" ? "Verdict" : "So far"),
    latest && html("p", { class: "elo" }, `${capital(shown.headline(latest))} `, state === "finished" && badge(verdict.verdict)),
    latest && quiet(`95% interval ${shown.interval(latest)}, ${state === "finished" ? conditions : measuredAt(latest)}.`),
    comparison && quiet(`${capital(comparison)}.`),
    html("p", {}, advice),
    evidence && quiet(`${evidence}.`),
    yardstick && html("p", {}, `${yardstick}.`),
    verdict.cautions?.map((caution) => quiet(caution)),
    progressBar(state, state === "finished" ? budget : games, budget),
    quiet(spent, " ", now[state]),
  ];
}

/** Chooses the round whose games are shown. It stays on the one chosen, so that a live run does not move it away. */
function roundPicker(name, parameters, run) {
  let [rounds, round] = [{}, null];
  const [element, controls] = [html("div", { class: "actions" }), {}];

  const crosstable = new Crosstable(name, run.replay_obstacle, parameters.cell, (cell) => remember("run", { name, ...round, cell }));

  function choose(kind, wanted, cell) {
    round = { kind, number: Math.min(Math.max(Math.trunc(wanted) || 1, 1), rounds[kind]) };
    remember("run", { name, ...round, cell });
    draw();
    (cell ? crosstable.refresh(round) : crosstable.show(round)).catch(report);
  }

  function draw() {
    const { kind, number } = round;
    const kinds = Object.keys(rounds).filter((one) => rounds[one]).map((one) => [one, roundName(one)]);
    const onchange = (event) => choose(kind, event.target.valueAsNumber);
    const step = (sign, label, wanted) => signButton(sign, label, () => choose(kind, wanted()));
    controls.kinds = kinds.length;
    controls.total = html("span", { class: "quiet" }, `of ${count(rounds[kind])}`);
    keepingFocus(() =>
      fill(
        element,
        select("Kind of round", kinds, kind, (chosen) => choose(chosen, rounds[chosen])),
        html("input", { type: "number", min: 1, value: number, "aria-label": "Round", onchange }),
        controls.total,
        step("‹", "Earlier round", () => number - 1),
        step("›", "Later round", () => number + 1),
        step("»", "Latest round", () => rounds[kind]),
      ),
    );
  }

  function update(latest) {
    rounds = latest;
    if (!rounds.generation) fill(element, quiet("No generation is finished yet."));
    else if (!round && rounds[parameters.kind] > 0) choose(parameters.kind, Number(parameters.number), parameters.cell);
    else if (!round) choose("generation", rounds.generation);
    else if (Object.values(rounds).filter(Boolean).length !== controls.kinds) draw();
    else controls.total.textContent = `of ${count(rounds[round.kind])}`;
  }

  return { element, update, crosstable };
}

function tablesList(tables) {
  const use = ({ name, meaning, entries, seen, role }) =>
    row(html("span", { title: meaning }, name), count(entries), seen === null ? role : count(seen));
  return table(["Table", "Entries", "Seen"], tables.map(use));
}

function heatMap(folder, { table: number, name, caption, generation }) {
  const src = `/plot?${new URLSearchParams({ folder, table: number, generation })}`;
  return [html("h3", {}, name), quiet(caption), plot(src, `The values of ${name}`)];
}

function opponentsList(opponents, shown) {
  const percent = (share) => (share === null ? "" : `${decimal(100 * share, 1)}%`);
  const elo = (one) => (one.pairs ? [html("strong", {}, `${shown.text(one[shown.key])} `), html("small", {}, shown.interval(one))] : "not yet measured");
  const rows = opponents.map((one) => row(one.opponent, count(one.games), percent(one.early_score), percent(one.late_score), elo(one)));
  return table(["Opponent", "Tuning games", "Early score", "Late score", `The result's ${shown.label}`], rows);
}

function lossCard(chart) {
  const key = (kind, text) => html("span", { class: `key ${kind}` }, text);
  const [fresh, studied] = [key("new", "positions not yet learned from"), key("old", "those being learned from")];
  return card("Loss", chart, quiet("The mean squared error on ", fresh, " and on ", studied, ". It need not fall, since the targets move as play improves."));
}

function findingsList(findings, finished) {
  const finding = ({ problem, remedy }) => html("div", { class: "finding" }, html("p", {}, problem), quiet(withCode(remedy)));
  return findings.length ? findings.map(finding) : quiet(`Nothing seems to have held this run back${finished ? "" : " so far"}.`);
}

export async function runPage(page, parameters, signal) {
  const { name = "" } = parameters;
  const ask = (what) => call(what, { folder: name }, signal);
  let run = await ask("run");
  const [head, summary] = [html("header", { class: "heading" }), html("section", { class: "card summary" })];
  const [elo, paths, diagnosis] = [html("div"), html("ul", { class: "paths" }), html("div", { class: "diagnosis" }, quiet("Reading the run…"))];
  const [loss, tables, opponents, maps] = [html("div"), html("div"), html("div"), html("div", { class: "maps" })];
  const mapsCard = card("What the tables hold", maps);
  const learningCards = [run.tables.length > 0 && card("Tables", tables), run.learns && lossCard(loss)].filter(Boolean);
  const picker = roundPicker(name, parameters, run);
  const file = html("p");
  document.title = `${name} · plytune`;
  fill(
    page,
    head,
    html("div", { class: "pair" }, summary, card(scaleOf(run).title(run.checkpoint_opponent), elo)),
    learningCards.length > 1 ? html("div", { class: "pair" }, learningCards) : learningCards,
    run.opponents.length > 0 && card("Opponents", opponents),
    mapsCard,
    run.weights.length > 0 && card("The weights' paths", paths),
    card("Diagnosis", diagnosis),
    card("Games", picker.element, quiet(cellsCaption(run.players)), picker.crosstable.element, file),
  );

  function drawCharts() {
    fill(elo, strengthChart(run, elo.clientWidth));
    if (run.learns) fill(loss, lossChart(run.losses, run.budget, loss.clientWidth));
  }
  addEventListener("resize", drawCharts, { signal });

  let [shownHead, shownRun, shownMaps, diagnosed] = ["", "", "", { state: "", games: -1, at: 0 }];
  for (; ; run = await pause(REFRESH_MS[run.state], signal).then(() => ask("run"))) {
    if (shownHead !== (shownHead = `${run.state} ${run.has_report}`)) fill(head, heading(name, run));
    if (shownRun !== (shownRun = JSON.stringify(run))) {
      fill(summary, standing(run));
      fill(paths, run.weights.map((weight) => weightPath(weight, run.path_games, run.budget)));
      fill(tables, tablesList(run.tables));
      fill(opponents, opponentsList(run.opponents, scaleOf(run)));
      fill(file, gamesFile(name, run.transcript));
      drawCharts();
      picker.update(run.rounds);
    }
    if (shownMaps !== (shownMaps = JSON.stringify(run.heat_maps))) {
      mapsCard.hidden = !run.heat_maps.length;
      fill(maps, run.heat_maps.map((map) => heatMap(name, map)));
    }
    const { state, games } = run;
    if (state !== diagnosed.state || (games !== diagnosed.games && Date.now() > diagnosed.at + DIAGNOSIS_MS)) {
      const attempt = (diagnosed = { state, games, at: Infinity });
      const done = ({ findings, outlook }) => {
        attempt.at = Date.now();
        fill(diagnosis, findingsList(findings, state === "finished"), outlook && html("p", {}, outlook));
      };
      ask("diagnosis").then(done).catch(report);
    }
  }
}
