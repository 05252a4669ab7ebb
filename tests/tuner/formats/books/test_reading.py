"""PDN and lists, as people write them."""

import itertools

import pytest

from plytune.engines.game.history import Variation
from plytune.engines.kernels.interface import play
from plytune.engines.registry import GAMES, make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.play.record import GameRecord
from plytune.tuner.support.files import read_text
from support import random_line, read_games, shared_file

CHECKERS, KALAH = make_game("checkers"), make_game("kalah")
FORK = '[FEN "B:W14,15,22,23,32:B10"]'  # the man on 10 can reach 26 over 14 and 22, or over 15 and 23


def spelt(game, line):
    return " ".join(map(game.rules.move_text, line.positions, line.moves))


def moves_in(text, game=CHECKERS):
    contents = read_games(game, text)
    assert contents.problems == []
    return [spelt(game, line) for line in contents.lines]


@pytest.mark.parametrize(
    ("name", "games", "plies", "rejected"),
    [
        ("checkers_pdn/oca_sample.pdn", 43, 2280, []),
        ("checkers_pdn/tricks_traps_shots.pdn", 91, 3017, []),
        ("checkers_pdn/beginner_problems.pdn", 58, 0, []),
        ("checkers_pdn/tinsley_excerpt.pdn", 100, 5070, [(11, 123)]),
        ("checkers_pdn/double_corner_dyke.pdn", 1, 48, []),
        ("checkers_pdn/playstrategy.pdn", 30, 2672, []),
        ("checkers_pdn/bare_moves.pdn", 1, 40, []),
        ("checkers_ballots.txt", 174, 522, []),
        ("tridchess_games.txt", 1, 33, []),
    ],
)
def test_real_files(name, games, plies, rejected):
    contents = read_games(make_game(name.partition("_")[0]), read_text(shared_file(f"games/{name}")))
    assert (contents.games, contents.plies, len(contents.lines)) == (games, plies, games - len(rejected))
    assert [(problem.game, problem.ply) for problem in contents.problems] == rejected


def test_the_short_captures_of_a_real_file_are_settled():
    games = moves_in(read_text(shared_file("games/checkers_pdn/tricks_traps_shots.pdn")))
    assert (games[56].split()[36], games[89].split()[21]) == ("10x17x26", "32x23x14x7")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("10x26 15-11", "10x17x26 15-11"),
        ("10x26 14-9", "10x19x26 14-9"),
        ("10-26 32-28 26-31 23-19", "10x17x26 32-28 26-31 23-19"),
        ("10x19 19x26 32-28", "10x19x26 32-28"),
        ("10:17:26", "10x17x26"),
    ],
)
def test_a_capture_is_written_in_full(written, meant):
    assert moves_in(f"{FORK} {written} *") == [meant]


def test_a_capture_that_stays_ambiguous_is_reported():
    (problem,) = read_games(CHECKERS, f"{FORK} 1. 10x26 32-28 *").problems
    assert problem.ply == 1
    assert "ambiguous" in problem.problem and "10x17x26 or 10x19x26" in problem.problem


def test_a_jump_round_a_circle_is_the_same_either_way():
    assert moves_in('[FEN "B:W14,15,22,23,32:BK10"] 10x10 *') == ["10x17x26x19x10"]


@pytest.mark.parametrize(
    "text",
    [
        '[Event "a"]\n1. 11-15 22-18 2. 15x22 1-0\n[Event "b"]\n1. 9-13 *',
        '[EVENT "the "big" one"]\n1.11-15 22-18 2.\n15X22\n\n[event "b"]1.9-13',
        "My games\n\n[Event “a”]\n1. 11\N{EN DASH}15 22 - 18 2. 15×22 ½-½\nA fine game.\n[Event “b”]\n1. 9-13 *\x1a",
        '[A "b"] 1. 11-15! {a ) [c "d"]\nb} 1... 22-18?! $4 (1... 23-19 (24-20 1-0) {)}) 2. 15-22* 2-0\n% e\n1. 9x13',
        "1. 11-15 22-18 2. 15x22\n1. 9-13\n",
        "1. c3-d4 f6-e5 2. d4xf6 0-1 1. g3-h4 1-1",
        "11-15 22-18 15x22\n\n# a comment\n  9-13  # another",
        "moves\tnumber\tclass\n11-15 22-18 15x22\t1\tstandard\n9-13\t2\tmail",
        'id,moves\n1,"11-15, 22-18, 15x22"\n2,9-13,,\n,,',
        "11-15;22-18;15x22;Single Corner\n09-13;;;Edinburgh",
        "position startpos moves 11-15 22-18 15x22\nfen B:W21-32:B1-12 moves 9-13",
    ],
)
def test_one_book_in_many_hands(text):
    assert moves_in(text) == ["11-15 22-18 15x22", "9-13"]


@pytest.mark.parametrize(
    "text",
    [
        "W:W21,K14:B1,5\nB:W32:B9",
        'fen,name\n"w:b5,1:wk14,21.",first\nB : W32 : B9\tsecond',
        '[FEN "W:W21,K14:B1,5"]\n[FEN "B:W32:B9"]',
        '[Event "a"]\n[FEN "W:W21,K14:B1,5"]\n\n[Event "b"]\n[FEN "B:W32:B9"]',
    ],
)
def test_positions_without_moves(text):
    ends = [CHECKERS.rules.position_text(line.end) for line in read_games(CHECKERS, text).lines]
    assert ends == ["W:WK14,21:B1,5", "B:W32:B9"]


