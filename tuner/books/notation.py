"""What a game's moves look like in people's files, beyond the one spelling that the game itself writes."""

import re
from functools import cache, lru_cache
from typing import Any

from plytune.engines.checkers.notation import path
from plytune.engines.errors import InputError, shorten
from plytune.engines.game import Game
from plytune.engines.kalah.game import Kalah
from plytune.tuner.books.entry import Entry

ANNOTATIONS = "!?*+#."
DIGIT = re.compile("[0-9]")
ENGLISH_CHECKERS = "21"  # as PDN's GameType


class Notation:
    """Any game's."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self._parse_move = lru_cache(maxsize=10_000)(game.parse_move)  # the lines of a book share their first moves

    def check_tags(self, tags: dict[str, str]) -> None:
        """Refuse a game that was played by other rules."""
        for option, value in self.game.options().items():
            if tags.get(option, str(value)).strip().lower() != str(value).lower():
                raise InputError(f"its {option} tag is {shorten(tags[option], 40)!r}, but game.{option} is {value}")

    def is_plainly_position(self, cell: str) -> bool:
        """Whether a cell of a list is meant as a position, valid or not."""
        return False

    def may_be_position(self, text: str) -> bool:
        """Whether a line that fails as moves may have been meant as a position."""
        return len(text.split()) >= len(self.game.position_text(self.game.start()).split()) - 1

    def doubt_about(self, position: Any) -> str | None:
        """Why a valid position may not have been meant as one."""
        return None

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The cells of a list's line that hold moves, and the others."""
        return cells[:1], cells[1:]

    def tidy(self, entry: Entry) -> None:
        """Leave one word for each ply."""

    def meanings(self, position: Any, word: str) -> list[tuple[int, bool]]:
        """The legal moves that `word` can stand for, each with whether a likelier one exists. Or raise InputError."""
        try:
            return [(self._parse_move(position, word), False)]
        except InputError:
            return [(self._parse_move(position, word.rstrip(ANNOTATIONS) or word), False)]


class KalahNotation(Notation):
    """Positions and moves are both plain numbers."""

    game: Kalah

    def doubt_about(self, position: Any) -> str | None:
        seeds, usual = sum(self.game.counts(position)), sum(self.game.counts(self.game.start()))
        return None if seeds == usual else f"it is read as a position with {seeds} seeds, though the game has {usual}"

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The numbers fill one cell, or have a cell each."""
        cells = [part for cell in cells for part in re.split(",(?= *+[^ ,0-9])", cell)]
        numeric = [bool(re.match("[0-9]", cell.strip())) for cell in cells]
        whole = next((cell for cell in cells if re.match(r"\s*+[0-9]++[ ,]++[0-9]", cell)), None)
        return _divided(cells, [cell is whole for cell in cells] if whole else numeric)


class TriDNotation(Notation):
    def is_plainly_position(self, cell: str) -> bool:
        return cell.count(":") > 1

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        return _divided(cells, [bool(re.search("[a-z][0-9]|o-o", cell.lower())) for cell in cells])


class CheckersNotation(Notation):
    """Captures may leave out squares or come hop by hop, - and x may be mixed up, and squares may be algebraic."""

    SQUARE = "(?:[a-h][1-8]|[0-9]{1,2})(?![0-9])"
    MOVE = re.compile(rf"({SQUARE}(?: ?[-x:] ?{SQUARE})++)([^0-9]*+)", re.IGNORECASE)
    MEANT_AS_MOVES = re.compile(r"[0-9][^0-9]++[0-9]|[0-9]-|-[0-9]")

    def check_tags(self, tags: dict[str, str]) -> None:
        if tags.get("gametype", "").partition(",")[0].strip() not in ("", ENGLISH_CHECKERS):
            raise InputError(f"its GameType is {shorten(tags['gametype'], 40)!r}, but English checkers is 21")
        if not re.search("^$|american|english|checkers|standard|position", tags.get("variant", "").lower()):
            raise InputError(f"its Variant is {shorten(tags['variant'], 40)!r}, not English checkers")

    def is_plainly_position(self, cell: str) -> bool:
        return re.match("[a-z] *+:", cell, re.IGNORECASE) is not None

    def may_be_position(self, text: str) -> bool:
        return False

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        parts = [part for cell in cells for piece in re.split(",|  ", cell) if (part := piece.strip())]
        moves, labels = _divided(parts, [bool(self.MEANT_AS_MOVES.search(part)) for part in parts])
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
        if entry.position and len(men := _uncrowned(entry.position)) == 1:
            entry.position = f"{entry.position[: men[0].start()]}K{entry.position[men[0].start() :]}"
            entry.doubt = f"the man on square {men[0][0]} would have been crowned, and is read as a king"

    def meanings(self, position: Any, word: str) -> list[tuple[int, bool]]:
        named = _squares(word)
        fitting = [move for move in self.game.moves(position) if named and _visits(_path(move), named)]
        if not fitting:
            return super().meanings(position, word)  # for its message
        in_full = [_path(move) == named for move in fitting]
        return [(move, any(in_full) and not full) for move, full in zip(fitting, in_full, strict=True)]


def notation_of(game: Game[Any]) -> Notation:
    special = {"checkers": CheckersNotation, "kalah": KalahNotation, "tridchess": TriDNotation}
    return special.get(game.name, Notation)(game)


def _divided(cells: list[str], wanted: list[bool]) -> tuple[list[str], list[str]]:
    pairs = list(zip(cells, wanted, strict=True))
    return [cell for cell, keep in pairs if keep], [cell for cell, keep in pairs if not keep and cell.strip()]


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
    """Empty if `word` is no move. Algebraic squares have the first mover on ranks 1 to 3: g1 is 1, and b8 is 32."""

    def number(square: str) -> int:
        if square.isdigit():
            return int(square)
        file, rank = ord(square[0]) - ord("a"), int(square[1])
        return 4 * rank - file // 2 if (file + rank) % 2 else 0

    found = CheckersNotation.MOVE.fullmatch(word)
    return [number(square) for square in re.split("[-x]", found[1])] if found else []


def _visits(squares: list[int], named: list[int]) -> bool:
    """Whether a move's squares begin and end as named, and pass the other named ones in order."""
    if squares[0] != named[0] or squares[-1] != named[-1]:
        return False
    between = iter(squares[1:-1])
    return all(square in between for square in named[1:-1])
