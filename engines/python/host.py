"""Hosts an entrant's module for a user's game, and speaks UGI for it: python host.py RULES FILE

RULES is a file in the temporary folder, where the referee has put its own rules. FILE defines choose_move.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from plytune.engines.programs.hosting import claim_stdin, crash_text, load_module
from plytune.engines.python.ugi import claim_stdout, serve
from plytune.engines.ugi.rules import SharedRules


class TimedModule:
    """A module's `choose_move`, whose time is what is left once the game has been replayed for it."""

    def __init__(self, start: Callable[[], Any], choose_move: Callable[..., Any]) -> None:
        self._start, self._choose_move = start, choose_move
        self._asked = 0.0

    def start(self) -> Any:
        self._asked = time.monotonic()
        return self._start()

    def choose_move(self, position: Any, seconds: float) -> Any:
        questions, sys.stdin = sys.stdin, sys.__stdin__
        try:
            return self._choose_move(position, max(0.0, seconds - (time.monotonic() - self._asked)))
        finally:
            sys.stdin = questions
            sys.stderr.flush()


def host(rules: SharedRules, path: Path) -> None:
    questions = claim_stdin()
    claim_stdout()
    with rules.running():
        functions = dict(rules.plain_functions())
        sys.modules.update(rules.modules())  # so that the module's classes are those of the positions it gets
        module = load_module(path, "choose_move")
        timed = TimedModule(functions["start"], module.choose_move)
        name, author = (str(getattr(module, key, "")) for key in ("NAME", "AUTHOR"))
        sys.stdin = questions
        serve(SimpleNamespace(**functions | {"start": timed.start}), timed.choose_move, name, author)


if __name__ == "__main__":
    rules_file, file = Path(os.environ["TMPDIR"], sys.argv[1]), Path(sys.argv[2]).resolve()
    try:
        host(pickle.loads(rules_file.read_bytes()), file)
    except BaseException as error:
        print(file=sys.stderr)  # the module may have left a line unfinished
        sys.exit(crash_text(error, file))
