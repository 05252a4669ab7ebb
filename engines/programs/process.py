"""Exchanging lines of text with an untrusted process, which may crash, hang or print anything."""

import fcntl
import os
import re
import selectors
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from threading import Event

from plytune.engines.programs.conversation import ON_STDERR, PRINTED, TOLD, Conversation
from plytune.engines.programs.faults import Fault, Forfeit, Limits
from plytune.engines.programs.workspace import NO_SUPPLIES, Home, Supplies, Workspace
from plytune.engines.support.errors import shorten

SUPERVISOR = Path(__file__).with_name("supervisor.py")
PORTABLE_SEEDS = 1 << 31  # so that a seed fits an integer in any language
MAX_LINE_BYTES = 1 << 16
READ_BYTES = 1 << 20  # enough to empty a pipe
OUTPUT_BYTES = 2000  # how much of the end of its output is kept
POLL_SECONDS = 0.05
START_POLL_SECONDS = 0.004
SHORTEST_SLEEP_SECONDS, LONGEST_SLEEP_SECONDS = 0.00005, 0.005
SLEEP_GROWTH, SLEEP_SHRINKING = 1.03, 0.9  # so that about one answer in five is there before we wake
EXIT_SECONDS = 0.5  # to end by itself after the game


class AgentProcess:
    """A running agent. A line on stdout that matches `answer` is its answer; the end of all other output is kept."""

    def __init__(
        self,
        command: Sequence[str],
        answer: bytes,
        limits: Limits,
        seed: int,
        stop: Event,
        folder: str | None = None,
        output_bytes: int = OUTPUT_BYTES,
        environment: Mapping[str, str] = os.environ,
        temporary: str = "",
    ) -> None:
        """Setting `stop`, from any thread, makes a waiting `ask` raise CancelledError."""
        # To look for a newline is much quicker than to try ^ at every byte.
        self._pattern = re.compile(rb"\n[ \t]*(" + answer + rb")[ \t\r]*\n")
        self._limits, self._stop, self._output_bytes = limits, stop, output_bytes
        self._answer: bytes | None = None
        self._buffer = memoryview(bytearray(READ_BYTES))  # os.read would allocate as much for each line
        self._partial_line = self._kept_output = b""
        self._started, self._sleep_seconds = False, SHORTEST_SLEEP_SECONDS
        self.elapsed_ms = 0.0  # for the last answer
        self.conversation = Conversation()
        self._last_heard = 0.0  # when it last printed anything

        self._stdin, self._questions = os.pipe()  # we keep the reading end too, to see what is still unread
        os.set_blocking(self._questions, False)
        seeds = {"PLYTUNE_SEED": str(seed), "PYTHONHASHSEED": str(seed)}
        self._supervisor, self._lifeline = _start_supervised(
            command, self._stdin, folder, {**environment, **seeds}, temporary
        )
        assert self._supervisor.stdout and self._supervisor.stderr
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._supervisor.stdout, selectors.EVENT_READ, (PRINTED, self._scan_stdout))
        self._selector.register(self._supervisor.stderr, selectors.EVENT_READ, (ON_STDERR, self._keep_output))

    @property
    def output(self) -> str:
        """The end of what the process has printed since the last question."""
        return (self._kept_output + self._partial_line[-OUTPUT_BYTES:]).decode(errors="replace").rstrip()

    def tell(self, line: str) -> None:
        data = f"{line}\n".encode()
        self.conversation.add(TOLD, data)
        with suppress(BlockingIOError):  # it has stopped reading, and so will not answer either
            os.write(self._questions, data)

    def ask(self, line: str, allowed_ms: int, promptly: bool = True, silence_ms: int | None = None) -> str:
        """Send a line and return the answer. A process that prints nothing for `silence_ms` has hung, too.

        Unless the answer must be read `promptly`, it may be noticed a little late, which saves CPU time.
        """
        self._read_output(0)  # nothing printed before a question answers it
        self._answer = None
        if self._started and not self._ended:
            self._kept_output = b""
        self.tell(line)
        if not self._started:
            self._await_start()
        asked, late_ms = time.monotonic(), allowed_ms + self._limits.grace_ms
        if not promptly:
            self._sleep_through_output()
        while self._answer is None:
            self._check(asked, late_ms + self._limits.patience_ms, "gave no answer")
            if silence_ms is not None:
                self._check(max(asked, self._last_heard), silence_ms, "printed nothing")
            self._read_output(POLL_SECONDS)
        self.elapsed_ms = (time.monotonic() - asked) * 1000
        if self.elapsed_ms > late_ms:
            raise Forfeit(Fault.OVERTIME, f"took {self.elapsed_ms:,.0f} ms of the {allowed_ms:,} allowed")
        return self._answer.decode(errors="replace")

    def close(self) -> None:
        """End the process, and wait until it and all that it started are gone."""
        os.close(self._questions)
        try:
            deadline = time.monotonic() + EXIT_SECONDS
            while not (self._ended or self._stop.is_set()) and time.monotonic() < deadline:
                self._read_output(POLL_SECONDS)
        finally:
            os.close(self._lifeline)
            os.close(self._stdin)
            self._selector.close()
            self._supervisor.__exit__(None, None, None)  # closes its pipes, and waits

    @property
    def _ended(self) -> bool:
        return not self._selector.get_map()  # the supervisor holds both pipes open until the end

    def _sleep_through_output(self) -> None:
        """Sleep for about as long as an answer takes, so that the lines before it do not each wake us."""
        time.sleep(self._sleep_seconds)
        self._read_output(0)
        change = SLEEP_GROWTH if self._answer is None else SLEEP_SHRINKING
        self._sleep_seconds = min(max(self._sleep_seconds * change, SHORTEST_SLEEP_SECONDS), LONGEST_SLEEP_SECONDS)

    def _await_start(self) -> None:
        """Wait until the first question has been read, so that starting up costs no thinking time."""
        began = time.monotonic()
        while True:
            self._read_output(START_POLL_SECONDS)
            if not any(fcntl.ioctl(self._stdin, termios.FIONREAD, bytes(4))):
                break
            self._answer = None
            self._check(began, self._limits.start_ms, "did not start to read its input")
        self._started = True

    def _check(self, since: float, limit_ms: int, failure: str) -> None:
        if self._stop.is_set():
            raise CancelledError
        if self._ended:
            raise Forfeit(Fault.CRASH, exit_text(self._supervisor.wait()) + self._last_output_text())
        if (time.monotonic() - since) * 1000 > limit_ms:
            raise Forfeit(Fault.HANG, f"{failure} in {limit_ms:,} ms{self._last_output_text()}")

    def _last_output_text(self) -> str:
        lines = self.output.splitlines()
        return f"; its last output was {shorten(lines[-1].strip())!r}" if lines else ""

    def _read_output(self, seconds: float) -> None:
        for output, _ in self._selector.select(seconds):
            if size := os.readv(output.fd, [self._buffer]):
                self._last_heard = time.monotonic()
                (mark, take), data = output.data, self._buffer[:size].tobytes()
                self.conversation.add(mark, data)
                take(data)
            else:
                self._selector.unregister(output.fileobj)

    def _scan_stdout(self, data: bytes) -> None:
        lines, newline, rest = (self._partial_line + data).rpartition(b"\n")
        self._partial_line = rest[:MAX_LINE_BYTES]
        lines += newline
        found = self._pattern.search(b"\n" + lines) if self._answer is None else None
        if found:
            self._answer = found[1]
            lines = lines[: found.start()] + lines[found.end() - 1 :]
        self._keep_output(lines)

    def _keep_output(self, data: bytes) -> None:
        self._kept_output = (self._kept_output + data)[-self._output_bytes :]


