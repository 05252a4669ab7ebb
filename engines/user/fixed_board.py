"""A game's cells on a board that stays put, although `cells` gives them as each mover sees them."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from plytune.engines.evaluation.grid import CellGrid
from plytune.engines.game.scene import CHANCE_SIDE, side_of
from plytune.engines.kernels.interface import player_count, seat_of
from plytune.engines.user.random_play import RandomGame

ENOUGH_PAIRS = 600  # of positions, one ply apart
MARKS = "XOABCDEF"  # of each seat's pieces
OWNERS_SHARE = 0.8  # a state belongs to a side whose moves bring it about at least this share of the time


class FixedBoard:
    """Shows every position as the first player would see it.

    A move changes few cells. So we take the way of turning the board and renaming its states that makes the positions
    before and after a move most alike.
    """

    def __init__(self, grid: CellGrid, cells_of: Callable[[Any], bytes], games: Iterable[RandomGame]) -> None:
        self.grid = grid
        self.seen = cells_of  # gives the cells as the player to move sees them
        steps = [step for game in games for step in pairwise(game.positions[:-1])][:ENOUGH_PAIRS]
        turns = [step[::-1] if step[0].turn else step for step in steps if _passes_the_turn(*step)]
        pairs = [(cells_of(first), cells_of(second)) for first, second in turns]

        unturned = list(range(grid.cell_count))
        ways = [unturned, grid.mirror_image("up-down"), unturned[::-1]]
        if grid.rows == grid.columns:
            ways.append(grid.mirror_image("diagonal"))
        if grid.is_shapeless:  # as where each player has a row of pits, and the mover's comes first
            ways.append(unturned[grid.cell_count // 2 :] + unturned[: grid.cell_count // 2])
        fits = [(*self._best_states(pairs, places), places) for places in ways]
        _, self._states, self._places = max(fits, key=lambda fit: fit[0])
        self.is_seen_from_mover = self._places != unturned or self._states != list(range(grid.states))

        appeared: Counter[tuple[int, int]] = Counter()
        for before, after in steps:
            changes = zip(self.cells(before), self.cells(after), strict=True)
            appeared.update((new, side_of(before)) for old, new in changes if new != old and new)
        in_all = Counter(state for state, _ in appeared.elements())
        self.owners = {
            state: side
            for (state, side), times in appeared.items()
            if side != CHANCE_SIDE and times >= OWNERS_SHARE * in_all[state]
        }

    def _best_states(self, pairs: list[tuple[bytes, bytes]], places: list[int]) -> tuple[int, list[int]]:
        """The most cells that can agree, and the first player's name for each of the second player's states."""
        counts = Counter(
            (second[at], state) for first, second in pairs for at, state in zip(places, first, strict=True)
        )
        states = list(range(self.grid.states))
        likeliest = [max(states, key=lambda other: (counts[state, other], other == state)) for state in states]
        found = likeliest if sorted(likeliest) == states else states
        return sum(counts[state, other] for state, other in enumerate(found)), found

    def cells(self, position: Any, turn: int | None = None) -> list[int]:
        seen = self.seen(position)
        if (position.turn if turn is None else turn) == 0:
            return list(seen)
        return [self._states[seen[place]] for place in self._places]

    def places(self, position: Any) -> list[int]:
        """For each cell of the fixed board, where the player to move sees it."""
        return self._places if position.turn else list(range(self.grid.cell_count))

    def cells_after(self, before: Any, after: Any) -> list[int]:
        """The cells after a move that may end the game, when nobody is to move and either view may be given."""
        old = self.cells(before)
        views = [self.cells(after, turn) for turn in (after.turn, 1 - after.turn)]
        return min(views, key=lambda new: sum(map(int.__ne__, old, new)))

    def changes(self, before: Any, after: Any) -> dict[int, tuple[int, int]]:
        """The old and the new state of each cell that a move changes."""
        both = zip(self.cells(before), self.cells_after(before, after), strict=True)
        return {cell: (old, new) for cell, (old, new) in enumerate(both) if old != new}

    def vacated(self, before: Any, after: Any) -> list[int]:
        """The cells that a move empties, apart from those of other players' pieces."""
        seat, changes = seat_of(before), self.changes(before, after)
        return [cell for cell, (old, new) in changes.items() if not new and self.owners.get(old, seat) == seat]

    def cells_to_click(self, before: Any, after: Any) -> list[int]:
        """The cell that the mover leaves, if any, and then those that it fills, or else one that it takes over."""
        changes = self.changes(before, after)
        filled = [cell for cell, (old, _) in changes.items() if not old]
        taken_over = [cell for cell, (_, new) in changes.items() if new]
        return [*self.vacated(before, after)[:1], *(filled or taken_over[:1])]

    def lead(self, position: Any) -> int:
        """The first player's pieces less the other's."""
        return sum(1 - 2 * self.owners[state] for state in self.cells(position) if state in self.owners)

    def diagram(self, cells: list[int]) -> str:
        sides = list(self.owners.values())
        marks = {state: MARKS[side] for state, side in self.owners.items() if sides.count(side) == 1} | {0: "."}
        texts = [marks.get(state, str(state)) for state in cells]
        columns = self.grid.columns
        width = max(map(len, texts))
        rows = (texts[first : first + columns] for first in range(0, len(texts), columns))
        return "\n".join(" ".join(text.rjust(width) for text in row) for row in rows)


def _passes_the_turn(before: Any, after: Any) -> bool:
    """Whether the cells are now seen from the other side. Unless the game is for two, they are the first seat's."""
    return player_count(before) == 2 and before.turn != after.turn
