"""Kill runs at random moments, and check that each ends exactly as an unbroken run does and leaves no process.

A moment is in a command's start-up, as its folder is made, among the games, or while the report is written.
"""

import argparse
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path

from plytune.tuner.jobs.rerun import first_difference
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.store.run_folder import RunFolder
from processes import results, start_plytune, stored_games, wait_until
from support import ROOT, optimizer_table

KILLS = ("kill -9 of the parent", "kill -9 of a worker", "kill -9 of all")
INTERRUPTS = ("Ctrl-C", "SIGTERM")
FAULTS_IN_A_RUN = 6
CONFIG = """
games = 7200
optimizer = {{ {} }}
verdict = {{ pairs = 300, checkpoints = 2, checkpoint_pairs = 100 }}
"""
KALAH = 'game.name = "kalah"\nsearch.depth = 3\n'
OWN_MATCH = 'game = { name = "function", file = "%s" }\nweights.risk = { start = 50, min = 0, max = 100, step = 5 }\n'
PIG = """game = { name = "python", file = "%s" }
search.depth = 1
weights = { score = 100, at_stake = 83, roll = 175, behind = 1, own_near_goal = 5, other_near_goal = 5 }
"""
TILES = """game = { name = "python", file = "%s" }
match.max_plies = 60
tables.patterns = { grid = [4, 4], states = 16 }
"""
# The runs of other games than Kalah, each with its optimizer and the lines that it adds to CONFIG.
OTHER_GAMES = {
    "one-player": ("auto", OWN_MATCH % (ROOT / "tests/function_games/stake.py")),
    "three-players": ("ga", OWN_MATCH % (ROOT / "tests/function_games/nearest.py")),
    "dice": ("cmaes", PIG % (ROOT / "examples/dice/pig.py")),
    "2048": ("learn", TILES % (ROOT / "examples/2048/game2048.py")),
}
RUNS = [*OPTIMIZERS, *OTHER_GAMES]
TABLES = "tables = { pits = {}, pit_pairs = {} }\n"


class Unbroken:
    """The run that the others must equal, on one worker, and how long its start-up and its report took."""

    def __init__(self, name, scratch):
        self.config, self.folder = scratch / f"{name}.toml", scratch / name
        optimizer, game = OTHER_GAMES.get(name) or (name, KALAH + TABLES * OPTIMIZERS[name].learns)
        table = ", ".join(f'{key} = "{value}"' for key, value in optimizer_table(optimizer).items())
        self.config.write_text(CONFIG.format(table) + game)
        began = time.monotonic()
        with start_plytune("tune", self.config, "--out", self.folder, "--workers", 1) as command:
            command.wait_until(self.folder.exists)
            self.start_seconds = time.monotonic() - began
            command.wait_until((self.folder / "verdict.json").exists)
            began = time.monotonic()
            assert command.end() == 0, command.output
            self.report_seconds = time.monotonic() - began
        self.games = stored_games(self.folder)


