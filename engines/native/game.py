"""The game `native`: a user's rules in C, C++ or Rust. To all but the search, they are a Python game's functions."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, NoReturn, Self

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.evaluation.terms import Term
from plytune.engines.game.protocol import Starter
from plytune.engines.native.building import named_files
from plytune.engines.native.library import FOR_SEAT, PREFIX, Library
from plytune.engines.python.game import PythonRules, PythonSource
from plytune.engines.python.nodes import SET_UP
from plytune.engines.support.errors import InputError, error_prefix
from plytune.engines.ugi.starters import c_program, python_module
from plytune.engines.user.code import NEEDS_CODE, Files
from plytune.engines.user.inputs import FOLDER, Inputs
from plytune.engines.user.module import UserModule
from plytune.engines.user.players import checked_players

PLAYERS = "PLYTUNE_PLAYERS"
PLAYERS_LINE = re.compile(  # of C, C++ or Rust
    rf"^[ \t]*(?:#[ \t]*define[ \t]+{PLAYERS}[ \t]|(?:pub +)?const +{PLAYERS} *: *\w+ *=)"
    r"[ \t]*([0-9]{1,9})[ \t;]*(?:/[/*].*)?\r?$",
    re.MULTILINE,
)


class LibraryCode(UserModule):
    """A library, as the module that a Python game with the same rules would be."""

    set_up_advice = f"Make a random set-up in {PREFIX}set_up, from its random bits alone"
    players_advice = f"write a line such as #define {PLAYERS} 1"

    def __init__(self, main: str, files: Files, terms: Sequence[Term], tables: Sequence[Table], players: int) -> None:
        if not files:
            raise InputError(NEEDS_CODE)
        super().__init__(ModuleType("library"), Path(main))
        self.library = library = Library(main, files, players)
        names = [term.name for term in terms]
        if names and library.weight_names != names:
            wanted = f'"{" ".join(names)}": the weights of the config, in their order'
            raise InputError(f"{self.name} must define {PREFIX}weights, and that must return {wanted}")
        cell_count = sum(table.grid.cell_count for table in tables if table.grid)

        def start(random: Random) -> bytes:
            return library.set_up(library.start(), random.getrandbits(64))

        def evaluate_for(position: bytes, weights: Mapping[str, float], seat: int) -> float:
            return library.evaluate(position, [weights[name] for name in names], seat)

        def cells_for(position: bytes, seat: int) -> bytes:
            return library.cells(position, cell_count, seat)

        def entries_for(position: bytes, seat: int) -> dict[str, list[tuple[int, ...]]]:
            return self._by_table(library.entries(position, seat), tables)

        plain = "start", "legal_moves", "play", "turn", "result", "key", "phase", "diagram", "probability", "score"
        functions = {name: getattr(library, name) for name in plain if library.has(name)}
        if library.has("set_up"):
            functions["start"] = start
        for_seat = {"cells": cells_for, "entries": entries_for} | ({"evaluate": evaluate_for} if names else {})
        for name, function in for_seat.items():
            if library.has(FOR_SEAT[name]):
                functions[name] = function
            elif library.has(name):
                functions[name] = _without_seat(function, name)
        for name, function in functions.items():
            setattr(self.module, "tables" if name == "entries" else name, function)
        if names:
            self.needed("evaluate")

    def needed(self, signature: str) -> Callable[..., Any]:
        name = signature.partition("(")[0]
        function = self.function(name)
        if function is None:
            reason = signature.partition(")")[2]
            raise InputError(f"{self.name} must define {PREFIX}{'entries' if name == 'tables' else name}{reason}")
        return function

    def blame(self, error: BaseException, called: Callable[..., Any] | None = None) -> InputError:
        return error if isinstance(error, InputError) else super().blame(error, called)

    def fault(self, function: Callable[..., Any] | None, problem: str) -> InputError:
        problem = problem.replace("None", "PLYTUNE_PLAYING")
        return InputError(f"{self.name}: {PREFIX}{getattr(function, '__name__', '')} {problem}")

    def how_to_take_seat(self, function: Callable[..., Any]) -> str:
        return f"Define {PREFIX}{FOR_SEAT[function.__name__]} in its place"

    def owns(self, file: str) -> bool:
        return False

    def _by_table(self, entries: list[int], tables: Sequence[Table]) -> dict[str, list[tuple[int, ...]]]:
        """Entries by their numbers, as a Python game's `tables` gives them."""
        firsts, found = first_entries(tables), defaultdict(list)
        for entry in entries:
            number = max(entry, ~entry)
            if number >= firsts[-1]:
                raise InputError(f"{self.name}: {PREFIX}entries wrote {entry:,}, but the tables have {firsts[-1]:,}")
            place = bisect_right(firsts, number) - 1
            table = tables[place]
            found[f"-{table.name}" if entry < 0 else table.name].append(_index(number - firsts[place], table.shape))
        return found


