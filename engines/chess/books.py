"""Chess openings: random ones, and those of books in PGN, EPD or FEN."""

import random
import re
from functools import lru_cache
from typing import Any

import chess

from plytune.engines.chess.board import ChessPosition, material, move_number
from plytune.engines.game.history import Variation
from plytune.engines.game.notation import Entry, MoveError, Opening, OpeningReader, illegal_move
from plytune.engines.search.searcher import MAX_GAME_PLIES, position_key
from plytune.engines.support.errors import InputError, shorten

STANDARD = {"", *(name.lower() for name in chess.Board.aliases)}
CHESS960 = re.compile(r"(?:chess ?)?960|fischer ?r?andom(?: chess)?|frc")
ONLY_STANDARD = "but plytune plays only standard chess and Chess960"
# A variant's position that has none of these marks looks like standard chess, and is played as such.
VARIANT_MARKS = {  # in which fields of a FEN, and what
    "Crazyhouse": (slice(1), re.compile(r"[\[~]|^(?:[^/]++/){8}")),  # pieces in hand, or promoted ones
    "Three-check": (slice(4, 7), re.compile(r"^\+?[0-3]\+[0-3]$")),
}
LINE_COMMENT = re.compile(r'("[^"\n]*+"|\{[^}]*+\}?)|;.*')
CASTLING_WITH_ZEROS = re.compile(r"(?<![\w/-])0-0(?:-0)?")
PLY = re.compile(r"[a-z].*[0-9]|[0-9].*[a-z]|O-O|^--$", re.IGNORECASE)  # and not a move's number, a symbol or prose
ANNOTATION = re.compile(r"(?:e\.p\.|[-+#!?*=/])+$")
LONG_MOVE = re.compile("(?:[a-h][1-8]){2}[qrbn]?")
BETWEEN_FIELDS = re.compile(r' "[^"]*+"|[;,"|]')  # quoted operands too, which may hold any word
COUNTER = re.compile(r"\b(hmvc|fmvn) (\S*)")

PIECES = {"pawns": "Pp", "knights": "Nn", "bishops": "Bb", "rooks": "Rr", "queens": "Qq", "kings": "Kk"}
SQUARE_LETTERS = "PNBRQKpnbrqk."
SPREAD = str.maketrans({str(run): "." * run for run in range(1, 9)})
PLACEMENT = re.compile(rf"(?:[{SQUARE_LETTERS}]{{8}}/){{7}}[{SQUARE_LETTERS}]{{8}}")
NOT_PLAIN = re.compile(r"\.|[0-9]{2}")
BITS = {
    letters: bytes.maketrans(SQUARE_LETTERS.encode(), bytes(b"01"[letter in letters] for letter in SQUARE_LETTERS))
    for letters in (*PIECES.values(), "PNBRQK", "pnbrqk")
}


class ChessReader(OpeningReader):
    def __init__(self, chess960: bool = False) -> None:
        """Without `chess960`, a game is one of Chess960 only if its tag or its castling rights say so."""
        self._chess960 = chess960

    def as_pdn(self, text: str) -> str:
        """PGN without what PDN reads otherwise: comments after a semicolon, and 0-0, which there is a result."""
        return CASTLING_WITH_ZEROS.sub(lambda found: found[0].replace("0", "O"), LINE_COMMENT.sub(r"\1", text))

    def game(self, entry: Entry) -> Variation:
        start, board = self._boards(entry, MAX_GAME_PLIES)
        return Variation(ChessPosition(_playable(start)), tuple(map(move_number, board.move_stack)))

    def _boards(self, entry: Entry, plies: int) -> tuple[chess.Board, chess.Board]:
        """The entry's first board, and that after its first `plies`."""
        variant = entry.tags.get("variant", "").strip()
        is_960 = bool(CHESS960.fullmatch(variant.lower()))
        if not is_960 and variant.lower() not in STANDARD:
            raise InputError(f"its Variant is {shorten(variant, 40)!r}, {ONLY_STANDARD}")
        start, words = _read_position(entry.position or chess.STARTING_FEN, is_960 or self._chess960)
        entry.ignored += [word for word in entry.words if word.isalpha()]
        entry.words = words + [word for word in entry.words if PLY.search(word)]
        return start, _played(start, entry.words, plies) if entry.words else start

    def opening(self, entry: Entry, plies: int) -> Opening | None:
        start, board = self._boards(entry, plies)
        end = ChessPosition(board)
        if end.is_drawn() or not any(board.generate_legal_moves()) or (entry.words and board.is_repetition()):
            return None
        return position_key(end), _opening_text(start, board.move_stack)


