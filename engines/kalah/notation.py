"""Kalah's positions as seed counts, and its openings in books."""

import re

from plytune.engines.game.notation import Notation, partition_cells
from plytune.engines.kalah.rules import Pits, seeds_in


def seed_counts(position: Pits) -> list[int]:
    """The seeds in sowing order: player 1's pits and store, then player 2's."""
    sides = (position.other, position.own) if position.turn else (position.own, position.other)
    return [seeds_in(side, place) for side in sides for place in range(position.pits + 1)]


class KalahNotation(Notation):
    """Kalah in a list of openings, where positions and moves are both just numbers."""

    def warning_about(self, position: Pits) -> str | None:
        seeds, expected = sum(seed_counts(position)), sum(seed_counts(self.rules.start()))
        return (
            None
            if seeds == expected
            else f"it is read as a position with {seeds} seeds, though the game has {expected}"
        )

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The cells that hold moves, and the others. The numbers either share one cell or have a cell each."""
        cells = [part for cell in cells for part in re.split(",(?= *+[^ ,0-9])", cell)]
        numeric = [bool(re.match("[0-9]", cell.strip())) for cell in cells]
        whole = next((cell for cell in cells if re.match(r"\s*+[0-9]++[ ,]++[0-9]", cell)), None)
        return partition_cells(cells, [cell is whole for cell in cells] if whole else numeric)
