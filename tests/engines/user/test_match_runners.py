"""A match that a user's command plays."""

import json
import sys

import pytest

from own_games import EXAMPLES


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import sys; print('broken', file=sys.stderr); sys.exit(4)", "ended with exit code 4\n    broken"),
        ("print('win')", "printed 'win' last, but must print 1 if"),
        ("import time; time.sleep(60)", "did not end in 1 s"),
    ],
)
def test_a_command_that_fails_is_never_a_draw(script, message, cli):
    command = f"--set=game.command={json.dumps([sys.executable, '-c', script])}"
    code, _, error = cli("check", EXAMPLES / "command/config.toml", command, "--set=game.hang_seconds=1")
    assert code == 2, error
    assert message in error
    assert "with seed" in error
