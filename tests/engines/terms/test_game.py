"""A user's terms for a built-in game."""

import json

from own_games import EXAMPLES
from plytune.engines.registry import GAMES, make_game


def test_own_terms_add_to_the_built_in_evaluation(cli):
    def values(game, *changes):
        words = ("analyse", game, "--player=start", "--depth=1", "--set=weights.noise=0", "--json")
        return json.loads(cli(*words, *changes)[1])["moves"]

    built_in = values("kalah")
    assert values(EXAMPLES / "terms/config.toml") == built_in
    # Pit 5 sends three of its four seeds to the other row, and one to the store.
    assert values(EXAMPLES / "terms/config.toml", "--set=weights.seeds_at_home=10")["5"] == built_in["5"] - 70


def test_the_views_read_as_the_docs_say():
    checkers, kalah, tridchess = (game.rules.view(game.rules.start()) for game in map(make_game, GAMES))
    assert checkers.board[0] == [" ", "b"] * 4
    assert kalah == (([4] * 6, [4] * 6), (0, 0), 0)
    assert len(tridchess.pieces) == 32
    assert tridchess.pieces["b2W"] == "P"
    assert tridchess.boards["QL1"] == "w"
