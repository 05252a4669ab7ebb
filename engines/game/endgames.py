"""Endgame tables: the exact result of every position with few pieces. They are built once, and kept in the cache."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ClassVar

from plytune.engines.support.cache import cache_root, making_entry, read_entry, write_entry
from plytune.engines.support.errors import log

_loaded: dict[Path, bytes] = {}  # for good, since compiled searches point into them


class Endgames(ABC):
    """How a game's tables are built. The search reads them through the rule `endgame_result`."""

    unit: ClassVar[str]  # of a size, such as "pieces"
    usual_size: ClassVar[int]
    largest_size: ClassVar[int]
    entry_bytes: ClassVar[int] = 1

    @property
    @abstractmethod
    def file_stem(self) -> str:
        """The start of the cache file's name. It must change whenever the rules or the tables' layout do."""

    @abstractmethod
    def entry_count(self, size: int) -> int: ...

    @abstractmethod
    def fill(self, endgames: list[int], size: int) -> Iterator[int]:
        """Fill in tables of zero bytes. Yields now and then how many entries are done."""

    def cache_file(self, size: int) -> Path:
        return cache_root() / "endgames" / f"{self.file_stem}-{size}.bin"

    def is_built(self, size: int) -> bool:
        return self.cache_file(size) in _loaded or self.cache_file(size).is_file()

    def load(self, size: int, report: Callable[[int], None] | None = None) -> bytes:
        """The tables, from the cache or else built now. `report` is told how many entries are done."""
        file = self.cache_file(size)
        if file not in _loaded:
            with making_entry(file):
                _loaded.setdefault(file, read_entry(file) or self._build(size, report))
        return _loaded[file]

    def _build(self, size: int, report: Callable[[int], None] | None) -> bytes:
        from plytune.engines.kernels.compiler import native_bytes  # only here, since it loads Numba

        if report is None:
            log.info("Building the endgame tables for up to %s %s. They are kept for later.", size, self.unit)
        endgames = native_bytes(self.entry_count(size) * self.entry_bytes)
        for done in self.fill(endgames, size):
            if report:
                report(done)
        content = bytes(endgames)
        del endgames
        write_entry(self.cache_file(size), content)
        return content
