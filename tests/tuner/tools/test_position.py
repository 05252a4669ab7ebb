"""The analysis of one position."""

import plytune


def test_a_time_takes_the_place_of_the_configs_limit_of_nodes():
    limited = {"game": "kalah", "search": {"nodes": 20}}
    assert plytune.analyse(limited).nodes < 100
    assert plytune.analyse(limited, time=200).nodes > 100
