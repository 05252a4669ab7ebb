"""The openings that a config's book gives, in two halves: one for tuning and one for measuring."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plytune.engines.errors import InputError, import_extra
from plytune.engines.game import Game
from plytune.tuner.words import counted

SHOWN_PROBLEMS = 5
log = logging.getLogger("plytune")


@dataclass(frozen=True, eq=False)
class Openings:
    """Each is a position's text."""

    tuning: tuple[str, ...]
    measuring: tuple[str, ...]

    @classmethod
    def halved(cls, by_key: Mapping[int, str]) -> "Openings":
        """The hash of a position decides its half, as it does for random openings.

        So an opening stays in its half when the book is edited, and the order of the lines makes no difference.
        """
        keys = sorted(by_key)
        halves = [[key for key in keys if key & 1 == parity] for parity in (0, 1)]
        if not all(halves):  # only in a tiny book
            halves = [keys[1::2], keys[::2]]
        return cls(*(tuple(by_key[key] for key in half) for half in halves))

    def __len__(self) -> int:
        return len(self.tuning) + len(self.measuring)

    def opening(self, seed: int) -> str:
        """Even seeds are for tuning, and odd ones for measuring."""
        half = self.measuring if seed & 1 else self.tuning
        return half[(seed >> 1) % len(half)]

    def warn_if_few(self, tuning_pairs: int, measuring_pairs: int) -> None:
        for purpose, half, pairs, harm in (
            ("tuning", self.tuning, tuning_pairs, "the weights may suit only these"),
            ("measuring", self.measuring, measuring_pairs, "the Elo interval holds only for these"),
        ):
            if pairs > len(half):
                counts = f"{counted(len(half), 'opening')} for {purpose}, and {pairs:,} pairs of games are asked"
                log.warning("The book is small: it has %s. Openings will repeat, and %s.", counts, harm)


@lru_cache(maxsize=2)
def book_openings(game: Game[Any], text: str, plies: int) -> Openings:
    """A game that the book's reader rejects is left out, with a warning."""
    if game.name == "uci":
        import_extra("chess", "uci")
        from plytune.engines.adapters.chess_openings import read_openings

        openings = Openings.halved(read_openings(text, plies))
    else:
        from plytune.tuner.books.book import read_book

        book = read_book(game, text, plies)
        if rejected := len(book.contents.problems):
            findings = "\n  ".join(book.findings(SHOWN_PROBLEMS))
            log.warning(
                "%s of the book's games are left out. `plytune book` lists all.\n  %s", f"{rejected:,}", findings
            )
        openings = book.openings
    if len(openings) < 2:
        raise InputError("it must hold at least two different openings: one to tune on, and one to measure on")
    return openings
