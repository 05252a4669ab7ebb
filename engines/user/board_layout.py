"""How a user's board is to be drawn, as far as its diagram, its moves' names and some random games tell."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import Any

from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.scene import Json
from plytune.engines.kernels.interface import is_chance
from plytune.engines.user.fixed_board import FixedBoard
from plytune.engines.user.random_play import RandomGame
from plytune.engines.user.result_check import MIN_DECIDED

ENOUGH_MOVES = 1500
MOST_BUTTONS = 6  # a game with no more moves than this in all shows a button for each, legal or not
SLIDING_SHARE = 0.2  # of the moves. If more than this shift several pieces at once, no move is entered by clicks
GOALS = ("rows", "columns")  # to join the first row to the last, or the first column to the last


def fixed_buttons(rules: BasicRules[Any], games: Sequence[RandomGame]) -> list[str]:
    """The names of all the players' moves if there are only a few, and else none."""
    names: dict[str, str] = {}
    for position, move, _ in _players_moves(games):
        names[rules.move_text(position, move)] = rules.move_name(position, move)
        if len(names) > MOST_BUTTONS:
            return []
    return [names[text] for text in sorted(names)]


def grid_layout(rules: BasicRules[Any], board: FixedBoard, games: Sequence[RandomGame]) -> Json:
    """`lean` is 0 for squares. For hexagons it is 1 if each row lies to the right of the one above, and else -1."""
    rows, columns, played = board.grid.rows, board.grid.columns, _players_moves(games)
    slides = sum(len(board.vacated(before, after)) > 1 for before, _, after in played)
    has_clicks = slides <= SLIDING_SHARE * len(played)
    clicked = [(board.cells_to_click(before, after), rules.move_name(before, move)) for before, move, after in played]
    named = {(cells[-1], name) for cells, name in clicked if cells and has_clicks}

    row_names = _line_names({(cell // columns, name) for cell, name in named}, rows)
    column_names = _line_names({(cell % columns, name) for cell, name in named}, columns)
    cell_names = {} if row_names or column_names else _one_to_one(named)
    lean, goals = _connection(board, games) or (_diagram_lean(rules.diagram(rules.start()), rows), [])
    return {
        "rows": rows,
        "columns": columns,
        "row_names": row_names or [str(row + 1) for row in range(rows)],
        "column_names": column_names
        or [ascii_lowercase[column % 26] * (1 + column // 26) for column in range(columns)],
        "cell_names": cell_names,
        "lean": lean,
        "goals": goals,
        "has_clicks": has_clicks,
        "buttons": [] if has_clicks else fixed_buttons(rules, games),
    }


def _players_moves(games: Sequence[RandomGame]) -> list[tuple[Any, int, Any]]:
    """Moves that are not by chance, each between the positions before and after it."""
    steps = (step for game in games for step in zip(game.positions, game.moves, game.positions[1:], strict=False))
    return [step for step in steps if not is_chance(step[0])][:ENOUGH_MOVES]


def _one_to_one(pairs: set[tuple[int, str]]) -> dict[int, str]:
    """The pairs as a dict, or an empty one if a place has two names or a name two places."""
    names = dict(pairs)
    return names if len(set(names.values())) == len(pairs) else {}


def _line_names(moves: set[tuple[int, str]], count: int) -> list[str]:
    """The rows' or the columns' names, read from those of moves such as f5 or (4,5), and the line where each lands."""
    parts = [(line, re.findall("[A-Za-z]+|[0-9]+", name)) for line, name in moves]
    for place in (-1, -2):
        names = _one_to_one({(line, words[place] if len(words) >= -place else "") for line, words in parts})
        if len(names) == count and all(names.values()):
            return [names[line] for line in range(count)]
    return []


def _diagram_lean(diagram: str, rows: int) -> int:
    """People draw hexagons as rows of which each is shifted further than the last."""
    lines = [line.rstrip() for line in diagram.splitlines() if line.strip()]
    edges = [(len(line) - len(line.lstrip()), len(line)) for line in lines]
    shifts = [(start - last_start, end - last_end) for (last_start, last_end), (start, end) in pairwise(edges)]
    for lean in (1, -1):
        shifted = "".join("+" if start * lean >= 0 and end * lean > 0 else " " for start, end in shifts)
        if rows > 2 and "+" * (rows - 1) in shifted:
            return lean
    return 0


def _connection(board: FixedBoard, games: Sequence[RandomGame]) -> tuple[int, list[str]] | None:
    """The lean and each side's goal, if every game was won by joining two opposite edges with a chain of hexagons."""
    if len(games) < MIN_DECIDED or set(board.owners.values()) != {0, 1} or not all(game.result for game in games):
        return None
    endings = [(board.cells_after(*game.positions[-2:]), int(game.result < 0)) for game in games]
    for lean in (1, -1):
        for goals in (GOALS, GOALS[::-1]):
            if all(_joins(board, cells, winner, goals[winner], lean) for cells, winner in endings):
                return lean, list(goals)
    return None


def _joins(board: FixedBoard, cells: list[int], side: int, goal: str, lean: int) -> bool:
    axis, size = GOALS.index(goal), (board.grid.rows, board.grid.columns)
    unvisited = {divmod(cell, size[1]) for cell, state in enumerate(cells) if board.owners.get(state) == side}
    waiting = [place for place in unvisited if place[axis] == 0]
    while waiting:
        row, column = place = waiting.pop()
        if place[axis] == size[axis] - 1:
            return True
        steps = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, -lean), (-1, lean))
        neighbours = unvisited & {(row + down, column + right) for down, right in steps}
        unvisited -= neighbours
        waiting += neighbours
    return False