class EntrantProcess(AgentProcess):
    """A contest's outside agent, which runs in a workspace that lasts for one game."""

    def __init__(
        self,
        command: Sequence[str],
        answer: bytes,
        limits: Limits,
        seed: int,
        stop: Event,
        home: Home,
        supplies: Supplies = NO_SUPPLIES,
        output_bytes: int = OUTPUT_BYTES,
    ) -> None:
        self._workspace = workspace = Workspace(home, supplies)
        program, *arguments = command  # the program itself is not run from a copy, where that may be forbidden
        command = [program, *map(workspace.path_of, arguments)]
        super().__init__(
            command,
            answer,
            limits,
            seed,
            stop,
            str(workspace.folder),
            output_bytes,
            workspace.environment,
            workspace.temporary,
        )

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._workspace.close()


def run_supervised(command: Sequence[str], question: str, folder: str, seconds: float) -> tuple[int, str, str]:
    """Run a command for its exit code, stdout and stderr, or raise TimeoutExpired. No process of it is left."""
    supervisor, lifeline = _start_supervised(command, subprocess.PIPE, folder, dict(os.environ))
    with supervisor:
        try:
            output, errors = supervisor.communicate(question.encode(), seconds)
        finally:
            os.close(lifeline)
    return supervisor.returncode, output.decode(errors="replace"), errors.decode(errors="replace")


def _start_supervised(
    command: Sequence[str], stdin: int, folder: str | None, environment: dict[str, str], temporary: str = ""
) -> tuple[subprocess.Popen[bytes], int]:
    """Start a command under the supervisor. Returns that process, and a pipe whose closing kills the command."""
    supervisors_end, lifeline = os.pipe()
    try:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", str(SUPERVISOR), str(supervisors_end), temporary, *command],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            pass_fds=[supervisors_end],
            start_new_session=True,  # Ctrl-C is for plytune alone
        ), lifeline
    finally:
        os.close(supervisors_end)


def exit_text(code: int) -> str:
    """How a process ended, for a message. The supervisor reports a signal as a shell does, by adding 128."""
    if code - 128 in list(signal.Signals):
        return f"was killed by {signal.Signals(code - 128).name}"
    return f"ended with exit code {code}"
