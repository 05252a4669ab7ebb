"""Made-up data with known weights, and short ways to fit it."""

import random
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import plytune
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.labelled.lines import find_headings
from plytune.tuner.formats.labelled.positions import Tally, text_batches

TRUE = {"pawn": 100, "knight": 310, "tempo": -25}
QUIET = {"workers": 1, "progress": False}
SMALL = "pawn,tempo,result\n1,0.5,1\n-1,0,0\n0,1.5,0.5\n2,-1,1\n-2,0.25,0.5\n1,0,0\n-1,1,0\n3,0,1\n0,0,0.5\n-3,1,0\n"
KALAH = {"config": "kalah", "settings": {"search.depth": 1, "verdict.pairs": 40}}


def made_up(rows=20_000, scale=1.0, exact=True):
    """Positions whose results are their expected scores, or else wins and losses drawn with those chances."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(-2, 3, (rows, len(TRUE))), columns=list(TRUE))
    chances = 1 / (1 + 10 ** (-scale * (table @ pd.Series(TRUE)) / 400))
    return table.assign(result=chances.round(6) if exact else (rng.random(rows) < chances).astype(int))


def made_up_games(spread, games=150, plies=40, columns=200):
    """Games in which each position is much like the one before, in order. Returns them and the true weights."""
    rng = np.random.default_rng(1)
    truth, positions = rng.normal(0, spread, columns), [rng.integers(-1, 2, (games, columns))]
    for _ in range(plies - 1):
        changes = rng.random((games, columns)) < 0.02
        positions.append(np.where(changes, rng.integers(-1, 2, (games, columns)), positions[-1]))
    features = np.stack(positions, axis=1)
    results = rng.random(games) < 1 / (1 + 10 ** (-features.mean(axis=1) @ truth / 400))
    table = pd.DataFrame(features.reshape(-1, columns)).add_prefix("w")
    return table.assign(result=np.repeat(results, plies).astype(int), game=np.repeat(range(games), plies)), truth


def fitted(data="data.csv", **options):
    return plytune.fit(data, **QUIET, **options)


MATERIAL = """
import chess

def features(board):
    return {chess.piece_name(p): len(board.pieces(p, True)) - len(board.pieces(p, False)) for p in (1, 2, 4)}
"""


def entries_of(game, lines):
    """What is read from some lines, and the notes about them."""
    tally, rules = Tally(), load_config(game).game.rules
    batches = text_batches(iter([lines]), find_headings(lines, set(), any_columns=True))
    return [one for batch in batches for one in batch.read(rules, tally)], tally.notes


def chess_config(code=MATERIAL, **weights):
    """A config with three terms, whose verdict is over at once."""
    Path("terms.py").write_text(code)
    pieces = {name: {"start": start, "min": 0, "max": 1500} for name, start in (("knight", 200), ("rook", 400))}
    return {
        "game": {"name": "chess", "terms_file": "terms.py"},
        "match": {"max_plies": 3, "opening_plies": 2},
        "verdict": {"pairs": 1, "opening_plies": 2},
        "weights": {"pawn": {"start": 100, "frozen": True}} | pieces | weights,
    }


def home_ranks(pawns, knights, rooks):
    """A side's second rank and its first, with so many pawns beyond the six that shield its pieces."""
    pieces = "n" * knights + "r" * rooks
    return f"{'p' * (6 + pawns)}{2 - pawns or ''}", f"k{pieces}{7 - len(pieces)}"


@cache
def chess_rows(count=400):
    """Quiet positions, each with its sign for the mover, and White's score and result. Knight 300, rook 500."""
    rng, rows = random.Random(1), []
    for _ in range(count):
        white, black = (rng.choices(range(3), k=3) for _ in range(2))
        score = int(np.subtract(white, black) @ (100, 300, 500))
        placement = "/".join([*reversed(home_ranks(*black)), "8/8/8/8", *(rank.upper() for rank in home_ranks(*white))])
        sign = rng.choice([1, -1])
        result = sum(rng.random() < 1 / (1 + 10 ** (-score / 400)) for _ in range(2)) / 2
        rows.append((f"{placement} {'w' if sign > 0 else 'b'} - - 0 1", sign, score, result))
    return rows


def save_lines(line=lambda fen, sign, score, result: f"{fen} | {score} | {result}", head="", rows=None):
    Path("data.csv").write_text(head + "".join(f"{line(*row)}\n" for row in rows or chess_rows()))
