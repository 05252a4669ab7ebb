"""Reading a file of games or openings. A bad game is reported, and the rest is still read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.game.notation import DIGIT, Entry, MoveError, Notation, Opening, OpeningReader
from plytune.engines.search.searcher import position_key
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.formats.books.moves import resolve_moves
from plytune.tuner.formats.books.pdn import RESULTS, pdn_entries
from plytune.tuner.formats.books.sampling import Sample

MAX_PROBLEMS = 10_000
# What word processors make of typed text, and what DOS and joined files leave in it.
AS_TYPED = {
    "-": "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}\N{HYPHEN}\N{NON-BREAKING HYPHEN}",
    "x": "\N{MULTIPLICATION SIGN}",
    '"': "\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}",
    "...": "\N{HORIZONTAL ELLIPSIS}",
    " ": "\N{NO-BREAK SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\x1a",
}
COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|%|//)")
CELL_BORDER = re.compile(r'[\t;|"]')  # and not the comma, which positions hold
POSITION_MARK = re.compile(r"(?:position|fen)[\s:]++(?:fen\s++)?(?=.)", re.IGNORECASE)
MOVES_MARK = re.compile(r"(?:^|(?<=\s))moves\b:?", re.IGNORECASE)
FINAL_MARK = re.compile(r"final *+:", re.IGNORECASE)


class Rejection(NamedTuple):
    """Why a game is rejected."""

    game: int  # from 1
    line: int  # where the game begins
    ply: int | None
    problem: str

    def __str__(self) -> str:
        ply = f", ply {self.ply}" if self.ply else ""
        return f"game {self.game} (line {self.line}){ply}: {self.problem}"


@dataclass
class Remark:
    """A note for the user that rejects no game. It is shown once, with a count of the others of its kind."""

    line: int
    text: str
    count: int = 0

    def __str__(self) -> str:
        others = f" (and the like in {self.count - 1:,} more)" if self.count > 1 else ""
        return f"line {self.line}: {self.text}{others}"


@dataclass
class Contents:
    games: int = 0  # and positions, the rejected ones included
    plies: int = 0  # of all games, the rejected ones included
    lines: list[Variation] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)  # where each of the lines begins in the file
    problems: list[Rejection] = field(default_factory=list)
    remarks: dict[str, Remark] = field(default_factory=dict)  # the first of each kind

    def remark(self, kind: str, entry: Entry, text: str) -> None:
        self.remarks.setdefault(kind, Remark(entry.line, text)).count += 1

    def remark_ignored(self, entry: Entry) -> None:
        if entry.ignored:
            self.remark("ignored", entry, f"ignored the text {shorten(' '.join(entry.ignored), 60)!r}")

    def reject(self, entry: Entry, error: InputError, rules: BasicRules[Any]) -> None:
        """Record the fault of the game that was counted last. Raises InputError if there are too many."""
        ply = error.ply if isinstance(error, MoveError) else None
        self.problems.append(Rejection(self.games, entry.line, ply, str(error)))
        if len(self.problems) > MAX_PROBLEMS:
            raise InputError(
                f"more than {MAX_PROBLEMS:,} of its games are faulty, so it is no book for {rules.label}. "
                f"The first is {self.problems[0]}"
            )


def as_typed(text: str) -> str:
    for typed, typeset in AS_TYPED.items():
        for letter in typeset:
            text = text.replace(letter, typed)
    return text


def read_sample(game: Game, sample: Sample) -> Contents:
    """The games in a sample, read by the game's notation."""
    notation, contents = game.rules.notation(), Contents()
    if game.rules.set_up(0):
        raise InputError(f"{game.label} has a random set-up, so the moves of a book have no position to start from")
    for line, text in sample.passages:
        is_free = notation.has_free_moves
        for entry in pdn_entries(text, line, is_free) if sample.is_pdn else _list_entries(text, notation, line):
            _read_entry(notation, entry, contents)
    return contents


def read_openings(
    game: Game, reader: OpeningReader, sample: Sample, plies: int, contents: Contents
) -> Iterator[tuple[Entry, Opening | None]]:
    """Each sound game in a sample with its opening, read by the game's own reader. `contents` gets the findings."""
    for line, text in sample.passages:
        for entry in pdn_entries(reader.as_pdn(text), line) if sample.is_pdn else [Entry(line, position=text)]:
            if entry.tags or entry.error or any(map(DIGIT.search, [entry.position or "", *entry.words])):
                contents.games += 1
                try:
                    if entry.error:
                        raise InputError(entry.error)
                    yield entry, reader.opening(entry, plies)
                except InputError as error:
                    contents.reject(entry, error, game.rules)
                contents.plies += len(entry.words)
            else:
                entry.ignored += filter(None, [entry.position, *entry.words])  # a title or a heading
            contents.remark_ignored(entry)


