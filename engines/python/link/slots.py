"""The compiled search's side of the link: a position is a numbered slot, about which the user's rules are asked.

The slot's number is the ply. So a position stays valid until another move is played from an earlier one, which is
all that a depth-first search or a game needs.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plytune.engines.evaluation import tables
from plytune.engines.evaluation.grid import MAX_CELLS
from plytune.engines.kernels import interface
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, MAX_MOVES
from plytune.engines.kernels.marks import (
    CALLERS_OF_PYTHON,
    byte_at,
    call_machine_code,
    call_python,
    implements,
    kernel,
    record_reader,
    set_value_at,
    signed_sum,
    value_at,
)
from plytune.engines.kernels.weights import ENTRY_COUNT, ENTRY_POINTER, MAX_TERMS
from plytune.engines.python.keys import folded, line_key
from plytune.engines.python.standings import CHANCE, OVER, margin_for, score_value, share_for
from plytune.engines.search import batch
from plytune.engines.search.searcher import MAX_GAME_PLIES, position_key, zeros

KNOWN_MOVES = 1 << 13
PLAYS_BETWEEN_PAUSES = 1 << 12  # at each, Python sees to it that there are slots for so many more

# The questions that rules answer, in either language. engines/native/adapter.c has the same numbers.
PLAY, MOVES, KEY, EVALUATE, CELLS, ENTRIES, PHASE, SCORE, WEIGHT = range(9)
SEAT_SHIFT = 8  # machine code gets the seat that a question is for in its higher bits
# What only Python is called for.
IDENTIFY, LOG, USE_WEIGHTS, NUMBER_OF, CODE_OF, PAUSE, FAIL = range(9, 16)
FAILED = -(1 << 62)  # the answer of machine code that could give none


def for_each_turn(size: int) -> list[list[int]]:
    return field(default_factory=lambda: [[0] * size, [0] * size])


@dataclass
class LinkState:
    """What the search knows of the rules, and its memory of their answers. It holds only integers."""

    callbacks: list[int] = zeros(FAIL + 1)  # the `id` of a Python function for each question
    machine_code: int = 0  # the address of the function that answers for the rules, or 0 if Python does
    machine_state: int = 0
    blocks: int = 0  # the address of the positions, for machine code
    block_size: int = 0
    players: int = 2
    has_key: int = 0
    has_probability: int = 0
    is_for_seat: int = 0  # whether the evaluation is for a seat, and not for the first player
    has_value: int = 0
    has_entries: int = 0
    has_phase: int = 0
    term_count: int = 0
    entry_count: int = 0
    answers: Any = 0  # the address to which the rules write their moves or their entries

    # The patterns of a grid, as `place_values` gives them
    cells: Any = 0  # the address to which the rules write their cells
    cell_count: int = 0
    state_count: int = 0
    pattern_count: int = 0
    first_places: Any = b""
    patterns_at: Any = b""
    steps_at: Any = b""

    # The present search
    root_ply: int = 0  # in its game
    asked_ply: int = 0
    plays: int = 0
    line: Any = 0  # the address of the move from each slot
    weights: list[int] = zeros(MAX_TERMS)  # of the terms, as the rules now use them
    weights_address: int = 0
    weights_entries: int = -1

    # The last answers, each with the serial number of its position
    listed_serial: int = -1
    listed_count: int = 0
    listed: list[int] = zeros(MAX_MOVES)
    cells_serial: int = -1
    empty_cells: int = 0
    seen_cells: list[list[int]] = for_each_turn(MAX_CELLS)
    seen_entries: list[list[int]] = for_each_turn(MAX_ENTRIES)

    # Machine code has its own code for a move. These two caches hold pairs of a key and what it stands for.
    numbers: list[int] = zeros(2 * KNOWN_MOVES)
    codes: list[int] = zeros(2 * KNOWN_MOVES)


class Slot(NamedTuple):
    link: int  # the address of the LinkState
    ply: int  # from the root
    serial: int  # tells it from the other positions that have been in its slot
    turn: int  # 0 if `seat` is the viewer, and else 1
    key: int
    standing: int  # as `RuleFunctions.standing` gives it, and as PLAY is answered
    seat: int  # that is to move, or that has moved last before chance
    viewer: int  # 0, or among three or more players the seat that searches
    reversible: int


link_at = record_reader(LinkState())
CALLERS_OF_PYTHON[Slot] = "the search for your own games"


@kernel
def call_back(link: LinkState, question: int, ply: int, argument: int) -> int:
    link.asked_ply = ply
    return call_python(link.callbacks[question], ply, argument)


@kernel
def ask(link: LinkState, question: int, ply: int, argument: int) -> int:
    """The rules' answer about the position in a slot."""
    if not link.machine_code:
        return call_back(link, question, ply, argument)
    block = link.blocks + ply * link.block_size
    answer = call_machine_code(link.machine_code, link.machine_state, question, block, argument)
    return call_back(link, FAIL, ply, question) if answer == FAILED else answer


