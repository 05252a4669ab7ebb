"""Runs, matches and tournaments that start from a book."""

import json

import pytest

from contest_support import round_robin
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.tournament import begin_round_robins
from support import shared_file

SMALL = ["--games=240", "--depth=1", "--set=verdict.pairs=100", "--set=verdict.checkpoints=0"]


def starts(cli, games):
    return {game["start"] for game in json.loads(cli("replay", "run", games, "--json")[1])["games"]}


def test_tuning_and_the_verdict_each_keep_to_their_half_of_the_ballots(cli, tmp_path, caplog):
    book = tmp_path / "ballots.txt"
    book.write_bytes(shared_file("games/checkers_ballots.txt").read_bytes())
    openings = load_config("checkers", {"match.book": book}).openings
    assert cli("tune", "checkers", *SMALL, f"--set=match.book={book}", "--workers=2", "--out=run")[0] == 0
    assert f"it has {len(openings.measuring)} openings for measuring, and 100 pairs" in caplog.text
    assert starts(cli, "1-240") <= set(openings.tuning)
    in_verdict = starts(cli, "verdict")
    assert in_verdict <= set(openings.measuring)
    assert len(in_verdict) > 60
    assert not set(openings.measuring) & set(openings.tuning)

    book.unlink()
    assert cli("rerun", "run", "--workers=1")[0] == 0
    cli("replay", "run", "all", "--out=games.pdn")
    found = json.loads(cli("book", "checkers", "games.pdn", "--json")[1])
    assert found["games"] == 440
    assert found["problems"] == []


def test_own_terms_and_users_agents_start_from_the_book_too(cli, tmp_path):
    (tmp_path / "book.txt").write_text("11-15 23-19\n9-13 22-18\n")
    halves = load_config("checkers", {"match.book": tmp_path / "book.txt"}).openings
    (tmp_path / "mine.py").write_text("def features(position):\n    return {'corner': position.board[0][7] == 'b'}")
    changes = ["--set=match.book=book.txt", "--set=search.depth=1", "--set=match.max_plies=12", "--workers=1"]
    own = ["--set=game.terms_file=mine.py", "--set=weights.corner=0", "--set=optimizer=auto", "--games=32"]
    assert (
        cli("tune", "checkers", *changes, *own, "--set=verdict.pairs=2", "--set=verdict.checkpoints=0", "--out=run")[0]
        == 0
    )
    assert starts(cli, "verdict") == set(halves.measuring)

    assert cli("tournament", "checkers", "tuned", "random", "sample", "--pairs=1", *changes, "--out=cup")[0] == 0
    assert (tmp_path / "cup/games.pdn").read_text().count(f'[FEN "{halves.measuring[0]}"]') == 6


@pytest.mark.parametrize(("player", "pairs", "openings"), [("start", 4, None), ("start", 5, 4), ("tuned", 4, 3)])
def test_a_tournament_warns_of_a_small_book_before_it_plays(player, pairs, openings, tmp_path, caplog):
    (tmp_path / "book.txt").write_text("11-15 22-18\n9-13 22-18\n10-14 24-20\n12-16 21-17")
    contest = round_robin("checkers", player, "random", pairs=pairs, settings={"match.book": tmp_path / "book.txt"})
    begin_round_robins("tournament", [contest], tmp_path / "cup")
    assert caplog.text.count("The book is small") == bool(openings)
    assert not openings or f"it has {openings} openings for measuring, and {pairs} pairs" in caplog.text


@pytest.mark.parametrize(("text", "message"), [(None, "cannot read"), ("11-15\n", "at least two different openings")])
def test_a_bad_book_stops_the_command(text, message, cli, tmp_path):
    if text:
        (tmp_path / "book.txt").write_text(text)
    code, _, error = cli("tune", "checkers", "--set=match.book=book.txt")
    assert code == 2
    assert message in error
    assert not (tmp_path / "runs").exists()
