"""An exported checkers agent, which has no endgame tables, in won endings of two kings against one.

It has 100 ms of wall time a move, so this needs an idle machine. The defence is perfect, from the tables. The 20
positions are random ones whose win takes more than 9 plies, and a game is lost to it by any draw.
"""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from benchmarks.measuring import Row
from benchmarks.time_limit import exported_make_move
from plytune.engines.checkers.grid import state_from_board
from plytune.engines.checkers.rules import BLACK, Board, squares
from plytune.engines.game.history import GameHistory
from plytune.engines.kernels.interface import endgame_result, list_moves, play
from plytune.engines.registry import make_game

MOVE_MS, PIECES, TARGET = 100, 3, 19


def compare(quick: bool) -> Iterator[Row]:
    tables = make_game("checkers").rules.endgame_tables().load(PIECES)
    boards = list(islice(won_endings(tables), 1 if quick else 20))
    for player in ("learned", "tuned")[: 1 if quick else None]:
        make_move = exported_make_move(player)
        wins = sum(is_won(make_move, board, tables) for board in boards)
        heading = f"checkers: `{player}` exported, {MOVE_MS} ms a move, two kings against one", "perfect defence"
        yield Row(*heading, f"wins {TARGET} of 20", f"{wins} of {len(boards)}", wins >= TARGET)


def won_endings(tables: bytes) -> Iterator[Board]:
    chance = random.Random(1)
    while True:
        *own, other = chance.sample(range(1, 33), PIECES)
        board = Board(squares(*own), squares(other), squares(*own, other), BLACK, 0)
        result, plies = endgame_result(board, tables, PIECES)
        if result > 0 and plies > 9:
            yield board


def is_won(make_move: Callable[..., Any], board: Board, tables: bytes) -> bool:
    def resistance(move: int) -> tuple[int, int]:
        result, plies = endgame_result(play(line.present, move), tables, PIECES)
        return -result, result * plies

    line = GameHistory(board)
    while not line.over:
        position, moves = line.present, list_moves(line.present)
        if position.turn == BLACK:
            state, _, _ = make_move(state_from_board(position), -1, MOVE_MS)
            line.add(next(move for move in moves if state_from_board(play(position, move)) == state))
        else:
            line.add(max(moves, key=resistance))
    return line.winner == BLACK
