"""Checks of a game's grid against its rules: the mirrors that its config states, and whose view `cells` gives."""

from collections.abc import Iterator
from typing import Any

from plytune.engines.evaluation.grid import CellGrid, pair_reach
from plytune.engines.kernels.interface import MAX_ENTRIES, final_margin, play
from plytune.engines.support.errors import Problem
from plytune.engines.user.random_play import random_games
from plytune.engines.user.rules import UserRules

MIRRORED_GAMES = 5


def grid_problems(rules: UserRules) -> Iterator[Problem]:
    table = rules.grid_table
    if not (table and table.grid):
        return
    if rules.players > 2 and not rules.cells_depend_on_seat():
        yield Problem(
            "cells gives every seat the same view, so the tables cannot tell whose position is good. "
            "Number the pieces from the seat that it is given: its own first, then those of the next to move."
        )
    if rules.players == 2 and not table.grid.each_side and _has_fixed_view(rules):
        yield Problem(
            "cells does not seem to be seen from the player to move: a piece keeps its number when the turn passes. "
            f"Give the mover's pieces one number and the other's another, or set tables.{table.name}.each_side = true.",
            fatal=not table.grid.is_shapeless,  # such a board may be turned in a way that we cannot guess
        )
    count = table.grid.cell_count
    if table.grid.is_shapeless and pair_reach(count) < count - 1:
        reach = pair_reach(count)
        kept = f"only the pairs of cells whose numbers differ by at most {reach}" if reach else "no pairs of cells"
        yield Problem(
            f"tables.{table.name} has {kept}, since a position may look up {MAX_ENTRIES} entries. "
            "Give neighbours close numbers, or lay the board on a grid.",
            fatal=False,
        )
    if rules.set_up(0):  # no start is known to be the mirror image of another
        return
    start = rules.cells_of(rules.start())
    for mirrors, places in _reflections(table.grid, table.mirrors).items():
        # Only from a start that is its own mirror image can the image of a game be played.
        problem = _unlike_its_image(rules, places) if _reflected(start, places) == start else None
        if problem:
            named = " and then ".join(map(repr, mirrors))
            yield Problem(f"tables.{table.name}.mirrors: the rules are not the same in the mirror {named}. {problem}")
            return


def _has_fixed_view(rules: UserRules) -> bool:
    if rules.cells_depend_on_seat():
        return False
    board = rules.fixed_board()
    return not board.is_seen_from_mover and len(set(board.owners.values())) == 2


def _reflections(grid: CellGrid, mirrors: tuple[str, ...]) -> dict[tuple[str, ...], list[int]]:
    """Every different way to reflect the board in these mirrors, one after another."""
    found: dict[tuple[str, ...], list[int]] = {(): list(range(grid.cell_count))}
    waiting = list(found)
    for names in waiting:
        for mirror in mirrors:
            places = [found[names][place] for place in grid.mirror_image(mirror)]
            if places not in found.values():
                found[*names, mirror] = places
                waiting.append((*names, mirror))
    del found[()]
    return found


def _reflected(cells: bytes, places: list[int]) -> bytes:
    return bytes(cells[place] for place in places)


def _unlike_its_image(rules: UserRules, places: list[int]) -> str | None:
    """Play random games beside their mirror images, and describe the first move that has no image."""

    def outcome(position: Any) -> int | None:
        return None if rules.moves(position) else (final_margin(position) > 0) - (final_margin(position) < 0)

    for game in random_games(rules)[:MIRRORED_GAMES]:
        images = [rules.start()]  # several, where the cells do not tell two moves apart
        for ply, position in enumerate(game.positions[1:], start=1):
            wanted = _reflected(rules.cells_of(position), places), outcome(position)
            children = (play(image, move) for image in images for move in rules.moves(image))
            images = [child for child in children if rules.cells_of(child) == wanted[0] and outcome(child) == wanted[1]]
            if not images:
                moves = " ".join(map(rules.move_text, game.positions, game.moves[:ply]))
                return f"The image of this game cannot be played, or ends differently: {moves}"
            if len(images) > len(places):
                break
    return None
