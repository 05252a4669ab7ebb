"""How every command answers: results on stdout, errors on stderr, and the exit code."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import wraps
from pkgutil import resolve_name
from typing import Any, Protocol

from plytune.cli import options
from plytune.cli.interrupts import EXIT_INTERRUPT, say_interrupted
from plytune.engines.support.errors import Failure, InputError
from plytune.progress import never_silent

EXIT_FAILURE, EXIT_MISTAKE = 1, 2


class Answer(Protocol):
    """A command's result, as a table for --json and as text."""

    def table(self) -> Mapping[str, object]: ...
    def text(self) -> str: ...


class Terminal:
    """A dialogue on stdin and stdout, also while a user's own printing is sent to stderr."""

    def __init__(self) -> None:
        self._out = sys.stdout

    def show(self, text: str) -> None:
        print(text, file=self._out, flush=True)

    def ask(self, prompt: str) -> str:
        with redirect_stdout(self._out):
            return input(prompt)


def answer(as_json: bool, result: Answer) -> None:
    print(json.dumps(result.table()) if as_json else result.text())


def calling(function: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Make a command of a declaration whose parameters are those of a function in `plytune.api`, as in "games:perft".

    The function is imported only when the command runs.
    """

    def command_of(declaration: Callable[..., None]) -> Callable[..., None]:
        @wraps(declaration)
        def command(as_json: bool, **arguments: Any) -> None:
            given = {name: value for name, value in arguments.items() if value is not None}
            if "settings" in given:
                given["settings"] = options.settings(given["settings"])
            answer(as_json, resolve_name(f"plytune.api.{function}")(**given))

        return command

    return command_of


def with_exit_codes(command: Callable[..., None], is_watched: bool = True) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            with never_silent(is_watched and not arguments.get("watch")):
                command(**arguments)
        except BrokenPipeError:
            raise  # Typer ends quietly
        except (InputError, Failure, OSError) as error:
            print(f"Error: {error}", *getattr(error, "__notes__", []), sep="\n", file=sys.stderr)
            sys.exit(EXIT_MISTAKE if isinstance(error, InputError) else EXIT_FAILURE)
        except KeyboardInterrupt as interrupt:
            say_interrupted(str(interrupt))
            sys.exit(EXIT_INTERRUPT)

    return run
