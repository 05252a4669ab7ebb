"""Writing a game as PGN, with the tags and comments of cutechess and fastchess, which other tools know how to read."""

from collections.abc import Iterator, Sequence

import chess

from plytune.engines.chess.board import ChessPosition, chess_move
from plytune.engines.game.history import Variation
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.transcript import Tags, Termination, transcript_text
from plytune.engines.programs.faults import Fault
from plytune.engines.support.errors import shorten

ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}
TERMINATIONS: dict[str, str] = {  # by a game's ending. Any other is "normal"
    **dict.fromkeys(("adjudication", "referee", "tiebreak", "tie"), "adjudication"),
    **dict.fromkeys((Fault.CRASH.value, Fault.HANG.value, "forfeit"), "abandoned"),
    Fault.ILLEGAL: "illegal move",
    Fault.OVERTIME: "time forfeit",
    "undecided": "unterminated",
}
LONGEST_REASON, LONGEST_WORD = 180, 70  # a line of PGN has at most 255 characters, and pgn-extract wraps at 75
# python-chess does not read escapes in a tag, and nothing can escape a brace in a comment.
IN_TAG, IN_COMMENT = str.maketrans('"\\', "'/"), str.maketrans("{}", "()")


def pgn(variation: Variation, tags: Tags, opening_plies: int, infos: Sequence[MoveInfo | None] = ()) -> str:
    """`infos` has what the players reported, for each ply or for none."""
    board = variation.start.board.copy(stack=False)
    headers = {**ROSTER, **tags, **_set_up(variation.start), "PlyCount": len(variation.moves)}
    moves = list(_numbered_moves(board, variation.moves))
    comments = [_figures(info) if info else "" for info in infos or [None] * len(moves)]
    comments[:opening_plies] = ["book"] * opening_plies

    ending, after_moves = tags.get("Termination"), []
    if isinstance(ending, Termination):
        headers["Termination"] = TERMINATIONS.get(ending.kind, "normal")
        words = (shorten(word, LONGEST_WORD) for word in _reason(board, ending).translate(IN_COMMENT).split())
        reason = shorten(" ".join(words), LONGEST_REASON)
        if len(moves) > opening_plies and comments[-1]:
            comments[-1] += f", {reason}"
        else:
            after_moves = [f"{{{reason}}}"]
    plies = [f"{move} {{{comment}}}" if comment else move for move, comment in zip(moves, comments, strict=False)]
    return transcript_text({tag: str(value).translate(IN_TAG) for tag, value in headers.items()}, plies + after_moves)


def _set_up(start: ChessPosition) -> dict[str, str]:
    fen = start.fen()
    if start.board.chess960:
        return {"SetUp": "1", "FEN": fen, "Variant": "Chess960"}
    return {} if fen == chess.STARTING_FEN else {"SetUp": "1", "FEN": fen}


def _numbered_moves(board: chess.Board, moves: Sequence[int]) -> Iterator[str]:
    """Each move in SAN. They are played on the board."""
    for ply, move in enumerate(moves):
        number = ""
        if board.turn == chess.WHITE:
            number = f"{board.fullmove_number}. "
        elif ply == 0:
            number = f"{board.fullmove_number}... "
        yield number + board.san_and_push(chess_move(move))


def _figures(info: MoveInfo) -> str:
    """Such as "+0.31/12 0.520s, n=81234". The score is in pawns, for the side that moves, and a mate is in plies."""
    text = f"{info.time_ms / 1000:.3f}s"
    if info.mate is not None:
        text = f"{'+' if info.mate > 0 else '-'}M{abs(info.mate)}/{info.depth} {text}"
    elif info.score is not None:
        pawns = f"{info.score / 100:+.2f}" if round(info.score) else "0.00"
        text = f"{pawns}/{info.depth} {text}"
    return f"{text}, n={info.nodes}" if info.nodes else text


def _reason(last: chess.Board, ending: Termination) -> str:
    if ending.kind == "decisive":
        return "White mates" if last.turn == chess.BLACK else "Black mates"
    if ending.kind == "draw_rule":
        return "Draw by insufficient mating material" if last.is_insufficient_material() else "Draw by fifty moves rule"
    return {"draw": "Draw by stalemate", "repetition": "Draw by 3-fold repetition"}.get(ending.kind, ending.text)
