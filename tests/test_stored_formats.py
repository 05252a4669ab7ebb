"""What users have stored must open in every later version. These files are never made again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import plytune
from plytune.analysis.archive.folders import Archive
from plytune.analysis.archive.stored_games import shown_game
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.play.signature import signature
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import RunFolder
from support import ROOT, run_plytune

# These are worked out afresh from the stored games. The releases gave too narrow an interval for so few pairs.
UNCERTAINTY = ["elo_low", "elo_high", "elo_95", "nelo_95", "los", "cautions"]


def verdict_facts(text):
    return {key: value for key, value in json.loads(text).items() if key not in UNCERTAINTY}.items()


def table_facts(table):
    return table.drop(columns=UNCERTAINTY, errors="ignore").to_csv()


@pytest.fixture(params=sorted((ROOT / "tests/stored").glob("format-*")), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture
def run(stored):
    return stored / "run"


def test_an_old_run_gives_the_same_files(run, cli):
    names = ("generations.csv", "weights.json", "verdict.json")
    before = [(run / name).read_text() for name in names]
    for name in names:
        (run / name).unlink()
    assert cli("report", run)[0] == 0
    table, weights, verdict = ((run / name).read_text() for name in names)
    assert table == before[0]
    assert json.loads(weights)["weights"].items() >= json.loads(before[1])["weights"].items()
    assert verdict_facts(verdict) >= verdict_facts(before[2])


def test_its_games_config_and_weights_can_be_used(run, cli):
    games = json.loads(cli("replay", run, "all", "--json")[1])["games"]
    assert (len(games), games[0]["moves"][:4]) == (44, ["5", "9", "1", "8"])
    assert load_config(run / "config.toml", to_tune=True).game.rules.seeds == 3
    assert cli("match", run / "config.toml", run, run / "weights.json", "--pairs", 2, "--workers", 1)[0] == 0


def test_an_old_comparison_is_continued_with_its_trials(stored, cli):
    folder = stored / "comparison"
    old = (folder / "trials.csv").read_text().splitlines()
    conditions = json.loads((folder / "comparison.json").read_text())
    # A later engine plays other games, and rightly refuses to add to these.
    (folder / "comparison.json").write_text(json.dumps(conditions | {"signature": signature(make_game("kalah"))}))
    words = "--depth", 1, "--games", 32, "--trials", 2, "--pairs", 5, "--workers", 1
    assert cli("compare", "kalah", "--optimizer", "auto", *words, "--out", folder)[0] == 0
    assert (folder / "trials.csv").read_text().splitlines()[:-1] == old


def test_an_old_tournament_can_be_browsed(stored):
    assert list(plytune.load(stored / "tournament").standings["name"]) == ["start", "random"]
    assert shown_game(Archive(stored), Folder(stored / "tournament"), 2).line.over


@pytest.mark.parametrize("kind", [*OPTIMIZERS, "fit", "match", "tournament", "comparison"])
def test_each_kind_of_folder_opens_and_its_unfinished_twin_resumes_to_the_same_end(kind, cli):
    stored = ROOT / "tests/stored/format-2"
    whole, stopped = (shutil.copytree(stored / state / kind, Path(state)) for state in ("finished", "unfinished"))
    expected = figures(plytune.load(whole))
    assert figures(plytune.load(stopped)) != expected
    code, _, error = cli("resume", stopped, "--workers", 1)
    assert code == 0, error
    assert figures(plytune.load(stopped)) == expected
    for table in whole.glob("*.csv"):
        assert table_facts(pd.read_csv(stopped / table.name, dtype=str)) == table_facts(pd.read_csv(table, dtype=str))


def figures(result):
    names = ("weights", "verdict", "elo", "pairs", "games", "standings", "trials")
    values = (getattr(result, name, None) for name in names)
    return [table_facts(value) if hasattr(value, "to_csv") else value for value in values]


@pytest.mark.parametrize(
    "expected", sorted(ROOT.glob("tests/stored/*/*/*/expected-verdict.json")), ids=lambda file: file.parent.name
)
def test_a_run_that_was_left_unfinished_resumes_to_the_same_end(expected, tmp_path):
    stored = expected.parent
    run = shutil.copytree(stored, tmp_path / "run", ignore=shutil.ignore_patterns("expected-*"))
    assert RunFolder(run).state().verdict == "unfinished"
    resumed = run_plytune("resume", run, "--workers", 1)
    if stored.parts[-3:] == ("format-1", "unfinished", "cmaes"):  # whose samples depended on the CPU that drew them
        assert resumed.returncode == 1
        assert "--start-from" in resumed.stderr
        return
    assert resumed.returncode == 0, resumed.stderr
    assert (run / "generations.csv").read_text() == (stored / "expected-generations.csv").read_text()
    verdict, expected_verdict = (run / "verdict.json").read_text(), expected.read_text()
    assert verdict_facts(verdict) >= verdict_facts(expected_verdict)
