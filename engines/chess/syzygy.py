"""Ending a game of chess by the user's Syzygy tables."""

from functools import cache
from pathlib import Path

import chess
import chess.syzygy

from plytune.engines.support.errors import Failure, InputError


@cache
def open_syzygy(folders: tuple[str, ...]) -> tuple[chess.syzygy.Tablebase, int]:
    """The tables of results in these folders, and the most pieces that any of them has."""
    tables = chess.syzygy.Tablebase()
    for folder in folders:
        if not (Path(folder).is_dir() and tables.add_directory(folder, load_dtz=False)):
            raise InputError(f"game.syzygy: there is no Syzygy table, such as KQvK.rtbw, in {folder}")
    names = (file.stem for folder in folders for file in Path(folder).glob("K*vK*.rtbw"))
    return tables, max(map(len, names), default=1) - len("v")


def syzygy_result(folders: tuple[str, ...], board: chess.Board) -> int | None:
    """White's result under perfect play, if the tables have it.

    They assume that the count of fifty moves has just begun. So a win is certain only after a capture or a pawn's move,
    while a draw is certain at any count.
    """
    tables, most_pieces = open_syzygy(folders)
    if board.occupied.bit_count() > most_pieces:
        return None
    try:
        found = tables.get_wdl(board)
    except Exception as error:  # a damaged file can make the library raise anything
        raise Failure(f"the Syzygy tables cannot be read for {board.fen()}: {error}") from None
    if found is None:
        return None
    if abs(found) <= 1:  # 1 or -1 is a win that the fifty-move rule turns into a draw
        return 0
    if board.halfmove_clock:
        return None
    return 1 if (found > 0) == (board.turn == chess.WHITE) else -1
