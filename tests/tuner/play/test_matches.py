"""A match that measures a winner does not replay the games that chose it."""

import sqlite3
from contextlib import closing


def test_each_kind_of_contest_has_its_own_openings_and_repeats_them(cli, tmp_path):
    def openings(command, folder):
        words = f"{command} kalah tuned start --depth 1 --pairs 10 --workers 1 --out {folder}"
        assert cli(*words.split())[0] == 0
        with closing(sqlite3.connect(tmp_path / folder / "run.sqlite")) as database:
            return set(database.execute("SELECT start_key FROM games"))

    test, tournament = openings("match --sprt 0,5", "test"), openings("tournament", "tournament")
    match = openings("match", "match")
    assert len(test | tournament | match) == 30
    assert openings("match --sprt 0,5", "test-again") == test
    assert openings("match", "match-again") == match
