"""Games that bring only their rules and a grid: the patterns, their mirror images, and the checks."""

import json
import random
import re
import shutil

import numpy as np
import pytest

import plytune
from own_games import EXAMPLES, sticks
from plytune.engines.evaluation.grid import CellGrid, patterns_of
from plytune.engines.evaluation.tables import Table
from plytune.engines.kernels.interface import MAX_ENTRIES, phase, table_entries
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.cells import Cells
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.optimizers.table_space import TableSpace
from support import random_line, random_tables

pytestmark = pytest.mark.usefixtures("quick_checks")

OTHELLO, CONNECT_FOUR = EXAMPLES / "grid/config.toml", EXAMPLES / "compiled-grid/config.toml"
GRIDS = [CellGrid(3, 3, 3), CellGrid(6, 7, 3, True), CellGrid(2, 5, 4), CellGrid(5, 5, 9), CellGrid(1, 6, 40)]
PYTHON_CELLS = """
def cells(position):
    mine, theirs = position[::-1] if turn(position) else position
    bits = [[7 * column + 5 - row for column in range(7)] for row in range(6)]
    return [[(mine >> bit & 1) + 2 * (theirs >> bit & 1) for bit in row] for row in bits]


del phase
"""


def changed_othello(tmp_path, extra):
    folder = shutil.copytree(OTHELLO.parent, tmp_path / "game")
    (folder / "othello.py").write_text((folder / "othello.py").read_text() + extra)
    return folder / "config.toml"


def python_connect_four(tmp_path, extra="", **table):
    (tmp_path / "four.py").write_text((EXAMPLES / "tables/connect_four.py").read_text() + PYTHON_CELLS + extra)
    keys = {"grid": [6, 7], "each_side": True} | table
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    head = 'game = { name = "python", file = "four.py" }\noptimizer = "learn"\nsearch.depth = 1\n'
    (tmp_path / "four.toml").write_text(f"{head}[tables.patterns]\n{text}")
    return tmp_path / "four.toml"


def entries_of(position):
    entries = [0] * MAX_ENTRIES
    return entries[: table_entries(position, entries)]


def test_the_patterns_are_the_lines_and_blocks():
    assert len(patterns_of(CellGrid(6, 7, 3))) == 69 + 30  # Connect Four's 69 winning lines
    assert len(patterns_of(CellGrid(3, 3, 3))) == 8 + 4
    assert len(patterns_of(CellGrid(15, 15, 3))) == 2 * 15 * 12  # only the rows and columns fit
    assert {len(pattern) for pattern in patterns_of(CellGrid(8, 8, 13))} == {2}


def test_the_othello_example_has_the_published_perft_counts():
    game = load_config(OTHELLO).game
    assert [game.rules.perft(game.rules.start(), depth) for depth in range(1, 7)] == [4, 12, 56, 244, 1396, 8200]


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_an_entry_is_its_patterns_cells_as_digits(grid):
    chance, (_, count, fillings), found = random.Random(1), grid.table_shape, Cells(None, list, grid, 7)
    for turn in (0, 1) * 10:
        cells = bytes(chance.randrange(grid.states) for _ in range(grid.cell_count))
        expected = [
            7
            + (turn * grid.each_side * count + number) * fillings
            + sum(cells[cell] * grid.states**digit for digit, cell in enumerate(pattern))
            for number, pattern in enumerate(patterns_of(grid))
        ]
        assert list(found.entries(cells, turn)) == expected


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_mirror_images_share_their_entries_and_other_boards_do_not(grid):
    images = {"left-right": np.fliplr, "up-down": np.flipud, "half-turn": np.flip} | (
        {"diagonal": np.transpose} if grid[0] == grid[1] else {}
    )
    rng, found = np.random.default_rng(1), Cells(None, list, grid, 0)
    for mirror, reflect in images.items():
        space = TableSpace([Table("patterns", grid.table_shape, mirrors=(mirror,), grid=grid)], ["patterns"])
        boards = rng.integers(grid.states, size=(20, grid.rows, grid.columns))
        own, reflected = (
            [tuple(sorted(space.shared(np.array(found.entries(bytes(one.ravel().tolist()), 1))))) for one in some]
            for some in (boards, map(reflect, boards))
        )
        assert own == reflected
        assert len(set(own)) == 20


def test_a_compiled_game_and_a_python_game_have_the_same_entries_and_values(tmp_path):
    compiled, python = (load_config(config).game for config in (CONNECT_FOUR, python_connect_four(tmp_path)))
    tables = random_tables(compiled, 1)
    engines = [game.new_engine(tables, SearchSettings(depth=2)) for game in (compiled, python)]
    for ours, theirs in zip(random_line(compiled, 3)[:-1], random_line(python, 3), strict=False):
        assert entries_of(ours) == entries_of(theirs)
        assert phase(ours) == phase(theirs)
        assert engines[0].think(ours).value == engines[1].think(theirs).value


def test_a_value_for_each_cell_is_a_weighted_piece_counter():
    config, file = load_config(OTHELLO), OTHELLO.with_name("piece_counter.json")
    game, values = config.game, np.ravel(json.loads(file.read_text())["patterns"])
    engine = game.new_engine(config.opponent.file.with_tables, SearchSettings())
    assert load_player(str(file), config).file.with_tables == config.opponent.file.with_tables
    for position in random_line(game, 1)[:-1]:
        for_mover = values @ np.array([0, 1, -1])[list(game.rules.cells_of(position))]
        assert engine.static_value(position) == for_mover * (-1 if position.turn else 1)


