"""Reading a table from the compressed text that an exported agent holds. `tuner/export/packing.py` writes it.

After the prefix comes zlib's data in base 85: a line of JSON, and then the stored numbers. The JSON has the step in
thousandths, the bytes of a number, and the table's blocks. A block is a count of stored numbers, or else copies earlier
values: it then has the first one's place, and a length and a stride for each axis. The numbers are counted in steps,
with the sign as the lowest bit, and all their lowest bytes come first.
"""

import json
import zlib
from base64 import b85decode
from itertools import islice, product

from plytune.engines.evaluation.terms import SCALE

PACKED_PREFIX = "packed:"
MAX_UNPACKED_BYTES = 1 << 25


def packed_parts(text: str) -> tuple[int, int, list[int | list[int]], bytes]:
    """The step, the bytes of a number, the blocks, and the stored bytes."""
    data = zlib.decompressobj().decompress(b85decode(text.removeprefix(PACKED_PREFIX)), MAX_UNPACKED_BYTES)
    header, stored = data.split(b"\n", 1)
    step, width, blocks = json.loads(header)
    return step, width, blocks, stored


def unpacked_text(text: str) -> list[float]:
    step, width, blocks, stored = packed_parts(text)
    count = len(stored) // width
    numbers = (int.from_bytes(stored[place::count], "little") for place in range(count))
    remaining = ((number >> 1 ^ -(number & 1)) * step / SCALE for number in numbers)
    values: list[float] = []
    for block in blocks:
        if isinstance(block, int):
            values += islice(remaining, block)
        else:
            axes = [range(0, length * stride, stride) for length, stride in zip(block[1::2], block[2::2], strict=True)]
            values += [values[sum(offsets, block[0])] for offsets in product(*axes)]
    return values
