"""The Python API, as scripts and notebooks call it."""

import numpy as np
import pytest

import plytune
from plytune.tuner.config.loading import load_config

TINY = {"game": "kalah", "optimizer": "auto", "verdict": {"pairs": 2, "checkpoints": 0}}


def test_numpys_integers_and_earlier_results_are_taken(tmp_path):
    one, two = np.arange(1, 3)
    quiet = {"workers": one, "progress": False}
    first = plytune.tune(TINY, seed=two, games=32 * one, settings={"search.depth": one}, out=tmp_path / "a", **quiet)
    longer = plytune.resume(first, games=32 * two, **quiet)
    assert (longer.folder, longer.report.is_file()) == (first.folder, True)

    again = plytune.tune(longer.folder / "config.toml", start_from=longer, out=tmp_path / "b", **quiet)
    config = load_config(again.folder / "config.toml")
    assert (config.start_weights, config.plan.seed, config.plan.budgets) == (longer.weights, 2, (64,))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"start_from": {"store": 100}}, "must be a path, or the Result"), ({"workers": "2"}, "must be a whole number")],
)
def test_an_argument_of_the_wrong_kind_is_named(arguments, message, tmp_path):
    with pytest.raises(plytune.InputError, match=message):
        plytune.tune(TINY, out=tmp_path / "run", **arguments)
    assert list(tmp_path.iterdir()) == []