@pytest.mark.slow
@pytest.mark.ci
def test_rules_alone_beat_the_textbook_table_and_the_run_repeats(tmp_path, cli):
    changes = {"verdict.pairs": 1000, "verdict.checkpoints": 0, "search.depth": 2}
    result = plytune.tune(CONNECT_FOUR, games=1920, settings=changes, out=tmp_path / "run", workers=1, progress=False)
    assert result.verdict == "better"
    assert "the weights in textbook_table.json" in result.report.read_text()
    assert json.loads(cli("rerun", result.folder, "--workers", 1, "--json")[1])["identical"]


@pytest.mark.parametrize("name", ["tic_tac_toe", "breakthrough(rows=6,columns=3)", "hex(board_size=4)"])
@pytest.mark.slow
@pytest.mark.ci
def test_an_openspiel_game_needs_no_code(tmp_path, cli, name):
    table = {"game": {"name": "openspiel", "game": name}, "optimizer": "learn", "tables": {"patterns": {}}}
    table |= {"search": {"depth": 1}, "match": {"opening_plies": 3}, "verdict": {"pairs": 60, "checkpoints": 0}}
    result = plytune.tune(table, games=384, out=tmp_path / "run", workers=1, progress=False)
    assert result.verdict == "better"
    assert cli("match", result.folder / "config.toml", result.folder, "start", "--pairs", 2, "--workers", 1)[0] == 0


def test_check_finds_nothing_wrong_with_the_example_and_says_where_the_time_goes(cli, monkeypatch):
    monkeypatch.setattr("plytune.tuner.checks.time_use.SECONDS", 1)  # enough samples to meet every function
    found = json.loads(cli("check", OTHELLO, "--json")[1])
    assert found["warnings"] == []
    assert {"plytune", "play", "result"} <= found["time"]["shares"].keys()


def test_check_names_deepcopy(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("plytune.tuner.checks.time_use.SECONDS", 0.3)
    copying = "copy.deepcopy([[0] * 8 for _ in range(8)])"
    extra = f"import copy\ndef play(at, move, quick=play):\n    {copying}\n    return quick(at, move)"
    _, out, _ = cli("check", sticks(tmp_path, extra))
    assert re.search("CPU seconds[^:]*: play", out)
    assert "deepcopy takes" in out


def test_check_refuses_cells_that_do_not_turn_to_the_mover(cli, tmp_path):
    config = changed_othello(
        tmp_path, "def cells(at):\n    return at.board.translate(OTHER_VIEW) if at.turn else at.board"
    )
    code, _, error = cli("check", config)
    assert code != 0
    assert "cells does not seem to be seen from the player to move" in error
    assert cli("check", config, "--set=tables.patterns.each_side=true")[0] == 0


def test_check_warns_of_a_result_from_the_wrong_point_of_view(cli, tmp_path):
    extra = "right = result\ndef result(position):\n    return right(position._replace(turn=0))"
    warnings = json.loads(cli("check", changed_othello(tmp_path, extra), "--json")[1])["warnings"]
    assert ["result seems to be for the player to move" in text for text in warnings] == [True]


def test_check_warns_of_a_result_that_the_mover_always_loses(cli, tmp_path):
    extra = "right = result\ndef result(position):\n    return right(position) and -1"
    assert "result seems to be for the player to move" in cli("check", python_connect_four(tmp_path, extra))[1]


@pytest.mark.parametrize(
    ("extra", "table", "reason"),
    [
        ("", {"mirrors": ["up-down"]}, "not the same in the mirror 'up-down'"),
        ("", {"mirrors": ["diagonal"]}, "needs as many rows as columns"),
        ("", {"grid": [7, 6]}, "must return 7 rows of 6 whole numbers"),
        ("", {"states": 2}, "whole numbers from 0 to 1"),
        ("", {"grid": [30, 30]}, "at most 529 cells"),
        ("", {"shape": [3]}, "both a shape and a grid"),
        ("del cells", {}, "must define cells(position)"),
        ("def cells(position):\n    return [-1] * 42", {}, "whole numbers from 0 to 2"),
        ("def cells(position):\n    return 42", {}, "must return 6 rows of 7"),
        ("def cells(position):\n    return [0.5] * 42", {}, "whole numbers"),
        ("def cells(position):\n    return [3.0] * 42", {}, "whole numbers from 0 to 2"),
        ("def cells(position):\n    return [float('nan')] * 42", {}, "whole numbers"),
        ("def cells(position):\n    return '0' * 42", {}, "whole numbers"),
        ("def cells(position):\n    return []", {}, "whole numbers"),
        ("", {"mirrors": ["half-turn"]}, "not the same in the mirror 'half-turn'"),
    ],
)
def test_a_wrong_grid_is_refused_with_the_reason(cli, tmp_path, extra, table, reason):
    code, _, err = cli("check", python_connect_four(tmp_path, extra, **table))
    assert code == 2
    assert reason in err


@pytest.mark.parametrize(
    "form",
    [
        *("np.array(found)", "np.ravel(found)", "tuple(map(tuple, found))", "list(np.array(found))"),
        *("np.array(found, float)", "list(np.ravel(found) * 1.0)", "[list(map(float, row)) for row in found]"),
        "[np.True_ if state == 1 else state or False for state in sum(found, [])]",
    ],
)
def test_cells_may_come_in_any_form(tmp_path, form):
    extra = f"import numpy as np\nlisted = cells\ndef cells(position):\n    found = listed(position)\n    return {form}"
    game = load_config(python_connect_four(tmp_path, extra)).game
    assert game.rules.cells_of(game.rules.parse_position("0 6")) == bytes([0] * 35 + [1, 0, 0, 0, 0, 0, 2])
