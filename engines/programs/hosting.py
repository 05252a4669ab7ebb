"""What the hosts of entrants' Python modules share. A host is a process that runs one module for one game."""

import os
import random
import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TextIO

MAX_TEXT = 1000
RAISED = "raised "  # begins the text of a crash


def claim_stdin() -> TextIO:
    """Return standard input, for the host alone. Whatever else reads it from now on finds it empty."""
    questions = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return questions


def load_module(path: Path, function: str) -> ModuleType:
    """Run an entrant's file, which must define this function."""
    sys.path.insert(0, str(path.parent))  # for the files that it imports
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    random.seed(int(os.environ["PLYTUNE_SEED"]))
    spec = spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    if not callable(getattr(module, function, None)):
        raise AttributeError(f"{path.name} has no function {function}")
    return module


def crash_text(error: BaseException, path: Path) -> str:
    """An exception on one line, with its place in the entrant's files. The way there is printed to stderr."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if path.parent in Path(frame.filename).parents]
    own = [frame for frame in own if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    print("".join(traceback.format_list(own)).replace(f"{path.parent}/", ""), end="", file=sys.stderr, flush=True)
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{RAISED}{type(error).__name__}: {' '.join(str(error)[:MAX_TEXT].split())}{place}"
