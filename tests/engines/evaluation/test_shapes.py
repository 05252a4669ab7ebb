"""Boards of any shape: a user's own shapes, cells with no grid, and the patterns that stored tables have."""

import json
import random
import runpy
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import plytune
from own_games import EXAMPLES
from plytune.analysis.runs.heat_maps import panels_of
from plytune.engines.evaluation.grid import pair_reach, patterns_of
from plytune.engines.evaluation.shapes import BASIC_SHAPES, cell_blocks
from plytune.engines.evaluation.tables import Table
from plytune.engines.kernels.interface import MAX_ENTRIES, play, table_entries
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.engines.user.cells import Cells
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.agents import AgentOptions
from plytune.tuner.export.formats import export
from plytune.tuner.formats import own_tables
from plytune.tuner.formats.game_section import parse_game
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from plytune.tuner.optimizers.table_space import TableSpace
from support import ROOT, random_line, random_tables

pytestmark = pytest.mark.usefixtures("quick_checks")

STORED = ROOT / "tests/stored/format-2/finished/grid"  # noughts and crosses, with no `shapes` in its files
HEX = EXAMPLES / "hex/config.toml"
CORNER, PAIR = [[0, 0], [0, 1], [1, 0]], [[0, 0], [0, 1]]
LINE = [[0, step] for step in range(4)]
BLOCK = [[row, column] for row in range(2) for column in range(3)]
OWN_SHAPES = {"grid": [3, 3], "shapes": [CORNER, BLOCK, PAIR], "mirrors": ["half-turn", "diagonal"], "each_side": True}
BOARDS = pytest.mark.parametrize(
    "board", [OWN_SHAPES, {"cells": 9, "mirrors": ["left-right"]}], ids=["shapes", "cells"]
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(**layout):
    return parse_game({"name": "python", "file": "absent.py"}, {}, tables={"patterns": layout}).evaluation.tables[0]


def noughts(board):
    game = {"name": "python", "file": STORED / "inputs/ttt.py"}
    small = {"search": {"depth": 1}, "match": {"opening_plies": 2}, "verdict": {"pairs": 4, "checkpoints": 0}}
    return small | {"game": game, "tables": {"patterns": board}}


def entries_of(position):
    entries = [0] * MAX_ENTRIES
    return entries[: table_entries(position, entries)]


def values_in_play(game, weights):
    engine = game.new_engine(weights, SearchSettings())
    return [engine.static_value(position) for seed in range(5) for position in random_line(game, seed)[:-1]]


@pytest.fixture
def more_default_shapes(monkeypatch):
    monkeypatch.setattr(own_tables, "DEFAULT_SHAPES", (*BASIC_SHAPES, partial(cell_blocks, 2, 3)))


def test_a_shape_is_laid_wherever_it_fits_from_any_origin():
    table = table_of(grid=[2, 3], shapes=[[[-1, 5], [-1, 6], [0, 5]]])
    assert patterns_of(table.grid) == [(0, 1, 3), (1, 2, 4)]
    assert table.shape == (1, 2, 27)


def test_mirror_images_of_a_shape_are_added_and_repeats_are_dropped():
    table = table_of(grid=[2, 2], shapes=[CORNER, CORNER[::-1]], mirrors=["left-right", "up-down"])
    assert sorted(map(sorted, patterns_of(table.grid))) == [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]


def test_each_pattern_takes_only_its_own_entries():
    table = table_of(grid=[7, 7], shapes=[LINE, BLOCK], each_side=True)
    assert table.shape == (2, 28 * 81 + 30 * 729)
    cells = Cells(None, list, table.grid, 0)
    lowest, highest = ([*cells.entries(board, 0), *cells.entries(board, 1)] for board in (bytes(49), b"\2" * 49))
    assert [*lowest, table.size] == [0, *(entry + 1 for entry in highest)]


@pytest.mark.parametrize(
    ("mirror", "reflect"), [("half-turn", np.flip), ("diagonal", np.transpose), ("left-right", np.fliplr)]
)
def test_a_board_shares_its_entries_with_its_image_alone(mirror, reflect):
    table = table_of(grid=[5, 5], shapes=[CORNER, [*BLOCK, [2, 0]]], mirrors=[mirror], each_side=True)
    space, cells = TableSpace([table], ["patterns"]), Cells(None, list, table.grid, 0)

    def shared(board):
        return sorted(space.shared(np.array(cells.entries(bytes(board.ravel().tolist()), 1))))

    for board in np.random.default_rng(1).integers(3, size=(10, 5, 5)):
        assert shared(board) == shared(reflect(board))
        assert shared(board) != shared(np.flipud(board))


def test_a_plain_table_may_have_a_half_turn():
    space = TableSpace([Table("cells", (2, 3), mirrors=("half-turn",))], ["cells"])
    assert space.shared(np.arange(6)).tolist() == [0, 1, 2, 2, 1, 0]


def test_a_board_with_no_grid_has_each_cell_and_each_pair():
    table = table_of(cells=3, states=4)
    assert patterns_of(table.grid) == [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2)]
    assert (table.shape, table.phases) == ((1, 3 * 4 + 3 * 16), 2)
    assert Cells(None, list, table.grid, 0).read([[1, 3.0], [2]]) == bytes([1, 3, 2])


