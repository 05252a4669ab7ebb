"""Hosts one checkers module for plytune, in lines of JSON: python host.py FILE

The first line asks for the module to be loaded, and each later one holds the arguments of makeMove. The answer is
{"value": ...}, {"crash": TEXT} or {"unreadable": TEXT}. This script needs only the standard library.
"""

import json
import os
import random
import reprlib
import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

MAX_TEXT = 1000
MAX_ANSWER = 50_000


def load(path: Path) -> ModuleType:
    sys.path.insert(0, str(path.parent))  # for the files that it imports
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    random.seed(int(os.environ["PLYTUNE_SEED"]))
    spec = spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    if not callable(getattr(module, "makeMove", None)):
        raise AttributeError(f"{path.name} has no function makeMove")
    return module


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


def crash_text(error: BaseException, path: Path) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if path.parent in Path(frame.filename).parents]
    own = [frame for frame in own if frame.filename != __file__]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {str(error)[:MAX_TEXT]}{place}"


def serve(path: Path) -> None:
    # Our own pipes move out of the module's way, so that nothing it prints or reads can disturb them.
    questions, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)

    module = None
    answer: dict[str, object]
    for question in questions:
        try:
            if module:
                answer = move_answer(module.makeMove(*json.loads(question)))
            else:
                module = load(path)
                answer = {"value": [optional_text(module, "nickname"), optional_text(module, "introduce")]}
        except BaseException as error:
            answer = {"crash": crash_text(error, path)}
        print("\nanswer", json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]).resolve())
