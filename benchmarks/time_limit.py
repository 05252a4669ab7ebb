"""Whether a limit of 50 ms is kept, in wall time. This needs an idle machine.

The caller's clock runs round the whole call. The first row has the compiled engine play itself in all three games,
taking a move in each in turn. The second has two checkers agents do so through `makeMove`: the built-in module, and an
exported file in plain Python. Both rows count the first move of every game, and leave out forced moves. The third has
the exported Othello starter, with the piece counter for its table, play itself under `python -I -S`.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from runpy import run_path
from typing import Any

from benchmarks.measuring import Row, Samples
from plytune.engines.checkers import agent
from plytune.engines.checkers.grid import board_from_state, state_from_board
from plytune.engines.checkers.rules import START
from plytune.engines.kernels.interface import is_drawn, play
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.jobs.players import load_player

LIMIT_MS = 50
GAME_PLIES = 150
OTHELLO = Path(__file__).parent.parent / "examples/grid"
SELF_PLAY = """
import random, sys, time
sys.path.insert(0, ".")
from agent import choose_move, rules
chance, position = random.Random(1), rules.start()
for _ in range({moves}):
    started = time.perf_counter()
    move = choose_move(position, {seconds})
    print(1000 * (time.perf_counter() - started))
    position = rules.play(position, move if chance.random() < 0.9 else chance.choice(rules.legal_moves(position)))
    position = position if rules.result(position) is None else rules.start()
"""


def compare(quick: bool) -> Iterator[Row]:
    moves = 12 if quick else 1000
    for who, players in (
        ("the engine, three games", [engine_times(name) for name in ("checkers", "kalah", "tridchess")]),
        ("checkers agents, built in and exported", [agent_times(agent.makeMove), agent_times(exported_make_move())]),
        ("an exported Othello agent", [othello_times(moves)]),
    ):
        times = Samples(list(islice(chain.from_iterable(zip(*players, strict=True)), moves)))
        kept = sum(ms <= LIMIT_MS for ms in times.values)
        heading = f"a limit of {LIMIT_MS} ms: {who}", "", f"kept in {moves:,} moves of {moves:,}"
        yield Row(*heading, f"{kept:,}", kept == moves, f"a move takes {times: ms}")


def engine_times(name: str) -> Iterator[float]:
    game = make_game(name)
    for seed in count():
        engine = game.new_engine(
            game.evaluation.start_weights(), SearchSettings(depth=MAX_DEPTH, time_ms=LIMIT_MS), seed
        )
        line = [game.rules.start()]
        while len(line) < GAME_PLIES and (moves := game.rules.moves(line[-1])) and not is_drawn(line[-1]):
            started = time.perf_counter()
            move = engine.think(line[-1], line[:-1]).move
            if len(moves) > 1:
                yield 1000 * (time.perf_counter() - started)
            assert move is not None  # there are legal moves
            line.append(play(line[-1], move))


def agent_times(make_move: Callable[..., Any]) -> Iterator[float]:
    while True:
        state = state_from_board(START)
        for _ in range(GAME_PLIES):
            choices = len(make_game("checkers").rules.moves(board_from_state(state)))
            started = time.perf_counter()
            state, comment, _ = make_move(state, -1, LIMIT_MS)
            if choices > 1:
                yield 1000 * (time.perf_counter() - started)
            if comment.startswith(("BLACK HAS WON!", "RED HAS WON!", "DRAW!")):
                break


def exported_make_move(player: str = "tuned") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "exported.py")
        file.write_text(export(load_player(player, load_config("checkers")).file, "agent"), "utf-8")
        return run_path(str(file))["makeMove"]


def othello_times(moves: int) -> Iterator[float]:
    player = load_player(str(OTHELLO / "piece_counter.json"), load_config(OTHELLO / "config.toml"))
    command = [sys.executable, "-I", "-S", "-c", SELF_PLAY.format(moves=moves, seconds=LIMIT_MS / 1000)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.py").write_text(export(player.file, "agent"), "utf-8")
        yield from map(float, subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.split())
