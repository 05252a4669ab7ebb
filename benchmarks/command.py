"""What one `plytune` command costs.

A child starts out with its parent's peak memory on record, so a small process, this file, starts the command.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import psutil

from plytune.engines.support.errors import Failure

PLYTUNE = Path(sys.executable).with_name("plytune")
MAXRSS_PER_MB = 1 << 20 if sys.platform == "darwin" else 1 << 10
WATCH_SECONDS = 0.25


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float  # of its largest process
    total_mb: float  # the most that all its processes were seen to hold together


def command_cost(*arguments: object) -> Cost:
    words = [str(argument) for argument in arguments]
    done = subprocess.run([sys.executable, __file__, *words], capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"plytune {' '.join(words)} failed: {done.stderr[-300:]}")
    return Cost(*json.loads(done.stdout))


def memory_of_children() -> int:
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total


def main() -> int:
    totals = [0]

    def watch() -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            totals.append(memory_of_children())

    Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    code = subprocess.call([PLYTUNE, *sys.argv[1:]], stdout=subprocess.DEVNULL)
    wall_seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_mb = usage.ru_maxrss / MAXRSS_PER_MB
    print(json.dumps(Cost(usage.ru_utime + usage.ru_stime, wall_seconds, peak_mb, max(peak_mb, max(totals) / 2**20))))
    return code


if __name__ == "__main__":
    sys.exit(main())
