"""A user's kernels whose bitboards use all 64 bits: noticing them, and checking that they compile to the same game."""

import random
from collections.abc import Iterator
from functools import cache
from typing import Any

from plytune.engines.kernels.bitboards import as_signed, folded_key
from plytune.engines.kernels.interface import (
    MAX_ENTRIES,
    MAX_MOVES,
    board_key,
    evaluate,
    final_margin,
    is_calm,
    is_drawn,
    legal_moves,
    list_moves,
    move_priority,
    phase,
    play,
    table_entries,
    tactical_moves,
)
from plytune.engines.kernels.marks import BITS_63, KERNELS, RECURSIVE_KERNELS, RULES, UNSIGNED, kernel
from plytune.engines.support.errors import InputError
from plytune.engines.user.module import USER_ERRORS, UserModule

SAMPLE_GAMES, SAMPLE_POSITIONS, SAMPLE_PLIES = 100, 1500, 400
DECLARATION = "BITBOARDS_64"  # a file sets this where random games would not show that it uses the highest bit
ADVICE = (
    "Compiled, a bitboard with bit 63 set counts as negative, and >> shifts in zeros. So compare bitboards only with "
    "== and !=, do not divide them, halve a negative number with //, and mask what << or ~ gives before a >>."
)
# The rules in the order of their answers in `note_answers`.
COMPARED = (legal_moves, board_key, is_calm, is_drawn, final_margin, evaluate, table_entries, phase, tactical_moves)


@cache
def allow_full_bitboards(code: UserModule, start: Any) -> None:
    """Have the game's kernels compiled for 64 bits, if it needs that. Other games keep Python's `>>` of negatives."""
    if not (getattr(code.module, DECLARATION, False) or _uses_highest_bit(start)):
        return
    position_type = type(start)
    own_kernels = [one for one in (*KERNELS, *RECURSIVE_KERNELS) if code.owns(one.__code__.co_filename)]
    UNSIGNED.update([position_type, *own_kernels])
    own_key = RULES[board_key][position_type]

    @kernel
    def key_of_63_bits(position: Any) -> int:
        return folded_key(own_key(position))

    RULES[board_key][position_type] = key_of_63_bits


def _uses_highest_bit(start: Any) -> bool:
    try:
        return any(max(*position, board_key(position)) > BITS_63 for position, _ in _random_steps(start))
    except USER_ERRORS:  # `check` meets the same fault, and explains it
        return False


def _random_steps(start: Any) -> Iterator[tuple[Any, int | None]]:
    """The positions of some random games, each with the move that was played, if any."""
    chance, count = random.Random(1), 0
    for _ in range(SAMPLE_GAMES):
        position = start
        for _ in range(SAMPLE_PLIES):
            moves = list_moves(position)
            move = chance.choice(moves) if moves else None
            yield position, move
            count += 1
            if move is None:
                break
            position = play(position, move)
        if count >= SAMPLE_POSITIONS:
            return


@kernel
def digest_of(values: list[int], count: int) -> int:
    digest = count
    for index in range(count):
        digest = (digest * 31 + values[index]) & 0xFFFFFFFFFFFF
    return digest


@kernel
def note_answers(position: Any, weights: list[int], scratch: list[int], answers: list[int]) -> None:
    """Ask each rule that the search may ask in this position."""
    count = legal_moves(position, scratch, 0)
    answers[0] = digest_of(scratch, count)
    answers[1] = board_key(position)
    answers[2] = 1 if is_calm(position) else 0
    answers[3] = 1 if is_drawn(position) else 0
    if count == 0:
        answers[4] = final_margin(position)
    if is_calm(position):
        answers[5] = evaluate(position, weights)
        answers[6] = digest_of(scratch, table_entries(position, scratch))
        answers[7] = phase(position)
        answers[8] = digest_of(scratch, tactical_moves(position, scratch, 0))


@kernel
def played(position: Any, move: int) -> tuple[Any, int]:
    return play(position, move), move_priority(position, move)


@cache
def check_same_when_compiled(code: UserModule, start: Any, term_count: int) -> None:
    """Raises InputError if a rule of a game with 64 bits answers otherwise as machine code, in some random games."""
    from plytune.engines.kernels.compiler import compiled, native_copy  # only here, since it loads Numba

    def fault(rule: Any, position: Any) -> InputError:
        function = RULES[rule].get(type(start))
        is_users = function and code.owns(function.__code__.co_filename)
        problem = f"gives another answer when it is compiled. {ADVICE}\n  In {position}"
        return code.fault(function if is_users else rule, problem)

    chance, room = random.Random(1), max(MAX_MOVES, MAX_ENTRIES)
    weights = [chance.randint(-9999, 9999) for _ in range(term_count)]
    native_weights, scratch = native_copy(weights), native_copy([0] * room)
    try:
        steps = [(position, move, _plain_answers(position, weights, room)) for position, move in _random_steps(start)]
    except USER_ERRORS as error:
        raise code.blame(error) from error
    for position, _, _ in steps:
        check_width(code, position)
    for position, move, answers in steps:
        native_answers = native_copy([0] * len(COMPARED))
        compiled(note_answers, type(start))(position, native_weights, scratch, native_answers)
        for rule, plain, native in zip(COMPARED, answers, native_answers, strict=True):
            if int(plain) != native:
                raise fault(rule, position)
        if move is not None:
            after, priority = played(position, move)
            native_after, native_priority = compiled(played, type(start))(position, move)
            if tuple(map(as_signed, after)) != native_after:
                raise fault(play, position)
            if priority != native_priority:
                raise fault(move_priority, position)


def _plain_answers(position: Any, weights: list[int], room: int) -> list[int]:
    answers = [0] * len(COMPARED)
    note_answers(position, weights, [0] * room, answers)
    return answers


def check_width(code: UserModule, position: Any) -> None:
    """Raises InputError if a position does not fit machine words."""
    for name, value in position._asdict().items():
        if not -(1 << 63) <= value < 1 << 64:
            raise InputError(
                f"{code.name}: the field {name} has more than 64 bits. Python keeps the bits that << pushes out, so "
                f"mask them with & 0xFFFFFFFFFFFFFFFF.\n  In {position}"
            )
