"""What compiled rules need and Numba lacks. Each function here has a version for each type of its argument."""

from typing import Any

import numba
import numpy as np
from numba import literal_unroll, types
from numba.extending import intrinsic, overload, overload_method

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.marks import count_bits, highest_bit
from plytune.engines.python.keys import KEY_PRIME, line_key

INLINED = {"forceinline": True}


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(types.voidptr))

    return types.voidptr(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def present(_context: Any, value: Any) -> Any:
    """A value that might have been None, and is not."""
    kind = value.type if isinstance(value, types.Optional) else value
    return kind(value), lambda context, builder, _signature, values: context.cast(builder, values[0], value, kind)


def memory_at(address: int, shape: Any, dtype: Any) -> Any:
    """The array that lies at an address."""


def write_cells(cells: Any, stored: Any, end: int) -> Any:
    """Append a board's cells, flat or nested, to an array of bytes. Returns the new end."""


def entry_number(index: Any, shape: Any) -> Any:
    """The number of a table's entry at an index, which is an int or a tuple."""


def weighted_sum(features: Any, names: Any, weights: Any) -> Any:
    """The value of a dict of features, or of the total that `Copier.taking_apart` has made of them."""


def key_number(key: Any) -> Any:
    """As `keys.key_number`, for numbers, bytes, arrays and a tuple of those."""


def _remainder(part: Any) -> Any:
    pass


def _compiled_memory_at(address: Any, shape: Any, dtype: Any) -> Any:
    return lambda address, shape, dtype: numba.carray(_pointer(address), shape, dtype)


def _compiled_write_cells(cells: Any, stored: Any, end: Any) -> Any:
    def of_number(cells: Any, stored: Any, end: int) -> int:
        if end >= len(stored) or np.uint8(cells) != cells:
            raise ValueError
        stored[end] = cells
        return end + 1

    def of_array(cells: Any, stored: Any, end: int) -> int:
        if end + cells.size > len(stored):
            raise ValueError
        fits = True
        for index, state in enumerate(cells.flat):
            stored[np.uint64(end + index)] = state
            fits &= np.uint8(state) == state
        return end + cells.size if fits else len(stored) + 1

    def of_sequence(cells: Any, stored: Any, end: int) -> int:
        for part in cells:
            end = write_cells(part, stored, end)
        return end

    if isinstance(cells, types.Number | types.Boolean):
        return of_number
    return of_array if isinstance(cells, types.Array) else of_sequence


def _compiled_entry_number(index: Any, shape: Any) -> Any:
    def of_tuple(index: Any, shape: Any) -> int:
        number = 0
        for place in range(len(shape)):
            if len(index) != len(shape) or not 0 <= index[place] < shape[place]:
                raise IndexError
            number = number * shape[place] + index[place]
        return number

    if isinstance(index, types.Tuple):  # of different kinds of integer, which cannot be indexed in a loop
        return lambda index, shape: entry_number(np.array(index), shape)
    return (lambda index, shape: entry_number((index,), shape)) if isinstance(index, types.Integer) else of_tuple


def _compiled_weighted_sum(features: Any, names: Any, weights: Any) -> Any:
    def of_dict(features: Any, names: Any, weights: Any) -> float:
        value = 0.0
        for name, amount in features.items():
            value += weights[names.index(name)] / SCALE * amount
        return value

    return of_dict if isinstance(features, types.DictType) else lambda features, names, weights: features[1]


def _compiled_key_number(key: Any) -> Any:
    def of_tuple(key: Any) -> int:
        number = 0
        for part in literal_unroll(key):
            number = line_key(number + 1, _remainder(part))
        return line_key(number, 0)

    return of_tuple if isinstance(key, types.BaseTuple) else lambda key: key_number((key,))


def _compiled_remainder(part: Any) -> Any:
    def of_bytes(part: Any) -> int:
        remainder = 1
        for byte in np.frombuffer(part, np.uint8):  # to Numba, what `tobytes` gives has no length of its own
            remainder = (remainder * 256 + byte) % KEY_PRIME
        return remainder

    if isinstance(part, types.Bytes):
        return of_bytes
    if isinstance(part, types.Array):
        return lambda part: _remainder(part.tobytes())
    if part == types.uint64:
        return lambda part: np.int64(part % np.uint64(KEY_PRIME))
    return (lambda part: np.int64(part) % KEY_PRIME) if isinstance(part, types.Integer | types.Boolean) else None


def _bit_count(number: Any) -> Any:
    return lambda number: count_bits(abs(number))


def _bit_length(number: Any) -> Any:
    return lambda number: highest_bit(abs(number)) + 1


def any_of(values: Any) -> bool:
    for value in values:  # noqa: SIM110
        if value:
            return True
    return False


def all_of(values: Any) -> bool:
    for value in values:  # noqa: SIM110
        if not value:
            return False
    return True


for _function, _versions in (
    (memory_at, _compiled_memory_at),
    (write_cells, _compiled_write_cells),
    (entry_number, _compiled_entry_number),
    (weighted_sum, _compiled_weighted_sum),
    (key_number, _compiled_key_number),
    (_remainder, _compiled_remainder),
):
    overload(_function, jit_options=INLINED, strict=False)(_versions)
overload_method(types.Integer, "bit_count", strict=False)(_bit_count)
overload_method(types.Integer, "bit_length", strict=False)(_bit_length)
