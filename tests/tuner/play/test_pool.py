"""Outside agents go through the pool as every other player does."""

import os
import signal

import pytest

from contest_support import faulty_agent, noted_processes, played_games, round_robin, survivors
from plytune.tuner.workers import pool
from processes import start_plytune

# Only the games with the agent as player 2 are slow, so the first answer that the pool gets is a quick one.
SLOW_AS_SECOND = "time.sleep(0.3 * (sys.argv[1] == '2'))"


def test_a_long_game_within_its_limits_is_not_taken_for_a_hang(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(pool, "CHECK_SECONDS", 0.02)
    monkeypatch.setattr(pool, "MIN_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(pool, "TIMEOUT_FACTOR", 0)
    games = played_games(round_robin("kalah", faulty_agent(tmp_path, "kalah", SLOW_AS_SECOND), "start"), workers=2)
    assert [record.forfeited for record in games] == [False, False]
    assert "gave no answer" not in caplog.text


@pytest.mark.parametrize("workers", [[], ["--workers", 2]], ids=["by default", "on workers"])
def test_an_interrupt_leaves_no_process_and_no_folder_of_an_agent(tmp_path, workers):
    temporary, home = tmp_path / "temporary", tmp_path / "agent"
    temporary.mkdir()
    home.mkdir()
    agent = faulty_agent(home, "kalah", "time.sleep(600)")
    words = ["tournament", "kalah", agent, "start", "--time", 600_000, "--out", tmp_path / "out", *workers]
    with start_plytune(*words, env=os.environ | {"TMPDIR": str(temporary)}) as command:
        command.wait_until(lambda: len(noted_processes(home)) >= (6 if workers else 3))
        assert len(list(temporary.glob("plytune-agent-*"))) == (2 if workers else 1)
        command.process.send_signal(signal.SIGINT)
        assert command.end() == 130
    assert survivors(home) == []
    assert list(temporary.glob("plytune-agent-*")) == []


def test_an_outside_agent_meets_a_built_in_game_with_a_users_terms(tmp_path):
    (tmp_path / "terms.py").write_text("def features(position):\n    return {'mine': max(position.pits[0])}")
    settings = {"game.terms_file": str(tmp_path / "terms.py"), "weights.mine": 5}
    games = played_games(round_robin("kalah", "sample", "start", settings=settings))
    assert {record.ending for record in games} <= {"decisive", "draw"}
    assert [record.names for record in games] == [("sample", "start"), ("start", "sample")]
