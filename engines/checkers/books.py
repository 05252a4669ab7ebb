"""Checkers as people write it in books and PDN files."""

import re
from functools import cache, lru_cache
from typing import Any

from plytune.engines.checkers.notation import path
from plytune.engines.game.notation import ANNOTATIONS, DIGIT, Entry, Notation, partition_cells
from plytune.engines.support.errors import InputError, shorten

ENGLISH_CHECKERS = "21"  # as PDN's GameType


class CheckersNotation(Notation):
    """A lenient reader of moves: captures may be short or split into hops, - may mean x, squares may be algebraic."""

    SQUARE = "(?:[a-h][1-8]|[0-9]{1,2})(?![0-9])"
    MOVE = re.compile(rf"({SQUARE}(?: ?[-x:] ?{SQUARE})++)([^0-9]*+)", re.IGNORECASE)
    MEANT_AS_MOVES = re.compile(r"[0-9][^0-9]++[0-9]|[0-9]-|-[0-9]")

    def tags(self, start: str) -> dict[str, object]:
        return {"GameType": ENGLISH_CHECKERS, **super().tags(start)}

    def check_tags(self, tags: dict[str, str]) -> None:
        if tags.get("gametype", "").partition(",")[0].strip() not in ("", ENGLISH_CHECKERS):
            raise InputError(f"its GameType is {shorten(tags['gametype'], 40)!r}, but English checkers is 21")
        if not re.search("^$|american|english|checkers|standard|position", tags.get("variant", "").lower()):
            raise InputError(f"its Variant is {shorten(tags['variant'], 40)!r}, not English checkers")

    def is_clearly_position(self, cell: str) -> bool:
        return re.match("[a-z] *+:", cell, re.IGNORECASE) is not None

    def may_be_position(self, text: str) -> bool:
        return False

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        parts = [piece.strip() for cell in cells for piece in re.split(",|  ", cell) if piece.strip()]
        moves, labels = partition_cells(parts, [bool(self.MEANT_AS_MOVES.search(part)) for part in parts])
        return [re.sub(r"(?<=[0-9]) ?([-xX]) ?(?=[0-9])", r"\1", cell) for cell in moves], labels

    def tidy(self, entry: Entry) -> None:
        words: list[str] = []
        for word in entry.words:
            if not DIGIT.search(word):
                entry.ignored.append(word)
                continue
            if found := self.MOVE.fullmatch(word):
                word = found[1].lower().replace(" ", "").replace(":", "x")
                if prose := found[2].strip(ANNOTATIONS):
                    entry.ignored.append(prose)
                # The opponent cannot move from where a capture has just landed, so this is its next hop.
                origin, _, rest = word.partition("x")
                if rest and words and words[-1].endswith(f"x{origin}") and len(words[-1]) < 80:
                    word = f"{words.pop()}x{rest}"
            words.append(word)
        entry.words = words
        # Printed problems sometimes lack a K. More than one suggests that the colours are mixed up.
        men = _uncrowned(entry.position or "")
        if entry.position and len(men) == 1:
            entry.position = f"{entry.position[: men[0].start()]}K{entry.position[men[0].start() :]}"
            entry.warning = f"the man on square {men[0][0]} would have been crowned, and is read as a king"

    def meanings(self, position: Any, word: str) -> list[tuple[int, bool]]:
        named = _squares(word)
        fitting = [move for move in self.rules.moves(position) if named and _visits(_path(move), named)]
        if not fitting:
            return super().meanings(position, word)  # raises the error for an illegal move
        in_full = [_path(move) == named for move in fitting]
        return [(move, any(in_full) and not full) for move, full in zip(fitting, in_full, strict=True)]


def _uncrowned(fen: str) -> list[re.Match[str]]:
    """The men that stand on the row where they would be crowned."""
    men: list[re.Match[str]] = []
    for side, far_row in (("W", "[1-4]"), ("B", "29|3[0-2]")):
        if listing := re.search(f": *+{side}[^:]*+", fen, re.IGNORECASE):
            men += re.compile(f"(?<![-Kk0-9])(?:{far_row})(?![-0-9])").finditer(fen, *listing.span())
    return men


_path = cache(path)


@lru_cache(maxsize=10_000)
def _squares(word: str) -> list[int]:
    """The squares that `word` names, or [] if it is no move. In algebraic notation g1 is 1, and b8 is 32."""

    def number(square: str) -> int:
        if square.isdigit():
            return int(square)
        file, rank = ord(square[0]) - ord("a"), int(square[1])
        return 4 * rank - file // 2 if (file + rank) % 2 else 0  # the first mover starts on ranks 1 to 3

    found = CheckersNotation.MOVE.fullmatch(word)
    return [number(square) for square in re.split("[-x]", found[1])] if found else []


def _visits(squares: list[int], named: list[int]) -> bool:
    """Whether a move's squares begin and end as named, and pass the other named ones in order."""
    if squares[0] != named[0] or squares[-1] != named[-1]:
        return False
    between = iter(squares[1:-1])
    return all(square in between for square in named[1:-1])
