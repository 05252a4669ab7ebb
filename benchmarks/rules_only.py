"""Board games of OpenSpiel, learned with no code and the same settings, against OpenSpiel's MCTS bot with equal time.

Each game is learned from 5,760 games at depth 1. Our search then calls the rules through Python, and the bot is C++,
set up as in `mcts`. Both get 20 ms of wall time for a move with a choice, of which we keep a quarter in reserve. A pair
starts from 4 random plies, with sides swapped. The spread is a 95% interval over the pairs.
"""

import random
import tempfile
from collections.abc import Iterator
from math import sqrt
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import pyspiel

import plytune
from benchmarks.mcts import MOVE_MS, OPENING_PLIES, new_bot
from benchmarks.measuring import Row
from plytune.engines.game.history import GameHistory
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player

GAMES = ("othello", "breakthrough")


def compare(quick: bool) -> Iterator[Row]:
    games, pairs = (64, 2) if quick else (5760, 40)
    for name in GAMES[: 1 if quick else None]:
        table = {"game": {"name": "openspiel", "game": name}, "optimizer": "learn", "tables": {"patterns": {}}}
        config = load_config(table := table | {"search": {"depth": 1}, "verdict": {"pairs": 1, "checkpoints": 0}})
        with tempfile.TemporaryDirectory() as folder:
            run = plytune.tune(table, games=games, out=Path(folder, "run"), progress=False)
            weights = load_player(str(run.folder), config).file.with_tables
        points = [[play_game(config.game, weights, seed, side) for side in (0, 1)] for seed in range(pairs)]
        shares, each = list(map(mean, points)), [one for pair in points for one in pair]
        spread = 1.96 * stdev(shares) / sqrt(pairs)
        yield Row(
            f"OpenSpiel's {name} with no code, {MOVE_MS} ms a move, {pairs} pairs",
            "OpenSpiel's MCTS bot with the same time",
            "over 50% of the points",
            f"{mean(shares):.1%} ± {spread:.1%}",
            mean(shares) - spread > 0.5,
            f"{each.count(1)} won, {each.count(0.5)} drawn, {each.count(0)} lost",
        )


def play_game(game: Any, weights: Any, seed: int, our_side: int) -> float:
    """Our points: 1, 0.5 or 0."""
    engine = game.new_engine(weights, SearchSettings(depth=MAX_DEPTH, time_ms=MOVE_MS, table_mb=1), seed)
    bot, chance, line = (
        new_bot(pyspiel.load_game(game.game), seed),
        random.Random(seed),
        GameHistory(game.rules.start()),
    )
    while not line.over:
        position, moves = line.present, game.rules.moves(line.present)
        if len(line.moves) < OPENING_PLIES or len(moves) == 1:
            line.add(chance.choice(moves))
        elif position.turn == our_side:
            line.add(engine.think(position).move)
        else:
            line.add(game.rules.parse_move(position, str(bot.step(position.position))))
    return 0.5 if line.winner is None else float(line.winner == our_side)