def tidy(notation: Notation, entry: Entry) -> None:
    """Leave the entry with one word for each ply. A last word such as 0-1 is a result, unless it is a legal move."""
    if notation.has_free_moves and entry.result and "result" not in entry.tags:
        entry.words.append(entry.result)
    notation.tidy(entry)
    if notation.has_free_moves and entry.words and entry.words[-1] in RESULTS:
        try:
            entry_line(notation, entry)
        except InputError:
            entry.words.pop()
            notation.tidy(entry)


def _read_entry(notation: Notation, entry: Entry, contents: Contents) -> None:
    tidy(notation, entry)
    line, error = None, None
    try:
        line = _line_or_position(notation, entry) if entry.unmarked else entry_line(notation, entry)
    except InputError as found:
        error = found
    written = [*filter(None, [entry.position]), *entry.words]
    if entry.tags or entry.error or (line and written) or any(map(DIGIT.search, written)):
        contents.games += 1
        contents.plies += len(line.moves if line else entry.words)
        if line:
            contents.lines.append(line)
            contents.line_numbers.append(entry.line)
        elif error:
            contents.reject(entry, error, notation.rules)
    else:
        entry.ignored += written  # a title or a heading
    if entry.warning and line:
        contents.remark("doubt", entry, entry.warning)
    contents.remark_ignored(entry)


def entry_line(notation: Notation, entry: Entry) -> Variation:
    rules = notation.rules
    if entry.error:
        raise InputError(entry.error)
    notation.check_tags(entry.tags)
    start = rules.parse_position(entry.position) if entry.position else rules.start()
    line = resolve_moves(notation, start, entry.words)
    if entry.final and position_key(rules.parse_position(entry.final)) != position_key(line.end):
        raise InputError(f"its moves lead to {rules.position_text(line.end)}, not to the final position given")
    return line


def _line_or_position(notation: Notation, entry: Entry) -> Variation:
    """Read a line of a list that does not say whether it is a position or moves."""
    assert entry.unmarked
    try:
        position = notation.rules.parse_position(entry.unmarked)
    except InputError as as_position:
        try:
            return entry_line(notation, entry)
        except MoveError as as_moves:
            if notation.may_be_position(entry.unmarked):
                raise MoveError(as_moves.ply, f"{as_moves}. Nor is the line a valid {as_position}") from None
            raise
    warning = notation.warning_about(position)
    try:
        line = entry_line(notation, entry)
    except InputError:
        entry.warning = warning
        return Variation(position)
    if warning:
        return line
    raise InputError("it is both a position and a list of legal moves. Begin the line with position: or moves:")


def _list_entries(text: str, notation: Notation, first_line: int) -> Iterator[Entry]:
    """The entries of a list of openings. Each line holds a position, some moves, or both."""
    entry = None
    for number, line in enumerate(text.split("\n"), start=first_line):
        line = COMMENT.split(line, maxsplit=1)[0].strip()
        final = FINAL_MARK.match(line)
        cells = list(filter(None, (part.strip(", ") for part in CELL_BORDER.split(line))))
        if entry and final:
            entry.final = line[final.end() :]
        elif cells:
            if entry:
                yield entry
            entry = _list_entry(number, cells, notation)
    if entry:
        yield entry


def _list_entry(number: int, cells: list[str], notation: Notation) -> Entry:
    entry = Entry(number)
    before, *marked_moves = MOVES_MARK.split(cells[0], maxsplit=1)
    mark = POSITION_MARK.match(before)
    if mark:
        before = before[mark.end() :]
    if mark or marked_moves:
        start = notation.rules.position_text(notation.rules.start())
        entry.position = start if before.strip().lower() == "startpos" else before.strip() or None
        cells = ["".join(marked_moves), *cells[1:]]
    else:
        entry.position = next(filter(notation.is_clearly_position, cells), None)
        if entry.position:
            cells.remove(entry.position)

    moves, entry.ignored = notation.without_labels(cells)
    words = [word for cell in moves for word in cell.replace(",", " ").split()]
    entry.words = [word for word in words if notation.has_free_moves or word not in RESULTS]
    if entry.position is None and not (mark or marked_moves):
        entry.unmarked = " ".join(moves)
    return entry
