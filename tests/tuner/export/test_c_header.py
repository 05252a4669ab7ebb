"""A program that has only an export must be able to value a board as we do."""

import json
import subprocess
from pathlib import Path

import pytest

from own_games import EXAMPLES
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from support import random_line, random_tables

MAIN = """
#include <stdio.h>
#include "weights.h"
int main(void) {
    uint8_t cells[49];
    int turn;
    while (scanf("%d", &turn) == 1) {
        for (int cell = 0; cell < 49; cell++)
            if (scanf("%hhu", cells + cell) != 1) return 1;
        printf("%lld\\n", (long long)hex_cells_value(cells, turn));
    }
}
"""
CHANGES = {
    "tables.patterns.each_side": True,
    "tables.patterns.shapes": [[[0, 0], [0, 1], [1, 0]], [[0, 0], [1, 1]]],
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def valued():
    """Weights, and boards with their turn and with the mover's value in thousandths."""
    game = load_config(EXAMPLES / "hex/config.toml", CHANGES).game
    file = WeightsFile(game, {"noise": 0}, tables=random_tables(game, 1))
    engine, positions = game.new_engine(file.with_tables, SearchSettings(1)), random_line(game, 1)[:-1]
    values = [round(1000 * engine.static_value(one)) * (-1 if one.turn else 1) for one in positions]
    assert len(set(values)) > 20
    return file, [(one.turn, game.rules.cells_of(one)) for one in positions], values


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-std=c++11", "-x", "c++"]], ids=["c", "c++"])
def test_the_header_gives_our_values(valued, compiler):
    file, boards, values = valued
    Path("weights.h").write_text(export(file, "c"))
    Path("main.c").write_text(MAIN)
    try:
        subprocess.run([*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c"], check=True)
    except FileNotFoundError:
        pytest.skip(f"{compiler[0]} is not installed")
    lines = "\n".join(" ".join(map(str, [turn, *cells])) for turn, cells in boards)
    assert list(map(int, subprocess.check_output(["./a.out"], input=lines, text=True).split())) == values


def test_the_json_gives_our_values(valued):
    file, boards, values = valued
    content = json.loads(export(file, "json"))
    table = content["tables"]["patterns"]
    for (turn, cells), value in zip(boards, values, strict=True):
        total, share = 0, 256 * cells.count(0) // 49 / 256
        for pattern in content["patterns"]["patterns"]:
            filling = sum(cells[cell] * 3**digit for digit, cell in enumerate(pattern["cells"]))
            entry = pattern["first"][turn] + filling
            total += share * table[2 * entry] + (1 - share) * table[2 * entry + 1]
        assert 1000 * total == pytest.approx(value, abs=1)


def test_the_patterns_are_there_before_any_is_learned(valued):
    file = WeightsFile(valued[0].game, {"noise": 0})
    assert "hex_cells_value(" in export(file, "c")
    assert json.loads(export(file, "json"))["patterns"]["patterns"][0]["cells"] == [0, 1, 7]
    assert WeightsFile.parse(export(file, "json")).tables == {}


def test_a_game_whose_name_is_a_number_gets_a_header_that_compiles(tmp_path):
    pytest.importorskip("pyspiel")
    game = load_config({"game": {"name": "openspiel", "game": "2048"}}).game
    (tmp_path / "weights.c").write_text(export(WeightsFile(game, {"score_so_far": 1, "noise": 0}), "c"))
    subprocess.run(["cc", "-fsyntax-only", tmp_path / "weights.c"], check=True)
