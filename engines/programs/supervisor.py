"""Runs a command, and kills it with everything it started: python supervisor.py LIFELINE TEMPORARY COMMAND...

LIFELINE is the reading end of a pipe. The command is killed when the other end closes, which also happens when the
process that holds it is killed. The folder TEMPORARY, unless that is empty text, is then removed too.
This is a script of its own, on the standard library, so that it starts in a few milliseconds.
"""

import _thread
import ctypes
import os
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
CANNOT_RUN, SIGNALLED = 127, 128  # exit codes, as a shell gives them


def kill(*targets: int) -> None:
    for target in targets:
        try:  # noqa: SIM105
            os.kill(target, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):  # it has just ended
            continue
        if parent == os.getpid():
            found.append(int(name))
    return found


def kill_orphans() -> None:
    """Kill all descendants. Each one that dies leaves its own children to us, so repeat until none is left."""
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill(*children())
                os.wait()
    except ChildProcessError:
        pass


def supervise(lifeline: int, temporary: str, command: list[str]) -> int:
    if sys.platform == "linux":  # adopt orphans, so that leaving the process group is no escape
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(lifeline, False)
    try:
        agent = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN

    is_abandoned = False

    def await_lifeline() -> None:
        nonlocal is_abandoned
        os.read(lifeline, 1)
        is_abandoned = True
        kill(agent)

    _thread.start_new_thread(await_lifeline, ())
    code = os.waitstatus_to_exitcode(os.waitpid(agent, 0)[1])
    kill(-agent)
    kill_orphans()
    if is_abandoned and temporary:
        import shutil  # only here, since it takes long to import

        shutil.rmtree(temporary, ignore_errors=True)
    return code if code >= 0 else SIGNALLED - code


if __name__ == "__main__":
    os._exit(supervise(int(sys.argv[1]), sys.argv[2], sys.argv[3:]))
