"""What one `plytune` command costs.

A child starts out with its parent's peak memory on record, so a small process, this file, starts the command.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from plytune.engines.support.errors import Failure

PLYTUNE = Path(sys.executable).with_name("plytune")
MAXRSS_PER_MB = 1 << 20 if sys.platform == "darwin" else 1 << 10


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


def command_cost(*arguments: object) -> Cost:
    words = [str(argument) for argument in arguments]
    done = subprocess.run([sys.executable, __file__, *words], capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"plytune {' '.join(words)} failed: {done.stderr[-300:]}")
    return Cost(*json.loads(done.stdout))


def main() -> int:
    started = time.perf_counter()
    code = subprocess.call([PLYTUNE, *sys.argv[1:]], stdout=subprocess.DEVNULL)
    wall_seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / MAXRSS_PER_MB)))
    return code


if __name__ == "__main__":
    sys.exit(main())
