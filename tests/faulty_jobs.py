"""Jobs for real workers, which import this module. One of their games does something else than finish."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from plytune.engines.support.errors import InputError
from plytune.tuner.workers.pool import Pace, WorkerPool

GAMES, BAD_GAME = 12, 7


def ready():
    pass


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def kill_host():
    os.kill(os.getppid(), signal.SIGKILL)
    hang()


def freeze_host():
    os.kill(os.getppid(), signal.SIGSTOP)


def freeze():
    os.kill(os.getpid(), signal.SIGSTOP)


def hang():
    time.sleep(3600)


def hang_with_a_child():
    subprocess.run([sys.executable, "-c", "import time; time.sleep(3600)"], check=False)


def take_long():
    time.sleep(1)


def complain():
    raise InputError("line 3 of the game is wrong")


@dataclass(frozen=True)
class Games:
    numbers: range
    fault: object
    times: int
    record: Path  # a character for each time that the bad game began

    @property
    def size(self):
        return len(self.numbers)

    def __call__(self):
        if BAD_GAME in self.numbers:
            with self.record.open("a") as record:
                record.write(".")
            if len(self.record.read_text()) <= self.times:
                self.fault()
        return list(self.numbers)

    def pieces(self):
        return [replace(self, numbers=range(number, number + 1)) for number in self.numbers]

    def __str__(self):
        return f"game {self.numbers[0]}"


def play(backend, fault, times, record, prepare=ready):
    """The numbers of the games that came back."""
    jobs = (Games(range(first, first + 3), fault, times, record) for first in range(0, GAMES, 3))
    with closing(WorkerPool(backend)) as pool:
        return sorted(number for numbers in pool.results(jobs, Pace(), prepare) for number in numbers)
