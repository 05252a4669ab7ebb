"""The games that are being played on a page. The last of each kind is kept, so that a long one gets no slower."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from plytune.engines.game.agent import Dice
from plytune.engines.game.history import GameHistory
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import is_chance
from plytune.tuner.play.loop import extend_line, read_line

MOST_ROLLS = 10_000  # in a row


class KeptLine(NamedTuple):
    start: str | None
    texts: tuple[str, ...]
    line: GameHistory


_kept: dict[str, tuple[Rules[Any], KeptLine]] = {}  # by the game's label


@contextmanager
def followed_line(rules: Rules[Any], start: str, texts: tuple[str, ...], dice: int) -> Iterator[GameHistory]:
    """The game after these moves, and after those of chance that are then due. It is the caller's for the context."""
    first = start or rules.set_up(dice)
    kept_rules, kept = _kept.pop(rules.label, (None, None))
    if kept and kept_rules == rules and kept.start == first and kept.texts == texts[: len(kept.texts)]:
        line = kept.line
        extend_line(rules, line, texts[len(kept.texts) :])
    else:
        line = read_line(rules, first, texts)
    rolled = tuple(_roll(rules, line, Dice.after(line, dice)))
    yield line
    _kept[rules.label] = rules, KeptLine(first, texts + rolled, line)


def _roll(rules: Rules[Any], line: GameHistory, dice: Dice) -> Iterator[str]:
    """Add the moves of chance until a player is to move, and give their texts."""
    for _ in range(MOST_ROLLS):
        if line.over or not is_chance(line.present):
            return
        outcome = dice.choose(line).move
        yield rules.move_text(line.present, outcome)
        line.add(outcome)
