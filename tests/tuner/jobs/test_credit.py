"""The credit of a user's run is measured as the run was, whatever the config that brings its code says."""

import shutil

import pytest

from own_games import EXAMPLES
from plytune.tuner.jobs.credit import measure_credit
from plytune.tuner.store.run_folder import RunFolder
from race_game import race
from support import finished, new_run

QUICK = {"games": 32, "search.depth": 1, "verdict": {"pairs": 2, "checkpoints": 0, "mcts_pairs": 0}}


def other_seeds(folder):
    return EXAMPLES / "terms/config.toml", {"game.seeds": 2}


def a_book(folder):
    (folder / "book.txt").write_text("1 8\n1 9\n2 8\n2 9\n")
    return EXAMPLES / "terms/config.toml", {"match.book": str(folder / "book.txt")}


def an_option(folder):
    config, rules = race(folder, 1), folder / "race.py"
    rules.write_text(rules.read_text().replace("start(random)", "start(random, spread=4)").replace("e(4)", "e(spread)"))
    return config, {"game.options.spread": 10, "optimizer": "auto"}


@pytest.mark.parametrize("case", [other_seeds, a_book, an_option])
def test_credit_has_the_rules_and_the_book_of_the_run(case, tmp_path):
    config, changes = case(tmp_path)
    run = finished(new_run(config, QUICK | changes, tmp_path / "run"))
    copy = RunFolder(shutil.copytree(run.path, tmp_path / "copy"))
    expected = measure_credit(copy, 6, 1, game=str(copy.config_file))
    assert expected
    assert measure_credit(run, 6, 1, game=str(config)) == expected
