import io
import subprocess

import pytest

from support import PLYTUNE


@pytest.fixture
def agent(cli, monkeypatch):
    def run(*arguments, lines="move\n"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return cli("agent", *arguments)

    return run


def test_each_answer_arrives_while_the_input_is_still_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*PLYTUNE, "agent", "kalah", "2"], text=True, **pipes) as process:
        print("opponent 0\nmove", file=process.stdin, flush=True)
        assert 7 <= int(process.stdout.readline()) <= 12
        print("quit", file=process.stdin, flush=True)
        assert process.wait(timeout=60) == 0
        assert process.stdout.read() == ""


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ([], "Values at depth 8"),
        (["--depth", 3], "Values at depth 3"),
        (["--player", "start@2"], "Values at depth 2"),
        (["--player", "random"], "Choosing at random"),
        (["--set", "game.pits=3", "--set", "game.seeds=9"], "      (  9)(  9)(  9)  Player 1"),
    ],
)
def test_options(agent, options, shown):
    code, out, err = agent("kalah", 1, *options)
    assert code == 0
    assert 0 <= int(out) <= 5
    assert shown in err


def test_everything_can_go_to_stdout(agent):
    code, out, err = agent("kalah", 1, "--stdout", "--depth", 2)
    assert (code, err) == (0, "")
    assert "I choose pit" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["checkers", 1], "plays kalah, not checkers"),
        (["kalah", 3], "the player is 3, but must be 1 or 2"),
        (["kalah", 1, "--depth", 0], "--depth is 0, but must be from 1 to 64"),
        (["kalah", 1, "--player", "tunned"], "did you mean 'tuned'?"),
        (["kalah", 1, "--set", "game.pits=9"], "game.pits is 9"),
        (["kalah", 1, "--set", "search.depth=3"], "only game options"),
    ],
)
def test_mistakes(agent, arguments, message):
    code, out, err = agent(*arguments)
    assert (code, out) == (2, "")
    assert message in err
