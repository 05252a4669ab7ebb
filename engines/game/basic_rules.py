"""The core of a game's rules: its positions and moves, and their text."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.kernels.interface import WHOLE_SHARE, P, final_score, list_moves
from plytune.engines.support.errors import InputError, shorten


@dataclass(frozen=True)
class BasicRules(ABC, Generic[P]):
    """The part of the rules that notations, scenes and protocols need. Positions implement `kernels/interface.py`."""

    sides: ClassVar[tuple[str, str]] = ("First", "Second")

    @property
    @abstractmethod
    def label(self) -> str:
        """The name that reports give the game."""

    @property
    def players(self) -> int:
        """One player seeks a high score. Two or more share each game's points."""
        return 2

    @property
    def seat_names(self) -> tuple[str, ...]:
        if self.players == 2:
            return self.sides
        return ("Player",) if self.players == 1 else tuple(f"Seat {seat + 1}" for seat in range(self.players))

    def points(self, position: P, seat: int = 0) -> float:
        """In a game that is not for two: a lone player's score so far, or else a seat's share if it ends here."""
        return final_score(position, seat) / (SCALE if self.players == 1 else WHOLE_SHARE)

    def outcome_text(self, last: P) -> str:
        """How a game that is not for two has ended, as a sentence."""
        if self.players == 1:
            return f"The score is {self.points(last):,.10g}."
        *others, winner = (name for seat, name in enumerate(self.seat_names) if self.points(last, seat))
        return f"{', '.join(others)} and {winner} share the win." if others else f"{winner} wins."

    def options(self) -> dict[str, Any]:
        """The keys of [game] that choose among variants of these rules."""
        return {}

    @abstractmethod
    def start(self) -> P: ...

    @abstractmethod
    def parse_position(self, text: str) -> P:
        """Read a position. Must raise InputError if it is malformed or impossible: compiled code checks nothing."""

    @abstractmethod
    def position_text(self, position: P) -> str: ...

    @abstractmethod
    def move_text(self, position: P, move: int) -> str: ...

    def move_name(self, position: P, move: int) -> str:
        """What a person who plays is shown. Files and programs always have `move_text`."""
        return self.move_text(position, move)

    @abstractmethod
    def diagram(self, position: P) -> str: ...

    def moves(self, position: P) -> list[int]:
        return list_moves(position)

    def parse_move(self, position: P, text: str) -> int:
        legal = {self.move_text(position, move): move for move in self.moves(position)}
        if text.strip() in legal:  # two moves may differ only in case
            return legal[text.strip()]
        for spelling, move in legal.items():
            if spelling.lower() == text.strip().lower():
                return move
        raise InputError(
            f"{shorten(text)!r} is not a legal move in {self.position_text(position)}. "
            f"Legal: {', '.join(legal) or 'none, the game is over'}"
        )

    def parse_typed_move(self, position: P, typed: str) -> int:
        """A move by its name, in any case and spacing, or else by its text."""
        wanted = "".join(typed.lower().split())
        named = [
            one for one in self.moves(position) if "".join(self.move_name(position, one).lower().split()) == wanted
        ]
        return named[0] if len(named) == 1 else self.parse_move(position, typed)

    def move_texts(self, variation: Variation) -> list[str]:
        return list(map(self.move_text, variation.positions, variation.moves))

    def moves_from_start(self, history: GameHistory) -> list[str]:
        """The text of every move that leads from the start position to the present one."""
        return list(map(self.move_text, history.positions, history.moves))
