"""A tournament from its first game to its files."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from plytune.analysis.contests.folder import new_folder, write_files
from plytune.analysis.contests.games import games_table, numbered, transcripts_file
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.sheets import csv_text, markdown_table, markdown_text, text_table
from plytune.tuner.contests.record import Pair
from plytune.tuner.contests.round_robin import RoundRobin, play_round_robins
from plytune.tuner.files import json_text
from plytune.tuner.progress import Progress, silent


class Summary(NamedTuple):
    table: dict[str, Any]  # for JSON
    text: str


def run_tournament(contest: RoundRobin, out: Path | None, progress: Progress = silent) -> Summary:
    config = contest.config
    folder = new_folder(out, "tournament", config)
    pairs: list[Pair] = []
    try:
        play_round_robins([contest], [pairs], progress)
    except KeyboardInterrupt:
        if not pairs:
            raise
        _write_games(folder, contest, pairs)
        raise KeyboardInterrupt(f"The {2 * len(pairs):,} games finished so far are in {folder}") from None

    games = _write_games(folder, contest, pairs)
    results = Results([entrant.name for entrant in contest.entrants], pairs, config.plan.seed)
    incidents = games.loc[games["note"] != "", ["game", "first", "second", "winner", "ending", "note"]]
    table = {
        "game": config.game.name,
        "folder": str(folder),
        "games": len(games),
        "counted_games": 2 * len(results.counted),
        "limits": asdict(contest.limits),
        "standings": rows_of(results.standings),
        "crosstable": json.loads(results.crosstable.set_index("").to_json(orient="index")),
        "incidents": rows_of(incidents),
        "cautions": cautions(results),
    }
    files = {
        "standings.csv": csv_text(results.standings),
        "crosstable.csv": csv_text(results.crosstable),
        "report.md": "\n\n".join(_report(contest, results, incidents)) + "\n",
        "tournament.json": json_text(table),
    }
    write_files(folder, files)
    sheets = text_table(results.standings_sheet()), text_table(results.crosstable_sheet())
    return Summary(
        table,
        "\n\n".join([*sheets, "\n".join([contest.conditions, *cautions(results), f"Report and games: {folder}"])]),
    )


def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(table.to_json(orient="records", double_precision=4))
    return rows


def _write_games(folder: Path, contest: RoundRobin, pairs: Sequence[Pair]) -> pd.DataFrame:
    games = numbered(games_table(contest, pairs))
    records = [record for pair in pairs for record in pair]
    write_files(folder, {"games.csv": csv_text(games), **transcripts_file(contest.config.game, records)})
    return games


def _report(contest: RoundRobin, results: Results, incidents: pd.DataFrame) -> Iterator[str]:
    yield f"# Tournament: {markdown_text(contest.config.game.label)}"
    yield markdown_text(
        f"{len(results.played):,} games in both move orders. {contest.conditions} The mean rating is 0."
    )
    yield "## Standings"
    yield markdown_table(results.standings_sheet())
    yield from map(markdown_text, cautions(results))
    yield "## Crosstable"
    yield "The row's points against the column, out of the games counted."
    yield markdown_table(results.crosstable_sheet())
    introductions = {
        name: text for game in results.played for name, text in zip(game.names, game.introductions, strict=True) if text
    }
    if introductions:
        yield "## In their own words"
        yield markdown_table(pd.DataFrame(introductions.items(), columns=["name", "introduction"]))
    if len(incidents):
        yield "## Forfeits, resignations and false claims"
        yield markdown_table(incidents.drop(columns=["winner", "ending"]))
