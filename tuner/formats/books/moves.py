"""Turning written moves into legal ones. Where a word fits several moves, the later ones decide."""

from dataclasses import dataclass
from typing import Any

from plytune.engines.game.history import Variation
from plytune.engines.game.notation import MoveError, Notation, illegal_move
from plytune.engines.kernels.interface import play
from plytune.engines.search.searcher import MAX_GAME_PLIES
from plytune.engines.support.errors import InputError, shorten

MAX_READINGS = 64  # of one game at a time, so that ambiguous moves cannot multiply without end


@dataclass
class Reading:
    """One way to understand the words so far."""

    position: Any
    moves: list[int]
    unlikely_words: int = 0  # words not taken in their likeliest meaning


def resolve_moves(notation: Notation, start: Any, words: list[str]) -> Variation:
    if len(words) > MAX_GAME_PLIES:
        raise InputError(f"it has {len(words):,} plies, and the limit is {MAX_GAME_PLIES:,}")
    readings = [Reading(start, [])]
    for ply, word in enumerate(words, start=1):
        longer, errors = [], []
        for reading in readings:
            try:
                longer += _continued(notation, reading, word)
            except InputError as error:
                errors.append(error)
        if not longer:
            raise illegal_move(words, ply, str(errors[0]))
        readings = sorted(longer, key=lambda reading: reading.unlikely_words) if len(longer) > 1 else longer
        if len(readings) > MAX_READINGS:
            if readings[MAX_READINGS].unlikely_words == readings[0].unlikely_words:
                break
            del readings[MAX_READINGS:]
    likeliest = [reading for reading in readings if reading.unlikely_words == readings[0].unlikely_words]
    if len(likeliest) > 1:
        raise _ambiguity(notation, start, words, likeliest)
    return Variation(start, tuple(likeliest[0].moves))


def _continued(notation: Notation, reading: Reading, word: str) -> list[Reading]:
    meanings = notation.meanings(reading.position, word)
    if len(meanings) == 1:  # nearly always, and then nothing is copied
        reading.position = play(reading.position, meanings[0][0])
        reading.moves.append(meanings[0][0])
        return [reading]
    # A king's jumps round a circle leave the same board in either direction, and then either will do.
    outcomes: dict[Any, Reading] = {}
    for move, unlikely in sorted(meanings, key=lambda meaning: meaning[1]):
        after = play(reading.position, move)
        outcomes.setdefault(after, Reading(after, [*reading.moves, move], reading.unlikely_words + unlikely))
    return list(outcomes.values())


def _ambiguity(notation: Notation, start: Any, words: list[str], readings: list[Reading]) -> MoveError:
    by_ply = enumerate(zip(*(reading.moves for reading in readings), strict=True))
    agreed, moves = next((index, moves) for index, moves in by_ply if len(set(moves)) > 1)
    position = Variation(start, tuple(readings[0].moves[:agreed])).end
    choices = " or ".join(sorted({notation.rules.move_text(position, move) for move in moves}))
    return MoveError(
        agreed + 1,
        f"{shorten(words[agreed], 40)!r} is ambiguous, and the later moves do not settle it. Write {choices}",
    )
