"""What a fit holds out, and how strongly it draws weights to their start, where rows share games."""

import numpy as np
import pandas as pd
import pytest

from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.learning.splitting import HELD_OUT, split_rows

from .data import fitted, made_up_games


def test_whole_games_are_held_out():
    games, examples = np.random.default_rng(1).integers(0, 200, 5000), Examples()
    for part in np.split(games, 2):
        examples.add(part[:, None] + 1, part % 2, part)
    is_held = np.concatenate(split_rows(examples.blocks, np.ones(1, bool), 0.1, seed=1).parts) == HELD_OUT
    assert len(set(games[is_held])) == 20
    assert set(games[is_held]) & set(games[~is_held]) == set()


def save_shuffled(table):
    table.drop(columns="game").sample(frac=1, random_state=1).to_csv("data.csv", index=False)


@pytest.mark.parametrize("copies", [False, True])
def test_nothing_is_learned_from_shuffled_games_of_chance(copies):
    table = made_up_games(0, plies=1 if copies else 40)[0]
    save_shuffled(pd.concat([table] * 5) if copies else table)
    found = fitted()
    assert found.loss_after > 0.66
    assert found.l2 >= 300


def test_shuffled_games_give_weights_as_good_as_known_games_do():
    table, truth = made_up_games(25, games=400, plies=20, columns=100)
    table.to_csv("known.csv", index=False)
    save_shuffled(table)
    known, shuffled, weakest = (
        np.linalg.norm(list(found.weights.values()) - truth) for found in (fitted("known.csv"), fitted(), fitted(l2=1))
    )
    assert shuffled < 1.1 * known
    assert weakest > 1.3 * known


def test_games_in_order_are_held_out_in_stretches():
    made_up_games(0)[0].drop(columns="game").to_csv("data.csv", index=False)
    assert "stretches of neighbouring rows" in fitted().cautions[0]


def test_a_file_that_was_joined_to_itself_is_not_taken_to_be_in_order():
    table = made_up_games(0, plies=20)[0].drop(columns="game")
    pd.concat([table, table]).to_csv("data.csv", index=False)
    assert fitted().loss_after > 0.66


def test_a_game_that_is_there_twice_is_held_out_as_one():
    table, examples = made_up_games(0)[0], Examples()
    for first_game in (0, 1000):
        examples.add(table.iloc[:, :-2].to_numpy(), table["result"], table["game"].to_numpy() + first_game)
    parts, parts_of_copies = split_rows(examples.blocks, np.ones(200, bool), 0.1, seed=1).parts
    assert np.array_equal(parts, parts_of_copies)
