"""Hosts one checkers module for plytune, in lines of JSON: python host.py FILE

The first line asks for the module to be loaded, and each later one holds the arguments of makeMove. The answer is
{"value": ...}, {"crash": TEXT} or {"unreadable": TEXT}. What the module prints goes to stderr.
"""

import json
import os
import reprlib
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from plytune.engines.programs.hosting import MAX_TEXT, claim_stdin, crash_text, load_module

MAX_ANSWER = 50_000


def optional_text(module: ModuleType, function: str) -> str:
    """What `nickname` or `introduce` returns, or "" if it is missing or broken, since that must not lose a game."""
    try:
        return str(getattr(module, function)() or "")[:MAX_TEXT]
    except Exception:
        return ""


def move_answer(reply: object) -> dict[str, object]:
    if reply is None:
        return {"value": None}
    if isinstance(reply, list | tuple) and len(reply) == 3:
        value = [reply[0], *("" if text is None else str(text)[:MAX_TEXT] for text in reply[1:])]
        try:
            if len(json.dumps(value)) <= MAX_ANSWER:
                return {"value": value}
        except (TypeError, ValueError, RecursionError):
            pass
    return {"unreadable": reprlib.repr(reply)[:MAX_TEXT]}


def serve(path: Path) -> None:
    # Our own pipes move out of the module's way, so that nothing it prints or reads can disturb them.
    questions, answers = claim_stdin(), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = printing = os.fdopen(1, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)

    module = None
    answer: dict[str, object]
    for question in questions:
        try:
            if module:
                answer = move_answer(module.makeMove(*json.loads(question)))
            else:
                module = load_module(path, "makeMove")
                answer = {"value": [optional_text(module, "nickname"), optional_text(module, "introduce")]}
        except BaseException as error:
            answer = {"crash": crash_text(error, path)}
        with suppress(OSError, ValueError):  # the module may have closed it
            printing.flush()
        print("\nanswer", json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]).resolve())
