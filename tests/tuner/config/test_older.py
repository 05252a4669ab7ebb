import pytest

from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.older import from_older_release

TUNED = make_game("kalah").evaluation.tuned_weights()


def kalah(**sections):
    return {"game": {"name": "kalah"}, **sections}


def test_a_stored_config_keeps_the_full_width_search_and_a_users_own_does_not():
    table = kalah(search={"nodes": 500})
    assert not load_config(from_older_release(table, stored=True)).search.is_selective
    assert load_config(from_older_release(table, stored=False)).search.is_selective
    assert from_older_release(kalah(search={"selective": True}), stored=True)["search"] == {"selective": True}
    assert table == kalah(search={"nodes": 500})


@pytest.mark.parametrize("recorded", [TUNED, TUNED | {"store": 77, "pit_3": -1.5}])
def test_the_tuned_weights_that_a_release_recorded_are_still_the_opponent(recorded):
    config = load_config(kalah(verdict={"opponent": "tuned", "opponent_weights": recorded}))
    assert config.opponent.file.weights == recorded
    assert (config.verdict.opponent == "tuned") == (recorded == TUNED)
    assert "opponent_weights" not in config.table()["verdict"]


def test_the_record_of_any_other_opponent_is_dropped():
    table = kalah(verdict={"opponent": "inputs/old.json@3", "opponent_weights": {"store": 5}})
    assert from_older_release(table, stored=False) == kalah(verdict={"opponent": "inputs/old.json@3"})
