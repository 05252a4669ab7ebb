"""What an exported agent of a user's game needs: loading the files that it holds as text, and its time for a move."""

import linecache
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib.machinery import ModuleSpec
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from plytune.engines.search.searcher import MAX_DEPTH, SHALLOW_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.module import UserModule

SOURCE_FOLDER = "<agent>"  # as tracebacks name it
NO_LIMIT_MS = 10**9


class SourceImporter:
    """An import hook that lets an agent's embedded files import each other."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources = sources
        # The import system calls these three by name.
        self.find_spec, self.create_module, self.exec_module = self.spec_of, lambda spec: None, self.run

    def spec_of(self, name: str, *_: object) -> ModuleSpec | None:
        path = name.replace(".", "/")
        is_package = any(file.startswith(f"{path}/") for file in self.sources)
        file = f"{path}/__init__.py" if is_package else f"{path}.py"
        if not (is_package or file in self.sources):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, origin=file, is_package=is_package)

    def run(self, module: ModuleType, file: str | None = None) -> None:
        file = file or str(module.__spec__ and module.__spec__.origin)
        source = self.sources.get(file, "")
        module.__file__ = f"{SOURCE_FOLDER}/{file}"
        linecache.cache[module.__file__] = len(source), None, source.splitlines(keepends=True), module.__file__
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))


def load_embedded(main_file: str, sources: Mapping[str, str]) -> UserModule:
    importer: Any = SourceImporter(sources)
    if len(sources) > 1:
        sys.meta_path.insert(0, importer)
    module = sys.modules[f"{__name__}_rules"] = ModuleType(f"{__name__}_rules")
    importer.run(module, main_file)
    return UserModule(module, Path(SOURCE_FOLDER, main_file))


def timed_settings(depth: int, changes: Mapping[str, Any]) -> SearchSettings:
    """Settings that deepen one ply at a time. A shallow search has no table, so that it chooses as plytune's does."""
    return replace(SearchSettings(depth=depth, time_ms=NO_LIMIT_MS, table=depth > SHALLOW_DEPTH, table_mb=1), **changes)


def move_time_ms(seconds: object, depth: int, changes: Mapping[str, Any]) -> float:
    """The time for a move. Raises InputError if it is no time, or if nothing would end the search."""
    own_limit: float = changes.get("time_ms") or NO_LIMIT_MS
    if seconds is None and (depth < MAX_DEPTH or changes.get("nodes") or changes.get("time_ms")):
        return own_limit
    return min(checked_ms(seconds), own_limit)


def checked_ms(seconds: object) -> float:
    if not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise InputError(f"seconds is {shorten(repr(seconds), 40)}, but must be a number, 0 or more")
    return min(1000 * float(seconds), NO_LIMIT_MS)
