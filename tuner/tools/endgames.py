"""Building a game's endgame tables ahead of their use."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines.support.cache import ADVICE
from plytune.engines.support.errors import Failure, InputError, check_range
from plytune.tuner.config.model import Config
from plytune.tuner.support.progress import Progress, Status


class BuiltEndgames(NamedTuple):
    size: int
    unit: str
    entries: int
    bytes: int
    file: Path
    seconds: float

    def table(self) -> dict[str, Any]:
        return self._asdict() | {"file": str(self.file)}

    def text(self) -> str:
        return (
            f"The endgame tables for up to {self.size} {self.unit} are ready, after {self.seconds:.0f} s: "
            f"{self.entries:,} entries, {self.bytes / 1e6:,.0f} MB, in {self.file}\n"
            f"Use them with --set search.endgames={self.size}, or in a player such as learned@endgames={self.size}."
        )


def build_endgames(config: Config, size: int | None, progress: Progress) -> BuiltEndgames:
    """Build the tables unless the cache has them. The size is by default the config's, or else the game's."""
    endgames = config.game.rules.endgame_tables()
    if endgames is None:
        raise InputError(f"{config.game.label} has no endgame tables")
    if size is None:
        size = config.search.endgames or endgames.usual_size
    check_range(f"--size, the most {endgames.unit},", size, 1, endgames.largest_size)
    started, entries = time.monotonic(), endgames.entry_count(size)
    content = endgames.load(size, lambda done: progress(Status("endgame tables", done, entries, done, "positions")))
    file = endgames.cache_file(size)
    if not file.is_file():
        raise Failure(f"the endgame tables were built, but could not be kept in {file.parent}. {ADVICE}")
    return BuiltEndgames(size, endgames.unit, entries, len(content), file, time.monotonic() - started)
