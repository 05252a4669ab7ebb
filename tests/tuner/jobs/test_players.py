"""Files that are taken for a player, and are none."""

import shutil
import sys
from pathlib import Path

import pytest

from plytune.engines.programs.faults import Limits
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.entrants import load_entrants
from plytune.tuner.jobs.players import load_player

KALAH = load_config("kalah")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sys.executable, "engine")
    Path("large.exe").write_bytes(b"MZ\x90\0" + bytes(2 << 20))
    Path("wrapper").write_text("#!/bin/sh\nexec engine\n")
    Path("mine.toml").write_text('[game]\nname = "kalah"\n[weights]\nstore = 90\n')
    Path("run").mkdir()
    Path("run/run.sqlite").write_bytes(b"SQLite format 3\0\xff")
    shutil.copy("mine.toml", "run/config.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("engine", "engine is a program.*write uci:engine"),
        ("large.exe@3", "large.exe is a program.*write uci:large.exe"),
        ("wrapper", "wrapper is a program.*plytune tournament"),
        ("mine.toml", "mine.toml is a config, not a player.*`start`"),
        ("run/config.toml", "is a config.*the run folder, run"),
        ("run/run.sqlite", "is a run's store.*its folder, run"),
    ],
)
def test_the_error_says_what_the_file_is(text, message):
    with pytest.raises(InputError, match=message):
        load_player(text, KALAH)


@pytest.mark.parametrize("game", ["checkers", "kalah", "tridchess"])
def test_a_config_is_no_entrant(game):
    with pytest.raises(InputError, match="is a config, not a player"):
        load_entrants(["mine.toml@2"], load_config(game), Limits())


def test_a_program_is_no_config():
    with pytest.raises(InputError, match="engine is a program, not a text file"):
        load_config("engine")
