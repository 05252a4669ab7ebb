"""A sequential test never accepts a change on the strength of crashes, or of one program against itself."""

import json
import shutil
from pathlib import Path

import pytest

import plytune
from mock_engine import mock_engine
from own_games import debian_engine

SHORT = "--set=match.max_plies=8", "--workers=1"


@pytest.fixture
def sprt(cli):
    def play(*words):
        code, output, error = cli("match", *words, *SHORT)
        assert "H1" not in output
        return code, error

    return play


@pytest.mark.parametrize("length", ["--sprt=0,50", "--pairs=30"])
def test_a_baseline_that_always_crashes_stops_the_match(length, sprt):
    engine = mock_engine("one")
    code, error = sprt("chess", engine, f"{engine}@CrashEvery=1", length)
    assert code == 1
    assert "forfeited 5 of the last 5 games. In the last, the opponent's engine ended with exit code 3" in error


def test_a_baseline_that_crashes_now_and_then_stops_the_test(sprt):
    engine = mock_engine("one")
    code, error = sprt("chess", engine, f"{engine}@CrashEvery=8,Style=1", "--sprt=0,5")
    assert code == 1
    assert "CrashEvery=8,Style=1 has forfeited 5 of 40 games" in error


def test_a_baseline_that_always_loses_on_time_stops_the_test(sprt):
    engine = mock_engine("one")
    code, error = sprt("chess", engine, f"{engine}@Sleep=300,time_ms=10", "--sprt=0,50")
    assert code == 1
    assert "has forfeited 6 of 6 games on time" in error


def test_a_tournament_plays_on_with_an_engine_that_always_crashes(cli):
    engine = mock_engine("one")
    code, output, error = cli(
        "tournament", "chess", engine, f"bad={engine}@CrashEvery=1", "--pairs=3", *SHORT, "--json"
    )
    assert code == 0, error
    assert [row["forfeits"] for row in json.loads(output)["standings"]] == [0, 6]


@pytest.mark.parametrize("limit", ["search.depth=1", "search.clock=10+0.1"])
def test_a_copy_of_an_engine_is_refused(limit, sprt):
    shutil.copy(original := debian_engine("glaurung"), "copy")
    code, error = sprt("chess", f"uci:{original}", "uci:./copy@Space=100", "--sprt=-50,0", "--set", limit, "--out=out")
    assert code == 2
    assert "the same program with the same settings" in error
    assert not Path("out").exists()


def test_the_same_weights_are_refused(sprt):
    code, error = sprt("kalah", "start", "start@4", "--sprt=-50,0")
    assert code == 2
    assert "the same program with the same settings" in error


def test_one_script_that_runs_two_engines_is_no_copy(cli):
    for folder, name in (("new", "glaurung"), ("old", "stockfish")):
        Path(folder).mkdir()
        Path(folder, "engine").symlink_to(debian_engine(name))
        Path(folder, "run").write_text("#!/bin/sh\nexec ./engine\n")
        Path(folder, "run").chmod(0o755)
    code, _, error = cli("match", "chess", "uci:new/run@1", "uci:old/run@1", "--sprt=0,5", "--pairs=2", *SHORT)
    assert code == 0, error


@pytest.mark.parametrize("bounds", ["-150,0", "0,1"])
def test_a_change_that_alters_no_move_has_no_result(bounds, sprt):
    engine = mock_engine("one")
    code, error = sprt("chess", f"{engine}@Spare=1", engine, f"--sprt={bounds}", "--pairs=40", "--out=out")
    assert code == 1
    assert "was one game played twice" in error
    assert plytune.load("out").sprt == "inconclusive"
