"""The files that list every game of a match, a fit, a tournament or a study."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from plytune.analysis.output.sheets import csv_text
from plytune.engines.driver.clock import TimeControl
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.play.scoring import counted_flags
from plytune.tuner.store.schema import Json
from plytune.tuner.support.outputs import write_output

COLUMNS = [
    *("game", "first", "second", "first_depth", "second_depth"),
    *("winner", "points", "final_margin", "plies", "ending", "counted", "note"),
]


def write_games(folder: Path, job: Json, contests: Sequence[ContestRecord]) -> None:
    """Write games.csv and the transcripts, if there is a game."""
    records = [record for contest in contests for record in contest.games]
    if not records:
        return
    game = contests[0].game
    tags = {"TimeControl": TimeControl.parse(job["clock"])} if job.get("clock") else {}
    write_output(folder / "games.csv", csv_text(games_table(*contests)))
    write_output(
        folder / f"games.{game.rules.transcript_suffix}", "\n".join(one.transcript(game, tags) for one in records)
    )


def games_table(*contests: ContestRecord) -> pd.DataFrame:
    games = pd.DataFrame([row for contest in contests for row in _rows(contest)], columns=COLUMNS)
    return games.astype({"first_depth": "Int64", "second_depth": "Int64"})


def _rows(contest: ContestRecord) -> Iterator[dict[str, object]]:
    for pair, is_counted in zip(contest.pairs, counted_flags(contest.pairs), strict=True):
        for record in pair:
            first, second = record.names
            yield {
                "game": record.id,
                "first": first,
                "second": second,
                "first_depth": contest.depths[first],
                "second_depth": contest.depths[second],
                "winner": record.winner or "draw",
                "points": (record.result + 1) / 2,
                "final_margin": contest.margins.get(record.id),
                "plies": record.plies,
                "ending": record.ending,
                "counted": "yes" if is_counted else "no",
                "note": "; ".join(record.notes),
            }
