import json
import zlib
from base64 import b85encode

import numpy as np
import pytest

from own_games import EXAMPLES
from plytune.engines.evaluation.packed_text import unpacked_text
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.packing import PackedTable
from plytune.tuner.formats.table_values import read_tables

HEX = EXAMPLES / "hex/config.toml"
SMALL = {"tables.patterns.grid": [4, 4], "tables.patterns.mirrors": ["left-right", "diagonal"]}


@pytest.mark.parametrize("changes", [{}, {"tables.patterns.each_side": True, "tables.patterns.phases": 1}])
def test_mirror_images_are_stored_once_and_any_values_come_back(changes):
    config = load_config(HEX, SMALL | changes)
    (table,), space = config.game.evaluation.tables, config.space.tables
    drawn = np.random.default_rng(1).integers(-4_000_000, 4_000_001, (table.size, 2)) / 1000
    mirrored = config.game.evaluation.named_tables(space.packed(drawn, 1).tobytes())[table.name]
    unmirrored = drawn[:, : table.phases].ravel().tolist()
    texts = [PackedTable(table, values).text() for values in (mirrored, unmirrored)]
    assert list(map(unpacked_text, texts)) == [mirrored, unmirrored]
    assert len(texts[0]) < len(texts[1]) / 3
    rounded = np.array(unpacked_text(PackedTable(table, mirrored).text(step=7)))
    assert np.abs(rounded - mirrored).max() <= 0.007


@pytest.mark.parametrize(
    "header",
    [[1, 1, [2, [0, 10**9, 1]]], [1, 1, [2, [0, 10**9, 1, 0, 1]]], [1, 1, [[5, 2, 1]]], [1, 0, [2]], [1, 1], "text"],
)
def test_damaged_text_is_refused(header):
    text = "packed:" + b85encode(zlib.compress(json.dumps(header).encode() + b"\n12")).decode()
    for damaged in (text, text[:9], text + '"'):
        with pytest.raises(InputError, match="is damaged"):
            read_tables(load_config(HEX, SMALL).game, {"patterns": damaged})
