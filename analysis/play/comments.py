"""What an agent says about its move. The checkers agent has a voice of its own; the others speak plainly."""

from typing import NamedTuple

from plytune.analysis.play.reply import Choice
from plytune.engines.checkers.commentary import Commentator
from plytune.engines.checkers.game import Checkers
from plytune.engines.checkers.remarks import REMARKS
from plytune.engines.engine import is_decided, value_text
from plytune.engines.interface import play
from plytune.engines.line import Line

UNITS = {"kalah": "seeds", "tridchess": "pawns"}  # what each game's first weight is the worth of
LEVEL_UNITS = 0.3


class Said(NamedTuple):
    """The same agent's turn before."""

    comment: str
    value: float


def comment_on(line: Line, reply: Choice, seed: int, before: Said | None = None) -> str:
    unit = max(abs(reply.shares[0].weight), 1)
    if isinstance(line.game, Checkers):
        return _table_talk(line, reply, Commentator(seed + len(line.moves), unit), before)
    return f"{_deed(line, reply.move)} {_outlook(reply.thought.value, unit, UNITS[line.game.name])}".strip()


def _table_talk(line: Line, reply: Choice, commentator: Commentator, before: Said | None) -> str:
    if not line.game.moves(play(line.present, reply.move)):
        return commentator.say("won")
    if before:
        commentator.last_values[line.present.turn] = before.value
        commentator.last_said = {topic: text for topic in REMARKS for text in REMARKS[topic] if text in before.comment}
    return commentator.comment(line.present, reply.move, reply.thought.value)


def _deed(line: Line, move: int) -> str:
    game, position = line.game, line.present
    text, after = game.move_text(position, move), play(position, move)
    text = f"pit {text}" if text.isdigit() else text
    opening = f"My only move is {text}" if len(game.moves(position)) == 1 else f"I play {text}"
    if not game.moves(after):
        return f"{opening}, which ends the game."
    return f"{opening}, and move again." if after.turn == position.turn else f"{opening}."


def _outlook(value: float, unit: float, units: str) -> str:
    if is_decided(value):
        plies = value_text(value).partition(" ")[2]
        if plies == "in 1 ply":
            return "Thank you for the game."
        return f"I can force a win {plies}." if value > 0 else f"With best play, I lose {plies}."
    if abs(value) < LEVEL_UNITS * unit:
        return "The game looks level to me."
    return f"I make myself {abs(value) / unit:.1f} {units} {'ahead' if value > 0 else 'behind'}."
