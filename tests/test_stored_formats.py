"""What users have stored must open in every later version. These files are never made again."""

import json
import shutil

import pytest

from plytune.tuner.config.loading import load_config
from support import ROOT


@pytest.fixture(params=sorted((ROOT / "tests/stored").glob("format-*")), ids=lambda folder: folder.name)
def run(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "run")


def test_an_old_run_gives_the_same_files(run, cli):
    names = ("generations.csv", "weights.json", "verdict.json")
    stored = [(run / name).read_text() for name in names]
    for name in names:
        (run / name).unlink()
    assert cli("report", run)[0] == 0
    table, weights, verdict = ((run / name).read_text() for name in names)
    assert table == stored[0]
    assert json.loads(weights)["weights"].items() >= json.loads(stored[1])["weights"].items()
    assert json.loads(verdict).items() >= json.loads(stored[2]).items()


def test_its_games_config_and_weights_can_be_used(run, cli):
    games = json.loads(cli("replay", run, "all", "--json")[1])["games"]
    assert (len(games), games[0]["moves"][:4]) == (44, ["5", "9", "1", "8"])
    assert load_config(run / "config.toml", to_tune=True).game.seeds == 3
    assert cli("match", run / "config.toml", run, run / "weights.json", "--pairs", 2, "--workers", 1)[0] == 0