@kernel
def ask_for_seat(link: LinkState, question: int, ply: int, address: int, seat: int) -> int:
    """The answer to a question that may depend on a seat. Python knows the address, and gets the seat instead."""
    if not link.machine_code:
        return call_back(link, question, ply, seat)
    return ask(link, question + (seat << SEAT_SHIFT), ply, address)


@kernel
def translated(link: LinkState, known: list[int], question: int, ply: int, move: int) -> int:
    """A move's number from its code, or its code from its number. Python is asked only once in a while."""
    place = 2 * (line_key(0, move) & KNOWN_MOVES - 1)
    if known[place] != move:
        known[place + 1] = call_back(link, question, ply, move)
        known[place] = move
    return known[place + 1]


@implements(interface.is_calm, Slot)
def is_calm(position: Slot) -> bool:
    return position.standing < OVER


@implements(interface.final_margin, Slot)
def final_margin(position: Slot) -> int:
    margin = margin_for(position.standing, position.viewer)
    return -margin if position.turn else margin


@implements(interface.legal_moves, Slot)
def legal_moves(position: Slot, moves: list[int], end: int) -> int:
    link = link_at(position.link)
    if not is_calm(position):
        return end
    if link.listed_serial != position.serial:
        link.listed_count = ask(link, MOVES, position.ply, link.answers)
        for index in range(link.listed_count):
            move = value_at(link.answers, index)
            if link.machine_code:
                move = translated(link, link.numbers, NUMBER_OF, position.ply, move)
            link.listed[index] = move
        link.listed_serial = position.serial
    for index in range(link.listed_count):
        moves[end + index] = link.listed[index]
    return end + link.listed_count


@kernel
def code_of(link: LinkState, position: Slot, move: int) -> int:
    return translated(link, link.codes, CODE_OF, position.ply, move) if link.machine_code else move


@implements(interface.play, Slot)
def play(position: Slot, move: int) -> Slot:
    link, ply = link_at(position.link), position.ply + 1
    set_value_at(link.line, position.ply, move)
    link.plays += 1
    if link.plays % PLAYS_BETWEEN_PAUSES == 0:
        call_back(link, PAUSE, position.ply, 0)
    seat = standing = ask(link, PLAY, ply, code_of(link, position, move))
    if standing >= CHANCE:
        seat = (link.root_ply + ply) & 1 if standing >= OVER and link.players == 2 else position.seat
    key, reversible = line_key(position.key, move), 0
    if link.has_key:
        key = folded(ask(link, KEY, ply, 0))
        if link.players == 2 and position.standing != CHANCE:
            reversible = (position.reversible + 1) % MAX_GAME_PLIES
    turn = 0 if seat == position.viewer else 1
    return Slot(position.link, ply, link.plays, turn, key, standing, seat, position.viewer, reversible)


@implements(interface.board_key, Slot)
def board_key(position: Slot) -> int:
    """With the turn, this gives a key that has the seat in it, whoever the viewer is."""
    return position.key ^ position.turn ^ position.seat ^ (CHANCE if position.standing == CHANCE else 0)


@implements(interface.table_key, Slot)
def table_key(position: Slot, key: int) -> int:
    return key ^ position.viewer * OVER


@implements(interface.reversible_plies, Slot)
def reversible_plies(position: Slot) -> int:
    return position.reversible


@implements(interface.is_chance, Slot)
def is_chance(position: Slot) -> bool:
    return position.standing == CHANCE


@implements(interface.outcome_weight, Slot)
def outcome_weight(position: Slot, move: int) -> int:
    link = link_at(position.link)
    return ask(link, WEIGHT, position.ply, code_of(link, position, move)) if link.has_probability else 1


@implements(interface.player_count, Slot)
def player_count(position: Slot) -> int:
    return link_at(position.link).players


@implements(interface.seat_of, Slot)
def seat_of(position: Slot) -> int:
    return position.seat


@implements(interface.seen_by, Slot)
def seen_by(position: Slot, seat: int) -> Slot:
    link = link_at(position.link)
    if link.players <= 2:
        return position
    link.cells_serial = -1
    turn = 0 if position.seat == seat else 1
    return Slot(
        position.link, position.ply, position.serial, turn, position.key, position.standing, position.seat, seat, 0
    )


@implements(interface.final_score, Slot)
def final_score(position: Slot, seat: int) -> int:
    link = link_at(position.link)
    return ask(link, SCORE, position.ply, 0) if link.players == 1 else share_for(position.standing, seat, link.players)


@kernel
def score_weight(link: LinkState, weights: list[int]) -> int:
    """What a lone player's points count for. It follows the weights of the user's terms."""
    return weights[link.term_count] if link.players == 1 else 0


@kernel
def use_weights(link: LinkState, ply: int, weights: list[int]) -> None:
    differences = link.weights_entries ^ weights[ENTRY_POINTER]
    for term in range(link.term_count):
        differences |= link.weights[term] ^ weights[term]
    if differences:
        link.weights_entries = weights[ENTRY_POINTER]
        for term in range(link.term_count):
            link.weights[term] = weights[term]
        if not link.machine_code:
            call_back(link, USE_WEIGHTS, ply, weights[ENTRY_COUNT])


