"""Each kind of user's game can be tuned from its starter."""

import json

import pytest

from plytune.tuner.config.loading import load_config
from plytune.tuner.config.starter_kinds import KINDS
from support import cases

pytestmark = pytest.mark.usefixtures("quick_checks")

# A few small rounds of each starter's optimizer. The check in .ci/run tunes the starters with their own settings.
FEW_GAMES = {
    "auto": ["games=16", "optimizer.twins=4"],
    "learn": ["games=16", "optimizer.batch=8"],
    "cmaes": ["games=64"],
    "ga": ["games=64", "optimizer.population=16", "optimizer.opponents=2"],
}


STARTERS = cases([kind for kind in KINDS if kind not in ("chess", "uci")], long=["hex", "tetris", "2048"])


@pytest.mark.parametrize("kind", [*STARTERS, pytest.param("chess", marks=pytest.mark.slow)])
def test_each_starter_tunes_and_repeats(kind, cli):
    assert cli("init", kind, "mine")[0] == 0
    settings = [*FEW_GAMES[load_config("mine/config.toml").optimizer.name], "verdict.pairs=2", "verdict.checkpoints=0"]
    if kind in ("tetris", "2048"):
        settings.append("match.max_plies=30")
    code, _, error = cli("tune", "mine/config.toml", *(f"--set={one}" for one in settings), "--workers=1", "--out=run")
    assert code == 0, error
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    games = json.loads(cli("replay", "run", "verdict", "--json")[1])["games"]
    assert len(games) == 4
    assert all(game["moves"] for game in games)
    assert "already exists" in cli("init", kind, "mine")[2]


@pytest.mark.parametrize("path", ["~no_such_user/game.py", "game\0.py"])
def test_a_path_that_can_name_no_file_is_a_plain_error(path, cli, tmp_path):
    (tmp_path / "config.toml").write_text(f'game = {{ name = "python", file = {json.dumps(path)} }}')
    code, _, error = cli("check", tmp_path / "config.toml")
    assert code == 2, error
    assert "game.file: cannot read" in error
