"""A game so far, checked move by move."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.games import ENDINGS, FINISHED, UNFINISHED, ending_of
from plytune.engines.interface import Position, final_margin, play
from plytune.engines.searcher import Searcher, remember
from plytune.tuner.contests.record import UNDECIDED, GameRecord


@dataclass(frozen=True)
class Line:
    game: Game[Any]
    positions: list[Any]  # from the first to the present one
    moves: list[int]
    ending: int  # of `engines.games`

    @property
    def present(self) -> Any:
        return self.positions[-1]

    @property
    def over(self) -> bool:
        return self.ending != UNFINISHED

    @property
    def winner(self) -> int | None:
        margin = final_margin(self.present) if self.ending == FINISHED else 0
        return self.present.turn ^ (margin < 0) if margin else None

    def record(self, names: tuple[str, str]) -> GameRecord:
        result = {0: 1, None: 0, 1: -1}[self.winner]
        ending = {UNFINISHED: UNDECIDED, FINISHED: "win" if result else "draw"}.get(self.ending, ENDINGS[self.ending])
        return GameRecord(names, tuple(self.moves), 0, result, ending, start=self.positions[0])


def follow(game: Game[Any], start: Any, texts: Iterable[str]) -> Line:
    """Raise InputError at a move that is illegal, or that comes after the end."""
    memory, positions, moves = Searcher(), [start], list[int]()
    ending = ending_of(memory, start)
    for ply, text in enumerate(texts, start=1):
        if ending != UNFINISHED:
            raise InputError(f"ply {ply}: the game is already over")
        try:
            move, position = _step(game, positions[-1], text)
        except InputError as error:
            raise InputError(f"ply {ply}: {error}") from None
        remember(memory, positions[-1])
        positions.append(position)
        moves.append(move)
        ending = ending_of(memory, position)
    return Line(game, positions, moves, ending)


@lru_cache(maxsize=20_000)  # every move of a game is read again for each later one
def _step(game: Game[Any], position: Any, text: str) -> tuple[int, Position]:
    move = game.parse_move(position, text)
    return move, play(position, move)
