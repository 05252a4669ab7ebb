"""Terms of your own for Kalah. They are added to the game's evaluation."""

from typing import Any


def features(position: Any) -> dict[str, int]:
    """Each is player 1's amount less player 2's. The config gives each a weight.

    `position.pits` holds both rows in sowing order, `position.stores` both stores, and `position.turn` is 0 or 1.
    """
    first, second = position.pits
    return {
        "seeds_at_home": sum(first) - sum(second),
        "choices": sum(map(bool, first)) - sum(map(bool, second)),
        "largest_heap": max(first) - max(second),
    }
