"""`plytune elo`, on counts and on games as fastchess and cutechess write them."""

import bz2
import gzip
import json
import random
from itertools import combinations
from pathlib import Path

import pytest

from plytune.analysis.reports import pgn_ratings
from plytune.tuner.formats import pgn_results
from plytune.tuner.formats.books import unpacking

# The results of the first engine, as White and then as Black.
PAIRS = ["WW"] * 3 + ["WD"] * 5 + ["DW"] * 4 + ["WL"] * 6 + ["DD"] * 7 + ["DL"] * 4 + ["LL"] * 2
GAMES, PENTA = "Games | N: 62 W: 21 L: 14 D: 27", "Penta | [2, 4, 13, 9, 3]"
AS_WHITE = {"W": "1-0", "D": "1/2-1/2", "L": "0-1"}
AS_BLACK = {"W": "0-1", "D": "1/2-1/2", "L": "1-0"}


def game(white, black, result, moves="1. e4", **tags):
    tags = {"Event": "Fastchess Tournament", "White": white, "Black": black, "Result": result} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"


def match(rounds="pair", openings="fen", names=("new", "old"), pairs=PAIRS, **tags):
    """The games in the order in which they began. `rounds` says what has a round of its own."""
    games = []
    for number, (first, second) in enumerate(pairs, start=1):
        for swapped, (sides, result) in enumerate([(names, AS_WHITE[first]), (names[::-1], AS_BLACK[second])]):
            own = tags | {"Round": {"pair": number, "game": 2 * number - 1 + swapped, "none": "?"}[rounds]}
            if openings == "fen":
                own["FEN"] = f"4k3/8/8/8/8/8/4P3/4K3 w - - 0 {number}"
            opening = f"1. a{number} {{book}}" if openings == "book" else f"1. a{number}"
            games.append(game(*sides, result, f"{opening} h{swapped} {{+0.25/9 0.1s, 1-0\n[%clk 1]}}", **own))
    return games


def shuffled(games):
    return random.Random(1).sample(games, len(games))


@pytest.fixture
def elo(cli):
    def rate(content, *options, code=0):
        Path("games.pgn").write_bytes(content if isinstance(content, bytes) else "".join(content).encode())
        found, output, error = cli("elo", "games.pgn", *options)
        assert found == code, error
        return error if code else output

    return rate


@pytest.mark.parametrize("counts", ["559 3841 7174 3978 642", "[559, 3841, 7174, 3978, 642]"])
def test_counts_give_openbenchs_figures(counts, cli):
    output = cli("elo", *counts.split(), "--sprt", "0,3")[1]
    assert "Elo   | 3.25 +- 2.36 (95%)" in output
    assert "LLR   | 2.98 (-2.94, 2.94) [0.00, 3.00]" in output


@pytest.mark.parametrize("words", ["1 2 3 4", "1 2 3 4 5.5", "1 2 3 4 5 --player new", ".", "missing.pgn"])
def test_what_is_neither_counts_nor_games_is_refused(words, cli):
    assert cli("elo", *words.split())[0] == 2


@pytest.mark.parametrize(
    ("rounds", "openings"),
    [("pair", "fen"), ("pair", "unmarked"), ("game", "book"), ("game", "unmarked"), ("none", "fen"), ("none", "book")],
)
def test_games_out_of_order_are_paired_by_round_and_opening(rounds, openings, elo):
    output = elo(shuffled(match(rounds, openings)), "--player", "NEW")
    assert output.splitlines()[-2:] == [GAMES, PENTA]
    assert "Not counted" not in output


def test_a_file_gives_the_figures_of_its_counts(elo, cli):
    found = json.loads(elo(shuffled(match()), "--sprt", "0,5", "--player", "old", "--json"))
    expected = json.loads(cli("elo", 3, 9, 13, 4, 2, "--sprt", "0,5", "--json")[1])
    assert found["names"] == ["old", "new"]
    assert all(found[key] == expected[key] for key in ("elo", "elo_low", "elo_high", "nelo", "llr", "pentanomial"))


def test_joined_batches_that_each_count_rounds_from_1_are_paired_by_opening(elo):
    games = [text.replace(f'[Round "{1 + n // 2}"]', f'[Round "{1 + n // 2 % 4}"]') for n, text in enumerate(match())]
    assert PENTA in elo(shuffled(games), "--player", "new")


def test_several_files_are_one_match(cli):
    Path("a.pgn").write_text("".join(match()[:21]))
    Path("b.pgn").write_text("".join(match()[21:]))
    assert PENTA in cli("elo", "a.pgn", "b.pgn")[1]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: gzip.compress(text.encode()),
        lambda text: bz2.compress(text[:999].encode()) + bz2.compress(text[999:].encode()),
        lambda text: f"My test\n\n{text}".replace("[Event", "\ufeff[Event").encode(),
        lambda text: text.replace("[White", "[ white").replace("\n\n", "\n").encode(),
        lambda text: text.replace("[Event", '[Date "?"]\n[Event').replace("0.1s", "{0.1s").encode(),
        lambda text: "\n".join(line for line in text.splitlines() if line.endswith('"]')).encode(),
    ],
    ids=["BOM and CRLF", "UTF-16", "Latin-1", "gzip", "bzip2", "joined", "loose", "other order", "tags alone"],
)
def test_a_file_reads_alike_however_it_is_saved(saved, elo, monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 97)
    output = elo(saved("".join(match(names=("né", 'the \\"old\\"')))))
    assert output.startswith('né against the "old": ')
    assert output.splitlines()[-2:] == [GAMES, PENTA]


