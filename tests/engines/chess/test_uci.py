"""How a `uci:` player is started, and on which openings and terms it plays."""

import json
from collections import Counter
from pathlib import Path

import pytest
from scripted_engine import scripted_engine, short_match

from plytune.tuner.config.loading import load_config

NEEDS_FILE = "[ -f tables.dat ] || exit 3"


def answer(result):
    assert result[0] == 0, result[2]
    return json.loads(result[1])


def games(cli):
    return answer(cli("replay", "out", "all", "--json"))["games"]


@pytest.mark.parametrize(
    ("file", "needs", "player"),
    [
        ("engine", '[ "$1 $2" = "--uci a b" ] || exit 3', "uci:./engine --uci 'a b'@Bonus=6"),
        ("my engine", ":", "uci:./my engine"),
        ("home/main.sh", NEEDS_FILE, "uci:sh home/main.sh"),
        ("engine", NEEDS_FILE, "uci:./engine@dir=home"),
        ("home/main.sh", NEEDS_FILE, "uci:./main.sh --uci@Bonus=6,dir=home"),
    ],
)
def test_an_engine_has_arguments_and_a_folder_which_a_rerun_keeps(file, needs, player, cli, monkeypatch):
    Path("home").mkdir()
    Path("home/tables.dat").touch()
    scripted_engine(file, first=needs)
    assert answer(cli("match", "chess", f"new={player}", player, *short_match()))["forfeits"] == [0, 0]
    assert games(cli)[0]["names"] == ["new", player]
    monkeypatch.chdir("out")
    assert answer(cli("rerun", ".", "--workers=1", "--json"))["identical"]


def test_a_configs_engines_keep_their_arguments_and_folders(cli, monkeypatch):
    scripted_engine("engine", first=f'{NEEDS_FILE}; [ "$1" = --uci ] || exit 3')
    Path("home").mkdir()
    Path("home/tables.dat").touch()
    game = {"name": "uci", "engine": ["./engine", "--uci"], "engine_dir": "home"}
    table = {"game": game, "weights": {"Bonus": {}}, "verdict": {"opponent": "uci:./engine --uci@dir=home,nodes=9"}}
    stored, here = load_config(table).table(), Path.cwd()
    assert stored["verdict"]["opponent"] == f"uci:{here}/engine --uci@dir={here}/home,nodes=9"
    monkeypatch.chdir("home")
    config = load_config(stored)
    config.game.check_ready()
    config.opponent.check()
    assert config.table() == stored
    assert config.verdict.opponent_name.startswith("the engine engine --uci (with dir=")


@pytest.mark.parametrize(
    ("scores", "settings", "plies", "result"),
    [
        ("cp_900 cp_-900", [], 6, 1),
        ("cp_-900 mate_2", ["resign_moves=2"], 4, -1),
        ("cp_900 cp_-900", ["resign_moves=5"], 10, 1),  # at the very ply of the cap
        ("cp_5", ["draw_from_move=0", "draw_moves=1"], 2, 0),
        ("cp_5", ["draw_from_move=3", "draw_moves=1"], 6, 0),
    ],
)
def test_the_move_counts_of_adjudication_are_settings(scores, settings, plies, result, cli):
    engine = scripted_engine("engine", scores=scores)
    answer(cli("match", "chess", engine, engine, *short_match(10), *(f"--set=game.{one}" for one in settings)))
    game = games(cli)[0]
    assert game["ending"] == "adjudication"
    assert (len(game["moves"]), game["result"]) == (plies, result)


def test_syzygy_tables_end_a_drawn_game_before_its_first_move(cli):
    """The table is in Syzygy's format, with one value for each side to move: a draw."""
    Path("tables").mkdir()
    Path("tables/KNNvK.rtbw").write_bytes(bytes.fromhex("71e8235d 01 00 662222ee 8002 8002").ljust(80, b"\0"))
    Path("book.epd").write_text("8/8/8/4k3/8/8/8/KNN5 w - - 7 60\n8/8/8/3k4/8/8/8/KNN5 w - - 7 60\n")
    engine, settings = scripted_engine("engine"), ("--set=match.book=book.epd", "--set=game.syzygy=tables")
    answer(cli("match", "chess", engine, engine, *settings, *short_match()[2:]))
    assert [(game["moves"], game["result"], game["ending"]) for game in games(cli)] == [([], 0, "adjudication")] * 2


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_with_nothing_tuned_every_opening_of_the_book_has_its_turn(command, cli):
    Path("book.epd").write_text("".join(f"{file}k{7 - file}/8/8/8/8/8/P7/K7 w - -\n" for file in range(1, 7)))
    engine, settings = scripted_engine("engine", "a2a3"), ("--set=match.book=book.epd", "--set=match.max_plies=1")
    answer(cli(command, "chess", engine, "random", *settings, *short_match(pairs=12)[2:]))
    starts = [game["start"] for game in games(cli)[::2]]
    assert len(set(starts[:6])) == 6
    assert set(Counter(starts).values()) == {2}


@pytest.mark.parametrize(("player", "uses_all"), [("start@2", True), ("tuned@2", False)])
def test_tuned_weights_keep_to_the_half_of_the_book_that_tuning_never_sees(player, uses_all, cli):
    Path("book.txt").write_text("".join(f"{first} {second}\n" for first in (2, 3) for second in (8, 9, 10, 11)))
    book = load_config("kalah", {"match.book": "book.txt"}).openings
    answer(cli("match", "kalah", player, "start@1", "--set=match.book=book.txt", *short_match(pairs=8)[2:]))
    starts = {game["start"] for game in games(cli)}
    assert starts == {*book.tuning, *book.measuring} if uses_all else starts <= set(book.measuring)
