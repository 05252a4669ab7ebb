"""Stores that are damaged, newer, or left in the middle of a change."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

PAGE = 4096
KILLED_WRITER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript(sys.argv[2])
os._exit(0)
"""


@pytest.fixture
def store(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "run") / "run.sqlite"


def overwriting(place, new):
    def damage(store):
        content = bytearray(store.read_bytes())
        content[place(content) : place(content) + len(new)] = new
        store.write_bytes(content)

    return damage


def changing(script):
    def damage(store):
        with closing(sqlite3.connect(store)) as database:
            database.executescript(script)

    return damage


def killed_after(script):
    return lambda store: subprocess.run([sys.executable, "-c", KILLED_WRITER, store, script], check=True)


DAMAGE = {
    "empty": lambda store: store.write_bytes(b""),
    "text": lambda store: store.write_bytes(b"not a database" * 99),
    "cut short": lambda store: store.write_bytes(store.read_bytes()[: -3 * PAGE]),
    "a page of zeros": overwriting(lambda content: len(content) - 2 * PAGE, bytes(PAGE)),
    "no games": changing("DROP TABLE games"),
    "no config": changing("DELETE FROM run WHERE key = 'config'"),
    "broken JSON": changing("UPDATE candidates SET genes = '[1,' WHERE round = 1"),
}


@pytest.mark.parametrize("command", ["resume", "report"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_named_and_left_as_it_is(store, damage, command, cli):
    DAMAGE[damage](store)
    before = store.read_bytes()
    code, _, error = cli(command, store.parent)
    assert (code, f"{store} is damaged" in error) == (2, True)
    assert store.read_bytes() == before


@pytest.mark.parametrize("command", ["resume", "report", "export", "rerun", "credit"])
def test_a_newer_store_is_left_as_it_is_even_with_a_log_beside_it(store, command, cli):
    killed_after("PRAGMA journal_mode = WAL; PRAGMA user_version = 4")(store)
    files = [store, store.with_name("run.sqlite-wal")]
    before = [file.read_bytes() for file in files]
    code, _, error = cli(command, store.parent)
    assert (code, "newer plytune: it has format 4" in error) == (2, True)
    assert [file.read_bytes() for file in files] == before


def test_a_store_left_with_half_a_change_can_be_read(store, cli):
    whole = cli("export", store.parent)
    killed_after("PRAGMA cache_size = 1; BEGIN; DELETE FROM run; UPDATE games SET moves = zeroblob(999)")(store)
    assert store.with_name("run.sqlite-journal").exists()
    assert cli("export", store.parent) == whole


def test_a_run_that_is_refused_keeps_every_byte(store, cli):
    changing("UPDATE candidates SET genes = '[1]' WHERE round = 9 AND slot = 1")(store)
    before = store.read_bytes()
    code, _, error = cli("resume", store.parent)
    assert (code, "It is unchanged" in error, "Continue with" in error) == (1, True, False)
    assert store.read_bytes() == before
