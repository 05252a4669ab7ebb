"""Every game of a contest: as a row of a table, and move by move as PDN or in its likeness."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from plytune.analysis.contests.results import counted_flags
from plytune.engines.game import Game
from plytune.engines.interface import evaluate
from plytune.tuner.contests.record import RESIGNATION, GameRecord, Pair
from plytune.tuner.contests.round_robin import RoundRobin

RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
NO_BREAK = "\N{NO-BREAK SPACE}"
PDN_GAME_TYPES = {"checkers": "21"}
ENDING_TEXTS = {
    "win": "won by the rules",
    "draw": "finished level",
    "repetition": "drawn by repetition",
    "draw_rule": "drawn by rule",
    "referee": "won on the referee's view",
    "tiebreak": "won on the referee's tie-break",
    "tie": "tied by the referee",
}


def games_table(contest: RoundRobin, pairs: Sequence[Pair]) -> pd.DataFrame:
    game = contest.config.game
    depths = {entrant.name: entrant.depth(contest.config) for entrant in contest.entrants}
    material = game.scaled(game.defaults.referee_weights)
    unit = min(filter(None, material))  # a seed, a man or a pawn
    rows = [
        {
            "first": record.names[0],
            "second": record.names[1],
            "first_depth": depths[record.names[0]],
            "second_depth": depths[record.names[1]],
            "winner": record.winner or "draw",
            "points": (record.result + 1) / 2,
            "score": evaluate(record.positions(game)[-1], material) / unit,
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


def ending_text(record: GameRecord) -> str:
    if record.forfeited:
        return f"{record.loser} forfeits ({record.ending}): it {record.reason}"
    return f"{record.loser} resigns: {record.reason}" if record.ending == RESIGNATION else ENDING_TEXTS[record.ending]


def transcripts_file(game: Game[Any], records: Sequence[GameRecord]) -> Mapping[str, str]:
    text = "\n".join(transcript(game, record, number) for number, record in enumerate(records, start=1))
    return {"games.pdn" if game.name in PDN_GAME_TYPES else "games.txt": text}


def transcript(game: Game[Any], record: GameRecord, number: int) -> str:
    tags = {"Event": f"plytune {game.name}", "Round": number}
    tags |= {side.replace(" ", ""): name for side, name in zip(game.sides, record.names, strict=True)}
    tags |= {"Result": RESULTS[record.result], "Termination": ending_text(record)}
    tags |= {"GameType": PDN_GAME_TYPES[game.name]} if game.name in PDN_GAME_TYPES else {}
    tags |= {option.title(): value for option, value in asdict(game).items()}

    words, turn, last_mover = [], 0, 1
    for ply, (position, move) in enumerate(zip(record.positions(game), record.moves, strict=False), start=1):
        begins_turn, last_mover = last_mover and not position.turn, position.turn
        turn += begins_turn
        words.append(f"{turn}.{NO_BREAK}" * begins_turn + game.move_text(position, move))
        if ply == record.opening_plies:
            words.append("{end of the set opening}".replace(" ", NO_BREAK))
    moves = textwrap.fill(" ".join([*words, RESULTS[record.result]]), 79, break_on_hyphens=False).replace(NO_BREAK, " ")
    return "".join(f'[{tag} "{_in_quotes(value)}"]\n' for tag, value in tags.items()) + f"\n{moves}\n"


def _in_quotes(value: object) -> str:
    return str(value).replace("\\", "\\\\").replace('"', '\\"')
