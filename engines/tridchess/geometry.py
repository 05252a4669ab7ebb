"""The levels, the pins that hold attack boards, and the names and places of their squares."""

from plytune.engines.kernels.marks import lookup
from plytune.engines.tridchess.squares import CELLS, MAIN_RANKS, PIN_RANKS, WINGS, area, cell_at, square_at

PINS_ABOVE = {1: (2, 3), 2: (4,), 3: (2, 4, 5), 4: (6,), 5: (4, 6), 6: ()}  # adjacent, towards higher ranks
PIN_FILES = {"QL": "za", "KL": "de"}
PINS = [f"{wing}{number}" for wing in PIN_FILES for number in PIN_RANKS]
LEVELS = {level: ("abcd", ranks) for level, ranks in MAIN_RANKS.items()} | {
    pin: (PIN_FILES[pin[:2]], PIN_RANKS[int(pin[2])]) for pin in PINS
}
PLACES = {
    square_at(file, rank, level): (file, rank, level)
    for level, (files, ranks) in LEVELS.items()
    for rank in ranks
    for file in files
}
SQUARE_NAMES = {square: f"{file}{rank}{level}" for square, (file, rank, level) in PLACES.items()}
SQUARE_NAMED = {name: square for square, name in SQUARE_NAMES.items()}
cell_of = lookup(cell_at(*PLACES[square][:2]) if square in PLACES else 0 for square in range(2 * WINGS))


def level_bits(*levels: str) -> int:
    """The squares of main levels as bits of `main`, or those of pins as bits of `wings`."""
    return sum(1 << square % WINGS for square, (_, _, level) in PLACES.items() if level in levels)


MAIN_SQUARES = level_bits(*MAIN_RANKS)
# A pin is known by its corner: the lowest of its four bits in `wings`.
CORNERS = {pin: square_at(LEVELS[pin][0][0], LEVELS[pin][1][0], pin) - WINGS for pin in PINS}
PIN_NAMES = {corner: pin for pin, corner in CORNERS.items()}
BOARD_SHAPE = area("za", 0, 1)


def corner_bits(*pins: str) -> int:
    return sum(1 << CORNERS[pin] for pin in pins)


def pins_ahead_of(pin: str, side: int) -> int:
    """The pins that are sideways or forward of this one, for White (0) or Black (1)."""
    wing, number = pin[:2], int(pin[2])
    below = tuple(lower for lower, above in PINS_ABOVE.items() if number in above)
    sideways = f"{'KL' if wing == 'QL' else 'QL'}{number}"
    return corner_bits(sideways, *(f"{wing}{other}" for other in (below if side else PINS_ABOVE[number])))


pins_ahead = lookup(pins_ahead_of(PIN_NAMES[at], side) if at in PIN_NAMES else 0 for at in CELLS for side in (0, 1))