def test_an_unfinished_game_takes_its_partner_with_it(elo):
    output = elo([*match(), game("new", "old", "*", Round=32), game("old", "new", "0-1", Round=32)])
    assert PENTA in output
    assert "Not counted: 1 unfinished game." in output
    assert "Not counted: 1 game whose partner with swapped colours is missing." in output


@pytest.mark.parametrize("length", [3, 33, 50, 62, 70])
def test_a_file_that_ends_within_a_games_tags_keeps_the_rest(length, elo):
    assert PENTA in elo([*match(), game("new", "old", "1-0")[:length]])


def test_games_that_share_no_opening_are_paired_by_their_order(elo):
    games = [text.replace('[FEN "', f'[FEN "{number}') for number, text in enumerate(match())]
    output = elo(games)
    assert GAMES in output
    assert "62 games are paired by their order" in output


def test_a_repeated_pair_is_counted_once(elo):
    output = elo(match() * 3)
    assert PENTA in output
    assert "62 more pairs repeated an earlier one" in output


def test_forfeits_are_counted_and_named(elo):
    output = elo(match(pairs=["WW", "WL"], Termination="time forfeit"))
    assert "old forfeited 3 games, 3 of them on time." in output


@pytest.mark.parametrize(("clock", "shown"), [("8+0.08", "8.0+0.08s"), ("40/60", "40/60.0+0.00s"), ("1/move",) * 2])
def test_the_block_has_the_time_control(clock, shown, elo):
    assert f"Conf  | {shown}\n" in elo(match(TimeControl=clock))


def test_a_name_cannot_steer_the_terminal(elo):
    assert "\x1b" not in elo(match(names=("\x1b[2Jnew", "old"), TimeControl="\x1b[2J"))


def round_robin():
    return shuffled([text for names in combinations("abc", 2) for text in match(names=names)])


def test_three_engines_get_standings(elo):
    found = json.loads(elo(round_robin(), "--player", "b", "--json"))
    assert [(row["name"], row["wins"], row["losses"]) for row in found["standings"]] == [
        ("a", 42, 28),
        ("b", 35, 35),
        ("c", 28, 42),
    ]
    assert found["standings"][1]["elo"] == 0
    assert found["crosstable"]["a"]["c"] == pytest.approx(34.5 / 62)
    assert "34.5 / 62" in elo(round_robin())


def test_two_of_three_engines_get_a_block(elo):
    assert PENTA in elo(round_robin(), "--player", "a", "--opponent", "c", "--sprt", "0,5")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ([], "", "is not PGN"),
        (b"\x00\x01binary", "", "not text"),
        (gzip.compress("".join(match()).encode())[:-20], "", "cannot be unpacked"),
        ([game("a", "a", "1-0")], "", "game 1 has 'a' on both sides"),
        ([game("a", "b", "1-0"), game("b", "a", "2-0")], "", "game 2 has the result '2-0'"),
        ([game("a", "b", "1-0").replace(" 1-0", " 0-1")], "", "1-0 in its tag, but 0-1 after its moves"),
        ([game("a", "b", "1-0").replace("Black", "Red")], "", "needs two players"),
        ([game("a", "b", "1-0", GameType=21)], "", "is PDN"),
        ([game("a", "b", "1-0")] * 2, "", "no two finished games with swapped colours"),
        (match() + match(names="ab"), "", "linked by games"),
        (match(), "--player nwe", "did you mean 'new'"),
        (match(), "--opponent old", "goes with --player"),
        (match(), "--player old --opponent OLD", "the same engine"),
        (round_robin(), "--sprt 0,5", "choose --player and --opponent"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_rated_is_refused(content, options, message, elo):
    assert message in elo(content, *options.split(), code=2)


@pytest.mark.parametrize("limit", ["MAX_GAMES", "MAX_BYTES", "MAX_GAME_LENGTH", "MAX_ENGINES"])
def test_a_file_past_a_limit_is_refused(limit, elo, monkeypatch):
    monkeypatch.setattr(pgn_ratings if limit == "MAX_ENGINES" else pgn_results, limit, 2)
    assert "limit" in elo(round_robin(), code=2)


@pytest.mark.parametrize("name", ["kalah", "checkers"])
def test_our_own_games_give_the_block_of_their_match(name, cli):
    played = cli("match", name, "tuned", "start", "--depth=1", "--pairs=20", "--workers=1", "--out=m", "--json")[1]
    (games,) = set(Path("m").glob("games.*")) - {Path("m/games.csv")}
    block = json.loads(played)["block"]
    assert json.loads(cli("elo", games, "--json")[1])["block"] == block.replace("Conf  | D=1\n", "")
    assert "Conf  | D=1\n" in block
    assert block in cli("report", "m")[1]
    assert block in Path("m/report.md").read_text()
