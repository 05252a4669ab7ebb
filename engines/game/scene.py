"""A game as data for the web page. The page knows no rules: it is sent the pieces and the clicks for each move.

A spot is the name of anything that can be clicked.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.kernels.interface import is_chance, seat_of
from plytune.engines.search.endings import REPETITION
from plytune.engines.search.searcher import is_decided, value_text

Json = dict[str, Any]
CHANCE_SIDE = -1
LEVEL_UNITS = 0.3  # a smaller lead is called level


class LastTurn(NamedTuple):
    """What an agent said about its last move, and the value that it gave the move."""

    comment: str
    value: float


def side_of(position: Any) -> int:
    """The seat that is to move, or CHANCE_SIDE."""
    return CHANCE_SIDE if is_chance(position) else seat_of(position)


class Scene(ABC):
    title: str
    sides: tuple[str, ...]
    board: ClassVar[str | None] = None  # the script that draws it, if that is not named after the game
    how_to_play: str
    units: ClassVar[str]  # what a lead is counted in, such as pawns: the first weight is the value of one
    score_unit: ClassVar[int] = 1  # a replay divides the players' own scores by it
    move_prefix: ClassVar[str] = ""  # before a move's text in a sentence
    option_choices: ClassVar[dict[str, tuple[str, ...]]] = {}  # of the game's options that are one of a few words

    def __init__(self, rules: BasicRules[Any]) -> None:
        self.rules, self.name = rules, rules.label

    @abstractmethod
    def layout(self) -> Json:
        """Where each spot lies on the board."""

    @abstractmethod
    def pieces(self, position: Any) -> Json:
        """The pieces on the board, by spot."""

    @abstractmethod
    def path(self, position: Any, move: int) -> list[str]:
        """The spots to click, in order."""

    def touched(self, position: Any, move: int) -> list[str]:
        """The spots beside its path that a move changes."""
        return []

    def event(self, position: Any, move: int) -> str:
        """A sentence about a capture that the board alone would not make plain."""
        return ""

    def objection(self, position: Any, path: list[str]) -> str:
        """Why no legal move begins with these spots, if the board does not make that plain."""
        return ""

    def emptied(self, position: Any) -> dict[str, Any]:
        """By spot, the position without what stands there."""
        return {}

    def spot_values(self, position: Any, weights: NamedWeights, value_of: Callable[[Any], float]) -> dict[str, float]:
        """What each spot's piece adds to the value, for the side that starts: the value less that without it."""
        whole = value_of(position)
        return {spot: whole - value_of(without) for spot, without in self.emptied(position).items()}

    @abstractmethod
    def notice(self, history: GameHistory) -> str:
        """What the player to move should know, if anything."""

    @abstractmethod
    def reason(self, history: GameHistory) -> str:
        """Why the game is over, if not by repetition."""

    def named(self, position: Any, move: int) -> Json:
        return {"text": self.rules.move_text(position, move), "name": self.rules.move_name(position, move)}

    def step(self, position: Any, move: int) -> Json:
        return self.named(position, move) | {"path": self.path(position, move), "touched": self.touched(position, move)}

    def frame(self, positions: list[Any], moves: list[int], ply: int) -> Json:
        last = self.step(positions[ply - 1], moves[ply - 1]) if ply else None
        position = positions[ply]
        text = self.position_text(position, ply)
        score = {"score": self.rules.points(position)} if self.rules.players == 1 else {}
        return {"turn": side_of(position), "pieces": self.pieces(position), "last": last, "text": text} | score

    def position_text(self, position: Any, ply: int) -> str:
        return self.rules.position_text(position)

    def record(self, positions: list[Any], moves: list[int]) -> Json:
        played = zip(positions, moves, strict=False)
        return {
            "game": self.name,
            "sides": self.sides,
            "layout": self.layout(),
            "moves": [
                self.named(position, move) | {"side": side_of(position), "event": self.event(position, move)}
                for position, move in played
            ],
        }

    def state(self, history: GameHistory) -> Json:
        choices = [] if history.over else self.rules.moves(history.present)
        return self.record(history.positions, history.moves) | {
            "frame": self.frame(history.positions, history.moves, len(history.moves)),
            "choices": [self.step(history.present, move) for move in choices],
            "notice": "" if history.over else self.notice(history),
            "outcome": self._outcome(history) if history.over else None,
        }

    def _outcome(self, history: GameHistory) -> Json:
        if self.rules.players == 2:
            return {"winner": history.winner, "reason": self.ending_text(history)}
        return {"headline": self.rules.outcome_text(history.present), "reason": self.ending_text(history)}

    def ending_text(self, history: GameHistory) -> str:
        return "the same position arose for the third time" if history.ending == REPETITION else self.reason(history)

    def comment(
        self, history: GameHistory, move: int, value: float, unit: float, seed: int, before: LastTurn | None
    ) -> str:
        """What the agent says about its move. `unit` is its first weight."""
        after = history.tail_after(move)
        if self.rules.players == 2 and after.over and after.winner is None:
            return f"{self._name_move(history.present, move)}, which draws the game: {self.ending_text(after)}."
        return f"{self._describe_move(history.present, move, after)} {self._describe_value(value, unit)}"

    def _name_move(self, position: Any, move: int) -> str:
        name = self.move_prefix + self.rules.move_name(position, move)
        return f"My only move is {name}" if len(self.rules.moves(position)) == 1 else f"I play {name}"

    def _describe_move(self, position: Any, move: int, after: GameHistory) -> str:
        opening = self._name_move(position, move)
        if after.over:
            return f"{opening}, which ends the game."
        moves_again = side_of(after.present) == side_of(position) and self.rules.players > 1
        return f"{opening}, and move again." if moves_again else f"{opening}."

    def _describe_value(self, value: float, unit: float) -> str:
        if is_decided(value):
            plies = value_text(value).partition(" ")[2]
            if plies == "in 1 ply":
                return "Thank you for the game."
            return f"I can force a win {plies}." if value > 0 else f"With best play, I lose {plies}."
        if abs(value) < LEVEL_UNITS * unit:
            return "The game looks level to me."
        return f"I think I am {abs(value) / unit:.1f} {self.units} {'ahead' if value > 0 else 'behind'}."
