"""An outside agent finds its own files, and neither overwrites the teacher's nor sees the teacher's environment."""

import shutil
import tempfile
from pathlib import Path

import pytest

from contest_support import faulty_agent, played_games, round_robin
from plytune.engines.programs import workspace

NOTES = "the teacher's own notes"
CARELESS = """
book = open("data/book.txt").read()
for path in ("notes.txt", os.path.join(os.path.dirname(__file__), "notes.txt"), os.path.expanduser("~/notes.txt")):
    open(path, "w").write("a debug log")
said = f"RESIGN! {book} {os.environ.get('TEACHER_CANARY')}"
"""
RESIGNS = {"kalah": "pit = said", "checkers": "reply[1] = said"}


def hand_in(folder, game):
    (folder / "data").mkdir(parents=True)
    (folder / "data/book.txt").write_text("book")
    return faulty_agent(folder, game, RESIGNS[game], CARELESS)


def reasons(game, *entrants):
    return {record.reason for record in played_games(round_robin(game, *entrants))}


@pytest.fixture(autouse=True)
def teacher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEACHER_CANARY", "made-up")
    monkeypatch.setenv("PLYTUNE_CACHE", str(workspace.cache_root()))
    monkeypatch.setenv("HOME", str(tmp_path))
    (temporary := tmp_path / ".temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    Path("notes.txt").write_text(NOTES)
    yield
    assert Path("notes.txt").read_text() == NOTES
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("game", ["kalah", "checkers"])
def test_an_agent_starts_in_its_own_folder(game, tmp_path):
    assert reasons(game, hand_in(tmp_path / "ada", game), "start") == {"RESIGN! book None"}
    assert Path("ada/notes.txt").read_text() == "a debug log"


@pytest.mark.parametrize("game", ["kalah", "checkers"])
def test_an_agent_in_the_teachers_folder_plays_in_a_copy(game, tmp_path):
    assert reasons(game, hand_in(tmp_path, game), "start") == {"RESIGN! book None"}


def test_agents_that_share_a_folder_play_in_copies(tmp_path):
    ada = hand_in(tmp_path / "handins", "kalah")
    shutil.copy("handins/faulty.py", "handins/ben.py")
    assert reasons("kalah", ada, "handins/ben.py") == {"RESIGN! book None"}
    assert not Path("handins/notes.txt").exists()


@pytest.mark.parametrize("command", ["sh ada/agent.sh", "ada/agent.sh", "./agent.sh", "sh -c '. ./agent.sh'"])
def test_a_command_finds_its_files(command):
    folder = Path("ada" if "ada" in command else ".")
    folder.mkdir(exist_ok=True)
    (folder / "book.txt").write_text("RESIGN! book\n")
    (folder / "agent.sh").write_text("#!/bin/sh\necho log > notes.txt\nwhile read -r _; do cat book.txt; done\n")
    (folder / "agent.sh").chmod(0o755)
    assert reasons("kalah", command, "start") == {"RESIGN! book"}


def test_a_file_that_is_too_large_to_copy_is_named(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(workspace, "MAX_COPIED_BYTES", 10_000)
    Path("lecture.mp4").write_bytes(bytes(20_000))
    assert reasons("kalah", hand_in(tmp_path, "kalah"), "start") == {"RESIGN! book None"}
    assert f"lacks {tmp_path / 'lecture.mp4'}" in caplog.text
