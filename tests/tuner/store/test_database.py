"""A store is whole wherever it is copied, whoever reads it, and whenever its run stops."""

import errno
import fcntl
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference
from plytune.tuner.store import database
from plytune.tuner.store.database import Writer, connect_to_read, creating
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import RoundKind
from support import AS_ANY_USER, PLYTUNE, new_run

KILLED_WRITER = "import os, sqlite3, sys; (db := sqlite3.connect(sys.argv[1])).executescript(sys.argv[2]); os._exit(0)"
VERDICT_IN_THE_LOG = """
CREATE TABLE kept AS SELECT * FROM rounds WHERE kind = 'verdict'; DELETE FROM rounds WHERE kind = 'verdict';
PRAGMA journal_mode = WAL; INSERT INTO rounds SELECT * FROM kept; DROP TABLE kept
"""
HALF_A_COMMIT = "PRAGMA cache_size = 1; BEGIN; DELETE FROM run; UPDATE games SET moves = zeroblob(999)"


def killed_copy(run, path, script):
    shutil.copytree(run, path)
    subprocess.run([sys.executable, "-c", KILLED_WRITER, path / "run.sqlite", script], check=True)
    (path / "run.sqlite-shm").unlink(missing_ok=True)
    return RunFolder(path)


def store_alone(folder, path):
    assert [file.name for file in folder.path.glob("*run.sqlite*")] == ["run.sqlite"]
    assert folder.store_file.read_bytes()[18:20] == b"\1\1"  # the header asks for no write-ahead log
    path.mkdir()
    shutil.copy(folder.store_file, path)
    return RunFolder(path)


def test_a_reader_that_outlasts_a_run_keeps_its_snapshot_and_the_store_is_whole(small_config, finished_run, tmp_path):
    folder, readers = new_run(small_config, {}, tmp_path / "run"), []
    folder.store_file.chmod(0o640)
    with ExitStack() as stack:

        def begin_reading(status):
            if status.done > 100 and not readers:
                readers.append(
                    (
                        reader := stack.enter_context(folder.reading()),
                        list(reader.finished_rounds(RoundKind.GENERATION)),
                    )
                )

        play_job(folder, workers=1, progress=begin_reading)
        copy = store_alone(folder, tmp_path / "copy")
        reader, seen = readers[0]
        assert list(reader.finished_rounds(RoundKind.GENERATION)) == seen
    assert first_difference(RunFolder(finished_run), copy) is None
    assert (copy.state().score, copy.store_file.stat().st_mode & 0o777) == (
        RunFolder(finished_run).final_score(),
        0o640,
    )


@pytest.mark.parametrize("with_reader", [False, True])
def test_resume_merges_a_write_ahead_log(finished_run, tmp_path, with_reader):
    folder = killed_copy(finished_run, tmp_path / "run", VERDICT_IN_THE_LOG)
    with ExitStack() as stack:
        if with_reader:
            stack.enter_context(folder.reading())
        play_job(folder, workers=1, progress=pytest.fail)
        assert store_alone(folder, tmp_path / "copy").state() == RunFolder(finished_run).state()


@pytest.mark.parametrize("script", [VERDICT_IN_THE_LOG, HALF_A_COMMIT], ids=["log", "journal"])
def test_a_killed_run_is_read_in_a_read_only_folder(finished_run, tmp_path, script):
    folder = killed_copy(finished_run, tmp_path / "run", script)
    subprocess.run(["chmod", "-R", "a-w", folder.path], check=True)
    exported = subprocess.run([*AS_ANY_USER, *PLYTUNE, "export", folder.path], capture_output=True, text=True)
    assert exported.stdout == (finished_run / "weights.json").read_text(), exported.stderr


@pytest.fixture
def numbers(tmp_path):
    with creating(tmp_path / "numbers") as new:
        new.execute("CREATE TABLE numbers (n)")
    return tmp_path / "numbers"


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(database, "time", clock := SimpleNamespace(now=0.0))
    clock.monotonic = lambda: clock.now
    return clock


def insert(number):
    return "INSERT INTO numbers VALUES (?)", [(number,)]


def committed(path):
    with closing(connect_to_read(path)) as reader:
        return [number for (number,) in reader.execute("SELECT n FROM numbers")]


def test_slow_changes_are_each_committed_and_fast_ones_once_a_second(numbers, clock):
    writer = Writer(numbers)
    for number in range(50):
        writer.write(insert(number))
    assert committed(numbers) == list(range(11))
    clock.now += 1
    writer.write(insert(50))
    assert committed(numbers) == list(range(51))
    writer.close(interrupted=False)


def test_a_slow_reader_puts_commits_off_for_ten_seconds_and_shuts_no_other_reader_out(numbers, clock):
    writer = Writer(numbers)
    with closing(connect_to_read(numbers)):
        writer.write(insert(1))
        assert committed(numbers) == []
        clock.now += 11
        writer.write(insert(2))
        assert committed(numbers) == [1, 2]
        writer.write(insert(3))
        assert committed(numbers) == [1, 2, 3]
    writer.close(interrupted=False)


def test_an_error_keeps_every_whole_change_and_no_half(numbers, clock):
    writer = Writer(numbers)
    for number in range(20):
        writer.write(insert(number))
    with pytest.raises(sqlite3.OperationalError):
        writer.write(insert(20), ("INSERT INTO missing VALUES (?)", [(1,)]))
    writer.close(interrupted=True)
    assert committed(numbers) == list(range(20))


def test_a_file_system_without_locks_is_refused_with_the_reason(cli, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr(fcntl, "lockf", no_locks)
    code, _, error = cli("tune", "kalah", "--out", "run")
    assert (code, "the file system of run cannot lock files (No locks available)" in error) == (2, True)
