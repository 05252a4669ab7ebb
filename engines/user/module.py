"""A user's loaded Python file: its functions, and errors that tell the user where they went wrong."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from plytune.engines.support.errors import InputError, shorten

USER_ERRORS = (Exception, SystemExit)
FIRST_MOVER = "the player who moved first"
RESULT_RULE = f"1 if {FIRST_MOVER} has won, -1 if the other has, 0 for a draw"
COPY_HINT = (
    "plytune runs a copy of your file, with the modules beside it that it imports; "
    'list each other file as data = ["NAME"] in [game]'
)


def takes_seat(function: Callable[..., Any] | None, place: int = 1) -> bool:
    """Whether a function's parameter at this place is for a seat: it has that name, or else no default."""
    if function is None:
        return False
    try:
        parameters = list(inspect.signature(function).parameters.values())[place : place + 1]
    except ValueError:  # it is not written in Python
        return False
    return any(
        one.kind <= one.POSITIONAL_OR_KEYWORD and (one.name == "seat" or one.default is one.empty) for one in parameters
    )


class UserModule:
    set_up_advice = "For a random set-up, write start(random), and draw only from that parameter"
    players_advice = "write a line such as PLAYERS = 1"

    def __init__(self, module: ModuleType, file: Path) -> None:
        """The user's other modules lie in the folder of `file`, or below it."""
        self.module, self.name, self._folder = module, file.name, file.parent
        self.position_type: type | None = None  # if the methods of a position stand in for functions

    @property
    def folder(self) -> Path:
        return self._folder

    def running(self) -> AbstractContextManager[None]:
        """A context that must be entered while the user's functions are called."""
        return nullcontext()

    def function(self, name: str) -> Callable[..., Any] | None:
        found = getattr(self.module, name, None)
        if not callable(found) and self.position_type:
            found = getattr(self.position_type, name, None)
        return found if callable(found) else None

    def needed(self, signature: str) -> Callable[..., Any]:
        found = self.function(signature.partition("(")[0])
        if found is None:
            raise InputError(f"{self.name} must define {signature}")
        return found

    def blame(self, error: BaseException, called: Callable[..., Any] | None = None) -> InputError:
        """The error to report for an exception. It names the user's innermost line, or else the function `called`."""
        problem = f"{type(error).__name__}: {shorten(str(error), 1000)}".removesuffix(": ")
        problem = problem.replace(f"{self._folder}/", "")
        if isinstance(error, FileNotFoundError | ModuleNotFoundError):
            problem += f". {COPY_HINT}"
        if isinstance(error, SyntaxError) and error.filename and self.owns(error.filename):
            return InputError(f"{self.place(error.filename, error.lineno)}: SyntaxError: {error.msg}")
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if self.owns(frame.filename)]
        if not frames:
            return self.fault(called, f"failed with {problem}")
        last = frames[-1]
        return InputError(f"{self.place(last.filename, last.lineno)}, in {last.name}: {problem}\n    {last.line}")

    def fault(self, function: Callable[..., Any] | None, problem: str) -> InputError:
        """The error for a function that returned but broke the protocol. `problem` follows the function's name."""
        code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
        if code is None or not self.owns(code.co_filename):
            return InputError(f"{self.name}: {getattr(function, '__name__', 'it')} {problem}")
        return InputError(f"{self.place(code.co_filename, code.co_firstlineno)}: {code.co_name} {problem}")

    def how_to_take_seat(self, function: Callable[..., Any]) -> str:
        return "Give it a last parameter `seat`, and answer for that seat"

    def owns(self, file: str) -> bool:
        return Path(file).is_relative_to(self._folder)

    def place(self, file: str, line: int | None) -> str:
        return f"{Path(file).relative_to(self._folder)}, line {line}"
