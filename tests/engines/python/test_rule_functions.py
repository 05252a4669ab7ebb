"""Games as students write them: changed in place, as a class, with dice, and with a book."""

import json

import pytest

from own_games import EXAMPLES, IN_PLACE, STICKS_CONFIG, sticks
from plytune.engines.game.history import Variation
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.books.book import read_book
from plytune.tuner.formats.labelled.positions import Tally, text_batches

pytestmark = pytest.mark.usefixtures("quick_checks")

AS_A_CLASS = """
class Sticks:
    def __init__(self):
        self.left, self.mover = 15, 0

    def legal_moves(self):
        return [take for take in (1, 2, 3) if take <= self.left]

    def play(self, take):
        self.left, self.mover = self.left - take, 1 - self.mover

    def undo(self, take):
        self.play(-take)

    def turn(self):
        return self.mover

    def result(self):
        return None if self.left else 1 if self.mover else -1

    def features(self):
        return {"fours": (self.left % 4 == 0) * (-1 if self.mover else 1)}


start = Sticks
"""


@pytest.mark.parametrize("depth", [2, 6])
def test_a_game_that_changes_its_position_in_place_plays_as_one_that_copies(tmp_path, cli, depth):
    results = []
    for name, extra in (("copying", ""), ("in-place", IN_PLACE)):
        config = sticks(tmp_path / name, extra)
        assert cli("tune", config, "--depth", depth, "--workers", 1, "--out", f"{name}-run")[0] == 0
        results.append((tmp_path / f"{name}-run/generations.csv").read_text() + cli("replay", f"{name}-run", "1-40")[1])
    assert results[0] == results[1]


def test_the_rules_may_be_methods_of_the_position(tmp_path, cli):
    (tmp_path / "sticks.py").write_text(AS_A_CLASS)
    (tmp_path / "config.toml").write_text(STICKS_CONFIG)
    found = json.loads(cli("analyse", tmp_path / "config.toml", "--depth", 15, "--json")[1])
    assert (found["best"], found["value"]) == ("3", 1_000_000_000 - 7)  # leave a multiple of four
    assert cli("check", tmp_path / "config.toml")[0] == 0


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (IN_PLACE + "def undo(position, move):\n    position[3].pop()", "undo did not restore the position"),
        (IN_PLACE + "del undo", "define undo(position, move) too"),
    ],
)
def test_a_wrong_undo_is_named(tmp_path, cli, extra, reason):
    code, _, err = cli("check", sticks(tmp_path, extra))
    assert code == 2
    assert reason in err


@pytest.mark.parametrize(
    "dice",
    [
        "def legal_moves(position):\n    return [min(position[0], random.randint(1, 6))]",
        "def play(position, move):\n    return (max(0, position[0] - random.randint(1, 6)), 1 - position[1], True)",
    ],
)
def test_a_game_with_dice_is_refused_in_plain_words(tmp_path, cli, dice):
    config = sticks(tmp_path, f"import random\nrandom.seed(1)\n{dice}")
    for command in (["check", config], ["tune", config], ["match", config, "start", "random", "--workers", 1]):
        code, _, err = cli(*command)
        assert code == 2, command
        assert "as with dice" in err
        assert "plytune init function" in err


@pytest.mark.parametrize(
    "text",
    [
        "f5 d6 c3\nf5 f6 e6\n",
        "\ufeffMy openings\r\n\r\nF5,D6,C3\r\nf5,f6,e6\r\n",
        "f5d6c3\nF5f6E6\n",
        "1. f5 d6 2. c3\n1.f5 f6 2.e6\n",
        '[Event "x"]\n\n1. f5 d6 2. c3 *\n\n[Event "y"]\n\n1. f5 f6 2. e6 *\n',
    ],
)
def test_a_book_of_move_lists_is_read_as_people_write_it(text):
    book = read_book(load_config(EXAMPLES / "grid/config.toml").game, text.encode(), 20, 1)
    assert sorted(book.openings.tuning + book.openings.measuring) == ["f5 d6 c3", "f5 f6 e6"]
    assert not book.contents.problems


def test_a_book_takes_tuples_and_names_an_illegal_move(tmp_path):
    pairs = "legal_moves = lambda position: [(0, 1), (0, 3)]\nplay = lambda at, move, plain=play: plain(at, move[1])"
    book = read_book(load_config(sticks(tmp_path, pairs)).game, b"(0, 1) (0,3)\n(0, 3), (0, 3)\n(0, 1) (0, 2)", 20, 1)
    assert sorted(book.openings.tuning + book.openings.measuring) == ["(0,1) (0,3)", "(0,3) (0,3)"]
    assert [(problem.line, problem.ply) for problem in book.contents.problems] == [(3, 2)]


@pytest.mark.parametrize("moves", [["0-1", "1-1", "1-0"], [(0, 1), (0, 2), (0, 3)], [[0, 1], [0, 2], [0, 3]]], ids=str)
def test_a_move_may_look_like_a_result_or_a_variation(tmp_path, moves):
    code = f"legal_moves = lambda position: {moves}\nplay = lambda at, move, plain=play: plain(at, 1)"
    game = load_config(sticks(tmp_path, code)).game
    rules, (a, b, c) = game.rules, (str(move).replace(" ", "") for move in moves)

    def openings(text):
        book = read_book(game, text.encode(), 20, 1)
        assert not book.contents.problems
        return {*book.openings.tuning, *book.openings.measuring}

    assert openings(f"{a} {b} {c}\n{b} {a} 0-2\n{c} *") == {f"{a} {b} {c}", f"{b} {a}", c}
    assert openings(f"1. {a} {b} 2. {c}\n1. {b} {a} 0-2") == {f"{a} {b} {c}", f"{b} {a}"}
    with rules.running():
        played = [Variation(start, tuple(rules.moves(start))) for start in (rules.start(), rules.parse_position(c))]
        texts = [rules.transcript(one, 1, {"Result": "1-0"}, boards) for one in played for boards in (False, True)]
        (batch,) = text_batches(iter(["\n".join(texts).split("\n")]), None)
        read = [(rules.position_text(one.variation.end), one.first_ply) for one in batch.read(rules, Tally())]
    assert read == [(f"{a} {b} {c}", 1)] * 2 + [(f"{c} {a} {b} {c}", 1)] * 2
    assert openings("\n".join(texts)) == {f"{a} {b} {c}", f"{c} {a} {b} {c}"}


def test_a_run_plays_from_its_book(tmp_path, cli):
    (tmp_path / "book.txt").write_text("1 1 1\n3 3 3\n1 3 1\n3 1 3\n")
    config = sticks(tmp_path, config='match.book = "book.txt"\n')
    assert cli("tune", config, "--workers", 1, "--out", "run")[0] == 0
    games = [game for game in cli("replay", "run", "1-20")[1].split("\n\n") if not game.startswith("[")]
    assert len(games) == 20
    assert {game[:5] for game in games} <= {"1 1 1", "3 3 3", "1 3 1", "3 1 3"}
    assert json.loads(cli("rerun", "run", "--workers", 1, "--json")[1])["identical"]


def test_a_weight_named_like_a_search_weight_keeps_its_name(tmp_path, cli):
    config = sticks(tmp_path, 'def features(position):\n    return {"reduction": position[0]}')
    config.write_text(STICKS_CONFIG.replace("fours = 0, Odd = 0", "reduction = 5"))
    assert json.loads(cli("analyse", config, "--depth", 1, "--json")[1])["value"] == 100
    selective = load_config(config, {"search.selective": True, "weights.search_reduction.start": 70}).start_weights
    assert (selective["reduction"], selective["search_reduction"]) == (5, 70)
