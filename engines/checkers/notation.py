"""Checkers as text: PDN FEN for positions, and moves such as 11-15 and 9x18x27."""

import re

from plytune.engines.checkers.rules import BLACK, BLACK_HOME_ROW, WHITE_HOME_ROW, Board, offset, square_number, squares
from plytune.engines.support.errors import InputError, error_prefix, shorten

MAX_PIECES = 12


def squares_in(bits: int) -> list[int]:
    return [number for number in range(1, 33) if bits & squares(number)]


def path(move: int) -> list[int]:
    """The squares that a move visits, first to last."""
    at, hops = move >> 6 & 63, move >> 12
    visited = [at] if hops else [at, move & 63]
    while hops > 1:
        at -= 2 * offset(hops & 3)
        visited.append(at)
        hops >>= 2
    return [square_number(index) for index in reversed(visited)]


def move_text(move: int) -> str:
    return ("x" if move >> 12 else "-").join(map(str, path(move)))


def fen(board: Board) -> str:
    def listing(pieces: int) -> str:
        return ",".join(f"K{n}" if board.kings & squares(n) else str(n) for n in squares_in(pieces))

    return f"{'BW'[board.turn]}:W{listing(board.white)}:B{listing(board.black)}"


def parse_fen(text: str) -> Board:
    with error_prefix(f"checkers position {shorten(text)!r}: "):
        return _parse_fen(re.sub(r" ?([:,]) ?", r"\1", " ".join(text.split())).upper().removesuffix("."))


def _parse_fen(text: str) -> Board:
    turn, *lists = text.split(":")
    if turn not in ("B", "W") or sorted(listing[:1] for listing in lists) != ["B", "W"]:
        raise InputError("expected the side to move, White's squares and Black's, as in B:W21,22:B1,K9")
    pieces, kings = {"B": 0, "W": 0}, 0
    for listing in lists:
        for item in filter(None, listing[1:].strip().split(",")):
            match = re.fullmatch(r"(K?)([0-9]{1,2})(?:-([0-9]{1,2}))?", item)
            if not match or not 1 <= int(match[2]) <= int(match[3] or match[2]) <= 32:
                raise InputError(f"{shorten(item, 20)!r} is not a square from 1 to 32, such as 9, K9 or 1-12")
            named = squares(*range(int(match[2]), int(match[3] or match[2]) + 1))
            if twice := named & (pieces["B"] | pieces["W"]):
                raise InputError(f"square {squares_in(twice)[0]} holds two pieces")
            pieces[listing[0]] |= named
            kings |= named if match[1] else 0
    return checked_board(pieces["B"], pieces["W"], kings, "BW".index(turn))


def checked_board(black: int, white: int, kings: int, turn: int) -> Board:
    for side, pieces, far_row in (("Black", black, WHITE_HOME_ROW), ("White", white, BLACK_HOME_ROW)):
        if pieces.bit_count() > MAX_PIECES:
            raise InputError(f"{side} has {pieces.bit_count()} pieces, but at most {MAX_PIECES} are possible")
        if uncrowned := pieces & far_row & ~kings:
            raise InputError(f"{side}'s man on square {squares_in(uncrowned)[0]} would have been crowned")
    if not (white if turn == BLACK else black):
        raise InputError("the side that has just moved has no piece")
    return Board(black, white, kings, turn, 0)


def board_diagram(board: Board) -> str:
    """The board as text, with Black at the top. Capitals are kings, and an empty square shows its number."""

    def square_text(number: int) -> str:
        bit = squares(number)
        piece = "b" if board.black & bit else "w" if board.white & bit else ""
        return f"({piece.upper() if board.kings & bit else piece})" if piece else f"{number:2} "

    rows = ["   " * (1 - row % 2) + "   ".join(square_text(4 * row + n) for n in (1, 2, 3, 4)) for row in range(8)]
    return "\n".join(row.rstrip() for row in rows)
