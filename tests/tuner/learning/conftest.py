"""What the tests of `fit` share."""

import pytest

import plytune

from .data import QUIET


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def kalah_match(tmp_path_factory):
    out = tmp_path_factory.mktemp("match") / "games"
    plytune.match("kalah", "tuned", "start", depth=1, pairs=40, out=out, **QUIET)
    return out
