"""Every game of a contest: as a row of a table, and move by move as PDN or in its likeness."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from plytune.analysis.contests.results import counted_flags
from plytune.analysis.transcripts import PDN_GAME_TYPES, ending_text, transcript
from plytune.engines.game import Game
from plytune.engines.interface import evaluate
from plytune.engines.searcher import SCALE
from plytune.tuner.contests.record import GameRecord, Pair
from plytune.tuner.contests.round_robin import RoundRobin


def games_table(contest: RoundRobin, pairs: Sequence[Pair]) -> pd.DataFrame:
    game = contest.config.game
    depths = {entrant.name: entrant.depth(contest.config) for entrant in contest.entrants}
    material = game.scaled(game.defaults.referee_weights)
    unit = min(map(abs, filter(None, material)), default=SCALE)  # a seed, a man or a pawn
    rows = [
        {
            "first": record.names[0],
            "second": record.names[1],
            "first_depth": depths[record.names[0]],
            "second_depth": depths[record.names[1]],
            "winner": record.winner or "draw",
            "points": (record.result + 1) / 2,
            "final_margin": evaluate(record.positions(game)[-1], material) / unit,
            "plies": len(record.moves),
            "ending": record.ending,
            "counted": "yes" if counted else "no",
            "note": "; ".join(notes(record)),
        }
        for pair, counted in zip(pairs, counted_flags(pairs), strict=True)
        for record in pair
    ]
    return pd.DataFrame(rows).astype({"first_depth": "Int64", "second_depth": "Int64"})


def numbered(games: pd.DataFrame) -> pd.DataFrame:
    return games.set_axis(pd.RangeIndex(1, len(games) + 1, name="game")).reset_index()


def notes(record: GameRecord) -> list[str]:
    claims = zip(record.names, record.false_claims, strict=True)
    found = [f"{name} falsely claimed {claim}" for name, claim in claims if claim]
    return [*found, ending_text(record)] if record.reason else found


def transcripts_file(game: Game[Any], records: Sequence[GameRecord]) -> Mapping[str, str]:
    text = "\n".join(transcript(game, record, number) for number, record in enumerate(records, start=1))
    return {"games.pdn" if game.name in PDN_GAME_TYPES else "games.txt": text}
