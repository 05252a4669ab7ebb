"""A heat map says what its rows, columns and panels are."""

import numpy as np
import pytest

from plytune.analysis.runs.heat_maps import caption, heat_map, panels_of
from plytune.engines.kalah.tables import COUNTS
from plytune.engines.kernels.interface import MAX_ENTRIES, table_entries
from plytune.engines.registry import GAMES
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from support import ROOT

OTHELLO = ROOT / "examples/grid/config.toml"
CONNECT_FOUR = ROOT / "examples/tables/config.toml"


def table_of(config, name):
    return next(table for table in config.game.evaluation.tables if table.name == name)


def drawn(config, name):
    """The axes of each panel."""
    table = table_of(config, name)
    return heat_map(config, table, np.ones(table.size * table.phases)).axes[:-1]


def labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


@pytest.mark.parametrize("game", GAMES)
def test_every_built_in_table_has_named_axes(game):
    config = load_config(game)
    for table in config.game.evaluation.tables:
        for panel in panels_of(config, table, np.zeros(table.size * table.phases)):
            names = [panel.layout.down.name, panel.layout.across.name, panel.title]
            assert all(names)
            assert "index" not in " ".join([*names, caption(config, table)])
        for index, size in zip(config.game.rules.table_indexes(table), table.shape, strict=False):
            assert len(index.labels) in (0, size)


def test_kalahs_rows_are_the_pits_that_its_evaluation_looks_up():
    config = load_config("kalah", {"game.pits": 4})
    early, _ = drawn(config, "pits")
    assert (early.get_ylabel(), early.get_xlabel()) == ("pit, in sowing order", "seeds in the pit")
    entries = [0] * MAX_ENTRIES
    table_entries(config.game.rules.parse_position("1 2 3 4 0 5 6 7 8 0 1"), entries)
    seeds = {labels(early.yaxis)[entry // COUNTS]: entry % COUNTS for entry in entries[:12]}
    own, their = (
        {f"{whose} {pit}": first + pit for pit in (1, 2, 3, 4)} for whose, first in (("own", 0), ("their", 4))
    )
    assert seeds == own | their | {"no pit": 0}


def test_a_blocks_title_lies_above_its_own_values():
    config = load_config("kalah")
    table = table_of(config, "pit_pairs")
    numbers = np.broadcast_to(np.arange(table.shape[0]).reshape(-1, 1, 1, 1), (*table.shape, 2))
    panel = panels_of(config, table, numbers.ravel())[0]
    gap = panel.layout.gap_rows
    below = {title: panel.values[int(row) + gap, int(at)] for (row, at), title in panel.layout.block_titles.items()}
    assert (below["own 2, own 1"], below["their 1, own 3"], len(below)) == (0, 6 * 5 // 2 + 2, 66)


def test_othellos_panels_are_named_for_the_discs():
    panels = drawn(load_config(OTHELLO), "patterns")
    assert [axes.get_title() for axes in panels[::2]] == [
        "the mover's disc, early in the game",
        "the opponent's disc, early in the game",
    ]
    assert (panels[0].get_ylabel(), panels[0].get_xlabel()) == ("row", "column")


def test_a_table_of_ones_own_has_the_names_that_its_config_gives_as_text():
    named = load_config(CONNECT_FOUR, {"tables.cells.index_names": ["side", "$\\rank$", "file"]})
    (axes,) = drawn(named, "cells")
    axes.figure.draw_without_rendering()
    assert axes.get_ylabel() == "in a block: $\\rank$, 0 to 5"
    assert [text.get_text() for text in axes.texts[:2]] == ["side: 0", "side: 1"]
    unnamed = load_config(CONNECT_FOUR, {"tables.cells.index_names": []})
    assert "index_names" in caption(unnamed, table_of(unnamed, "cells"))


@pytest.mark.parametrize(
    ("config", "key", "message"),
    [
        (OTHELLO, "patterns.state_names", "has 1 name, but a cell has 3 states"),
        (OTHELLO, "patterns.index_names", "goes with a shape"),
        (CONNECT_FOUR, "cells.index_names", "has 1 name, but the table has 3 indexes"),
        (CONNECT_FOUR, "cells.state_names", "goes with a grid"),
    ],
)
def test_names_that_do_not_fit_are_refused(config, key, message):
    with pytest.raises(InputError, match=f"tables.{key} {message}"):
        load_config(config, {f"tables.{key}": ["one"]})
