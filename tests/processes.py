"""Real processes for tests that kill them, and a way to see that none is left."""

import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress

import psutil

from support import PLYTUNE

PATIENCE_SECONDS = 300  # only so that a failing test ends


def wait_until(condition, pause=0.01):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return found


def stored_games(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/run.sqlite?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]
    return 0


def results(folder):
    return [(folder / name).read_bytes() for name in ("generations.csv", "weights.json", "verdict.json")]


class Command:
    """A command in a session of its own. Leaving a `with` kills whatever is left of it."""

    def __init__(self, *words, limits=None, **options):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
            if limits:
                limits()

        self._output = tempfile.TemporaryFile("a+")  # noqa: SIM115
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._output, "stderr": self._output}
        self.process = subprocess.Popen(
            list(map(str, words)), start_new_session=True, preexec_fn=prepare, **streams | options
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill_all()
        self.process.wait()
        self._output.close()

    @property
    def output(self):
        return os.pread(self._output.fileno(), 1 << 24, 0).decode()

    @property
    def running(self):
        return self.process.poll() is None

    def wait_until(self, condition):
        """Fails at once if the command ends first."""
        found = wait_until(lambda: condition() or not self.running)
        assert self.running, self.output
        return found

    def wait_for_work(self, seconds):
        """Until it has used that much more CPU time."""

        def used():
            return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in [self.process.pid, *self.workers()])

        enough = used() + seconds
        self.wait_until(lambda: used() > enough)

    def living(self):
        """The command and all that it has started, orphans included."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(pid)
        return found

    def living_with(self, word):
        """Those whose command line has it."""
        found = []
        for pid in self.living():
            with suppress(psutil.Error):
                found += [pid] * (word in " ".join(psutil.Process(pid).cmdline()))
        return found

    def workers(self):
        return self.living_with("LokyProcess")

    def kill_all(self):
        for pid in self.living():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def end(self):
        """Its exit code, once it has ended by itself and left no process."""
        code = self.process.wait(PATIENCE_SECONDS)
        wait_until(lambda: not self.living())
        assert "Traceback" not in self.output, self.output
        return code


def start_plytune(*arguments, **options):
    return Command(*PLYTUNE, *arguments, **options)
