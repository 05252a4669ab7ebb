"""The files that list every game of a match, a tournament or a study."""

from pathlib import Path

import pandas as pd

from plytune.analysis.contests.results import counted_flags
from plytune.analysis.output.sheets import csv_text
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.transcript import Tags
from plytune.engines.kernels.interface import evaluate
from plytune.tuner.play.record import ContestRecord, transcripts_file
from plytune.tuner.support.outputs import write_outputs

COLUMNS = ["first", "second", "first_depth", "second_depth", "winner", "points", "final_margin", "plies", "ending"]
COLUMNS += ["counted", "note"]


def write_games(folder: Path, *contests: ContestRecord, tags: Tags | None = None) -> pd.DataFrame:
    """Write games.csv and the transcripts of these contests' games, and return the table."""
    games, records = games_table(*contests), [record for contest in contests for record in contest.games]
    write_outputs(folder, {"games.csv": csv_text(games), **transcripts_file(contests[0].game, records, tags)})
    return games


def games_table(*contests: ContestRecord) -> pd.DataFrame:
    """A row for each game. It has a final margin if its moves have been read."""
    games = pd.DataFrame([row for contest in contests for row in _rows(contest)], columns=COLUMNS)
    games.insert(0, "game", games.index + 1)
    return games.astype({"first_depth": "Int64", "second_depth": "Int64"})


def _rows(contest: ContestRecord) -> list[dict[str, object]]:
    game, depths, pairs = contest.game, contest.depths, contest.pairs
    material = game.evaluation.scaled(game.defaults.referee_weights)
    unit = min(map(abs, filter(None, material.terms)), default=SCALE)  # a seed, a man or a pawn
    row = material.row()
    return [
        {
            "first": record.names[0],
            "second": record.names[1],
            "first_depth": depths[record.names[0]],
            "second_depth": depths[record.names[1]],
            "winner": record.winner or "draw",
            "points": (record.result + 1) / 2,
            "final_margin": None if record.start is None else evaluate(record.positions[-1], row) / unit,
            "plies": record.plies,
            "ending": record.ending,
            "counted": "yes" if counted else "no",
            "note": "; ".join(record.notes),
        }
        for pair, counted in zip(pairs, counted_flags(pairs), strict=True)
        for record in pair
    ]
