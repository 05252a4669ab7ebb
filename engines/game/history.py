"""Sequences of moves: a fixed variation, and a game that grows one move at a time."""

from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple

from plytune.engines.kernels.interface import play, player_count, reversible_plies
from plytune.engines.search.endings import UNFINISHED, ending_of, result_by_rules
from plytune.engines.search.searcher import NEVER, Searcher, remember


class Variation(NamedTuple):
    """Legal moves from a position."""

    start: Any
    moves: tuple[int, ...] = ()

    @property
    def positions(self) -> list[Any]:
        """Every position, from the start to the last."""
        return list(accumulate(self.moves, play, initial=self.start))

    @property
    def end(self) -> Any:
        return reduce(play, self.moves, self.start)


class GameHistory:
    """A game in progress. The same kernels decide its end as in the compiled loop."""

    def __init__(self, start: Any, max_plies: int = NEVER) -> None:
        self.positions: list[Any] = [start]
        self.moves: list[int] = []
        self.clocks: list[Any] = [None] * player_count(start)  # of each seat that has one
        self._max_plies = max_plies
        self._searcher = Searcher()  # keeps the keys of earlier positions
        self._update_ending()

    def add(self, move: int) -> None:
        """Play a legal move."""
        remember(self._searcher, self.present)
        self.positions.append(play(self.present, move))
        self.moves.append(move)
        self._update_ending()

    def tail_after(self, move: int) -> "GameHistory":
        """The game after a further move, from as far back as the draw rules look. This one stays as it is."""
        first = len(self.moves) - len(self.earlier)
        tail = GameHistory(self.positions[first])
        for one in [*self.moves[first:], move]:
            tail.add(one)
        return tail

    @property
    def present(self) -> Any:
        return self.positions[-1]

    @property
    def earlier(self) -> list[Any]:
        """The positions that could still arise again."""
        return self.positions[-1 - reversible_plies(self.present) : -1]

    @property
    def over(self) -> bool:
        return self.ending != UNFINISHED

    @property
    def winner(self) -> int | None:
        return {1: 0, 0: None, -1: 1}[self.result]

    @property
    def variation(self) -> Variation:
        return Variation(self.positions[0], tuple(self.moves))

    def _update_ending(self) -> None:
        self.ending = ending_of(self._searcher, self.present, self._max_plies - len(self.moves))
        self.result = result_by_rules(self.present, self.ending)  # 1, 0 or -1 for the side that starts the game
