"""Tri-D chess as text: positions in six fields, and moves such as b2W-b4N, QL1-QL3 and O-O."""

import re
from itertools import chain

from plytune.engines.game.notation import Notation, partition_cells
from plytune.engines.support.errors import InputError, error_prefix, shorten
from plytune.engines.tridchess.board import BLACK, LETTERS, WHITE, Board, piece_on, toggled
from plytune.engines.tridchess.geometry import CORNERS, LEVELS, PIN_NAMES, PINS, SQUARE_NAMED, SQUARE_NAMES, corner_bits
from plytune.engines.tridchess.rules import BOARD_MOVE, CASTLING, castling_rook, unpack_move
from plytune.engines.tridchess.squares import MAIN_RANKS, NO_SQUARE, WINGS, square_at
from plytune.engines.tridchess.validation import RIGHTS, check_possible

MAX_COUNTER = 99_999


def move_parts(move: int) -> list[str]:
    """The names of the squares or pins that a move leaves and reaches, then its promotion, such as =Q, if any."""
    origin, target, promotion, move_type = unpack_move(move)
    ends = [PIN_NAMES[at - WINGS] if move_type == BOARD_MOVE else SQUARE_NAMES[at] for at in (origin, target)]
    return [*ends, f"={LETTERS[promotion]}"] if promotion else ends


def move_text(move: int) -> str:
    _, target, _, move_type = unpack_move(move)
    if move_type == CASTLING:
        return "O-O" if castling_rook(target) == target else "O-O-O"
    origin, *rest = move_parts(move)
    return f"{origin}-{''.join(rest)}"


def level_labels(board: Board) -> dict[str, str]:
    """The label of each level that exists. An attack board's label is its pin and its owner."""
    owners = (("w", board.white_boards), ("b", board.black_boards))
    boards = {pin: pin + owner for pin in PINS for owner, corners in owners if corners >> CORNERS[pin] & 1}
    return {level: level for level in MAIN_RANKS} | boards


def rows_of(level: str) -> list[list[int]]:
    """A level's squares, from the highest rank down."""
    files, ranks = LEVELS[level]
    return [[square_at(file, rank, level) for file in files] for rank in reversed(ranks)]


def position_text(board: Board) -> str:
    def level_text(level: str) -> str:
        rows = "/".join("".join(LETTERS[piece_on(board, square)] for square in row) for row in rows_of(level))
        return re.sub(r"\.+", lambda empty: str(len(empty[0])), rows)

    levels = ",".join(f"{label}:{level_text(level)}" for level, label in level_labels(board).items())
    rights = "".join(letter for right, letter in enumerate(RIGHTS) if board.castling >> right & 1) or "-"
    double_stepped = SQUARE_NAMES.get(board.double_stepped, "-")
    return f"{levels} {'wb'[board.turn]} {rights} {double_stepped} {board.quiet_plies} {board.move_number}"


def parse_position(text: str) -> Board:
    with error_prefix(f"Tri-D chess position {shorten(text)!r}: "):
        board = read_fields(re.sub(r" ?([,:/]) ?", r"\1", " ".join(text.split())).split())
        check_possible(board)
    return board


def read_fields(fields: list[str]) -> Board:
    if len(fields) != 6:
        raise InputError(
            "expected 6 fields (levels, side to move, castling, en passant, halfmove clock, move number), "
            f"but found {len(fields)}"
        )
    levels, turn, rights, double_stepped, clock, number = fields
    if turn not in ("w", "b"):
        raise InputError(f"the side to move is {shorten(turn, 20)!r}, but must be w or b")
    if not re.fullmatch("-|K?Q?k?q?", rights):
        raise InputError(f"the castling rights are {shorten(rights, 20)!r}, but must be - or some of KQkq, in order")
    if double_stepped != "-" and double_stepped not in SQUARE_NAMED:
        raise InputError(f"the en-passant field is {shorten(double_stepped, 20)!r}, but must be - or a square like b4N")
    return read_levels(levels)._replace(
        castling=sum(1 << right for right, letter in enumerate(RIGHTS) if letter in rights),
        double_stepped=SQUARE_NAMED.get(double_stepped, NO_SQUARE),
        quiet_plies=read_counter("halfmove clock", clock, 0),
        move_number=read_counter("move number", number, 1),
        turn=WHITE if turn == "w" else BLACK,
    )


def read_counter(name: str, text: str, least: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= MAX_COUNTER:
        raise InputError(
            f"the {name} is {shorten(text, 20)!r}, but must be a whole number from {least} to {MAX_COUNTER}"
        )
    return int(text)


def read_levels(text: str) -> Board:
    groups = [group.partition(":") for group in text.split(",")]
    labels = [label for label, _, _ in groups]
    if labels[:3] != list(MAIN_RANKS):
        raise InputError("the levels must begin with W, N and B, as in W:4/4/UUUU/NBBN,N:4/4/4/4,B:nbbn/uuuu/4/4")
    white, black = read_boards(labels[3:])
    board = Board._make(0 for _ in Board._fields)._replace(white_boards=white, black_boards=black)
    for label, _, rows in groups:
        for square, piece in read_rows(label[:3], rows).items():
            board = toggled(board, square, piece)
    return board


def read_boards(labels: list[str]) -> tuple[int, int]:
    """The corners of White's attack boards, and of Black's."""
    for label in labels:
        if not re.fullmatch("[QK]L[1-6][wb]", label):
            raise InputError(f"{shorten(label, 20)!r} is not a pin (QL1-QL6, KL1-KL6) and its board's owner (w or b)")
    pins = [label[:3] for label in labels]
    white, black = ([label[:3] for label in labels if label[3] == owner] for owner in "wb")
    if len(white) != 2 or len(black) != 2:
        raise InputError(f"each side owns 2 attack boards, but White has {len(white)} and Black {len(black)}")
    if len(set(pins)) < len(pins):
        raise InputError(f"pin {max(pins, key=pins.count)} holds two attack boards")
    if pins != sorted(pins, key=PINS.index):
        raise InputError(f"the attack boards must come in the order {', '.join(sorted(pins, key=PINS.index))}")
    return corner_bits(*white), corner_bits(*black)


def read_rows(level: str, text: str) -> dict[int, int]:
    """The piece on each square of a level that has one."""
    rows = rows_of(level)
    if text.count("/") + 1 != len(rows):
        raise InputError(f"level {level} has {len(rows)} rows, but {shorten(text, 30)!r} gives {text.count('/') + 1}")
    letters = ""
    for row in text.split("/"):
        spelt_out = re.sub("[1-4]", lambda run: "." * int(run[0]), row)
        if not re.fullmatch("([KQRBNPUkqrbnpu]|[1-4](?![1-4]))*", row) or len(spelt_out) != len(rows[0]):
            raise InputError(
                f"row {shorten(row, 20)!r} of level {level} must give {len(rows[0])} squares: a letter of KQRBNPU or "
                "kqrbnpu for each piece, and one digit for each run of empty squares"
            )
        letters += spelt_out
    placed = zip(chain(*rows), letters, strict=True)
    return {square: LETTERS.index(letter) for square, letter in placed if letter != "."}


class TriDNotation(Notation):
    """Tri-D chess in a list of openings."""

    def is_clearly_position(self, cell: str) -> bool:
        return cell.count(":") > 1

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        return partition_cells(cells, [bool(re.search("[a-z][0-9]|o-o", cell.lower())) for cell in cells])
