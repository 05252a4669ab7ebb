"""An inverted result is caught before any tuning, and honest games are not refused."""

import shutil

import pytest

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from support import ROOT

INVERTED = """
right_result = result
def result(position):
    return (winner := right_result(position)) and -winner
"""
INVERTED_KERNEL = """
right_margin = final_margin
@implements(rules.final_margin, Position)
def inverted_margin(position):
    return -right_margin(position)
"""
DISCS = """
def features(position):
    lead = position.board.count(MINE) - position.board.count(THEIRS)
    corners = sum((0, 1, -1)[position.board[cell]] for cell in (0, 7, 56, 63))
    sign = -1 if position.turn else 1
    return {"discs": sign * lead, "corners": sign * corners}
"""


def example(folder, name, added=""):
    shutil.copytree(ROOT / "examples" / name, folder / name)
    [file] = (folder / name).glob("*.py")
    file.write_text(file.read_text() + added)
    return folder / name / "config.toml"


def problems(path, **starts):
    config = load_config(path, {"weights": {name: {"start": start} for name, start in starts.items()}})
    return list(config.game.rules.result_problems(config.start_player.weights))


def test_check_and_tune_refuse_an_inverted_result(tmp_path, cli):
    config = example(tmp_path, "python", INVERTED)
    code, _, error = cli("check", config)
    assert code != 0
    assert "the result seems to be inverted" in error
    with pytest.raises(InputError, match="the result seems to be inverted"):
        plytune.tune(config, out=tmp_path / "run", workers=1, progress=False)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "added", "starts"),
    [("compiled", INVERTED_KERNEL, {}), ("grid", DISCS + INVERTED, {"discs": 1, "corners": 20})],
)
def test_it_is_refused_in_kernels_and_where_pieces_are_counted(tmp_path, name, added, starts):
    [problem] = problems(example(tmp_path, name, added), **starts)
    assert problem.fatal


@pytest.mark.parametrize(
    ("name", "added", "starts"),
    [
        *((name, "", {}) for name in ("python", "grid", "tables", "network", "compiled", "compiled-grid")),
        ("python", "", {"threats": 0}),
        ("python", "", {"threats": 0, "edge": 20}),  # a poor guess
        ("python", INVERTED, {"threats": -20}),  # misère, with weights to match
        ("python", INVERTED + "RESULT_IS_RIGHT = True", {}),
        ("grid", DISCS, {"discs": -1, "corners": 20}),  # giving discs away, as good players do
        ("grid", DISCS + INVERTED, {"discs": -1, "corners": -20}),
    ],
)
def test_an_honest_game_passes(tmp_path, name, added, starts):
    assert problems(example(tmp_path, name, added), **starts) == []


@pytest.mark.parametrize(
    ("name", "added", "starts", "text"),
    [
        ("python", INVERTED, {"threats": 0}, "the last move lost all"),
        ("grid", INVERTED, {}, "more pieces lost"),
        ("python", "", {"threats": -20}, "have the wrong sign"),
    ],
)
def test_what_may_be_meant_gets_a_warning(tmp_path, name, added, starts, text):
    [problem] = problems(example(tmp_path, name, added), **starts)
    assert text in problem.text
    assert not problem.fatal
