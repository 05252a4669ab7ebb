"""Every command that takes a folder works for every kind of folder, finished or stopped."""

import json
import shutil
from pathlib import Path

import pytest

import plytune
from plytune.tuner.store.store import Store
from support import cases

QUICK = "--depth 1 --set verdict.pairs=20"
JOBS = {
    "run": f"tune kalah --games 480 {QUICK} --set verdict.checkpoints=0",
    "learner": f"tune kalah-tables --games 192 {QUICK} --set verdict.checkpoints=0",
    "match": "match kalah tuned start --pairs 20 --depth 1",
    "sequential test": "match kalah tuned start --sprt 0,50 --depth 1",
    "tournament": "tournament kalah tuned start random --pairs 5 --depth 1",
    # Kalah's sample opponent starts a process for each game, and Tri-D chess's does not. One study has each.
    "depth study": "study depth tridchess --depths 1,2 --pairs 10 --set match.max_plies=12",
    "evaluation study": "study evaluation kalah --depths 1 --pairs 10 --set game.pits=3 --set game.seeds=2",
    "comparison": "compare kalah --optimizer auto --optimizer auto,twins=8 --games 96 --trials 2 --pairs 5 --depth 1",
    "balance": "balance kalah --player tuned@2 --games 10",
    "fit": "fit DATA --config kalah --set search.depth=1 --set verdict.pairs=20",
}


def stop_after_two_batches(monkeypatch):
    add_games, batches = Store.add_games, []

    def adding(*arguments, **options):
        if len(batches) == 2:
            batches.append("halfway")
            raise KeyboardInterrupt
        batches.append(add_games(*arguments, **options))

    monkeypatch.setattr(Store, "add_games", adding)
    monkeypatch.setattr("plytune.tuner.play.pool.batch_size", lambda *_: 2)


def succeeding(cli, *words):
    code, out, error = cli(*words)
    assert code == 0, error
    return out


def result_of(folder):
    """What a folder says, without its own name."""
    return json.loads(json.dumps(plytune.load(folder).table()).replace(folder, ""))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp", **options) as local:
        yield local.scheduler_address


@pytest.mark.parametrize("kind", cases(JOBS, long=["evaluation study"]))
def test_every_command_takes_every_kind_of_folder(kind, cli, finished_run, cluster, monkeypatch):
    words = [finished_run if word == "DATA" else word for word in JOBS[kind].split()]
    printed = json.loads(succeeding(cli, *words, "--workers", 1, "--out", "whole", "--json"))
    assert printed == json.loads(json.dumps(plytune.load("whole").table()))

    with monkeypatch.context() as patch:
        stop_after_two_batches(patch)
        assert cli(*words, "--workers", 1, "--out", "halfway")[0] == 130
    assert result_of("halfway") != result_of("whole")
    assert "unfinished" in plytune.load("halfway")._repr_html_().lower()
    assert Path(json.loads(succeeding(cli, "report", "halfway", "--json"))["reports"][0]).is_file()
    assert succeeding(cli, "replay", "halfway", "1") == succeeding(cli, "replay", "whole", "1")
    assert "plytune resume halfway" in cli("rerun", "halfway")[2]

    succeeding(cli, "resume", "halfway", "--cluster", cluster)
    assert result_of("halfway") == result_of("whole")
    assert succeeding(cli, "replay", "halfway", "all") == succeeding(cli, "replay", "whole", "all")
    assert json.loads(succeeding(cli, "rerun", "halfway", "--workers", 1, "--out", "again", "--json"))["identical"]

    sheets = {file: file.read_text() for file in Path("whole").glob("*.csv")}
    for file in sheets:
        file.unlink()
    succeeding(cli, "report", "whole")
    assert sheets
    assert {file: file.read_text() for file in sheets} == sheets


def test_a_match_is_stored_without_being_asked(cli):
    folder = Path(json.loads(succeeding(cli, *JOBS["match"].split(), "--workers", 1, "--json"))["folder"])
    assert folder.parent == Path("runs")
    succeeding(cli, "report", folder)
    assert len((folder / "games.csv").read_text().splitlines()) == 1 + 40


def test_a_stopped_match_gives_up_its_games_after_its_engine_was_rebuilt(cli, monkeypatch):
    pytest.importorskip("chess")
    if not (engine := shutil.which("glaurung", path="/usr/games")):
        pytest.skip("Debian's glaurung is not installed")
    shutil.copy(engine, "engine")
    stop_after_two_batches(monkeypatch)
    words = "match chess uci:./engine random --depth 1 --set match.max_plies=20 --pairs 50 --workers 1 --out match"
    assert cli(*words.split())[0] == 130
    Path("match/games.pgn").unlink()  # as after a kill
    with Path("engine").open("ab") as file:
        file.write(b"rebuilt")

    code, _, error = cli("resume", "match")
    assert code == 1
    assert "plytune report match" in error
    assert "uci:./engine against random" in succeeding(cli, "report", "match")
    assert "1. " in Path("match/games.pgn").read_text()
    assert json.loads(Path("match/match.json").read_text())["verdict"] == "unfinished"
