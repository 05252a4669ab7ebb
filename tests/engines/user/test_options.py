"""[game.options], on every way by which a user's rules run."""

import json
import runpy
from pathlib import Path

import pytest

import plytune
from own_games import EXAMPLES
from plytune import InputError
from plytune.tuner.config.loading import load_config

# The players fill a square board, so a game's length tells its size. The size is a global, as students write it.
FILLING = """
import numpy as np

SIZE = 2

def start(size=2, komi=0.5, swap=False):
    global SIZE
    SIZE = size
    return np.zeros(size * size, np.int8), 0, komi

def legal_moves(position):
    return [cell for cell in range(SIZE * SIZE) if position[0][cell] == 0]

def play(position, cell):
    board = position[0].copy()
    board[cell] = 1 + position[1] % 2
    return board, position[1] + 1, position[2]

def turn(position):
    return position[1] % 2

def result(position):
    if position[1] < SIZE * SIZE:
        return None
    return 1 if (position[0][0] == 1) > position[2] else -1

def cells(position):
    return position[0]
"""
CONFIG = """
game = { name = "python", file = "filling.py", options = { size = 3 } }
search.depth = 1
optimizer.batch = 32
match.opening_plies = 2
verdict = { pairs = 4, checkpoints = 0 }
tables.patterns = { grid = ["size", "size"], each_side = true }
"""
ONE_WORKER = {"workers": 1, "progress": False}


@pytest.fixture(autouse=True)
def filling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("filling.py").write_text(FILLING)
    Path("config.toml").write_text(CONFIG)


def options(**values):
    return {f"game.options.{name}": value for name, value in values.items()}


def random_games(config="config.toml", workers=1, **values):
    match = plytune.match(
        config, "random", "random", pairs=4, settings=options(**values), workers=workers, progress=False
    )
    return match.contests()[0].games


@pytest.mark.parametrize("compiles", [False, True])
def test_options_reach_the_rules_and_leave_no_trace_in_the_next_game(compiling, compiles):
    compiling(compiles)
    for size in (3, 4, 3):
        assert load_config("config.toml", options(size=size)).game.chooser.way().is_compiled == compiles
        assert {game.plies for game in random_games(size=size)} == {size * size}


def test_options_reach_the_workers():
    assert {(game.plies, game.result) for game in random_games(workers=2, size=4, komi=1.5)} == {(16, -1)}


def test_a_run_keeps_its_options_and_their_types(caplog):
    run = plytune.tune("config.toml", games=64, settings=options(komi=0.0), **ONE_WORKER)
    for stored in (run.config["game"], json.loads((run.folder / "weights.json").read_text())["options"]):
        assert repr(stored["options"]) == "{'komi': 0.0, 'size': 3}"
    assert "komi = 0.0" in (run.folder / "config.toml").read_text()
    assert "filling (komi 0.0, size 3)" in run.report.read_text()
    assert plytune.rerun(run, **ONE_WORKER).identical

    plytune.match("config.toml", run, "start", pairs=1, settings=options(swap=True), **ONE_WORKER)
    assert "was tuned with game.options.komi = 0.0 and no game.options.swap, unlike this game" in caplog.text


def test_a_grid_follows_the_option_in_a_sweep():
    vary = {"game.options.size": [2, 4]}
    sweep = plytune.compare("config.toml", vary=vary, games=64, trials=1, pairs=2, **ONE_WORKER)
    trials = [json.loads(file.read_text()) for file in (sweep.folder / "trials").iterdir()]
    layouts = {trial["vary"]["game.options.size"]: trial["layouts"]["patterns"] for trial in trials}
    for size in (2, 4):
        alone = load_config("config.toml", options(size=size)).table()["tables"]["patterns"]
        assert (layouts[size]["grid"], layouts[size]["shapes"]) == ([size, size], alone["shapes"])


def test_an_exported_agent_has_the_options():
    Path("rules.py").write_text(
        "def start(most): return most, 0, 0\n"
        "def legal_moves(position): return list(range(position[0] + 1))\n"
        "def play(position, move): return position[0], move, 1\n"
        "def turn(position): return position[2]\n"
        "def result(position): return (1 if position[1] == position[0] else -1) if position[2] else None\n"
        "def features(position): return {'any': 0}\n"
    )
    config = {"game": {"name": "python", "file": "rules.py", "options": {"most": 9}}, "weights": {"any": 0}}
    plytune.export("start", format="agent", game=config, out="agent.py")
    agent = runpy.run_path("agent.py")
    assert agent["choose_move"](agent["rules"].start(**agent["OPTIONS"]), 1) == 9
    assert plytune.agent("start", config).choose_move((9, 0, 0), 1) == 9


def test_options_reach_a_game_of_kernels():
    source = (EXAMPLES / "compiled/connect_four.py").read_text()
    opened = "\nempty = start\ndef start(first=0):\n    return empty()._replace(turn=first)\n"
    Path("connect_four.py").write_text(source + opened)
    Path("kernels.toml").write_text((EXAMPLES / "compiled/config.toml").read_text())
    assert [load_config("kernels.toml", options(first=first)).game.rules.start().turn for first in (0, 1)] == [0, 1]


def test_options_are_the_parameters_of_an_openspiel_game():
    pytest.importorskip("pyspiel")
    config = {"game": {"name": "openspiel", "game": "go(board_size=9,handicap=0)"}, "tables": {"patterns": {}}}
    game = load_config(config, options(board_size=3, komi=2)).game
    assert game.evaluation.tables[0].grid[:2] == (3, 3)
    assert game.rules.start().position.get_game().get_parameters()["komi"] == 2
    plytune.export("start", format="agent", game=config, settings=options(board_size=3), out="agent.py")
    assert len(runpy.run_path("agent.py")["rules"].start().legal_actions()) == 3 * 3 + 1
    with pytest.raises(InputError, match="did you mean 'komi'"):
        load_config(config, options(komy=2))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kommi": 1}, r"filling.py, line 6: start cannot take game.options.kommi: .* did you mean 'komi'"),
        ({"swap": "no"}, "must be true or false"),
        ({"komi": "half"}, "must be a number"),
        ({"komi": float("nan")}, "must be a finite number"),
        ({"komi": {"a": 1}}, "must be a finite number"),
        ({"random": 1}, "kept for chance"),
        ({"two words": 1}, "no parameter can be called"),
    ],
)
def test_a_bad_option_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        random_games(**values)
    assert not Path("runs").exists()


def test_a_missing_option_is_named():
    Path("filling.py").write_text(FILLING.replace("size=2, komi=0.5", "size, komi"))
    with pytest.raises(InputError, match=r"start needs a value for komi\. Set game\.options\.komi"):
        random_games()
    Path("config.toml").write_text(CONFIG.replace("size = 3", "komi = 1"))
    with pytest.raises(InputError, match=r"grid names 'size', so \[game.options\] must give"):
        random_games()


@pytest.mark.parametrize("kind", ["c", "function", "command", "terms"])
def test_options_are_refused_where_they_cannot_reach(kind):
    with pytest.raises(InputError, match=r"game\.options cannot reach|unknown kalah option 'options'"):
        load_config(EXAMPLES / kind / "config.toml", options(size=3))
