"""Checkers perft 11 from the start, beside a bitboard perft in C.

The C program, ../shared/yardstick.c, is no part of the repository; without it or a C compiler the row is left open.
It is built in a temporary folder with `cc -O3 -march=native`, and reports its own CPU time. Both sides count the last
ply in bulk, and must give the same count. Five repeats, in CPU time, with our engine loaded before.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Row, side_by_side, timed
from plytune.engines.checkers.rules import START
from plytune.engines.search.perft import perft
from plytune.engines.support.errors import Failure

YARDSTICK = Path(__file__).resolve().parents[2] / "shared" / "yardstick.c"
TARGET = 0.7


def compare(quick: bool) -> Iterator[Row]:
    depth, repeats = (10, 1) if quick else (11, 5)
    heading = f"checkers perft {depth}", "the same in C", f"at least {TARGET} of its speed"
    if not (YARDSTICK.exists() and shutil.which("cc")):
        yield Row(*heading, "skipped", None, f"needs cc and {YARDSTICK}")
        return
    nodes = perft(START, depth)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "yardstick")
        if subprocess.run(["cc", "-O3", "-march=native", YARDSTICK, "-o", program], check=False).returncode:
            raise Failure(f"cc cannot build {YARDSTICK}")

        def in_c() -> float:
            count, seconds = subprocess.check_output([program, str(depth)], text=True).split()
            if int(count) != nodes:
                raise Failure(f"the C program counts {count}, and we count {nodes}")
            return float(seconds)

        ours, theirs = side_by_side(repeats, lambda: timed(lambda: perft(START, depth)), in_c)
    speed = theirs / ours
    yield Row(*heading, f"{speed}", speed.median >= TARGET, f"{ours: s} against {theirs: s}")
