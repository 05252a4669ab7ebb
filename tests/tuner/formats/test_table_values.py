"""Weights files and exports with tables, and the shipped player `learned`."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import plytune
from plytune.engines.evaluation.tables import first_entries
from plytune.engines.programs.faults import Limits
from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.formats.game_section import parse_game
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.entrants import load_entrants
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.ship import ship
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.progress import silent
from support import random_tables, random_weights

GAME = make_game("kalah")
CONFIG = load_config("kalah")
START = WeightsFile(GAME, GAME.evaluation.start_weights())
FILE = WeightsFile(GAME, random_weights(GAME, 1), {"verdict": "better"}, random_tables(GAME, 2))
TABLE = GAME.evaluation.tables[0]
VALUES = FILE.tables[TABLE.name]
AWKWARD = "a */ \"b\" ??/ 'é' \\"


def edited(**changes):
    return json.dumps(json.loads(FILE.json()) | changes)


def own_game(layouts):
    return parse_game({"name": "python", "file": "absent.py"}, {"centre": {"start": 1}}, tables=layouts)


@pytest.fixture(scope="module")
def learned_run(tmp_path_factory):
    settings = {
        "game": {"name": "kalah"},
        "games": 128,
        "search": {"depth": 1},
        "optimizer": {"name": "learn"},
        "tables": {TABLE.name: {}},
        "verdict": {"pairs": 2, "checkpoints": 0},
    }
    return plytune.tune(settings, out=tmp_path_factory.mktemp("runs") / "run", workers=1, progress=False).folder


@pytest.mark.parametrize(("format_name", "suffix"), [("json", ".json"), ("python", ".py"), ("agent", ".py")])
def test_an_export_reads_back_with_its_tables(format_name, suffix, tmp_path):
    (path := tmp_path / f"player{suffix}").write_text(export(FILE, format_name), "utf-8")
    assert (
        load_player(str(path), None).file.with_tables
        == load_player(str(path), CONFIG).file.with_tables
        == FILE.with_tables
    )


def test_nested_lists_and_other_spellings_are_the_same_tables():
    nested = np.reshape(VALUES, (*TABLE.shape, TABLE.phases)).tolist()  # in which 0 becomes 0.0
    others = {name: values for name, values in FILE.tables.items() if name != TABLE.name}
    assert WeightsFile.parse(edited(tables=others | {TABLE.name.upper(): nested})) == FILE


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({f"{TABLE.name}z": VALUES}, f"unknown kalah table '{TABLE.name}z'; did you mean '{TABLE.name}'"),
        ({"store": [1]}, "'store' is a term and not a table"),
        ({TABLE.name: VALUES[1:]}, f"has {len(VALUES) - 1:,} values, but must have {len(VALUES):,}"),
        ({TABLE.name: []}, "has 0 values"),
        ({TABLE.name: 3}, "is 3, but must be a list of numbers"),
        ({TABLE.name: "many"}, "is 'many', but must be a list of numbers"),
        ({TABLE.name: [[1, 2], [3]]}, "nested lists, which must have the shape"),
        ({TABLE.name: [0, "1", *VALUES[2:]]}, "value 1 of table .* is '1', but must be a number"),
        ({TABLE.name: [0, True, *VALUES[2:]]}, "value 1 of table .* is True, but must be a number"),
        ({TABLE.name: [0, float("nan"), *VALUES[2:]]}, "value 1 of table .* is nan, but must be from -4,000 to 4,000"),
        ({TABLE.name: [4001, *VALUES[1:]]}, "value 0 of table .* is 4001"),
        ([1], r"tables is \[1\]"),
    ],
)
def test_a_bad_table_is_refused(tables, message):
    with pytest.raises(InputError, match=message):
        WeightsFile.parse(edited(tables=tables))


def test_a_table_of_another_shape_is_refused_though_it_has_the_same_size(tmp_path):
    with pytest.raises(InputError, match=rf"was made with shape = \[{len(VALUES)}\] and phases = 1, but kalah has"):
        WeightsFile.parse(edited(layouts={TABLE.name: {"shape": [len(VALUES)], "phases": 1}}))
    file = WeightsFile(own_game({"cells": {"shape": [2, 3]}}), {"centre": 1}, tables={"cells": [1, 2, 3, 4, 5, 6]})
    with pytest.raises(InputError, match=r"shape = \[2, 3\].* has shape = \[3, 2\]"):
        file.for_game(own_game({"cells": {"shape": [3, 2]}}), tmp_path)
    with pytest.raises(InputError, match="unknown absent table 'cells'"):
        file.for_game(own_game({}), tmp_path)


def test_an_edited_table_loses_the_verdict_and_is_rounded(tmp_path, caplog):
    (path := tmp_path / "w.json").write_text(edited(tables=FILE.tables | {TABLE.name: [77.0004, *VALUES[1:]]}))
    file = WeightsFile.read(path)
    assert file.source["verdict"] == "none"
    assert file.tables[TABLE.name] == [77, *VALUES[1:]]
    assert f"rounds these tables in {path}: {TABLE.name}" in caplog.text


def test_a_run_notices_an_edit_to_its_tables(learned_run, tmp_path, caplog):
    folder = RunFolder(shutil.copytree(learned_run, tmp_path / "run"))
    tables = load_player(str(folder.path), CONFIG).file.tables
    assert "edited" not in caplog.text
    content = json.loads(folder.weights_file.read_text())
    content["tables"][TABLE.name][0] += 1
    folder.weights_file.write_text(json.dumps(content))
    assert load_player(str(folder.path), CONFIG).file.tables == tables
    assert "was edited, but the run's own weights are used" in caplog.text


def test_a_users_tables_read_back_without_their_code_and_beyond_a_megabyte(tmp_path):
    game = own_game({"unused": {"shape": [2]}, "cells": {"shape": [400, 500], "phases": 2}})
    file = WeightsFile(game, {"centre": 1, "noise": 0}, {"verdict": "better"}, random_tables(game, 1))
    del file.tables["unused"]
    (path := tmp_path / "w.json").write_text(file.json())
    assert path.stat().st_size > 1 << 20
    found = WeightsFile.read(path)
    assert found.game.evaluation.tables == game.evaluation.tables
    assert found.tables == file.tables
    assert found.source == file.source


def test_a_users_names_stay_text_and_the_macros_number_the_entries(tmp_path):
    game = own_game({AWKWARD: {"shape": [2]}, "Centre!": {"shape": [2, 3], "phases": 2}})
    file = WeightsFile(game, {"centre": 1, "noise": 0}, tables={AWKWARD: [1, 2], "Centre!": list(range(12))})
    assert WeightsFile.parse(export(file, "python"), game).tables == file.tables
    (tmp_path / "w.h").write_text(export(file, "c"), "utf-8")
    entries = "int32_t entries[] = {ABSENT_CENTRE_2(1, 1), ~0};"  # 8 early and 9 late, less 1
    main = f"int main(void) {{ {entries} return absent_tables_value(entries, 2, 64) != 7750; }}"
    (tmp_path / "main.c").write_text(f'#include "w.h"\n{main}\n')
    subprocess.run(["cc", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert first_entries(game.evaluation.tables) == [0, 2, 8]
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0


def test_uci_refuses_tables():
    with pytest.raises(InputError, match=r"have tables .* but a UCI option holds one number"):
        export(FILE, "uci")


def test_learned_is_a_player_once_it_is_shipped(shipped_folder):
    config = load_config("kalah")  # whose game has the folder that stands in
    with pytest.raises(InputError, match="kalah ships no player 'learned'"):
        load_player("learned", config)
    (shipped_folder / "learned.json").write_text(FILE.json())
    player, tuned = load_entrants(["Learned@3", "tuned"], config, Limits())
    assert player.file == FILE
    assert player.depth == 3
    assert tuned.file.tables == {}
    six_seeds = load_config("kalah", {"game.seeds": 6})
    assert load_player("learned", six_seeds).file == replace(FILE, game=six_seeds.game)


def test_a_run_with_tables_ships_as_learned(learned_run, shipped_folder, monkeypatch):
    quick = {"verdict.pairs": 100, "search.depth": 2}
    monkeypatch.setattr("plytune.tuner.jobs.ship.load_config", lambda name: load_config(name, quick))
    folder, tuned = RunFolder(learned_run), (shipped_folder / "tuned.json").read_text()
    with pytest.raises(InputError, match="did not beat the present ones, `tuned`"):
        ship(folder, False, 1, silent)
    ship(folder, True, 1, silent)
    assert (shipped_folder / "learned.json").read_text() == folder.weights_file.read_text()
    assert load_config(shipped_folder / "learned.toml").table() == folder.state().settings.table()
    assert (shipped_folder / "tuned.json").read_text() == tuned

    (shipped_folder / "learned.json").write_text(tuned)
    (shipped_folder / "tuned.json").write_text(replace(START, weights={"store": -100}).json())
    with pytest.raises(InputError, match="did not beat the present ones, `learned`"):
        ship(folder, False, 1, silent)
