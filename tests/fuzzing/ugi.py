"""Both sides of UGI: the commands that our engines read, and the lines that our referee reads from any engine."""

import io
import re
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

from own_games import STICKS
from plytune.engines.driver.engine import RunningEngine
from plytune.engines.driver.options import declared_options
from plytune.engines.game.move_info import MoveInfo, packed, unpacked
from plytune.engines.python.ugi import serve
from plytune.engines.support.errors import InputError

FUNCTIONS = {}
exec(STICKS, FUNCTIONS)
RULES = SimpleNamespace(**FUNCTIONS)
REPLY = re.compile(r"id .*|option .*|ugiok|readyok|response \w+|info string .*|bestmove (?:[123]|pass|0000)")


def first_move(position, seconds, depth=None, nodes=None):
    assert (seconds, depth, nodes) != (None, None, None), "the search would never end"
    assert seconds is None or 0 <= seconds < 1e300
    return RULES.legal_moves(position)[0]


def check_commands(text):
    """Whatever it is told, an engine says only what the protocol allows, and is then still ready."""
    stdin, stdout = io.TextIOWrapper(io.BytesIO(f"{text}\nisready\n".encode())), io.StringIO()
    with patch("sys.stdin", stdin), patch("plytune.engines.python.ugi.claim_stdout", lambda: stdout):
        serve(RULES, first_move, "Sticks")
    replies = stdout.getvalue().splitlines()
    assert [reply for reply in replies if not REPLY.fullmatch(reply)] == []
    assert "quit" in text or replies[-1] == "readyok"


def check_engine_output(text):
    """An engine's options have names that can be set, and the figures of its search can be stored."""
    with suppress(InputError):
        for name, option in declared_options(text).items():
            assert name == option.name.lower()
            assert "\n" not in name + option.default
    found = RunningEngine(None, SimpleNamespace(output=text), 0, 0).last_search()
    assert found.score is None or found.mate is None
    info = MoveInfo(found.score, found.mate, found.depth, 0, found.nodes)
    assert unpacked(packed([info])) == [info]


CHECKS = {
    "ugi": (
        check_commands,
        [
            "ugi\nisready\nuginewgame\nposition startpos moves 1 2 3\ngo movetime 50\nquery p1turn\nquit",
            "position startpos moves 3 3 3 2 pass\nposition continue moves 1\ngo p1time 900 p2time 800 p1inc 5 p2inc 5",
            "position fen #17 moves 1\nquery result\nquery gameover\ngo infinite\nstop\ngo depth 3 nodes 100",
            f"go movetime {'9' * 400}\ngo p1time {'9' * 400}",
        ],
    ),
    "engine": (
        check_engine_output,
        [
            "id name A\noption name Hash Size type spin default 16 min 1 max 64\n"
            "option name Style type combo default Solid var Solid var Risky\noption name Rate type string default 0.5",
            "info depth 7 seldepth 9 multipv 1 score cp -31 nodes 5000 pv e2e4\ninfo score mate -3 upperbound\n"
            "info string depth 99\ninfo depth 8 multipv 2 score mate 4",
        ],
    ),
}
