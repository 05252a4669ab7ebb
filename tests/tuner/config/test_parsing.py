"""The limit on a move that a config gets by default."""

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config

MARGIN = {"search.selective": True, "weights.futility_margin": {}}


@pytest.mark.parametrize(
    ("source", "changes", "depth", "nodes"),
    [
        ("chess", {}, 64, 5000),
        ("chess", {"search.depth": 7}, 7, 0),
        ("chess", {"search.time_ms": 7}, 64, 0),
        ({"game": "chess", "search": {"depth": 4}}, {"search.nodes": 900}, 64, 900),
        ({"game": "kalah"}, {}, 4, 0),
        ({"game": "kalah"}, MARGIN, 64, 3000),
        ({"game": "kalah"}, {"search.selective": True, "weights.futility_margin.frozen": True}, 4, 0),
    ],
)
def test_work_is_counted_where_searches_may_differ(source, changes, depth, nodes):
    search = load_config(source, changes).search
    assert (search.depth, search.nodes) == (depth, nodes)


def test_search_weights_are_not_tuned_at_a_fixed_depth():
    with pytest.raises(InputError, match="the larger search always wins"):
        load_config("kalah", MARGIN, to_tune=True)
    assert load_config("kalah", MARGIN | {"search.nodes": 3000}, to_tune=True).search.depth == 64
