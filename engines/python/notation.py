"""The notation of a Python game in books: each opening is a list of moves, written as the game prints them."""

import re
from typing import Any

from plytune.engines.game.notation import Entry, Notation
from plytune.engines.kernels.interface import play

MOVE_NUMBER = re.compile(r"[0-9]+\.+(?![0-9])")
BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]")


class MoveLists(Notation):
    def check_tags(self, tags: dict[str, str]) -> None:
        """Its options only name files, so no tag can tell of other rules."""

    def tidy(self, entry: Entry) -> None:
        entry.unmarked = None  # a position is itself a list of moves
        # A list is split at commas and spaces, which a tuple has inside it.
        text = BRACKETED.sub(lambda found: re.sub(r",? +", ",", found[0]), " ".join(entry.words))
        words = [word[found.end() :] if (found := MOVE_NUMBER.match(word)) else word for word in text.split()]
        entry.words = list(filter(None, words))
        if len(entry.words) == 1 and entry.position is None:
            entry.words = self._split(self.rules.start(), entry.words[0]) or entry.words

    def _split(self, position: Any, run: str) -> list[str]:
        """The moves in a run with no spaces, such as f5d6c3. There are none unless it can be read in only one way."""
        words, rest = [], run.lower()
        while rest:
            legal = {self.rules.move_text(position, move): move for move in self.rules.moves(position)}
            if len(fitting := [text for text in legal if text and rest.startswith(text.lower())]) != 1:
                return []
            words += fitting
            position, rest = play(position, legal[fitting[0]]), rest[len(fitting[0]) :]
        return words
