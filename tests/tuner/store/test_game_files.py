"""The transcripts and logs that a job writes as its games end."""

import re
from pathlib import Path

import pytest
from scripted_engine import scripted_engine, short_match

import plytune
from plytune.engines.programs import conversation
from plytune.engines.programs.conversation import ON_STDERR, PRINTED, Conversation, log_text
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.outputs import is_as_written

PGN = Path("out/games.pgn")


class Stop(Exception):
    """Ends a job as a kill would, with no file written after it."""


def listed():
    return [int(number) for number in re.findall(r'\[Round "(\d+)"\]', PGN.read_text())]


@pytest.fixture
def begun(cli, monkeypatch):
    """The folder of a match of 12 games, none of which is played yet. Its games come one at a time."""
    monkeypatch.setattr("plytune.tuner.play.pool.batch_size", lambda *_: 1)
    with monkeypatch.context() as patch:
        patch.setattr("plytune.api.finishing.play", lambda *_, **__: None)
        cli("match", "chess", scripted_engine("engine"), "uci:./engine", *short_match(4, pairs=6))
    return Folder(Path("out"))


def play(folder, after_each_game):
    """Play a folder's job. The function is called with the number of games so far, whenever one has been stored."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("plytune.tuner.jobs.live_score.LiveScore.note", lambda _: "")
        play_job(folder, 1, progress=lambda status: after_each_game(status.done))


def play_until(folder, games):
    def stop(done):
        if done == games:
            raise Stop

    with pytest.raises(Stop):
        play(folder, stop)


def assert_complete(done):
    assert sorted(listed()) == list(range(1, done + 1))
    assert is_as_written(PGN)


@pytest.mark.parametrize("meanwhile", [str, lambda: plytune.load("out").write(), PGN.unlink])
def test_the_file_has_each_game_once_as_it_ends_also_after_a_stop(meanwhile, begun):
    play_until(begun, 3)
    assert_complete(3)
    meanwhile()
    play(begun, assert_complete)
    grown = PGN.read_text()
    plytune.load("out").write()
    assert PGN.read_text() == grown
    assert list(Path("out").glob("*.pgn")) == [PGN]


def test_a_game_that_a_kill_has_lost_leaves_the_file(begun):
    play_until(begun, 5)
    with begun.writing() as store:
        store.cut(2, {})
    play(begun, assert_complete)


def test_an_edit_during_play_is_set_aside(begun):
    def edit(done):
        assert_complete(done)
        if done == 4:
            PGN.write_text("my notes")

    play(begun, edit)
    assert Path("out/games-edited.pgn").read_text() == "my notes"


def said(game):
    """The lines of a game's log, without their times."""
    lines = Path(f"out/logs/{game}.log").read_text().splitlines()
    return [re.sub(r"^ *\d+\.\d{3} ", "", line) for line in lines]


def test_a_log_is_written_on_request(cli):
    new, old = scripted_engine("new") + "@Bonus=6", scripted_engine("old", each_move="echo thinking >&2")
    assert cli("match", "chess", new, old, *short_match(2), "--set=match.log=true")[0] == 0
    first, second = said("game-1"), said("game-2")
    assert first[0] == f"# Game 1, in which White is {new} and Black is {old}: tied by the referee"
    assert first[2:4] == ["White < uci", "White > option name Bonus type spin default 5 min 0 max 10"]
    assert [line for line in first if re.search("position|bestmove", line)] == [
        "White < position startpos",
        "White > bestmove e2e4",
        "Black < position startpos moves e2e4",
        "Black > bestmove e7e5",
    ]
    assert "Black ! thinking" in first
    assert second[2:4] == ["Black # before this game: setoption name Bonus value 6", "White < ucinewgame"]


def test_a_forfeited_game_always_has_its_log(cli):
    crashes_as_black = r"""[ $ply = 1 ] && { printf 'assertion \033[2Jfailed' >&2; exit 3; }"""
    players = scripted_engine("good"), scripted_engine("bad", each_move=crashes_as_black)
    assert cli("match", "chess", *players, *short_match(2))[0] == 0
    assert [file.name for file in Path("out/logs").iterdir()] == ["game-1.log"]
    assert "uci:./bad forfeits (crash): it ended with exit code 3" in said("game-1")[0]
    assert "Black ! assertion ?[2Jfailed" in said("game-1")


def test_the_game_that_stops_a_match_has_its_log(cli):
    engine = scripted_engine("engine", "e2e5")
    code, _, error = cli("match", "chess", engine, engine, *short_match(pairs=9))
    assert code == 1
    assert "out/logs/last-forfeit.log" in error
    assert "White > bestmove e2e5" in said("last-forfeit")


def test_an_entrants_forfeit_has_its_log(cli):
    assert cli("tournament", "kalah", "start@1", "sh -c 'read x; echo 99'", "--pairs=1", "--out=out")[0] == 0
    assert any(line.endswith("> 99") for line in said("game-2"))


def test_a_conversation_joins_its_pieces_and_keeps_to_its_limit(monkeypatch):
    monkeypatch.setattr(conversation, "MAX_BYTES", 16)
    talk = Conversation()
    for mark, data in ((PRINTED, b"x" * 40), (PRINTED, b"best"), (ON_STDERR, b"oops\n"), (PRINTED, b"move\r\n")):
        talk.add(mark, data)
    lines = [line[9:] for line in log_text({"White": talk.take()}).splitlines()]
    assert lines == ["White # the first 40 bytes are left out", "White ! oops", "White > bestmove"]
    assert talk.take() == []
