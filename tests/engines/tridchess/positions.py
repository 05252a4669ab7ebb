"""Tri-D chess positions from a list of pieces, which is easier to read than their text."""

import re

from plytune.engines.tridchess.geometry import SQUARE_NAMES
from plytune.engines.tridchess.notation import parse_position, rows_of


def compose_text(pieces, boards="QL1w QL6b KL1w KL6b", rest="w - - 0 20"):
    """`pieces` is such as "Kd0KL1 kb8B Pa4N"."""
    letters = {piece[1:]: piece[0] for piece in pieces.split()}

    def group(label):
        rows = "/".join("".join(letters.pop(SQUARE_NAMES[at], ".") for at in row) for row in rows_of(label[:3]))
        return label + ":" + re.sub(r"\.+", lambda empty: str(len(empty[0])), rows)

    levels = ",".join(group(label) for label in ["W", "N", "B", *boards.split()])
    assert not letters, "these squares do not exist"
    return f"{levels} {rest}"


def compose(pieces, **fields):
    return parse_position(compose_text(pieces, **fields))