class _FixedBoard(chess.Board):
    """A board on which no move is made. python-chess is slow to read and write a FEN, square by square."""

    placement = ""

    @classmethod
    def read(cls, placement: str, turn: str, castling: str, *rest: str) -> chess.Board:
        ranks = placement.translate(SPREAD)
        if NOT_PLAIN.search(placement) or not PLACEMENT.fullmatch(ranks):
            return chess.Board(" ".join([placement, turn, castling, *rest]))  # which says what is wrong
        board = cls(" ".join(["8/8/8/8/8/8/8/8", turn, "-", *rest]))
        squares = "".join(reversed(ranks.split("/")))[::-1].encode()  # from h8 down to a1, as a bitboard's digits are
        for name, letters in PIECES.items():
            setattr(board, name, int(squares.translate(BITS[letters]), 2))
        for color, letters in ((chess.WHITE, "PNBRQK"), (chess.BLACK, "pnbrqk")):
            board.occupied_co[color] = int(squares.translate(BITS[letters]), 2)
        board.occupied, board.placement = sum(board.occupied_co), placement
        board.set_castling_fen(castling)
        return board

    def board_fen(self, **options: Any) -> str:
        return self.placement


def _read_position(text: str, chess960: bool) -> tuple[chess.Board, list[str]]:
    """The position in a line of FEN or EPD, and the moves that follow it, as in UCI, after the word `moves`."""
    words = BETWEEN_FIELDS.sub(" ", text.strip()).split()
    fields, rest = words[:4], words[4:]
    counters: list[str] = []
    for name, (field, mark) in VARIANT_MARKS.items():
        if "/" in text and any(map(mark.search, words[field])):
            raise InputError(f"it is a position of {name}, {ONLY_STANDARD}")
    while rest and len(counters) < 2 and rest[0].removeprefix("-").isdecimal():
        counters.append(rest.pop(0))
    given = dict(zip(("hmvc", "fmvn"), counters, strict=False)) | dict(COUNTER.findall(" ".join(rest)))
    try:
        if len(fields) < 4:
            raise ValueError("it has fewer than four fields")
        board = _FixedBoard.read(*fields, given.get("hmvc", "0"), given.get("fmvn", "1"))
    except ValueError as error:
        reason = str(error).partition(": ")[0]
        raise InputError(f"{shorten(text.strip(), 100)!r} is not EPD or FEN: {reason}") from None
    board.chess960 = chess960
    status = board.status()
    if status:
        board.chess960 = True  # whose castling rights standard chess takes for a fault
    if status and not board.is_valid():
        faults = ", ".join(str(fault.name).lower().replace("_", " ") for fault in status)
        raise InputError(f"{' '.join(fields)} is not a legal position: {faults}")
    return board, rest[1:] if rest[:1] == ["moves"] else []


def _playable(board: chess.Board) -> chess.Board:
    """A copy of a `_FixedBoard` on which moves can be made."""
    copy = chess.Board(None, chess960=board.chess960)
    for name in (*PIECES, "promoted", "occupied", "turn", "halfmove_clock", "fullmove_number"):
        setattr(copy, name, getattr(board, name))
    for color in chess.COLORS:
        copy.occupied_co[color] = board.occupied_co[color]
    copy.castling_rights = board.clean_castling_rights()
    copy.ep_square = board.ep_square if board.has_legal_en_passant() else None
    return copy


def _played(start: chess.Board, words: list[str], plies: int) -> chess.Board:
    """The board after the first `plies` of the words. The later ones are not checked."""
    board = _playable(start)
    for ply, word in enumerate(words[:plies], start=1):
        try:
            text = ANNOTATION.sub("", word) or word
            move = board.parse_uci(text) if LONG_MOVE.fullmatch(text) else board.parse_san(text)
        except ValueError as error:
            fault = "ambiguous" if isinstance(error, chess.AmbiguousMoveError) else "not a legal move"
            raise illegal_move(words, ply, f"{shorten(word, 40)!r} is {fault} in {board.fen()}") from None
        if not move:
            raise MoveError(ply, f"{word!r} is a null move, which an engine cannot be given")
        board.push(move)
    return board


def _opening_text(start: chess.Board, moves: list[chess.Move]) -> str:
    return " ".join([ChessPosition(start).text, "moves", *(move.uci() for move in moves)])


@lru_cache(maxsize=1024)  # an opening is drawn to see that it is new, and again for each game of its pair
def random_opening(plies: int, seed: int, chess960: bool = False) -> str:
    """A level and quiet opening. Its key has the parity of the seed, so that tuning and measuring never share one."""
    rng = random.Random(seed)
    for length in range(plies, -1 if chess960 else 0, -1):
        for _ in range(200):
            board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
            while board.ply() < length and any(board.legal_moves):
                board.push(rng.choice(sorted(board.legal_moves, key=chess.Move.uci)))
            quiet = board.ply() == length and not board.is_check() and not any(board.generate_legal_captures())
            is_level = quiet and material(board) == 0 and any(board.legal_moves)
            if is_level and position_key(ChessPosition(board)) & 1 == seed & 1:
                return _opening_text(board.root(), board.move_stack)
    return "startpos moves"
