// Shows the page that the address names. All that a page needs to come back after a reload is in its address.

import { fill, html } from "./dom.js";
import { playPage } from "./pages/play.js";
import { replayPage } from "./pages/replay.js";
import { runPage } from "./pages/run.js";
import { runsPage } from "./pages/runs.js";
import { tournamentPage } from "./pages/tournament.js";
import { report, showProblem } from "./server.js";

const PAGES = new Map(
  Object.entries({ play: playPage, runs: runsPage, run: runPage, tournament: tournamentPage, replay: replayPage }),
);
const main = document.querySelector("main");
let visit = new AbortController();

function showPage() {
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const name = PAGES.has(wanted) ? wanted : "play";
  visit.abort();
  visit = new AbortController();
  showProblem("");
  for (const link of document.querySelectorAll(".top a")) {
    link.ariaCurrent = (link.id === "to-play") === (name === "play") ? "page" : null;
  }
  const page = html("div", { class: `page ${name}` });
  fill(main, page);
  scrollTo(0, 0);
  PAGES.get(name)(page, Object.fromEntries(new URLSearchParams(query)), visit.signal).catch(report);
}

addEventListener("hashchange", showPage);
showPage();
