"""A user's Python, compiled: the same games as the plain rules give, or else the reason why not."""

import json
import re
from pathlib import Path

import pytest

import plytune
from own_games import EXAMPLES
from plytune.engines.python.jit.advice import ADVICE
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from support import random_line

pytestmark = pytest.mark.usefixtures("compiling", "quick_checks")

# Take 1 to 3 of 21 sticks. Who takes the last wins.
NIM = """\
import numpy as np
TAKES = [1, 2, 3]
def start():
    return 21, 0
def legal_moves(position):
    return [take for take in TAKES if take <= position[0]]
def play(position, take):
    return position[0] - take, 1 - position[1]
def turn(position):
    return position[1]
def result(position):
    return None if position[0] else 1 if position[1] else -1
def features(position):
    return {"fours": (position[0] % 4 == 0) * (-1 if position[1] else 1)}
"""
# Pawns on a board that is changed in place, with all that a game may define.
PAWNS = """\
from functools import cache
import numpy as np
import geometry

def start():
    board = np.zeros((4, 4))
    board[0], board[3] = 1, 2
    return board, np.zeros(40, np.int8), np.zeros(1, int)
def turn(position):
    return position[2][0] % 2
@cache
def ahead(side):
    return -1 if side else 1
def legal_moves(position):
    board, side = position[0], turn(position)
    return [
        ((row, column), (row + ahead(side), to))
        for row, column in geometry.CELLS
        for to in geometry.NEAR[column]
        if board[row, column] == 1 + side and board[row + ahead(side), to] in (0, 0 if to == column else 2 - side)
    ]
def play(position, move):
    board, taken, ply = position
    taken[ply[0]] = board[move[1]]
    board[move[1]], board[move[0]] = board[move[0]], 0
    ply[0] += 1
def undo(position, move):
    board, taken, ply = position
    ply[0] -= 1
    board[move[0]], board[move[1]] = board[move[1]], taken[ply[0]]
    taken[ply[0]] = 0
def result(position):
    if geometry.has(position[0][3], 1) or geometry.has(position[0][0], 2) or not legal_moves(position):
        return 1 if turn(position) else -1
    return None
def key(position):
    return position[0], turn(position)
def evaluate(position, weights):
    lead = sum((0, 1, -1)[int(pawn)] for pawn in position[0].flat)
    return weights["pawns"] * lead + weights["tempo"] / 3 * ahead(turn(position))
def cells(position):
    return [[int(pawn) for pawn in row] for row in position[0]]
def tables(position):
    own = [(row, column) for row, column in geometry.CELLS if position[0][row, column] == 1 + turn(position)]
    return {"squares": own, "-counts": [len(own)]}
def phase(position):
    return 1 - position[2][0] / 40
"""
GEOMETRY = """\
CELLS = [(row, column) for row in range(4) for column in range(4)]
NEAR = [[0, 1], [0, 1, 2], [1, 2, 3], [2, 3]]
def has(row, pawn):
    return any(one == pawn for one in row)
"""
PAWN_TABLES = {
    "squares": {"shape": [4, 4], "phases": 2},
    "counts": {"shape": [5]},
    "patterns": {"grid": [4, 4], "each_side": True},
}
SHORT_VERDICT = {"verdict.pairs": 5, "verdict.checkpoints": 0}
THREE_ROUNDS = {
    "pawns": {"games": 96, "optimizer": {"name": "learn", "batch": 32}, "search.depth": 2},
    "hex": {"games": 24, "optimizer": {"name": "learn", "batch": 8}},
    "python": {"games": 48, "optimizer.twins": 4},
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nim(extra=""):
    Path("nim.py").write_text(NIM + extra)
    return {"game": {"name": "python", "file": "nim.py"}, "weights": {"fours": 10}, "optimizer": "auto"}


def pawns():
    Path("pawns.py").write_text(PAWNS)
    Path("geometry.py").write_text(GEOMETRY)
    return {"game": {"name": "python", "file": "pawns.py"}, "weights": {"pawns": 50, "tempo": 1}, "tables": PAWN_TABLES}


def way_of(config):
    game = load_config(config).game
    with game.running():
        return game.chooser.way()


@pytest.mark.parametrize("name", THREE_ROUNDS)
def test_both_ways_give_the_same_run_on_any_number_of_workers(name, compiling):
    config, runs = pawns() if name == "pawns" else EXAMPLES / name / "config.toml", []
    for compiles, workers in ((True, 2), (False, 1)):
        compiling(compiles)
        way = way_of(config)
        assert way.is_compiled == compiles, way.text
        settings = THREE_ROUNDS[name] | SHORT_VERDICT
        runs.append(plytune.tune(config, settings=settings, workers=workers, out=f"run-{workers}", progress=False))
    compiled, plain = runs
    assert len(compiled.generations) >= 3
    assert compiled.games.equals(plain.games)
    for file in ("generations.csv", "verdict.json"):
        assert (compiled.folder / file).read_text() == (plain.folder / file).read_text()
    assert plytune.export(compiled.folder, format="python") == plytune.export(plain.folder, format="python")


def test_check_says_which_way_a_game_runs_and_how_fast(cli):
    timing = json.loads(cli("check", EXAMPLES / "python/config.toml", "--json")[1])["time"]
    assert timing["compiled"]
    assert timing["seconds_per_game"] > 0
    printed = cli("check", EXAMPLES / "python/config.toml")[1]
    assert re.search(r"run as machine code.*\nA game takes about \S+ CPU seconds, so a core plays", printed)


@pytest.mark.parametrize(
    ("extra", "line", "advice"),
    [
        ("def start():\n    return [21, 0]", "line 15: start returns", "Make the position a NumPy array"),
        ("legal_moves = lambda position: ['one']", "line 15: <lambda> returns a move with", "give a pass a number"),
        (
            "SIDES = {0: 0, 1: 1}\ndef side(number):\n    return SIDES[number]\ndef turn(at):\n    return side(at[1])",
            "line 17 cannot be compiled:\n    return SIDES[number]",
            "A dict outside the functions",
        ),
        (
            "import copy\ndef turn(position):\n    position = copy.deepcopy(position)\n    return position[1]",
            "line 17 cannot be compiled:\n    position = copy.deepcopy(position)",
            "position.board.copy()",
        ),
        (
            "SEEN = []\ndef turn(position):\n    SEEN.append(1)\n    return position[1]",
            "line 17 cannot be compiled:\n    SEEN.append(1)",
            "cannot change what lies outside",
        ),
        (
            "def legal_moves(position):\n    if position[0] == 30:\n        return ['pass']\n    return [1]",
            "cannot be compiled:\n    return [",
            "must each keep one type",
        ),
        (
            "def features(position):\n    return {'fours': (position[0] << 62 > 0) * 1}",
            "line 15: features gives another answer once it is compiled",
            "Compiled ints have 64 bits",
        ),
        (
            "def turn(position):\n    return tuple([position[1], 0])[0]",
            "Numba says: No implementation of tuple(list(",
            "must be written out",
        ),
    ],
    ids=["list", "string", "dict", "deepcopy", "global", "two types", "overflow", "tuple"],
)
def test_the_first_line_in_the_way_is_named_with_what_would_do(extra, line, advice):
    way = way_of(nim(extra))
    assert not way.is_compiled
    assert line in way.text
    assert advice in way.text


def test_every_piece_of_advice_shows_code():
    assert [advice for advice in ADVICE.values() if "\n    " not in advice] == []


# Random games never see the first 40 plies of this long game all take one stick.
RARE = """
def start():
    return 160, 0, 0
def play(position, take):
    return position[0] - take, 1 - position[1], position[2] + (take == 1 and position[0] + position[2] == 160)
SMALL = np.arange(41)
def features(position):
    built = {}
    built["fours"] = AMOUNT
    return built
"""


def test_an_index_that_is_out_of_range_only_in_a_rare_position_is_reported_as_python_would():
    game = load_config(nim(RARE.replace("AMOUNT", "SMALL[position[2]]"))).game
    engine = game.new_engine({"fours": 1}, SearchSettings(1))
    assert game.chooser.way().is_compiled
    with pytest.raises(InputError, match=r"(?s)line 23, in features: IndexError.*After the moves:( 1){41}$"):
        engine.think(game.rules.parse_position("1 " * 40), every_move=True)


def test_a_position_that_machine_code_cannot_hold_is_played_as_python(caplog):
    half = "plain = play\ndef play(at, take):\n    left, mover, ones = plain(at, take)\n"
    half += "    return left, mover, 0.5 if at[2] >= 40 else 1.0 * ones"
    game = load_config(nim(RARE.replace("AMOUNT", "position[2]") + half)).game
    engine = game.new_engine({"fours": 2}, SearchSettings(1))
    assert engine.think(random_line(game, 1)[5]).move is not None
    assert game.chooser.way().is_compiled
    assert set(engine.think(game.rules.parse_position("1 " * 40), every_move=True).values.values()) == {1}
    assert not game.chooser.way().is_compiled
    assert "now run as Python" in caplog.text
