"""Splitting a list of openings into entries. Each line holds a position, some moves, or both."""

import re
from collections.abc import Iterator

from plytune.engines.game.notation import Entry, Notation
from plytune.tuner.formats.books.pdn import RESULTS

COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|%|//)")
CELL_BORDER = re.compile(r'[\t;|"]')  # and not the comma, which positions hold
POSITION_MARK = re.compile(r"(?:position|fen)[\s:]++(?:fen\s++)?(?=.)", re.IGNORECASE)
MOVES_MARK = re.compile(r"(?:^|(?<=\s))moves\b:?", re.IGNORECASE)
FINAL_MARK = re.compile(r"final *+:", re.IGNORECASE)


def list_entries(text: str, notation: Notation, first_line: int = 1) -> Iterator[Entry]:
    entry = None
    for number, line in enumerate(text.split("\n"), start=first_line):
        line = COMMENT.split(line, maxsplit=1)[0].strip()
        if entry and (mark := FINAL_MARK.match(line)):
            entry.final = line[mark.end() :]
        elif cells := [cell for part in CELL_BORDER.split(line) if (cell := part.strip(", "))]:
            if entry:
                yield entry
            entry = _entry(number, cells, notation)
    if entry:
        yield entry


def _entry(number: int, cells: list[str], notation: Notation) -> Entry:
    entry = Entry(number)
    before, *marked_moves = MOVES_MARK.split(cells[0], maxsplit=1)
    if mark := POSITION_MARK.match(before):
        before = before[mark.end() :]
    if mark or marked_moves:
        start = notation.rules.position_text(notation.rules.start())
        entry.position = start if before.strip().lower() == "startpos" else before.strip() or None
        cells = ["".join(marked_moves), *cells[1:]]
    elif position := next(filter(notation.is_clearly_position, cells), None):
        entry.position = position
        cells.remove(position)

    moves, entry.ignored = notation.without_labels(cells)
    entry.words = [word for cell in moves for word in cell.replace(",", " ").split() if word not in RESULTS]
    if entry.position is None and not (mark or marked_moves):
        entry.unmarked = " ".join(moves)
    return entry
