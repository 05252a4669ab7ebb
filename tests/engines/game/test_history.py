"""A game that goes move by move, against the same game in the arena."""

import pytest

from plytune.engines.game.history import Variation
from plytune.engines.registry import GAMES
from plytune.engines.search.endings import CAP, UNFINISHED
from plytune.tuner.config.loading import load_config
from plytune.tuner.play.loop import read_line
from plytune.tuner.play.matches import fresh_match


@pytest.mark.parametrize("name", GAMES)
def test_it_ends_where_the_arena_does_and_with_the_same_result(name):
    config = load_config(name, {"search.depth": 1, "match.max_plies": 150})
    game, arena = config.game, config.measuring_arena
    games = fresh_match(arena, 1, 0, 2 if name == "tridchess" else 10)
    logs = arena.play([config.start_player] * 2, games)
    for row, log in zip(games, logs, strict=True):
        moves = game.rules.read_log(log).moves
        positions = Variation(game.rules.start(), moves).positions
        line = read_line(game.rules, None, map(game.rules.move_text, positions, moves))
        assert line.ending == (UNFINISHED if row["ending"] == CAP else row["ending"])
        assert line.result == (-row["result"] if row["swapped"] else row["result"])
