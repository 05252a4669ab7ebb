"""Prompt handling of Ctrl-C and SIGTERM, also while compiled code runs, which cannot be interrupted."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from plytune.tuner.support import stopping

SIGNALS = (signal.SIGINT, signal.SIGTERM)  # which `main` has blocked until there is a handler
EXIT_INTERRUPT = 130
SECONDS_TO_UNWIND = 1
SHOW_CURSOR = "\x1b[?25h\n"  # the progress bar hides it

_message_lock = threading.Lock()


@contextmanager
def listening() -> Iterator[None]:
    """A context in which an interrupt ends the process with a message, also one that was blocked until now.

    A deadline ends the process abruptly, so every command must survive a kill.
    """
    _install_handlers()
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
        yield
    except BaseException as error:  # an import or a callback from C can turn an interrupt into any error
        if not stopping.requested.is_set() or (isinstance(error, SystemExit) and error.code != EXIT_INTERRUPT):
            raise
        say_interrupted("")
        sys.exit(EXIT_INTERRUPT)


def _install_handlers() -> None:
    sys.unraisablehook = _report_unraisable
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a script's background job
            signal.signal(number, _raise_interrupt)
    arrivals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    threading.Thread(target=_keep_deadline, args=(arrivals,), daemon=True).start()


def say_interrupted(advice: str) -> None:
    """Print the message of an interrupt only once, though both the command and the deadline may get here."""
    if not stopping.requested.is_set() or _message_lock.acquire(blocking=False):
        print(f"Interrupted. {advice}".rstrip(), file=sys.stderr, flush=True)


def _raise_interrupt(*_: object) -> NoReturn:
    stopping.requested.set()
    raise KeyboardInterrupt


def _report_unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Keep quiet about an interrupt in a destructor or a callback, where Python drops it. The deadline still holds."""
    if not stopping.requested.is_set():
        sys.__unraisablehook__(event)


def _keep_deadline(arrivals: int) -> None:
    while os.read(arrivals, 1)[0] not in SIGNALS:
        pass
    advice = stopping.current_advice()
    stopping.requested.set()
    time.sleep(SECONDS_TO_UNWIND)
    stopping.saving.acquire()
    try:
        if os.isatty(2) and not _message_lock.locked():
            os.write(2, SHOW_CURSOR.encode())
        say_interrupted(advice)
    finally:
        os._exit(EXIT_INTERRUPT)
