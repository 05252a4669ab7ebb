"""Whether the player `mcts` is an honest yardstick, and what learned players take from it.

Against OpenSpiel's MCTS bot, ours has 4,000 nodes a move. For each of the bot's moves, ours searches the position
first, and the bot gets as many playouts as that took. The bot is set up as in `mcts`, with its solver on.

Hex is the starter as it comes. Ultimate Tic-Tac-Toe has only its rules, its grid and the default settings. Their
results then play `plytune match`. All spreads are 95% intervals over pairs of games.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import pyspiel

import plytune
from benchmarks.mcts import OPENING_PLIES
from benchmarks.measuring import Row
from benchmarks.release import ROOT
from benchmarks.rules_only import config_of
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.stats.elo import expected_score, mean_and_margin

PEER_GAMES = ("connect_four", "hex(board_size=5)", "breakthrough(rows=6,columns=6)")
ULTIMATE = {
    "game": {"name": "python", "file": str(ROOT / "benchmarks/games/ultimate.py")},
    "tables": {"patterns": {"grid": [9, 9], "states": 4, "mirrors": ["left-right", "up-down", "diagonal"]}},
}
NODES, TIME = "nodes=4000", "time_ms=10"
LEARNED: dict[str, tuple[Any, list[tuple[str, str, float]]]] = {  # the config; each limit, option and target
    "Hex": (
        ROOT / "examples/hex/config.toml",
        [(NODES, "", 0.9), (NODES, ",rave=true", 0.7), (TIME, ",rave=true", 0.5)],
    ),
    "Ultimate Tic-Tac-Toe": (ULTIMATE, [(NODES, "", 0.85), (TIME, "", 0.5)]),
}


def compare(quick: bool) -> Iterator[Row]:
    yield from beside_openspiel(PEER_GAMES[: 1 if quick else None], pairs=2 if quick else 100)
    if not quick:
        yield from learned_players(pairs=100)


def beside_openspiel(names: tuple[str, ...], pairs: int) -> Iterator[Row]:
    for name in names:
        player = load_player("mcts", load_config(config_of(name)))
        points = [mean(play_game(name, player, seed, side) for side in (0, 1)) for seed in range(pairs)]
        share, spread = mean_and_margin(points)
        yield Row(
            f"`mcts` in {name}, {pairs} pairs",
            "OpenSpiel's MCTS bot with as many playouts",
            "not shown to be weaker",
            f"{share:.1%} ± {spread:.1%}",
            share + spread >= 0.5,
        )


def play_game(name: str, player: NamedPlayer, seed: int, our_side: int) -> float:
    """Our points: 1, 0.5 or 0."""
    rules, chance, game = player.file.game.rules, random.Random(seed), pyspiel.load_game(name)
    agent: Any = player.agent(Seat(seed, our_side))
    line = GameHistory(rules.start())
    while not line.over:
        position, moves = line.present, rules.moves(line.present)
        move = chance.choice(moves) if len(line.moves) < OPENING_PLIES else agent.think(position)
        if len(line.moves) >= OPENING_PLIES and position.turn != our_side:
            bots_seed = chance.getrandbits(30)
            rollouts = pyspiel.RandomRolloutEvaluator(1, bots_seed)
            playouts = int(agent.state.playouts) + 1  # the bot spends its first on the root itself
            bot = pyspiel.MCTSBot(game, rollouts, 2, playouts, 1000, solve=True, seed=bots_seed, verbose=False)
            move = rules.parse_move(position, str(bot.step(position.position)))
        line.add(move)
    return 0.5 if line.winner is None else float(line.winner == our_side)


def learned_players(pairs: int) -> Iterator[Row]:
    for title, (config, matches) in LEARNED.items():
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            run = plytune.tune(config, out=Path(folder, "run"), progress=False)
            seconds = time.perf_counter() - started
            for number, (limit, option, target) in enumerate(matches):
                players = f"{run.folder}@{limit}", f"mcts@{limit}{option}"
                match = plytune.match(config, *players, pairs=pairs, out=Path(folder, str(number)), progress=False)
                share, low, high = map(expected_score, (match.elo, match.elo_low, match.elo_high))
                yield Row(
                    f"{title}, learned, at `{limit}`, {pairs} pairs",
                    f"`{players[1]}`",
                    f"{target:.0%} of the points",
                    f"{share:.1%} ({low:.1%} to {high:.1%})",
                    share >= target,
                    f"`tune` took {seconds:.0f} s",
                )
