"""A user's kernels on bitboards of 64 bits give the same games compiled as in plain Python."""

from pathlib import Path

import pytest

from plytune.compiled import combine, count_bits
from plytune.engines.kernels import hashing
from plytune.engines.kernels.bitboards import as_signed
from plytune.engines.kernels.compiler import compiled
from plytune.engines.kernels.interface import board_key
from plytune.engines.kernels.marks import BITS_63, UNSIGNED
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from support import random_line, random_tables

# A stone may go on an empty square of the last row, or above any stone. Who has more of the top row wins.
STACKS = """
from typing import NamedTuple
from plytune import compiled as rules
from plytune.compiled import combine, count_bits, implements, kernel, lookup, lowest_bit

FULL = 0xFFFFFFFFFFFFFFFF
ROWS = (0xFF, 0xFF << 56)
square = lookup(1 << index for index in range(64))

class Position(NamedTuple):
    me: int
    you: int
    turn: int

def start():
    return Position(1 << 57, 1 << 56, 0)

@kernel
def free(position):
    taken = above = position.me | position.you
    above >>= 8
    return (above | ROWS[1]) & ~taken & FULL

@implements(rules.legal_moves, Position)
def legal_moves(position, moves, end):
    left = free(position)
    while left != 0:
        moves[end] = lowest_bit(left)
        left &= left - 1
        end += 1
    return end

@implements(rules.play, Position)
def play(position, move):
    return Position(position.you, position.me | square(move), 1 - position.turn)

@implements(rules.final_margin, Position)
def final_margin(position):
    return count_bits(position.me & ROWS[0]) - count_bits(position.you & ROWS[0])

@implements(rules.is_calm, Position)
def is_calm(position):
    return position.me | position.you != 0xFFFFFFFFFFFFFFFF

@implements(rules.board_key, Position)
def board_key(position):
    return combine(position.me, position.you) ^ position.me

@implements(rules.cell, Position)
def cell(position, row, column):
    index = 8 * row + column
    return 1.0 * (position.me >> index & 1) + 2 * (position.you >> index & 1)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stacks(old="", new=""):
    assert old in STACKS
    Path("stacks.py").write_text(STACKS.replace(old, new))
    table = {"grid": [8, 8], "shapes": [[[0, 0]], [[0, 0], [1, 0]]]}
    return load_config({"game": {"name": "compiled", "file": "stacks.py"}, "tables": {"patterns": table}}).game


def test_the_helpers_take_all_64_bits_with_either_sign():
    boards = [0, 1, 1 << 63, 1 << 63 | 1, BITS_63, (1 << 64) - 1, (1 << 64) - 2]
    keys = [combine(first, second) for first in boards for second in boards]
    assert len(set(keys)) == len(keys)
    assert all(0 <= key <= BITS_63 for key in keys)
    assert keys == [combine(as_signed(first), as_signed(second)) for first in boards for second in boards]
    assert combine(5, BITS_63) == hashing.combine(5, BITS_63)
    assert [count_bits(as_signed(board)) for board in boards] == [board.bit_count() for board in boards]


def test_the_compiled_rules_are_the_plain_ones():
    game = stacks()
    game.rules.check_ready()
    assert game.rules.perft(game.rules.start(), 3) == 8**3
    assert all(0 <= board_key(position) <= BITS_63 for position in random_line(game, 1))


@pytest.mark.slow
def test_the_compiled_search_is_the_plain_one():
    game, settings = stacks(), SearchSettings(depth=3)
    tables = random_tables(game, 1)
    engines = game.new_engine(tables, settings), Engine(game.evaluation.scaled(tables), settings)
    for position in random_line(game, 1)[:-1:4]:
        native, plain = (engine.think(position) for engine in engines)
        assert (native.move, native.value, native.nodes) == (plain.move, plain.value, plain.nodes)


def test_a_rule_that_compiles_to_something_else_is_named():
    with pytest.raises(InputError, match=r"stacks.py, line \d+: legal_moves gives another answer .* only with =="):
        stacks("while left != 0", "while left > 0").rules.check_ready()


def test_a_field_of_more_than_64_bits_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"the field you has more than 64 bits.* mask"):
        stacks("position.me | square(move)", "position.me | square(move) | 1 << 64").rules.check_ready()


HALVES = """
from typing import NamedTuple
from plytune import compiled as rules
from plytune.compiled import implements, kernel

class Position(NamedTuple):
    turn: int

def start():
    return Position(0)

for rule in (rules.play, rules.final_margin, rules.is_calm, rules.board_key, rules.cell, rules.legal_moves):
    implements(rule, Position)(lambda *_: 0)

@kernel
def halved(position, number):
    return number >> 1

@kernel
def asked(position, number):
    return halved(position, number)
"""


@pytest.mark.parametrize(("line", "half"), [("", -1), ("BITBOARDS_64 = True", BITS_63)])
def test_only_a_game_of_64_bits_shifts_in_zeros(line, half):
    Path("halves.py").write_text(HALVES + line)
    rules = load_config({"game": {"name": "compiled", "file": "halves.py"}, "tables": {"all": {"cells": 1}}}).game.rules
    start = rules.start()
    assert (type(start) in UNSIGNED) == bool(line)
    assert compiled(rules.code.module.asked, type(start))(start, -2) == half
