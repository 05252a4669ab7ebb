"""What `check` says of games with chance, and of those for one player or for more than two."""

from collections import Counter

import pytest

import plytune
from dice_race import race
from own_games import EXAMPLES
from plytune.engines.support.errors import InputError
from plytune.engines.user.random_play import random_games
from plytune.tuner.checks.check import check
from plytune.tuner.config.loading import load_config

pytestmark = pytest.mark.usefixtures("quick_checks")

SEATLESS = "def {0}(position, for_seat={0}):\n    return for_seat(position, 0)\n"
NO_DICE = "def legal_moves(position):\n    return [1, 2]\n\ndef start():\n    return (0,), 0, False\n"
ENDLESS = "del score, cells, key, tables\ndef result(position):\n    return None\n"
GLOBAL_SET_UP = "import random\n\ndef start(seeded=start):\n    return seeded(random)\n"


def checked(config, settings=None):
    return check(load_config(config, settings or {}))


@pytest.fixture(autouse=True)
def as_plain_python(monkeypatch):
    monkeypatch.setenv("PLYTUNE_COMPILE", "0")


@pytest.mark.parametrize("players", [1, 2, 3, pytest.param(8, marks=pytest.mark.slow)])
def test_a_correct_game_gets_no_warning(tmp_path, players, caplog):
    assert checked(race(tmp_path / "race.py", players), {"verdict.pairs": 500}).warnings == []
    assert "Warning" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("starter", ["dice", "tetris", "2048"])
def test_a_starter_gets_no_warning(starter, monkeypatch, caplog):
    monkeypatch.delenv("PLYTUNE_COMPILE")
    assert checked(EXAMPLES / starter / "config.toml").warnings == []
    assert "Warning" not in caplog.text


@pytest.mark.parametrize(
    ("players", "extra", "message"),
    [
        (2, "def probability(position, outcome):\n    return 0.5", "probability sums to 1.5 over the 3 outcomes"),
        (2, "def probability(position, outcome):\n    return 0", "probability sums to 0 over"),
        (3, SEATLESS.format("features"), "features takes no seat, but each of 3 players"),
        (3, SEATLESS.format("cells"), "cells takes no seat, but each of 3 players"),
        (3, SEATLESS.format("tables"), "tables takes no seat, but each of 3 players"),
        (2, SEATLESS.format("tables"), "tables takes no seat, so .* where chance is to move"),
        (2, SEATLESS.format("cells"), "cells takes no seat, so .* where chance is to move"),
        (3, "def cells(position, seat):\n    return position[0]", "cells gives every seat the same view"),
        (2, GLOBAL_SET_UP, r"start gave another position a second time\. .* write start\(random\)"),
        (1, NO_DICE, "one player and no chance"),
        (2, "def result(position):\n    return 175 if position[1] > 3 else None", "such as PLAYERS = 1"),
        (3, "def turn(position):\n    return -1 if position[2] else 0", "turn returned 0 in every position"),
    ],
)
def test_a_mistake_is_named(tmp_path, players, extra, message):
    with pytest.raises(InputError, match=message):
        checked(race(tmp_path / "race.py", players, extra=extra))


def test_a_lone_player_who_reaches_the_cap_needs_a_score(tmp_path):
    config = race(tmp_path / "race.py", 1, extra=ENDLESS) | {"tables": {}}
    with pytest.raises(InputError, match=r"had not ended after 50 plies.* Define score\(position\)"):
        checked(config, {"match.max_plies": 50})
    config = race(tmp_path / "scored.py", 1, extra=ENDLESS.replace("score, ", "")) | {"tables": {}}
    config = load_config(config)
    assert list(config.game.problems(config.search, 50, {})) == []


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        (
            "def result(position):\n    return (1, 0, 0) if position[1] == 15 else None",
            "the same seats had the highest",
        ),
        ("def turn(position):\n    return -1 if position[2] else position[1] % 2", "seat 2 never moved"),
        ("def features(position, seat):\n    return {'place': sum(position[0])}", "differs between the seats"),
    ],
)
def test_a_doubt_about_three_players_is_named(tmp_path, extra, warning):
    config = load_config(race(tmp_path / "race.py", 3, extra=extra) | {"tables": {}})
    assert warning in " ".join(problem.text for problem in config.game.problems(config.search, 400, {}))


def test_random_games_follow_the_probabilities_and_vary_the_set_up(tmp_path):
    games = random_games(load_config(race(tmp_path / "race.py", 4)).game.rules)
    steps = [step for game in games for step in zip(game.positions, game.moves, strict=False)]
    outcomes = Counter(node.users_move(move) for node, move in steps if node.is_chance())
    assert [outcomes[steps] / outcomes.total() for steps in (0, 2, 4)] == pytest.approx([0.5, 0.3, 0.2], abs=0.05)
    assert len({game.positions[0].position for game in games}) > 40


def test_perft_counts_outcomes_as_moves(tmp_path):
    config = load_config(race(tmp_path / "race.py", 3))
    assert config.game.rules.perft(config.game.rules.start(), 2) == 2 + 3


def test_a_book_may_hold_outcomes_but_cannot_follow_a_random_set_up(tmp_path):
    (tmp_path / "book.txt").write_text("9 4 1\n1 9 0\n")
    book = {"match.book": str(tmp_path / "book.txt")}
    config = load_config(race(tmp_path / "fixed.py", 3, extra="def start():\n    return (0, 0, 0), 0, False"), book)
    assert {config.tuning_arena.book.opening(seed) for seed in range(20)} == {"9 4 1", "1 9 0"}
    with pytest.raises(InputError, match="has a random set-up, so the moves of a book"):
        load_config(race(tmp_path / "race.py", 3), book)


def test_fit_refuses_a_game_that_is_not_for_two(tmp_path):
    (tmp_path / "games.txt").write_text("1 1 [1.0]\n")
    with pytest.raises(InputError, match="needs a game for two, and this one has 1 player"):
        plytune.fit(tmp_path / "games.txt", config=race(tmp_path / "race.py", 1), out=tmp_path / "fit", progress=False)


def test_a_game_in_kernels_refuses_other_numbers_of_players(tmp_path):
    source = (EXAMPLES / "compiled/connect_four.py").read_text()
    (tmp_path / "three.py").write_text(f"{source}\nPLAYERS = 3\n")
    with pytest.raises(InputError, match="PLAYERS = 3, but a game of the kind 'compiled' has 2"):
        load_config(EXAMPLES / "compiled/config.toml", {"game.file": str(tmp_path / "three.py")})