@pytest.mark.parametrize(
    ("bad", "ply", "message"),
    [
        ("1. 11-15 22-18 2. 9-13 1-0", 3, "'9-13' is not a legal move"),
        ("1. 11-15 23-19 23-19 2. 8-11 *", 3, "'23-19' repeats ply 2. '23-19' is not a legal move"),
        ("1. 11-15 23-19 1. 11-15 23-19 *", 3, "'11-15' repeats ply 1"),
        ("1. 11-15 23-19 2. 8-11 11-15 23-19 2. 8-11 *", 4, "'11-15' repeats ply 1"),
        ("1. 11-15 22-l8 1-0", 2, "'22-l8' is not a legal move"),
        ("1. 11-15 {left open 22-18 1-0", None, "never closed"),
        ("1. 11-15 (9-13 22-18 1-0", None, "never closed"),
        ("1. 11-15 ) 22-18 1-0", None, "closes no variation"),
        ('[GameType "20,W,10,10,N2,0"] 1. 11-15 *', None, "English checkers is 21"),
        ('[Variant "Russian"] 1. c3-d4 *', None, "not English checkers"),
        ('[FEN "W:W1,2:B31"] *', None, "would have been crowned"),
        ('[FEN "B:WK32:BK1"]' + " 1-5 32-28 5-1 28-32" * 1001, None, "the limit is 4,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_game_is_reported_and_the_rest_is_read(bad, ply, message):
    contents = read_games(CHECKERS, f'[Event "a"] 1. 9-13 *\n\n[Event "b"]\n{bad}\n\n[Event "c"] 1. 9-14 {{fine}} *')
    (problem,) = contents.problems
    assert problem[:3] == (2, 3, ply)
    assert message in problem.problem
    assert [spelt(CHECKERS, line) for line in contents.lines] == ["9-13", "9-14"]


def test_what_is_passed_over_or_mended_is_told():
    contents = read_games(CHECKERS, '[FEN "W:W18,1:B30"] *\n[FEN "W:W18,1:B9"] 1. 1-5resigned *\n[A "b"] 1. 9-13 Drawn')
    assert [problem.game for problem in contents.problems] == [1]
    assert list(map(str, contents.remarks.values())) == [
        "line 2: the man on square 1 would have been crowned, and is read as a king",
        "line 2: ignored the text 'resigned' (and the like in 1 more)",
    ]


def test_kalah_tells_positions_from_moves():
    position = "4 4 0 5 5 5 1 4 4 4 4 4 4 0 1"
    text = f"2\n{position}\n{position.replace(' ', ';')}\n7\t{position}\ta label\n{position.replace(' ', ',')},a label"
    contents = read_games(KALAH, text)
    assert [KALAH.rules.position_text(line.end) for line in contents.lines] == [position] * 5
    assert moves_in(f"2 5 8\t1\tstandard\n2,5,8\nposition {position} moves 5", KALAH) == ["2 5 8", "2 5 8", "5"]


def test_kalah_moves_that_could_be_a_position():
    """Fifteen numbers that end in 1 or 2. As a position they would have the wrong number of seeds, or the right one."""
    lines = (random_line(KALAH, seed, 15) for seed in range(100))
    texts = (" ".join(KALAH.rules.move_text(a, move) for a, move in moves_of(KALAH, line)) for line in lines)
    text = next(text for text in texts if text.count(" ") == 14 and text.endswith((" 1", " 2")))
    assert moves_in(text, KALAH) == [text]
    assert "position with 49 seeds" in str(read_games(KALAH, "5 4 4 4 4 4 0 4 4 4 4 4 4 0 1").remarks["doubt"])
    assert "expected 15 numbers" in read_games(KALAH, "4 4 4 4 4 0 4 4 4 4 4 4 0 1").problems[0].problem


def test_a_game_under_other_options_is_refused():
    assert "game.seeds is 4" in read_games(KALAH, '[Seeds "6"] 1. 0 *').problems[0].problem


def moves_of(game, positions):
    for before, after in itertools.pairwise(positions):
        yield before, next(move for move in game.rules.moves(before) if play(before, move) == after)


@pytest.mark.parametrize("boards", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_what_we_write_reads_back(name, boards):
    game, lines = make_game(name), []
    for skipped in range(4):
        positions = random_line(game, skipped, 40)[skipped:]
        lines.append(Variation(positions[0], tuple(move for _, move in moves_of(game, positions))))
    tags = GameRecord(('a"] [FEN "x', "{b\\"), 1, "decisive").tags(game)
    contents = read_games(game, "\n".join(game.rules.transcript(line, 2, tags, boards) for line in lines))
    assert contents.problems == []
    assert contents.remarks == {}
    assert contents.lines == lines


def test_a_file_of_something_else_is_given_up(monkeypatch):
    monkeypatch.setattr("plytune.tuner.formats.books.reading.MAX_PROBLEMS", 100)
    with pytest.raises(InputError, match="no book for checkers"):
        read_games(CHECKERS, "1\t1-2\n" * 101)