def _without_seat(for_seat: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The function of a library whose own takes no seat, under its name in messages."""

    def function(*arguments: Any) -> Any:
        return for_seat(*arguments, 0)

    function.__name__ = name
    return function


def _index(number: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return (*_index(number // shape[-1], shape[:-1]), number % shape[-1]) if shape else ()


class NativeRules(PythonRules):
    source: "NativeSource"

    result_rule = f"{PREFIX}result must return 1 if the player who moved first has won, and -1 if the other has."

    def machine_rules(self) -> Library:
        return self.source.code.library

    def import_folder(self) -> None:
        return None

    def set_up_for_programs(self, set_up: str) -> str:
        """Only Python can draw the random bits from the seed, so they follow it."""
        return f"{set_up} {Random(int(set_up.removeprefix(SET_UP))).getrandbits(64)}"

    def starters(self) -> dict[str, Starter]:
        note = "# plytune supplies this module, from your library. A position is the bytes of its block.\n"
        program = c_program(self.source.file, self.players, self.source.code.library.has)
        return {"module": python_module(note + self.functions_source(), self.players), "program": program}


@dataclass(frozen=True, kw_only=True)
class NativeSource(PythonSource):
    file: str
    """The file of C, C++ or Rust with the rules, or a shared library that you have built."""
    data: tuple[str, ...] = ()
    """Other files that the build needs. Those that `#include "..."` or `mod` name are found without this."""

    name = "native"
    takes_options = False

    def _rules(self) -> NativeRules:
        return NativeRules(self)

    @property
    def code(self) -> LibraryCode:
        return _library_code(self.file, self.files, self.own_terms, self.own_tables, self.players)

    def declared_players(self, inputs: Inputs) -> int | None:
        """A file with several such lines leaves the choice to its compiler, so the config must give the number."""
        text = inputs.files[inputs.file("game.file", self.file)].decode("utf-8-sig", errors="replace")
        numbers = set(map(int, PLAYERS_LINE.findall(text)))
        with error_prefix(f"{self.file}: "):
            return checked_players(PLAYERS, numbers.pop()) if len(numbers) == 1 else None

    def with_inputs(self, inputs: Inputs) -> Self:
        main = inputs.file("game.file", self.file)
        data = tuple(inputs.data("game.data", path, self.file) for path in self.data)
        names = {main, *data, *self._brought_in(inputs, main, {main})}
        return replace(self, file=main, data=data, files=tuple((name, inputs.files[name]) for name in sorted(names)))

    def _brought_in(self, inputs: Inputs, source: str, seen: set[str]) -> Iterator[str]:
        """Add the files beside a source that it names, and those that they name in turn."""
        for name in named_files(inputs.files[source]):
            saved = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
            if saved not in inputs.files:
                path = Path(inputs.origins[source]).parent / name
                if not path.is_file():  # the compiler may find it elsewhere
                    continue
                if not saved.startswith(f"{FOLDER}/"):
                    raise InputError(f"game.file: {name} must lie in the folder of {self.file}, or below it")
                inputs.file("game.file", str(path), saved.removeprefix(f"{FOLDER}/"))
            if saved not in seen:
                seen.add(saved)
                yield saved
                yield from self._brought_in(inputs, saved, seen)

    def has_arrays(self) -> bool:
        return False

    def agent_source(self) -> NoReturn:
        raise InputError("an agent is exported for rules in Python. For your own program, export with --format c")


_library_code = cache(LibraryCode)
