"""A folder's signature covers the parts of the engine that its games use."""

import json
import sqlite3
from contextlib import closing

import pytest

import plytune
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.play import signature as signatures
from plytune.tuner.store.signatures import change_since, signature_of
from support import ROOT

ALL_PARTS = {"search.selective": True, "search.endgames": 6, "tables": {"pits": {"frozen": True}}}


@pytest.mark.parametrize(
    ("changes", "parts"),
    [
        ({}, set()),
        (ALL_PARTS, {"selective", "endgames 6", "table pits"}),
        ({"verdict.opponent": "tuned@selective=true"}, {"selective"}),
        ({"opponents": {"old": "learned"}}, {f"table {table.name}" for table in make_game("kalah").evaluation.tables}),
    ],
)
def test_it_has_the_parts_that_the_run_or_its_opponents_use(changes, parts):
    assert signature_of(load_config("kalah", changes)).keys() == {"search", *parts}


def test_a_changed_part_is_given_with_its_old_and_new_number():
    number = signatures.signature(make_game("kalah"))
    assert change_since({"search": number}, make_game("kalah")) is None
    assert change_since({"search": number + 1}, make_game("kalah")) == (str(number + 1), number)


def test_a_change_to_a_tables_entries_changes_only_that_part(tmp_path):
    def signature_with(added):
        (tmp_path / "game.py").write_text((ROOT / "examples/tables/connect_four.py").read_text() + added)
        return signature_of(load_config(ROOT / "examples/tables/config.toml", {"game.file": str(tmp_path / "game.py")}))

    upside_down = """
upright = tables
def tables(position):
    return {"cells": [(side, 5 - row, column) for side, row, column in upright(position)["cells"]]}
"""
    before, after = signature_with(""), signature_with(upside_down)
    assert before["search"] == after["search"]
    assert before["table cells"] != after["table cells"]


@pytest.mark.parametrize("part", ["selective", "endgames 6", "table pits"])
def test_resume_refuses_when_one_part_has_changed(tmp_path, cli, part):
    settings = ALL_PARTS | {"optimizer": "auto", "verdict.pairs": 2, "verdict.checkpoints": 0}
    table = {"game": "kalah", "search": {"depth": 2}}
    run = plytune.tune(table, games=32, settings=settings, out=tmp_path / "run", workers=1, progress=False).folder
    assert cli("resume", run, "--games", 64, "--workers", 1)[0] == 0
    [file] = run.glob("*.sqlite")
    changed = json.loads((run / "manifest.json").read_text())["signature"] | {part: 1}
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE run SET value = ? WHERE key = 'signature'", [json.dumps(changed)])
    code, _, error = cli("resume", run, "--games", 96, "--workers", 1)
    assert code != 0
    assert f"had the signature 1 in the part {part!r}" in error


def test_a_match_keeps_the_parts_of_its_players(tmp_path, cli):
    assert (
        cli("match", "kalah", "tuned@selective=true", "start", "--pairs=1", "--workers=1", "--out", tmp_path / "m")[0]
        == 0
    )
    assert json.loads((tmp_path / "m/manifest.json").read_text())["signature"].keys() == {"search", "selective"}
