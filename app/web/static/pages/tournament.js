// Any folder but a run's: a match, a tournament, a study, a fit or a comparison.
//
// It shows the command's own report, cell by cell, and works out no figure of its own.

import { plot } from "../charts.js";
import { Crosstable, cellsCaption, gamesFile } from "../crosstable.js";
import { button, card, classes, fill, html, keepingFocus, quiet, select, withCode } from "../dom.js";
import { counted, signed } from "../format.js";
import { call, pause, remember, report } from "../server.js";
import { REFRESH_MS, badge, extent, progressBar } from "./runs.js";

const [MOST_ROWS, FOLDED_ROWS] = [8, 4]; // of a table after the first, so that it does not push the games out of reach
const [REST_PER_READING, LONGEST_REST_MS] = [3, 15_000]; // a large contest takes long to read, and its games need the time
const PROSE_LENGTH = 60; // a longer cell wraps
const WINS_LESS_LOSSES = "A cell has the row's wins less its losses, in the games that count. Choose it to see them.";

/** `unfolded` has the titles of the long tables that are shown whole. `toggle` gets a title to add or take out. */
function chapterCard({ title, explanation, columns, rows, figures }, isFirst, unfolded, toggle) {
  const cell = (tag, text, column) => html(tag, { class: classes(figures[column] && "figure", text.length > PROSE_LENGTH && "prose") }, text);
  const line = (tag, texts) => html("tr", {}, texts.map((text, column) => cell(tag, text, column)));
  const [isLong, isWhole] = [!isFirst && rows.length > MOST_ROWS, unfolded.has(title)];
  const shown = isLong && !isWhole ? rows.slice(0, FOLDED_ROWS) : rows;
  const sheet = html("table", { class: "sheet" }, html("thead", {}, line("th", columns)), html("tbody", {}, shown.map((texts) => line("td", texts))));
  const label = isWhole ? "Show fewer" : `Show all ${counted(rows.length, "row")}`;
  return card(
    title,
    explanation && quiet(explanation),
    html("div", { class: "scrolls" }, sheet),
    isLong && button(label, () => toggle(title), { "aria-label": `All rows of ${title}`, "aria-expanded": String(isWhole) }),
  );
}

/** How near a sequential test is to either decision. Its cap of games says little about that. */
function ratioBar({ llr, lower, upper, elo0, elo1, model }) {
  const now = Math.min(Math.max(llr, lower), upper);
  const place = (ratio) => `${(100 * (ratio - lower)) / (upper - lower)}%`;
  const meter = { role: "meter", "aria-label": "Log-likelihood ratio", "aria-valuemin": lower, "aria-valuemax": upper, "aria-valuenow": now };
  const end = (name, elo) => html("small", {}, `${name}: ${signed(elo, 3)} ${model} Elo`);
  return html(
    "div",
    {},
    html("div", { ...meter, class: classes("ratio", llr < 0 && "negative"), style: { "--zero": place(0), "--now": place(now) } }),
    html("div", { class: "limits" }, end("H0", elo0), end("H1", elo1)),
  );
}

function summaryCard({ state, games, planned, test, document: { conditions, findings, cautions } }) {
  const isFinished = state === "finished";
  return card(
    !isFinished ? "So far" : findings.length ? "Findings" : "Conditions",
    test ? ratioBar(test) : !isFinished && planned > 0 && progressBar(state, games, planned),
    findings.map((text) => html("p", { class: "result" }, text)),
    cautions.map((text) => html("p", { class: "finding" }, withCode(text))),
    conditions && quiet(conditions),
  );
}

function plotsCard(folder, plots) {
  const image = ([name, version]) => plot(`/plot?${new URLSearchParams({ folder, name, version })}`, `The plot ${name}`);
  return Object.keys(plots).length > 0 && card("Plots", Object.entries(plots).map(image));
}

export async function tournamentPage(page, parameters, signal) {
  const { name = "" } = parameters;
  const ask = () => call("tournament", { folder: name }, signal);
  let [contest, number, shown] = [await ask(), Number(parameters.number), ""];
  const [cards, picker, file] = [html("div", { class: "cards" }), html("div", { class: "actions" }), html("p")];
  const crosstable = new Crosstable(name, contest.replay_obstacle, parameters.cell, (cell) => remember("tournament", { name, number, cell }));
  const cells = contest.players === 2 && contest.unit === "game" ? WINS_LESS_LOSSES : cellsCaption(contest.players);
  const games = card("Games", picker, quiet(cells), crosstable.element, file);
  const unfolded = new Set();
  document.title = `${name} · plytune`;
  fill(page, cards, games);

  function choose(wanted) {
    number = Number(wanted);
    remember("tournament", { name, number });
    crosstable.show({ number }).catch(report);
  }

  function toggle(title) {
    if (!unfolded.delete(title)) unfolded.add(title);
    drawReport();
    document.activeElement.scrollIntoView({ block: "nearest" });
  }

  function drawReport() {
    const { title, chapters } = contest.document;
    keepingFocus(() =>
      fill(
        cards,
        html("header", { class: "heading" }, html("div", {}, html("h1", {}, name, " ", badge(contest.state)), quiet(`${title} · ${extent(contest)}`))),
        summaryCard(contest),
        chapters.map((chapter, index) => chapterCard(chapter, index === 0, unfolded, toggle)),
        plotsCard(name, contest.plots),
      ),
    );
  }

  async function drawGames() {
    const titles = contest.crosstables.map(([one, title]) => [String(one), title]);
    games.hidden = !titles.length;
    if (games.hidden) return;
    number ||= contest.crosstables[0][0];
    if (titles.length !== picker.querySelectorAll("option").length) {
      fill(picker, titles.length > 1 && select("Crosstable to show", titles, String(number), choose));
    }
    fill(file, gamesFile(name, contest.transcript));
    await crosstable.refresh({ number }).catch(report);
  }

  for (let readingMs = 0; ; ) {
    if (shown !== (shown = JSON.stringify(contest))) {
      drawReport();
      await drawGames();
    }
    await pause(Math.max(REFRESH_MS[contest.state], Math.min(REST_PER_READING * readingMs, LONGEST_REST_MS)), signal);
    const asked = performance.now();
    contest = await ask();
    readingMs = performance.now() - asked;
  }
}
