"""The command line. Each command imports what it needs when it runs, so that `plytune --help` is quick.

Internal as a module: the commands and their options are what is public.
"""

import atexit
import gc
import os
import signal
import sys


def main() -> None:
    if os.name != "posix":  # workers and interrupts rest on its signals and process groups
        sys.exit("plytune needs Linux or macOS. On Windows, use WSL.")
    # An interrupt waits until there is a handler for it. So this module and `plytune` import next to nothing.
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a seventh of a short command's time
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin, in each process that loads it
    atexit.register(gc.freeze)  # or Python ends by searching all that we imported for garbage
    from plytune.cli.application import run

    run()