@pytest.mark.parametrize(("cells", "reach"), [(1, 0), (31, 30), (32, 25), (54, 9), (256, 1), (257, 0), (512, 0)])
def test_too_many_pairs_give_way_to_the_closest(cells, reach):
    patterns = patterns_of(table_of(cells=cells).grid)
    assert pair_reach(cells) == reach == max(pattern[-1] - pattern[0] for pattern in patterns)
    assert len(patterns) == sum(cells - distance for distance in range(reach + 1)) <= MAX_ENTRIES


def test_check_says_which_pairs_are_left_out():
    table = tomllib.loads(HEX.read_text()) | {"tables": {"patterns": {"cells": 49}}}
    config = load_config(table, {"game.file": HEX.with_name("hex.py")})
    problems = list(config.game.problems(config.search, 60, {}))
    assert any("numbers differ by at most 10" in problem.text for problem in problems)
    assert not any(problem.fatal for problem in problems)


@pytest.mark.parametrize(
    ("layout", "reason"),
    [
        ({"grid": [3, 3], "shapes": CORNER}, "each a list of [row, column]"),
        ({"grid": [3, 3], "shapes": []}, "must list from 1 to 512 shapes"),
        ({"grid": [3, 3], "shapes": [[]]}, "has 0 cells"),
        ({"grid": [3, 3], "shapes": [[[0, 0.5]]]}, "tables.patterns.shapes is 0.5"),
        ({"grid": [3, 3], "shapes": [[[0, 0], [0, 0]]]}, "has a cell twice"),
        ({"grid": [3, 3], "shapes": [LINE]}, "fits nowhere on a grid of [3, 3]"),
        ({"grid": [19, 19], "shapes": [CORNER], "mirrors": ["half-turn"]}, "mirror images fit the grid in 648 places"),
        ({"grid": [9, 9], "shapes": [BLOCK], "states": 9}, "but may have at most 4,194,304"),
        ({"shape": [3], "shapes": [PAIR]}, "shapes goes with a grid"),
        ({"cells": 9, "shapes": [PAIR]}, "shapes goes with a grid"),
        ({"cells": 9, "grid": [3, 3]}, "both cells and a grid"),
        ({"cells": 9, "mirrors": ["half-turn"]}, "the board has no grid"),
        ({"cells": 0}, "cells is 0"),
        ({"cells": 513}, "less than or equal to 512"),
    ],
)
def test_a_wrong_board_is_refused_with_the_reason(layout, reason):
    with pytest.raises(InputError) as refusal:
        table_of(**layout)
    assert reason in str(refusal.value)


@BOARDS
@pytest.mark.usefixtures("real_plots")
def test_a_board_is_learned_stored_played_and_fitted(board, cli):
    run = plytune.tune(noughts(board), games=128, out="run", workers=1, progress=False)
    config = load_config("run/config.toml")
    assert config.optimizer.name == "learn"
    assert config.game.evaluation.tables == load_config(noughts(board)).game.evaluation.tables
    assert run.tables["patterns"].any()
    assert Path("run/plots/table-1.png").exists()
    assert WeightsFile.read(Path("run/weights.json")).tables["patterns"] == run.tables["patterns"].ravel().tolist()
    assert cli("match", "run/config.toml", "run", "random", "--pairs", 150, "--out", "games", "--workers", 1)[0] == 0
    code, _, error = cli("fit", "games", "--config", "run/config.toml", "--out", "fitted")
    assert code == 0, error
    fitted = WeightsFile.read(Path("fitted/weights.json")).tables["patterns"]
    assert len(fitted) == run.tables["patterns"].size


@BOARDS
def test_an_exported_agent_plays_our_moves(board):
    game = load_config(noughts(board)).game
    file = WeightsFile(game, game.evaluation.start_weights(), tables=random_tables(game, 1))
    Path("agent.py").write_text(export(file, "agent", AgentOptions(depth=1)))
    script = """
import agent
position = agent.rules.start()
while agent.rules.result(position) is None:
    move = agent.choose_move(position, 600)
    position = agent.rules.play(position, move)
    print(move)
"""
    moves = subprocess.check_output([sys.executable, "-S", "-c", script], text=True).split()
    engine, position = game.new_engine(file.with_tables, SearchSettings(1)), game.rules.start()
    for text in moves:
        move = engine.think(position).move
        assert game.rules.move_text(position, move) == text
        position = play(position, move)
    assert not game.rules.moves(position)


@BOARDS
def test_the_c_export_finds_the_same_entries(board):
    game = load_config(noughts(board)).game
    file = WeightsFile(game, game.evaluation.start_weights(), tables=random_tables(game, 1))
    position = game.rules.parse_position("0 4 5")
    cells = ",".join(map(str, game.rules.cells_of(position)))
    main = f"""
#include <stdio.h>
int main(void) {{
    uint8_t cells[] = {{{cells}}};
    int32_t entries[{MAX_ENTRIES}];
    int count = ttt_pattern_entries(cells, 1, entries);
    for (int place = 0; place < count; place++) printf("%d ", entries[place]);
}}
"""
    Path("main.c").write_text(export(file, "c") + main)
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "main.c"], check=True)
    assert list(map(int, subprocess.check_output(["./a.out"], text=True).split())) == entries_of(position)


