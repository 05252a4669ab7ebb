"""The files that list every game of a match, a fit, a tournament or a study."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from plytune.analysis.output.sheets import csv_text
from plytune.engines.driver.clock import TimeControl
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.play.scoring import counted_flags
from plytune.tuner.store.game_files import transcripts_file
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
    table = games_table(*contests) if game.rules.players == 2 else _points_table(contests)
    write_output(folder / "games.csv", csv_text(table))
    write_output(transcripts_file(folder, game), "\n".join(one.transcript(game, tags) for one in records))


def games_table(*contests: ContestRecord) -> pd.DataFrame:
    games = pd.DataFrame([row for contest in contests for row in _rows(contest)], columns=COLUMNS)
    return games.astype({"first_depth": "Int64", "second_depth": "Int64"})


def _points_table(contests: Sequence[ContestRecord]) -> pd.DataFrame:
    """The games of one player, or of three or more. Each has the points of the player in one seat, counted from 1."""
    rows = [
        (one.id, one.names[one.seat], one.seat + 1, one.result, one.plies, one.ending, "yes" if is_counted else "no")
        for contest in contests
        for pair, is_counted in zip(contest.pairs, counted_flags(contest.pairs), strict=True)
        for one in pair
    ]
    return pd.DataFrame(rows, columns=["game", "player", "seat", "points", "plies", "ending", "counted"])


def _rows(contest: ContestRecord) -> Iterator[dict[str, object]]:
    for pair, is_counted in zip(contest.pairs, counted_flags(contest.pairs), strict=True):
        for record in pair:
            first, second = record.names
            yield {
                "game": record.id,
                "first": first,
                "second": second,
                "first_depth": _limit(contest.depths[first]),
                "second_depth": _limit(contest.depths[second]),
                "winner": record.winner or "draw",
                "points": (record.result + 1) / 2,
                "final_margin": contest.margins.get(record.id),
                "plies": record.plies,
                "ending": record.ending,
                "counted": "yes" if is_counted else "no",
                "note": "; ".join(record.notes),
            }


def _limit(depth: int | None) -> int | None:
    """None where no depth limits a player, as under nodes or a time."""
    return None if depth == MAX_DEPTH else depth
