"""Games move by move: as PDN for checkers, and in its likeness for the other games."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from plytune.engines.errors import import_extra
from plytune.engines.game import Game
from plytune.tuner.books.notation import ENGLISH_CHECKERS
from plytune.tuner.contests.record import RESIGNATION, UNDECIDED, GameRecord

RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
NO_BREAK = "\N{NO-BREAK SPACE}"
PDN_GAME_TYPES = {"checkers": ENGLISH_CHECKERS}
ENDING_TEXTS = {
    "decisive": "won by the rules",
    "draw": "played out to a draw",
    "repetition": "drawn by repetition",
    "draw_rule": "drawn by rule",
    "referee": "won on the referee's view",
    "tiebreak": "won on the referee's tie-break",
    "tie": "tied by the referee",
    "adjudication": "ended on both engines' scores",
    "forfeit": "forfeited",
    UNDECIDED: "unfinished",
}


def ending_text(record: GameRecord) -> str:
    if record.forfeited:
        return f"{record.loser} forfeits ({record.ending}): it {record.reason}"
    return f"{record.loser} resigns: {record.reason}" if record.ending == RESIGNATION else ENDING_TEXTS[record.ending]


def transcript(game: Game[Any], record: GameRecord, number: int, stage: str = "", boards: bool = False) -> str:
    """With `boards`, a comment after each move shows the position."""
    positions, tags = record.positions(game), _tags(game, record, number, stage)
    result = str(tags["Result"])
    tags |= {"GameType": PDN_GAME_TYPES[game.name]} if game.name in PDN_GAME_TYPES else {}
    if rules := game.plain():
        tags |= {option.title(): value for option, value in rules.options().items()}
        if (start := game.position_text(positions[0])) != rules.position_text(rules.start()):
            tags |= {"SetUp": 1, "FEN": start}

    plies = _plies(game, record, positions)
    if boards:
        shown = zip(["", *(f"{ply} " for ply in plies)], positions, strict=True)
        moves = "".join(f"{ply}{{\n{game.diagram(position)}\n}}\n" for ply, position in shown) + result
    else:
        unbroken = " ".join([*(ply.replace(" ", NO_BREAK) for ply in plies), result])
        moves = textwrap.fill(unbroken, 79, break_on_hyphens=False, break_long_words=False).replace(NO_BREAK, " ")
    return f"{_tag_lines(tags)}\n{moves}\n"


def transcript_of_log(game: Game[Any], record: GameRecord, log: str, number: int, stage: str) -> str:
    """For a game whose moves we have only as text. A chess engine's is PGN."""
    tags = _tags(game, record, number, stage)
    if game.name == "uci":
        import_extra("chess", "uci")
        from plytune.engines.adapters.chess_game import pgn

        return pgn(log, {tag: str(value) for tag, value in tags.items()})
    moves = textwrap.fill(f"{log} {tags['Result']}".strip(), 79, break_on_hyphens=False, break_long_words=False)
    return f"{_tag_lines(tags)}\n{moves}\n"


def _tags(game: Game[Any], record: GameRecord, number: int, stage: str) -> dict[str, object]:
    tags: dict[str, object] = {"Event": f"plytune {game.name}{stage and ', '}{stage}", "Round": number}
    tags |= {side.replace(" ", ""): name for side, name in zip(game.sides, record.names, strict=True)}
    result = "*" if record.ending == UNDECIDED else RESULTS[record.result]
    return tags | {"Result": result, "Termination": ending_text(record)}


def _plies(game: Game[Any], record: GameRecord, positions: list[Any]) -> Iterator[str]:
    """Each move, after its number if it begins a turn."""
    turn, last_mover = 0, None
    for ply, (position, move) in enumerate(zip(positions, record.moves, strict=False), start=1):
        text = game.move_text(position, move)
        if last_mover is None or (last_mover and not position.turn):
            turn += 1
            text = f"{turn}{'...' if position.turn else '.'} {text}"
        last_mover = position.turn
        yield f"{text} {{end of the set opening}}" if ply == record.opening_plies else text


def _tag_lines(tags: Mapping[str, object]) -> str:
    escaped = {tag: str(value).replace("\\", "\\\\").replace('"', '\\"') for tag, value in tags.items()}
    return "".join(f'[{tag} "{value}"]\n' for tag, value in escaped.items())
