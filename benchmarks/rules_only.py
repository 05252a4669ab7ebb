"""Board games of OpenSpiel, learned with no code and the same settings, against OpenSpiel's MCTS bot with equal time.

Each game is learned from 5,760 games at depth 1. Our search then calls the rules through Python, and the bot is C++,
set up as in `mcts`. Both get 20 ms of wall time for a move with a choice, of which we keep a quarter in reserve. A pair
starts from 4 random plies, with sides swapped, and pairs are shared among the cores. The spread is a 95% interval over
the pairs, and a game counts as won if all of that lies above 50%.
"""

import multiprocessing
import random
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import pyspiel

import plytune
from benchmarks.mcts import MOVE_MS, OPENING_PLIES, new_bot
from benchmarks.measuring import Row
from plytune.engines.game.history import GameHistory
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.stats.elo import mean_and_margin
from plytune.tuner.workers.pool import worker_count

GAMES = (
    "clobber",
    "amazons",
    "antichess",
    "breakthrough",
    "checkers",
    "connect_four",
    "hex(board_size=7)",
    "lines_of_action",
    "nine_mens_morris",
    "othello",
    "oware",
    "pentago",
)
MOST_PLIES, LEAST_WON = 400, 8


def compare(quick: bool) -> Iterator[Row]:
    games, pairs = (128, 2) if quick else (5760, 40)
    won = 0
    for name in GAMES[: 1 if quick else None]:
        with tempfile.TemporaryDirectory() as folder:
            run = plytune.tune(config_of(name), games=games, out=Path(folder, "run"), progress=False)
            with multiprocessing.get_context("spawn").Pool(1 if quick else worker_count(None)) as pool:
                points = pool.map(partial(play_pair, name, run.folder), range(pairs), chunksize=1)
        share, spread = mean_and_margin(list(map(mean, points)))
        each = [one for pair in points for one in pair]
        won += share - spread > 0.5
        yield Row(
            f"OpenSpiel's {name} with no code, {MOVE_MS} ms a move, {pairs} pairs",
            "OpenSpiel's MCTS bot with the same time",
            "over 50% of the points",
            f"{share:.1%} ± {spread:.1%}",
            share - spread > 0.5,
            f"{each.count(1)} won, {each.count(0.5)} drawn, {each.count(0)} lost",
        )
    yield Row("OpenSpiel's games that are won", "", f"{LEAST_WON} of {len(GAMES)}", str(won), won >= LEAST_WON)


def config_of(name: str) -> dict[str, Any]:
    return {
        "game": {"name": "openspiel", "game": name},
        "search": {"depth": 1},
        "tables": {"patterns": {}},
        "verdict": {"pairs": 1, "checkpoints": 0},
    }


@cache
def result_of(name: str, run: Path) -> NamedPlayer:
    return load_player(str(run), load_config(config_of(name)))


def play_pair(name: str, run: Path, seed: int) -> list[float]:
    return [play_game(name, result_of(name, run), seed, side) for side in (0, 1)]


def play_game(name: str, player: NamedPlayer, seed: int, our_side: int) -> float:
    """Our points: 1, 0.5 or 0."""
    rules, chance = player.file.game.rules, random.Random(seed)
    engine = player.chooser.new_engine(player.weights, SearchSettings(MAX_DEPTH, time_ms=MOVE_MS, table_mb=1), seed)
    bot = new_bot(pyspiel.load_game(name), seed)
    line = GameHistory(rules.start(), MOST_PLIES)
    while not line.over:
        position, moves = line.present, rules.moves(line.present)
        if len(line.moves) < OPENING_PLIES or len(moves) == 1:
            line.add(chance.choice(moves))
        elif position.turn == our_side:
            line.add(engine.think(position).move)
        else:
            line.add(rules.parse_move(position, str(bot.step(position.position))))
    return 0.5 if line.winner is None else float(line.winner == our_side)