class Soak:
    def __init__(self, scratch, seed):
        self.scratch, self.chance = scratch, random.Random(seed)
        self.struck, self.moments, self.runs = Counter(), Counter(), Counter()
        self.slowest_answer = 0

    def play(self, faults, optimizers):
        """Runs of each optimizer or other game in turn, until every fault has struck."""
        faults, unbroken = self.chance.sample(faults, len(faults)), {}
        for optimizer in cycle(optimizers):
            if not faults:
                break
            unbroken[optimizer] = unbroken.get(optimizer) or Unbroken(optimizer, self.scratch)
            self.runs[optimizer] += 1
            folder = self.scratch / f"{optimizer}-{self.runs[optimizer]}"
            self._play_run(unbroken[optimizer], folder, faults)
            assert results(folder) == results(unbroken[optimizer].folder), folder
            assert first_difference(RunFolder(unbroken[optimizer].folder), RunFolder(folder)) is None, folder
            assert _files(folder) == _files(unbroken[optimizer].folder), folder
            print(f"{folder.name}: identical, {len(faults)} faults to go", flush=True)

    def _play_run(self, unbroken, folder, faults):
        """Takes from `faults` those that strike."""
        with ExitStack() as commands:

            def start():
                begun = (folder / "run.sqlite").exists()
                words = ("resume", folder) if begun else ("tune", unbroken.config, "--out", folder)
                return commands.enter_context(start_plytune(*words, "--workers", 2))

            command = start()
            for share in sorted(self.chance.uniform(0, 1.1) for _ in range(FAULTS_IN_A_RUN)):
                moment = faults and self._await_moment(command, unbroken, folder, share, faults[-1])
                if moment and self._strike(command, folder, faults[-1]):
                    self.moments[moment] += 1
                    self.struck[faults.pop()] += 1
                    command = command if command.running else start()
            assert command.end() == 0, command.output

    def _await_moment(self, command, unbroken, folder, share, fault):
        def await_(condition, then_at_most):
            wait_until(lambda: condition() or not command.running, pause=0.002)
            time.sleep(self.chance.uniform(0, then_at_most))

        if fault in INTERRUPTS or fault == "kill -9 of a worker":  # there must be something to hear it, or to kill
            await_(lambda: command.workers() or stored_games(folder) == unbroken.games, 0)
        if not folder.exists() and self.chance.random() < 0.5:
            await_(folder.exists, 0.004)
            return "making the folder"
        if self.chance.random() < 0.25:
            await_(lambda: True, unbroken.start_seconds)
            return "soon after a start"
        if share > 1:
            await_(lambda: stored_games(folder) == unbroken.games, unbroken.report_seconds)
            return "writing the report"
        await_(lambda: stored_games(folder) >= share * unbroken.games, 0.02)
        return "among the games"

    def _strike(self, command, folder, fault):
        """Returns whether there was anything to strike."""
        if fault == "kill -9 of a worker":
            with suppress(IndexError, ProcessLookupError):
                os.kill(self.chance.choice(command.workers()), signal.SIGKILL)
                return True
            return False
        if not command.running or (fault in INTERRUPTS and not command.workers()):
            return False
        saved, struck_at = stored_games(folder), time.monotonic()
        {
            "kill -9 of the parent": command.process.kill,
            "kill -9 of all": command.kill_all,
            "Ctrl-C": command.press_ctrl_c,
            "SIGTERM": command.process.terminate,
        }[fault]()
        code = command.process.wait()
        if fault in INTERRUPTS:
            self.slowest_answer = max(self.slowest_answer, time.monotonic() - struck_at)
            # The workers start before the folder is made, and until then there is nothing to resume.
            endings = (f"plytune resume {folder}\n", *(() if saved else ["Interrupted.\n"]))
            assert (code, command.output.endswith(endings)) == (130, True), command.output
        command.end()
        if (folder / "run.sqlite").exists():
            RunFolder(folder).state()  # it can be read as it is
        assert stored_games(folder) >= saved
        return code != 0


def _files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def main():
    parser = argparse.ArgumentParser(prog="make soak ARGS=...", description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="Default: 100, and a fifth as many interrupts on top")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="Default: a new one")
    parser.add_argument("--optimizer", "--run", action="append", choices=RUNS, help="May repeat. Default: all")
    arguments = parser.parse_args()
    faults = [KILLS[number % len(KILLS)] for number in range(arguments.kills)]
    faults += [INTERRUPTS[number % len(INTERRUPTS)] for number in range(arguments.kills // 5)]
    print(f"Seed {arguments.seed}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        soak = Soak(Path(scratch), arguments.seed)
        soak.play(faults, arguments.optimizer or RUNS)
    print(f"All {soak.runs.total()} runs ended identical to unbroken runs, and no process was left.")
    for counts in (soak.runs, soak.struck, soak.moments):
        print(" ", ", ".join(f"{name}: {count}" for name, count in sorted(counts.items())))
    print(f"  The slowest answer to an interrupt took {soak.slowest_answer:.2f} s.")


if __name__ == "__main__":
    main()
