"""Different moves stay apart, also where Python takes them for equal."""

import runpy

import pytest

import plytune
from plytune.engines.kernels.interface import play
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.config.loading import load_config

# The first move decides the game, by the second of two moves that compare equal or differ only in case.
GAME = """
from typing import NamedTuple

class Take(NamedTuple):
    count: int

class Burn(NamedTuple):
    count: int

MOVES = {}

def start(): return ()
def legal_moves(position): return MOVES
def play(position, move): return (*position, move)
def turn(position): return len(position) % 2
def features(position): return {{"length": len(position)}}
def result(position):
    if len(position) < 3:
        return None
    return 1 if repr(position[0]) == repr(MOVES[1]) else -1
"""
ALIKE = ["[Take(2), Burn(2)]", "[(0, Take(2)), (0, Burn(2))]", "[(1,), (True,)]", "[1, 1.0]", "['a', 'A']"]


def config_file(folder, moves):
    (folder / "game.py").write_text(GAME.format(moves))
    (folder / "config.toml").write_text(
        'game = { name = "python", file = "game.py" }\nweights = { length = 0 }\nmatch = { opening_plies = 0 }'
    )
    return folder / "config.toml"


@pytest.mark.parametrize("moves", ALIKE)
def test_they_are_listed_read_and_searched_apart(tmp_path, moves):
    game = load_config(config_file(tmp_path, moves)).game
    start = game.rules.start()
    first, second = game.rules.moves(start)
    for move in (first, second):
        assert game.rules.parse_move(start, game.rules.move_text(start, move)) == move
    assert repr(play(start, first).position) != repr(play(start, second).position)
    for depth in (3, 6):  # the shallow search and the shared one
        assert game.new_engine({}, SearchSettings(depth=depth)).think(start).move == second


def test_an_exported_agent_tells_apart_the_positions_after_them(tmp_path):
    config = config_file(tmp_path, ALIKE[0])
    (tmp_path / "agent.py").write_text(plytune.export("start", game=config, format="agent"))
    agent = runpy.run_path(str(tmp_path / "agent.py"))
    for move in agent["rules"].MOVES:
        assert repr(agent["AGENT"].node_of((move,)).position) == repr((move,))
