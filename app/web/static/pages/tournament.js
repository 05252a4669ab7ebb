// A tournament or a study: its standings if it has them, and its games.

import { Crosstable } from "../crosstable.js";
import { card, fill, html, quiet, row, table } from "../dom.js";
import { count, decimal, interval, signed } from "../format.js";
import { call } from "../server.js";

function standingRow(entrant) {
  const { rank, name, score, elo, wins, draws, losses } = entrant;
  const rating = [html("strong", {}, `${signed(elo)} `), html("small", {}, interval(entrant))];
  return row(rank, name, `${decimal(100 * score, 1)}%`, rating, count(wins), count(draws), count(losses));
}

export async function tournamentPage(page, { name = "" }, signal) {
  const { game, games, playable, standings, cautions } = await call("tournament", { folder: name }, signal);
  const crosstable = new Crosstable(name, playable);
  const headings = ["#", "Player", "Score", "Elo", "Wins", "Draws", "Losses"];
  document.title = `${name} · plytune`;
  fill(
    page,
    html("header", { class: "heading" }, html("div", {}, html("h1", {}, name), quiet(`${game} · ${count(games)} games`))),
    standings.length > 0 && card("Standings", table(headings, standings.map(standingRow)), cautions.map((text) => quiet(text))),
    card("Games", quiet("A cell has the row's wins less its losses. Choose it to see the games."), crosstable.element),
  );
  await crosstable.show({});
}
