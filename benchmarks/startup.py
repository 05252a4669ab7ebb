"""How long the command takes to do next to nothing.

Each command runs once unmeasured, so that its engine is compiled and its files are cached, and then seven times. The
figure is CPU time; the detail gives the wall time, which must meet the target too.
"""

from collections.abc import Iterator

from benchmarks.command import command_cost
from benchmarks.measuring import Row, Samples

TARGETS = {"--help": 0.4, "perft checkers 1": 2.5}


def compare(quick: bool) -> Iterator[Row]:
    for command, target in TARGETS.items():
        _, *costs = [command_cost(*command.split()) for _ in range(2 if quick else 8)]
        cpu, wall = Samples([cost.cpu_seconds for cost in costs]), Samples([cost.wall_seconds for cost in costs])
        met = max(cpu.median, wall.median) <= target
        yield Row(f"`plytune {command}`", "", f"at most {target} s", f"{cpu: s}", met, f"wall time {wall: s}")
