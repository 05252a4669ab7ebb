"""A game that goes move by move, against the same game in the arena."""

import numpy as np
import pytest

from plytune.engines.endings import CAP, UNFINISHED
from plytune.engines.line import read_line
from plytune.engines.registry import GAMES
from plytune.tuner.arena import Arena
from plytune.tuner.config.loading import load_config
from plytune.tuner.contests.record import GameRecord
from plytune.tuner.logs import read_log
from plytune.tuner.match import fresh_match


@pytest.mark.parametrize("name", GAMES)
def test_it_ends_where_the_arena_does_and_with_the_same_result(name):
    config = load_config(name, {"search.depth": 1, "match.max_plies": 150})
    game, arena = config.game, Arena.for_measuring(config)
    games = fresh_match(arena, 1, 0, 2 if name == "tridchess" else 10)
    logs = arena.play(np.array([game.scaled(config.start_weights)] * 2), games)
    for row, log in zip(games, logs, strict=True):
        moves = read_log(config, game, log)[1]
        positions = GameRecord(("", ""), moves, 0, 0, "").positions(game)
        line = read_line(game, None, map(game.move_text, positions, moves))
        assert line.ending == (UNFINISHED if row["ending"] == CAP else row["ending"])
        assert line.result == (-row["result"] if row["swapped"] else row["result"])