@implements(interface.evaluate, Slot)
def evaluate(position: Slot, weights: list[int]) -> int:
    """An evaluation for a seat gives the viewer's value, less the mean of the others'.

    Taking all the others as one side keeps alpha-beta's cut-offs, but sees no alliances.
    """
    link, value = link_at(position.link), 0
    if score_weight(link, weights):
        value = score_value(score_weight(link, weights), final_score(position, 0))
        if not is_calm(position):
            return value
    if not link.has_value:
        return value
    use_weights(link, position.ply, weights)
    value += ask_for_seat(link, EVALUATE, position.ply, link.weights_address, position.viewer)
    if link.is_for_seat and link.players > 1:
        others = 0
        for seat in range(link.players):
            if seat != position.viewer:
                others += ask_for_seat(link, EVALUATE, position.ply, link.weights_address, seat)
        value -= others // (link.players - 1)
    return value


@kernel
def table_seat(link: LinkState, position: Slot) -> int:
    """The seat that tables are looked up for. Among three or more, one seat's gain is not another's loss."""
    return position.viewer if link.players > 2 else position.seat


@kernel
def table_sign(link: LinkState, position: Slot) -> int:
    """What turns the tables' value for their seat into one for the side to move."""
    return -1 if link.players > 2 and position.turn else 1


@kernel
def read_cells(position: Slot) -> None:
    """Bring the mover's entries up to this position. It mostly differs from the last one in a few cells."""
    link = link_at(position.link)
    if link.cells_serial == position.serial:
        return
    ask_for_seat(link, CELLS, position.ply, link.cells, table_seat(link, position))
    seen, entries = link.seen_cells[position.turn], link.seen_entries[position.turn]
    cells, first_places, patterns_at, steps_at = link.cells, link.first_places, link.patterns_at, link.steps_at
    empty_cells = 0
    for cell in range(link.cell_count):
        state = byte_at(cells, cell)
        empty_cells += state == 0
        change = state - seen[cell]
        if change:
            if state >= link.state_count:
                call_back(link, FAIL, position.ply, CELLS)
            seen[cell] = state
            for place in range(value_at(first_places, cell), value_at(first_places, cell + 1)):
                # The mask changes nothing, but spares Numba its test for a negative index.
                entries[value_at(patterns_at, place) & MAX_ENTRIES - 1] += change * value_at(steps_at, place)
    link.empty_cells, link.cells_serial = empty_cells, position.serial


@kernel
def listed_entries(position: Slot, entries: list[int]) -> int:
    """Write the entries that the rules list themselves, and return how many."""
    link = link_at(position.link)
    count = 0
    if link.has_entries:
        count = ask_for_seat(link, ENTRIES, position.ply, link.answers, table_seat(link, position))
    if count + link.pattern_count > MAX_ENTRIES:
        call_back(link, FAIL, position.ply, ENTRIES)
    for index in range(count):
        entries[index] = value_at(link.answers, index)
        if not -link.entry_count <= entries[index] < link.entry_count:
            call_back(link, FAIL, position.ply, ENTRIES)
    return count


@implements(interface.table_entries, Slot)
def table_entries(position: Slot, entries: list[int]) -> int:
    link, count = link_at(position.link), listed_entries(position, entries)
    if link.cell_count:
        read_cells(position)
    for pattern in range(link.pattern_count):
        entries[count + pattern] = link.seen_entries[position.turn][pattern]
    count += link.pattern_count
    if table_sign(link, position) < 0:
        for index in range(count):
            entries[index] = ~entries[index]
    return count


@implements(tables.entries_total, Slot)
def entries_total(position: Slot, row: list[int], entries: list[int]) -> int:
    """The grid's entries are added where they lie. A player has values for all of a table, or for none of it."""
    link = link_at(position.link)
    if score_weight(link, row) and not is_calm(position):  # no points are left to come
        return 0
    values: Any = row[ENTRY_POINTER]
    total = signed_sum(values, row[ENTRY_COUNT], entries, listed_entries(position, entries))
    if link.cell_count and link.seen_entries[0][0] < row[ENTRY_COUNT]:
        read_cells(position)
        for entry in link.seen_entries[position.turn][: link.pattern_count]:
            total += value_at(values, entry)
    return total * table_sign(link, position)


@implements(interface.phase, Slot)
def phase(position: Slot) -> int:
    link = link_at(position.link)
    if link.has_phase:
        return ask(link, PHASE, position.ply, 0)
    if link.cell_count:
        read_cells(position)
        return EARLIEST * link.empty_cells // link.cell_count
    return EARLIEST


@implements(batch.identity, Slot)
def identity(position: Slot) -> int:
    link = link_at(position.link)
    named = -1 if link.has_key else call_back(link, IDENTIFY, position.ply, position.seat)
    return named if named >= 0 else position_key(position)


@implements(batch.log_moves, Slot)
def log_moves(last: Slot, moves: list[int], log: list[int], end: int) -> int:
    """A user's game is logged as text, which Python keeps."""
    call_back(link_at(last.link), LOG, last.ply, 0)
    return end
