"""A match that a user's command plays."""

import json
import sys

import pytest

from own_games import EXAMPLES
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import sys; print('broken', file=sys.stderr); sys.exit(4)", "ended with exit code 4\n    broken"),
        ("print('win')", "printed 'win' last, but must print 1 if"),
        ("print(0, 1)", "printed '0 1' last, but must print 1 if"),
        ("import time; time.sleep(60)", "did not end in 1 s"),
    ],
)
def test_a_command_that_fails_is_never_a_draw(script, message, cli):
    command = f"--set=game.command={json.dumps([sys.executable, '-c', script])}"
    code, _, error = cli("check", EXAMPLES / "command/config.toml", command, "--set=game.hang_seconds=1")
    assert code == 2, error
    assert message in error
    assert "with seed" in error


def runner_of(game):
    return load_config({"game": game, "weights": {"risk": {"start": 5, "min": 0, "max": 9}}}).game.rules


@pytest.mark.parametrize(
    ("players", "answer", "found"),
    [
        (1, "12.5", ([12.5], "")),
        (1, "-3, ['a', 'b']", ([-3], "a b")),
        (2, "'0-1'", ([-1, 1], "")),
        (2, "-0.0", ([0, 0], "")),
        (2, "0, 57", ([0, 0], "57")),
        (2, "0, 1", "a list of 2 numbers"),
        (2, "[3, 7]", ([3, 7], "")),
        (3, "[3, 7, 7], 'moves'", ([3, 7, 7], "moves")),
        (1, "float('nan')", "must return the score"),
        (1, "10**30", "must return the score"),
        (2, "10", "set PLAYERS = 1"),
        (3, "1", "a list of 3 numbers"),
        (3, "[1, 2]", "a list of 3 numbers"),
        (3, "[1, 2, None]", "a list of 3 numbers"),
    ],
)
def test_what_a_function_may_return(players, answer, found, tmp_path):
    (tmp_path / "game.py").write_text(f"PLAYERS = {players}\ndef play_game(*arguments): return {answer}\n")
    runner = runner_of({"name": "function", "file": str(tmp_path / "game.py")})
    if isinstance(found, str):
        with pytest.raises(InputError, match=found):
            runner.play([{"risk": 1}] * players, 1)
    else:
        assert runner.play([{"risk": 1}] * players, 1) == found


@pytest.mark.parametrize("players", [1, 2, 4])
def test_a_command_gets_and_gives_a_number_for_each_seat(players):
    script = "seed = input(); *values, name = input().split(); print(','.join(values), name, seed)"
    runner = runner_of({"name": "command", "command": [sys.executable, "-c", script], "players": players})
    values = [seat + 0.5 for seat in range(players)]
    assert runner.play([{"risk": value} for value in values], 7) == (values, "risk 7")
