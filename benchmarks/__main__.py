"""Runs the comparisons, and prints a Markdown table of targets and measured values. Each file gives its method."""

import argparse
import logging
import os
import platform
import sys
import time
from importlib import import_module
from importlib.metadata import version

from benchmarks.measuring import Row
from plytune.engines.support.errors import unknown_name

NAMES = (
    "perft",
    "depth",
    "own_game",
    "own_rules",
    "hex",
    "tuning",
    "overhead",
    "workers",
    "cluster",
    "scale",
    "learning",
    "fitting",
    "driver",
    "mcts",
    "rules_only",
    "yardstick",
    "endings",
    "strength",
    "startup",
    "large_book",
    "time_limit",
)
VERDICTS = {True: "yes", False: "**no**", None: "-"}
log = logging.getLogger("plytune")


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}. Default: all")
    parser.add_argument("--quick", action="store_true", help="a smoke run of seconds, too small to judge by")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in NAMES:
            parser.error(str(unknown_name("comparison", name, NAMES)))
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)

    versions = ", ".join(f"{name} {version(name)}" for name in ("plytune", "numba", "open-spiel", "easyAI", "deap"))
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, {versions}.")
    print("A smoke run." if arguments.quick else "Figures are medians, with the least and the most in brackets.")
    print("\n| Measure | Beside | Target | Measured | Met | Detail |\n|---|---|---|---|---|---|", flush=True)
    finished = [print_rows(name, arguments.quick) for name in arguments.names or NAMES]
    return 0 if all(finished) else 1


def print_rows(name: str, quick: bool) -> bool:
    """Returns whether the comparison could be made. One that fails does not stop the others."""
    started = time.perf_counter()
    try:
        for row in import_module(f"benchmarks.{name}").compare(quick):
            print_row(row._replace(met=None) if quick else row)
    except Exception as error:
        log.exception("%s failed", name)
        print_row(Row(name, "", "", "failed", False, " ".join(str(error).split())))
        return False
    log.info("%s took %.0f s", name, time.perf_counter() - started)
    return True


def print_row(row: Row) -> None:
    print(f"| {row.measure} | {row.beside} | {row.target} | {row.measured} | {VERDICTS[row.met]} | {row.detail} |")
    sys.stdout.flush()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
