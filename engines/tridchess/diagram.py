"""A position for people to read: as pieces by square, and as a text diagram of each level and the view from above."""

from typing import NamedTuple

from plytune.engines.tridchess.board import LETTERS, Board, piece_on
from plytune.engines.tridchess.geometry import LEVELS, PLACES, SQUARE_NAMED
from plytune.engines.tridchess.notation import level_labels
from plytune.engines.tridchess.squares import FILES, HEIGHT, MAIN_RANKS, square_at

MOUNTED_PINS = {"W": (1, 2), "N": (3, 4), "B": (5, 6)}  # the lower, then the higher
PANEL_FILES = " z a  a b c d  d e "
LEGEND = (
    "Capitals are White's. [ ] is an attack board, labelled with its pin and owner.",
    "Squares of the same file and rank overlap. From above, a digit counts pieces.",
)


class TriDView(NamedTuple):
    pieces: dict[str, str]  # by square, as in {"b2W": "P"}; capitals are White's
    boards: dict[str, str]  # the attack boards' owners by pin, as in {"QL1": "w"}
    turn: int  # 0 if White is to move


def letter_on(board: Board, square: int) -> str:
    return LETTERS[piece_on(board, square)].replace("U", "P").replace("u", "p")


def board_view(board: Board) -> TriDView:
    labels = level_labels(board)
    letters = {name: letter_on(board, square) for name, square in SQUARE_NAMED.items() if name[2:] in labels}
    boards = {pin: label[-1] for pin, label in labels.items() if label != pin}
    return TriDView({name: letter for name, letter in letters.items() if letter != "."}, boards, board.turn)


def level_row(board: Board, level: str, rank: int) -> str:
    files, ranks = LEVELS[level]
    return " ".join(letter_on(board, square_at(file, rank, level)) for file in files) if rank in ranks else ""


def wing_row(board: Board, wing: str, level: str, rank: int) -> str:
    """A row of an attack board that is mounted on this level, or the label just outside it."""
    labels = level_labels(board)
    for number, outside in zip(MOUNTED_PINS[level], (-1, 2), strict=True):
        pin = f"{wing}{number}"
        if pin not in labels:
            continue
        row = level_row(board, pin, rank)
        if row:
            return f"[{row}]"
        if rank == LEVELS[pin][1][0] + outside:
            return labels[pin]
    return ""


def from_above(board: Board, file: str, rank: int) -> str:
    levels = level_labels(board)
    squares = [square for square, place in PLACES.items() if place[:2] == (file, rank) and place[2] in levels]
    letters = "".join(letter_on(board, square) for square in squares).replace(".", "")
    return str(len(letters)) if len(letters) > 1 else letters or ("." if squares else " ")


def board_diagram(board: Board) -> str:
    def line(margin: object, panels: list[str], overview: str) -> str:
        return f"{margin:1} {' | '.join(panels)} | {overview}".rstrip()

    def panel(level: str, rank: int) -> str:
        left, right = (wing_row(board, wing, level, rank) for wing in ("QL", "KL"))
        return f"{left:5} {level_row(board, level, rank):7} {right:5}"

    lines = [line("", [f"level {level}".center(len(PANEL_FILES)) for level in MAIN_RANKS], "from above")]
    for rank in range(HEIGHT, -2, -1):  # with a row for labels at either end
        overview = " ".join(from_above(board, file, rank) for file in FILES)
        lines.append(line(rank if 0 <= rank < HEIGHT else "", [panel(level, rank) for level in MAIN_RANKS], overview))
    lines.append(line("", [PANEL_FILES] * len(MAIN_RANKS), " ".join(FILES)))
    return "\n".join([*lines, *LEGEND])
