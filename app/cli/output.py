"""How every command answers: results on stdout, errors on stderr, and the exit code."""

import json
import os
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import wraps
from typing import TypeVar

from plytune.engines.errors import Failure, InputError

T = TypeVar("T")
EXIT_FAILURE, EXIT_MISTAKE, EXIT_INTERRUPT = 1, 2, 130


def answer(as_json: bool, table: Mapping[str, object], *lines: str) -> None:
    print(json.dumps(table) if as_json else "\n".join(lines))


def ending_plainly(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: object) -> None:
        try:
            command(**options)
        except BrokenPipeError:
            raise  # Typer ends quietly
        except (InputError, Failure, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(EXIT_MISTAKE if isinstance(error, InputError) else EXIT_FAILURE)
        except KeyboardInterrupt as interrupt:
            print(f"Interrupted. {interrupt}", file=sys.stderr)
            sys.exit(EXIT_INTERRUPT)

    return run


def interruptibly(work: Callable[[], T]) -> T:
    """Compiled code cannot hear Ctrl-C, so it runs on another thread while this one listens."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(EXIT_INTERRUPT)  # an orderly exit would unload the code that the thread is running
