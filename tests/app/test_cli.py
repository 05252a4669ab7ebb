import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.main import get_command

import plytune
from plytune.cli.application import app
from plytune.engines.registry import make_game, named_games
from support import ROOT, run_plytune

QUICK = ["--games", "240", "--workers", "1", "--set", "search.depth=1", "--set", "verdict.pairs=40"]


def json_of(outcome):
    code, out, _ = outcome
    assert code == 0
    return json.loads(out)


def test_tune_says_how_much_stronger_and_where_things_are(cli, tmp_path):
    code, out, err = cli("tune", "checkers", *QUICK)
    [folder] = (tmp_path / "runs").iterdir()
    assert code == 0
    assert "Elo (95% interval" in out
    assert f"runs/{folder.name}/weights.json" in out
    assert f"runs/{folder.name}/report.html" in out
    assert "verdict: 320/320 games" in err
    assert "\x1b" not in out + err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tune", "checkers", "--set", "serach.depth=3"], "did you mean 'search'?"),
        (["tune", "checkers", "--set", "weights.kign.start=3"], "did you mean 'king'?"),
        (["tune", "checkers", "--set", "weights.king.start=3"], "start 3 is outside its range"),
        (["tune", "checkers", "--set", "optimizer.elites=20"], "more than the population"),
        (["tune", "checkers", "--games", "10"], "one generation takes 240"),
        (["tune", "checkers", "--workers", "0"], "workers is 0"),
        (["tune", "chekers"], "did you mean 'checkers'?"),
        (["tune", "missing.toml"], "there is no config file missing.toml"),
        (["tune", "kalah", "--set", "game.pits=7"], "game.pits is 7, but must be from 1 to 6"),
        (["perft", "checkers", "2", "--position", "B:W1:B1"], "square 1 holds two pieces"),
        (["perft", "checkers", "99"], "depth is 99"),
        (["analyse", "kalah", "--position", "1 2 3"], "expected 15 numbers"),
        (["analyse", "checkers", "--solve"], "cannot be solved"),
        (["analyse", "kalah", "--depth", "3", "--time", "5"], "cannot go with"),
        (["match", "kalah", "start", "start", "--pairs", "0"], "pairs is 0"),
        (["elo", "0", "0", "0", "0", "0"], "no data"),
        (["resume", "nowhere"], "nowhere is not a run folder"),
        (["report", "."], "it has no run.sqlite"),
        (["export", "tuned"], "say which, with --game"),
        (["export", "tuned", "--game", "kalah", "--format", "pyton"], "did you mean 'python'?"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_message_and_leaves_nothing(cli, tmp_path, arguments, message):
    code, out, err = cli(*arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_the_help_of_init_describes_every_starter(cli):
    code, out, _ = cli("init", "--help")
    assert code == 0
    described = re.findall(r"^    (\S+)  +[A-Z]", out, re.MULTILINE)
    assert sorted(described) == sorted(config.parent.name for config in ROOT.glob("examples/*/config.toml"))


@pytest.mark.parametrize(
    "command",
    [
        "analyse GAME --depth 1",
        "perft GAME 1",
        "endgames GAME --size 2",
        "study depth GAME --depths 1,2 --pairs 10 --workers 1 --set match.max_plies=9",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_command_takes_every_game_that_its_help_names(cli, command):
    [argument] = [one for one in get_command(app).commands[command.split()[0]].params if one.metavar == "GAME"]
    offered = set(re.findall(r"\w+", argument.help)) & set(named_games())
    assert "kalah" in offered
    for game in offered:
        code, _, error = cli(*command.replace("GAME", game).split())
        assert code == 0, error


def test_a_bad_depth_is_refused_before_anything_is_compiled(tmp_path):
    refused = run_plytune("perft", "checkers", 99, env=os.environ | {"PLYTUNE_CACHE": str(tmp_path)})
    assert (refused.returncode, list(tmp_path.rglob("*.nbc"))) == (2, [])


def test_nothing_is_overwritten(cli, finished_run, tmp_path):
    (tmp_path / "mine").write_text("mine")
    for arguments in (["tune", "kalah"], ["rerun", finished_run], ["export", finished_run]):
        for out in ("mine", "."):
            code, _, err = cli(*arguments, "--out", out)
            assert (code, "already exists" in err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_rerun_passes_only_if_every_game_is_the_same(cli, finished_run, tmp_path):
    assert json_of(cli("rerun", finished_run, "--workers", "1", "--out", "again", "--json"))["identical"]
    assert (tmp_path / "again/generations.csv").read_bytes() == (finished_run / "generations.csv").read_bytes()
    changed = shutil.copytree(finished_run, tmp_path / "changed")
    with closing(sqlite3.connect(changed / "run.sqlite")) as database, database:
        database.execute("UPDATE games SET moves = x'00' WHERE id = 500")
    code, out, _ = cli("rerun", changed, "--workers", "1")
    assert (code, out.splitlines()[0]) == (1, "Different: game 500 differs.")


def test_match_and_elo_agree(cli):
    played = json_of(cli("match", "kalah", "tuned", "start@2", "--pairs", 50, "--workers", 1, "--json"))
    counted = json_of(cli("elo", *played["pentanomial"], "--sprt", "0,50", "--json"))
    assert played["pairs"] == sum(played["pentanomial"]) == 50
    for key in ("elo", "elo_low", "elo_high"):
        assert played[key] == pytest.approx(counted[key], abs=1e-3)
    assert counted["llr_logistic"] > 0 < counted["llr_normalized"]


def test_perft_prints_the_count_alone(cli):
    assert cli("perft", "checkers", 4)[:2] == (0, "1469\n")
    assert json_of(cli("perft", "kalah", 5, "--set", "game.variant=empty_capture", "--json"))["nodes"] == 4685


def test_analyse_values_every_move(cli):
    found = json_of(cli("analyse", "kalah", "--position", "4 4 4 4 4 4 0 4 4 4 4 4 4 0 2", "--depth", 3, "--json"))
    assert sorted(map(int, found["moves"])) == [7, 8, 9, 10, 11, 12]
    assert found["value"] == found["moves"][found["best"]] == max(found["moves"].values())
    assert (found["depth"], found["nodes"] > 0) == (3, True)
    assert json_of(cli("analyse", "checkers", "--time", 30, "--json"))["depth"] >= 1


def test_analyse_knows_a_finished_game_and_solves_a_small_one(cli):
    over = json_of(cli("analyse", "checkers", "--position", "B:W8,11:B4", "--json"))
    assert (over["moves"], over["best"], over["value"] < 0) == ({}, None, True)
    assert "White has won" in cli("analyse", "checkers", "--position", "B:W8,11:B4")[1]
    assert json_of(cli("analyse", "kalah", "--solve", "--set", "game.pits=2", "--json"))["value"] == -10


def test_bench_gives_speeds_and_the_signature(cli, monkeypatch):
    from plytune.tuner.play.signature import signature

    monkeypatch.setattr("plytune.tuner.tools.bench.BENCH_SECONDS", 0.05)
    found = json_of(cli("bench", "kalah", "--json"))["kalah"]
    assert found["signature"] == signature(make_game("kalah"))
    assert found["nodes_per_second"] > found["games_per_second"] > 0


def test_the_python_api_returns_what_it_wrote(finished_run, tmp_path):
    result = plytune.resume(shutil.copytree(finished_run, tmp_path / "run"), workers=1, progress=False)
    assert result.weights == json.loads((result.folder / "weights.json").read_text())["weights"]
    assert result.elo == pytest.approx(json.loads((result.folder / "verdict.json").read_text())["elo"], abs=1e-3)
    with pytest.raises(plytune.InputError, match="did you mean"):
        plytune.tune("kalah", settings={"search.dept": 2})


def test_the_command_line_starts_without_the_heavy_libraries():
    heavy = {"numba", "numpy", "pandas", "pydantic", "matplotlib"}
    script = f"import sys, plytune.cli.application; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
