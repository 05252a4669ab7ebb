// Any folder but a run's: a match, a tournament, a study, a fit or a comparison.
//
// It shows the command's own report, cell by cell, and works out no figure of its own.
import { Crosstable } from "../crosstable.js";
import { card, classes, fill, html, quiet, select, withCode } from "../dom.js";
import { call, pause, remember, report } from "../server.js";
import { badge, extent } from "./runs.js";

const REFRESH_MS = 2000;

function chapterCard({ title, explanation, columns, rows, figures }) {
  const cells = (tag, texts) => html("tr", {}, texts.map((text, index) => html(tag, { class: classes(figures[index] && "figure") }, text)));
  const sheet = html("table", { class: "sheet" }, html("thead", {}, cells("th", columns)), html("tbody", {}, rows.map((texts) => cells("td", texts))));
  return card(title, explanation && quiet(explanation), html("div", { class: "scrolls" }, sheet));
}

function reportCards(name, contest) {
  const { title, conditions, findings, cautions, chapters, plots } = contest.document;
  const image = (plot) => html("img", { class: "plot", alt: `The plot ${plot}`, src: `/plot?${new URLSearchParams({ folder: name, name: plot })}` });
  const isUnfinished = contest.state !== "finished";
  return [
    html("header", { class: "heading" }, html("div", {}, html("h1", {}, name, " ", badge(contest.state)), quiet(`${title} · ${extent(contest)}`))),
    (conditions || findings.length + cautions.length > 0) &&
      card(
        isUnfinished ? "So far" : "Findings",
        isUnfinished && contest.planned > 0 && html("progress", { value: contest.games, max: contest.planned, "aria-label": "Progress" }),
        findings.map((text) => html("p", { class: "result" }, text)),
        cautions.map((text) => html("p", { class: "finding" }, withCode(text))),
        conditions && quiet(conditions),
      ),
    chapters.map(chapterCard),
    plots.length > 0 && card("Plots", plots.map(image)),
  ];
}

export async function tournamentPage(page, parameters, signal) {
  const { name = "" } = parameters;
  const ask = () => call("tournament", { folder: name }, signal);
  let [contest, number, shown] = [await ask(), Number(parameters.number) || 1, ""];
  const [cards, picker] = [html("div", { class: "cards" }), html("div", { class: "actions" })];
  const crosstable = new Crosstable(name, contest.playable, parameters.cell, (cell) => remember("tournament", { name, number, cell }));
  const games = card("Games", picker, quiet("A cell has the row's wins less its losses, in the games that count. Choose it to see them."), crosstable.element);
  document.title = `${name} · plytune`;
  fill(page, cards, games);

  function choose(wanted) {
    number = Number(wanted);
    remember("tournament", { name, number });
    crosstable.show({ number }).catch(report);
  }

  for (; ; contest = await pause(REFRESH_MS, signal).then(ask)) {
    if (shown !== (shown = JSON.stringify(contest))) {
      const titles = contest.crosstables.map((title, index) => [String(index + 1), title]);
      fill(cards, reportCards(name, contest));
      games.hidden = !titles.length;
      if (titles.length !== picker.querySelectorAll("option").length) {
        fill(picker, titles.length > 1 && select("Round robin", titles, String(number), choose));
      }
      if (titles.length) await crosstable.refresh({ number }).catch(report);
    }
    if (contest.state === "finished") return;
  }
}
