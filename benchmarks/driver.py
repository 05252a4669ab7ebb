"""plytune's share of the CPU time in a match between two copies of Stockfish at 1,000 nodes a move.

The command is a whole `plytune match` on two workers, start-up included. Every 50 ms we note the CPU time of each
process under it, and in the end add up the engines' and all the others'.
"""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress

import psutil

from benchmarks.command import PLYTUNE
from benchmarks.measuring import Row, Samples
from plytune.engines.support.errors import Failure

PAIRS = 100


def cpu_seconds(engine: str, pairs: int) -> tuple[float, float]:
    """Ours, and the engines'."""
    words = ["match", "chess", f"uci:{engine}", f"uci:{engine}", "--set=search.nodes=1000", f"--pairs={pairs}"]
    command = subprocess.Popen([PLYTUNE, *words, "--workers=2"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seen: dict[int, tuple[bool, float]] = {}
    while command.poll() is None:
        with suppress(psutil.Error):
            for process in [parent := psutil.Process(command.pid), *parent.children(recursive=True)]:
                seen[process.pid] = process.name() == "stockfish", sum(process.cpu_times()[:2])
        time.sleep(0.05)
    if command.returncode:
        raise Failure(f"plytune {' '.join(words)} failed")
    ours, theirs = (sum(seconds for is_engine, seconds in seen.values() if is_engine == side) for side in (False, True))
    return ours, theirs


def compare(quick: bool) -> Iterator[Row]:
    pairs = 2 if quick else PAIRS
    heading = f"our share of the CPU in {pairs} pairs at 1,000 nodes a move", "Stockfish", ""
    if not (engine := shutil.which("stockfish", path="/usr/games")):
        yield Row(*heading, "not measured", None, "Debian's stockfish is not installed")
        return
    times = [cpu_seconds(engine, pairs) for _ in range(1 if quick else 3)]
    share = Samples([100 * ours / (ours + theirs) for ours, theirs in times])
    ours, theirs = (Samples(list(side)) for side in zip(*times, strict=True))
    yield Row(*heading, f"{share:%}", None, f"{ours: s} against {theirs: s}")
