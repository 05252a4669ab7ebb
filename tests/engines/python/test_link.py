"""The compiled search over a user's rules, against the same kernels as plain Python over nodes."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from own_games import EXAMPLES, IN_PLACE, sticks
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.play.matches import fresh_match
from support import random_line, random_tables, random_weights

KEY = "def key(position):\n    return position"
GAMES = {"four": "python", "othello": "grid", "tables": "tables", "network": "network", "c": "c"}
GAMES |= {"sticks": "", "key": KEY, "undo": IN_PLACE}
SEARCHES = [SearchSettings(1), SearchSettings(3), SearchSettings(64, nodes=400, selective=True)]


def config_of(name, folder, changes=None):
    kind = GAMES[name]
    return load_config(EXAMPLES / kind / "config.toml" if kind.isalpha() else sticks(folder, kind), changes or {})


def thoughts(engine, line):
    return [replace(engine.think(position, line[:ply]), seconds=0) for ply, position in enumerate(line)]


@pytest.mark.parametrize("name", GAMES)
def test_the_linked_search_does_exactly_what_the_plain_one_does(tmp_path, name):
    game = config_of(name, tmp_path).game
    for seed, search in enumerate(SEARCHES):
        weights = random_weights(game, seed) | random_tables(game, seed) | {"noise": 5 * seed}
        linked, plain = game.new_engine(weights, search), Engine(game.evaluation.scaled(weights), search)
        line = random_line(game, seed)[-10:]
        assert thoughts(linked, line) == thoughts(plain, line)
        assert linked.static_value(line[0]) == plain.static_value(line[0])


@pytest.mark.parametrize("name", GAMES)
def test_the_compiled_loop_stores_what_the_stepwise_one_does(tmp_path, name):
    config = config_of(name, tmp_path, {"search.depth": 1})
    arena, rng = replace(config.tuning_arena, exploring=True, random_percent=20), np.random.default_rng(1)
    players = config.players(config.space.near_start(2, rng), config.space.tables.near_start(rng))
    batch = fresh_match(arena, 1, 0, 3)
    stepwise = batch.copy()
    logs = arena.play(players, batch)
    assert [arena.play_live(players, row) for row in stepwise.view(np.recarray)] == logs
    arena.referee.score(stepwise)
    stepwise["log_end"] = batch["log_end"]
    assert batch.tolist() == stepwise.tolist()


def test_repetitions_are_seen(tmp_path):
    ring = "def play(position, move):\n    return ((position[0] + move) % 5 + 1, 1 - position[1], True)\n"
    game = load_config(sticks(tmp_path, ring + KEY)).game
    weights, line = {"fours": 30, "Odd": 7}, random_line(game, 1, plies=8)
    plain = Engine(game.evaluation.scaled(weights), SearchSettings(4))
    assert thoughts(game.new_engine(weights, SearchSettings(4)), line) == thoughts(plain, line)
    assert plain.searcher.path_draws


@pytest.mark.parametrize("rules", ["", IN_PLACE], ids=["copying", "in place"])
def test_an_error_deep_in_a_search_names_the_line_and_the_moves(tmp_path, rules):
    fault = "def features(position):\n    return {'fours': 1 / (position[0] != 11)}"
    game = load_config(sticks(tmp_path, rules + fault)).game
    engine, position = game.new_engine({"fours": 1}, SearchSettings(3, pruning=False)), game.rules.parse_position("1")
    with pytest.raises(InputError, match=r"(?s)line \d+, in features: ZeroDivisionError.*After the moves: 1 3 3 3$"):
        engine.think(position, every_move=True)
    assert position.position[0] == 20
    assert engine.think(position, depth=1).move is not None


@pytest.mark.parametrize("name", ["four", "c"])
def test_an_interrupt_ends_a_search_that_has_no_end(tmp_path, name):
    game = config_of(name, tmp_path).game
    engine = game.new_engine(random_weights(game, 1), SearchSettings(40))
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        engine.think(game.rules.start())


@pytest.mark.parametrize("name", ["four", "c"])
def test_threads_do_not_disturb_each_other(tmp_path, name):
    game = config_of(name, tmp_path).game
    weights, line = random_weights(game, 1) | random_tables(game, 1), random_line(game, 1)[:6]

    def think(_):
        return thoughts(game.new_engine(weights, SearchSettings(5)), line)

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(think, range(3))) == [think(0)] * 3
