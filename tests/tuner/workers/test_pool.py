"""Real worker processes that die, freeze and hang."""

import signal
from types import SimpleNamespace

import pytest

from faulty_jobs import BAD_GAME, GAMES, complain, die, freeze, hang, play, ready, take_long
from plytune.engines.support.errors import Failure, InputError
from plytune.tuner.workers import pool
from plytune.tuner.workers.local import LocalBackend, LocalWorker
from plytune.tuner.workers.pool import Pace


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(pool, "CHECK_SECONDS", 0.05)
    monkeypatch.setattr(pool, "TRIES", 3)


@pytest.fixture
def record(tmp_path):
    return tmp_path / "tries"


@pytest.mark.parametrize(("fault", "words"), [(die, "was killed by SIGKILL"), (freeze, "was stopped by a signal")])
def test_a_lost_worker_is_replaced_and_every_game_comes_back_once(fault, words, record, caplog):
    assert play(LocalBackend(1), fault, 2, record) == list(range(GAMES))
    assert caplog.messages == [f"Going on after a worker {words}."] * 2


def test_a_hung_worker_is_replaced(record, monkeypatch, caplog):
    monkeypatch.setattr(pool, "MIN_TIMEOUT_SECONDS", 0.5)
    assert play(LocalBackend(2), hang, 1, record) == list(range(GAMES))
    assert "gave no answer" in caplog.text


def test_a_game_that_is_merely_long_gets_more_time_until_it_finishes(record, monkeypatch):
    monkeypatch.setattr(pool, "MIN_TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(pool, "TRIES", 9)
    assert play(LocalBackend(1), take_long, 99, record) == list(range(GAMES))
    assert len(record.read_text()) > 1


def test_the_timeout_follows_the_slowest_game_and_has_no_end_before_the_first():
    pace = Pace()
    assert pace.timeout(1) == float("inf")
    pace.record(SimpleNamespace(size=1000), None, 0.25)
    assert pace.timeout(1000) == 10
    pace.record(SimpleNamespace(size=1), None, 300)
    for _ in range(50):
        pace.record(SimpleNamespace(size=1), None, 1)
    assert pace.timeout(1) == 6000


def test_a_game_that_always_kills_its_worker_is_named(record):
    with pytest.raises(Failure, match=f"game {BAD_GAME} was tried 3 times .* killed by SIGKILL"):
        play(LocalBackend(2), die, 99, record)
    assert record.read_text() == "..."


def test_an_error_in_a_game_arrives_as_it_is_and_is_not_tried_again(record):
    with pytest.raises(InputError, match=r"^line 3 of the game is wrong$"):
        play(LocalBackend(1), complain, 99, record)
    assert record.read_text() == "."


@pytest.mark.parametrize(("prepare", "message"), [(die, "as far as its first game"), (complain, "line 3")])
def test_workers_that_cannot_start_end_the_work(prepare, message, record):
    with pytest.raises((Failure, InputError), match=message):
        play(LocalBackend(1), ready, 0, record, prepare)


def test_a_worker_that_is_interrupted_as_it_starts_is_closed(monkeypatch):
    started, start = [], LocalWorker._start

    def interrupted(worker):
        signal.raise_signal(signal.SIGINT)
        start(worker)
        started.append(worker._process)

    monkeypatch.setattr(LocalWorker, "_start", interrupted)
    with pytest.raises(KeyboardInterrupt):
        LocalWorker()
    assert started[0].exitcode == -signal.SIGKILL