def test_a_value_for_each_cell_fills_own_shapes_and_shows_in_the_heat_map():
    config, rows = load_config(noughts(OWN_SHAPES)), [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    game = config.game
    values = WeightsFile.parse(json.dumps({"patterns": rows}), game).tables["patterns"]
    assert game.new_engine({"patterns": values}, SearchSettings()).static_value(game.rules.parse_position("8 1")) == 7
    seen = [value + 0.5 for value in values]  # an entry of 0 counts as never seen
    assert np.allclose(panels_of(config, game.evaluation.tables[0], seen)[0].values, rows)


def test_the_browser_draws_own_shapes_and_else_the_diagram():
    game = load_config(noughts({"grid": [3, 3], "shapes": [PAIR, [[0, 0]]]})).game
    tables = WeightsFile.parse('{"patterns": [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}', game).tables
    assert game.rules.scene().spot_values(game.rules.parse_position("8 1"), tables, None) == {"8": 9, "1": -2}
    Path("pits.toml").write_text(f"game = {{ name = 'python', file = '{STORED}/inputs/ttt.py' }}\ntables.all.cells = 9")
    assert load_config("pits.toml").game.rules.scene().board == "diagram"


def test_a_stored_run_keeps_its_patterns_when_the_default_shapes_change(more_default_shapes, cli):
    run = shutil.copytree(STORED, Path("run"))
    stored = json.loads((STORED / "weights.json").read_text())["tables"]["patterns"]
    assert plytune.load(run).tables["patterns"].shape == (2, 12, 81, 2)
    assert plytune.load(run).tables["patterns"].ravel().tolist() == stored
    assert WeightsFile.read(run / "weights.json").tables["patterns"] == stored
    code, _, error = cli("resume", run, "--games", 192, "--workers", 1)
    assert code == 0, error
    assert plytune.load(run).tables["patterns"].shape == (2, 12, 81, 2)


def test_stored_weights_keep_their_values_in_a_config_with_more_shapes(more_default_shapes):
    board = {"grid": [3, 3], "each_side": True}
    old, new = load_config(STORED / "config.toml"), load_config(noughts(board))
    assert len(patterns_of(new.game.evaluation.tables[0].grid)) == 12 + 4
    assert len(new.table()["tables"]["patterns"]["shapes"]) == 5 + 2
    file = WeightsFile.read(STORED / "weights.json")
    Path("weights.py").write_text(export(file, "python"))
    expected = values_in_play(old.game, file.with_tables)
    assert any(expected)
    for name in (STORED / "weights.json", "weights.py"):
        assert values_in_play(new.game, load_player(str(name), new).file.with_tables) == expected
    started = load_config(noughts(board | {"start": STORED / "weights.json"}))
    assert values_in_play(started.game, started.start.with_tables) == expected


def test_weights_with_a_shape_that_the_config_lacks_are_refused():
    config = load_config(STORED / "config.toml", {"tables.patterns.shapes": [PAIR]})
    with pytest.raises(
        InputError, match=r"other shapes .* set tables.patterns.shapes = \[\[\[0, 0\], \[0, 1\], \[0, 2"
    ):
        load_player(str(STORED / "weights.json"), config)


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ({"tables": {"pits": {}}}, "learn"),
        ({"tables": {"pits": {"frozen": True}}}, "ga"),
        ({"tables": {"pits": {}}, "optimizer": {"population": 8}}, "ga"),
        ({"tables": {"pits": {}}, "optimizer": "spsa"}, "spsa"),
        ({"evaluation": "learned"}, "ga"),
        (
            {
                "game": {"name": "python", "file": EXAMPLES / "network/tic_tac_toe.py"},
                "weights": {"bias": {"shape": [4]}},
            },
            "ga",
        ),
        ({}, "ga"),
    ],
)
def test_tables_are_learned_unless_the_config_says_otherwise(more, name):
    assert load_config({"game": "kalah"} | more).optimizer.name == name


def test_the_hex_starter_passes_the_check(cli):
    cli("init", "hex", "mine")
    code, out, error = cli("check", "mine/config.toml", "--json")
    assert code == 0, error
    assert json.loads(out)["warnings"] == []


def test_a_game_of_hex_ends_as_in_openspiel():
    spiel = pytest.importorskip("pyspiel")
    hex_rules, chance = runpy.run_path(str(HEX.with_name("hex.py"))), random.Random(1)
    for _ in range(50):
        ours, theirs = hex_rules["start"](), spiel.load_game("hex(board_size=7)").new_initial_state()
        while not theirs.is_terminal():
            assert hex_rules["result"](ours) is None
            assert hex_rules["legal_moves"](ours) == theirs.legal_actions()
            move = chance.choice(theirs.legal_actions())
            ours, theirs = hex_rules["play"](ours, move), theirs.child(move)
        assert hex_rules["result"](ours) == theirs.returns()[0]
