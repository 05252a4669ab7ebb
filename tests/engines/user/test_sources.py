"""Each kind of user's game can be tuned from its starter."""

import json

import pytest

from own_games import QUICK
from plytune.tuner.config.starter_kinds import KINDS


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=pytest.mark.slow if kind == "chess" else ()) for kind in KINDS if kind != "uci"]
)
def test_each_starter_tunes_and_repeats(kind, cli):
    assert cli("init", kind, "mine")[0] == 0
    smaller = ["--set", "optimizer.population=16", "--set", "match.max_plies=100"] if kind == "tetris" else []
    assert cli("tune", "mine/config.toml", *QUICK, *smaller, "--out", "run")[0] == 0
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    games = json.loads(cli("replay", "run", "verdict", "--json")[1])["games"]
    assert len(games) == 20
    assert all(game["moves"] for game in games)
    assert "already exists" in cli("init", kind, "mine")[2]
