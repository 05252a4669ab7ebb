"""Reading the log that the arena keeps of a game.

A compiled game's log has its moves as numbers, and any other's has them as text. If it began from a book, the
position's text and a line break come first.
"""

from typing import Any

from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.interface import play
from plytune.engines.move_log import read_moves
from plytune.tuner.config.model import Config


def read_log(config: Config, rules: Game[Any], log: bytes) -> tuple[Any, tuple[int, ...]]:
    """The book's position or None, and the moves. `rules` is the config's game, or one with its rules."""
    start = None
    if config.match.book:
        text, _, log = log.partition(b"\n")
        start = rules.parse_position(text.decode(errors="replace"))
    if config.game.compiled:
        return start, tuple(read_moves(log))
    position, moves = rules.start() if start is None else start, []
    for ply, word in enumerate(log.decode(errors="replace").split(), start=1):
        try:
            moves.append(rules.parse_move(position, word))
        except InputError as error:
            raise InputError(f"a stored game does not replay at ply {ply}: {error}") from None
        position = play(position, moves[-1])
    return start, tuple(moves)


def log_text(config: Config, log: bytes) -> str:
    """For a game whose rules are a user's code, which reading a run never calls."""
    return " ".join(map(str, read_moves(log))) if config.game.compiled else log.decode(errors="replace")
