"""Hosts an entrant's module for a user's game, and speaks UGI for it: python host.py RULES FILE

RULES is a file in the temporary folder, where the referee has put its own rules. FILE defines choose_move.
"""

import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from plytune.engines.programs.hosting import claim_stdin, crash_text, load_module
from plytune.engines.python.ugi import claim_stdout, serve
from plytune.engines.ugi.rules import SharedRules


def host(rules: SharedRules, path: Path) -> None:
    questions = claim_stdin()
    claim_stdout()

    def choose_move(position: Any, seconds: float) -> Any:
        sys.stdin = sys.__stdin__  # so that the module's input() takes no command
        try:
            return module.choose_move(position, seconds)
        finally:
            sys.stderr.flush()

    with rules.running():
        functions = SimpleNamespace(**rules.plain_functions())
        sys.modules.update(rules.modules())  # so that the module's classes are those of the positions it gets
        module = load_module(path, "choose_move")
        name, author = (str(getattr(module, key, "")) for key in ("NAME", "AUTHOR"))
        sys.stdin = questions  # which `serve` takes up at once
        serve(functions, choose_move, name, author, rules.players)


if __name__ == "__main__":
    rules_file, file = Path(os.environ["TMPDIR"], sys.argv[1]), Path(sys.argv[2]).resolve()
    try:
        host(pickle.loads(rules_file.read_bytes()), file)
    except BaseException as error:
        print(file=sys.stderr)  # the module may have left a line unfinished
        sys.exit(crash_text(error, file))
