"""What the browser finds out about a user's board."""

import pytest

from own_games import EXAMPLES
from plytune.tuner.config.loading import load_config

HEX = (EXAMPLES / "hex/hex.py").read_text().replace("SIZE = 7", "SIZE = 4")
LOSING_CHAINS = "winning = result\ndef result(position):\n    return winning(position) and -winning(position)"
MIRRORED = "NEIGHBOURS = NEIGHBOURS * [1, -1]\ndel diagram"


def layout_of(game, **table):
    game = load_config({"game": game, "tables": {"patterns": table}}).game
    with game.running_uncompiled():
        return game.rules.scene().layout()


def small_hex(folder, change):
    (folder / "stones.py").write_text(f"{HEX}\n{change}\n")
    return layout_of({"name": "python", "file": str(folder / "stones.py")}, grid=[4, 4])


@pytest.mark.parametrize(
    ("change", "lean", "goals"),
    [
        ("del diagram", 1, ["rows", "columns"]),
        (MIRRORED, -1, ["rows", "columns"]),
        (LOSING_CHAINS, 1, []),
        (f"{LOSING_CHAINS}\ndel diagram", 0, []),
    ],
    ids=["chains", "mirrored", "diagram", "neither"],
)
def test_hexagons_are_known_by_the_winning_chains_or_by_the_diagram(tmp_path, change, lean, goals):
    layout = small_hex(tmp_path, change)
    assert (layout["lean"], layout["goals"]) == (lean, goals)


def test_coordinates_are_those_of_the_moves_or_else_each_cell_shows_its_move(tmp_path):
    pairs = small_hex(tmp_path, "def name_of_move(position, move):\n    return divmod(move, SIZE)")
    assert (pairs["row_names"], pairs["column_names"], pairs["cell_names"]) == ([*"0123"], [*"0123"], {})
    numbers = small_hex(tmp_path, "del name_of_move")
    assert numbers["cell_names"] == {cell: str(cell) for cell in range(16)}


def test_tiles_that_slide_together_are_moved_by_buttons():
    pytest.importorskip("pyspiel")
    layout = layout_of({"name": "openspiel", "game": "2048"}, grid=[4, 4])
    assert (layout["has_clicks"], sorted(layout["buttons"])) == (False, ["Down", "Left", "Right", "Up"])
