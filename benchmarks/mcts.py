"""`tuned` at 20 ms a move against OpenSpiel's MCTS bot with the same time, in 100 pairs of games.

The bot is the C++ one, as in OpenSpiel's example: UCT with c = 2, one random rollout a leaf, and its solver on. It
gets 20 ms of wall time for every action with a choice, so a jump that forks gets more than one allowance; our engine
keeps a quarter of its 20 ms in reserve. Games follow OpenSpiel's rules, which draw checkers after 40 plies without a
capture; our engine does not know that rule. A pair starts from 4 random plies, with sides swapped, and pairs are
shared among the cores. The spread is a 95% interval over the pairs.
"""

import multiprocessing
import time
from collections.abc import Iterator
from functools import partial
from math import sqrt
from statistics import mean, stdev
from typing import Any, NamedTuple

import pyspiel

from benchmarks.measuring import Row
from benchmarks.spiel import PEER_GAMES, State, random_position
from plytune.engines.registry import make_game
from plytune.engines.search.compiled_engine import CompiledEngine
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.workers.pool import worker_count

TARGETS = {"checkers": 0.9, "kalah": 0.7}
MOVE_MS = 20
OPENING_PLIES = 4


class Outcome(NamedTuple):
    points: float  # ours: 1, 0.5 or 0
    our_seconds: float
    their_seconds: float


def compare(quick: bool) -> Iterator[Row]:
    pairs = 2 if quick else 100
    for name, target in TARGETS.items():
        new_engine(name, seed=0)  # compiles, so that no worker does
        with multiprocessing.Pool(1 if quick else worker_count(None)) as pool:
            played = pool.map(partial(play_pair, name), range(pairs), chunksize=1)
        shares = [mean(game.points for game in pair) for pair in played]
        points, our_seconds, their_seconds = zip(*(game for pair in played for game in pair), strict=True)
        yield Row(
            f"{name}: `tuned`, {MOVE_MS} ms a move, {pairs} pairs",
            "OpenSpiel's MCTS bot with the same time",
            f"{target:.0%} of the points",
            f"{mean(shares):.1%} ± {1.96 * stdev(shares) / sqrt(pairs):.1%}",
            mean(shares) >= target,
            f"{points.count(1)} won, {points.count(0.5)} drawn, {points.count(0)} lost; "
            f"thought for {sum(our_seconds):.1f} s against {sum(their_seconds):.1f} s",
        )


def new_engine(name: str, seed: int) -> CompiledEngine[Any]:
    game = make_game(name)
    return game.new_engine(game.evaluation.tuned_weights(), SearchSettings(depth=MAX_DEPTH, time_ms=MOVE_MS), seed)


def new_bot(game: Any, seed: int) -> Any:
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    limits = {"max_simulations": 10**9, "max_memory_mb": 1000, "max_wall_clock_time": MOVE_MS / 1000}
    return pyspiel.MCTSBot(game, rollouts, uct_c=2, solve=True, seed=seed, verbose=False, **limits)


def play_pair(name: str, seed: int) -> list[Outcome]:
    return [play_game(name, seed, our_side) for our_side in (0, 1)]


def play_game(name: str, seed: int, our_side: int) -> Outcome:
    twins = random_position(make_game(name), OPENING_PLIES, seed)
    engine, bot, seconds = new_engine(name, seed), new_bot(PEER_GAMES[name], seed), [0.0, 0.0]

    def bots_action(state: State) -> int:
        actions = state.legal_actions()
        return int(actions[0] if len(actions) == 1 else bot.step(state))

    while not twins.state.is_terminal():
        side, started = twins.position.turn, time.perf_counter()
        if side == our_side:
            move = engine.think(twins.position, twins.earlier).move
            assert move is not None  # the twins are in step
            twins.play(move)
        else:
            twins.let_peer_play(bots_action)
        seconds[side] += time.perf_counter() - started
    return Outcome((twins.state.player_return(our_side) + 1) / 2, seconds[our_side], seconds[1 - our_side])
