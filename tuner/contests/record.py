"""What is kept of a game."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from plytune.engines.contestants.contestant import Fault
from plytune.engines.endings import ENDINGS, FINISHED, UNFINISHED
from plytune.engines.game import Game
from plytune.engines.interface import P, play
from plytune.engines.line import Line

RESIGNATION = "resignation"
UNDECIDED = "undecided"  # of a game that is saved before its end


@dataclass(frozen=True)
class GameRecord:
    names: tuple[str, str]  # the side that starts the game comes first
    moves: tuple[int, ...]
    opening_plies: int  # how many of them were made for the players
    result: int  # 1, 0 or -1 for the side that starts
    ending: str  # one of the referee's OUTCOMES, a Fault or RESIGNATION
    reason: str = ""  # for a forfeit or a resignation
    false_claims: tuple[str, str] = ("", "")  # each side's first, if it came with a legal move
    introductions: tuple[str, str] = ("", "")
    start: Any = None  # a book's position; None is the game's own start

    @classmethod
    def so_far(cls, line: Line, names: tuple[str, str]) -> "GameRecord":
        """Of a game that no referee judges."""
        finished = "decisive" if line.result else "draw"
        ending = {UNFINISHED: UNDECIDED, FINISHED: finished}.get(line.ending, ENDINGS[line.ending])
        return cls(names, tuple(line.moves), 0, line.result, ending, start=line.positions[0])

    @property
    def winner(self) -> str | None:
        return self.names[self.result < 0] if self.result else None

    @property
    def loser(self) -> str | None:
        return self.names[self.result > 0] if self.result else None

    @property
    def forfeited(self) -> bool:
        return self.ending in list(Fault)

    def positions(self, game: Game[P]) -> list[P]:
        """From the start to the last."""
        return list(accumulate(self.moves, play, initial=game.start() if self.start is None else self.start))


Pair = tuple[GameRecord, GameRecord]  # the same opening, in both move orders
