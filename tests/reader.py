"""Types the docs' commands as a reader would, in the present folder."""

import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from plytune.tuner.config.loading import load_config
from processes import Command
from support import PLYTUNE, ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
PATIENT = "--time 120000 --start-time 300000"
# The last of two equal options counts.
SMALL = {
    "tune": "--depth 1 --set verdict.pairs=2 --set verdict.checkpoints=0",
    "balance": "--games 10",
    "credit": "--pairs 1",
    "match": "--pairs 3 --set match.max_plies=40 --set referee.margin=0",
    "fit": "--set verdict.pairs=2",
    "compare": "--depth 1 --trials 1 --pairs 2",
    "tournament": "--pairs 1 --set match.max_plies=12",
    "study": "--depths 1,2 --pairs 10 --set match.max_plies=12",
    "resume": "",
}


class Reader(ExitStack):
    """With `shrinking`, each command that plays many games gets options that make them few."""

    def __init__(self, cli, shrinking):
        super().__init__()
        self._cli, self._shrinking = cli, shrinking
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self._port = free.getsockname()[1]

    def type(self, block):
        """Returns what the commands print."""
        on_loopback = re.sub(r"10\.0\.0\.[0-9]+", "127.0.0.1", block).replace(":8786", f":{self._port}")
        lines = on_loopback.replace(":8787", ":0").replace("\\\n", "").splitlines()
        return "".join(self._run(shlex.split(line, comments=True)) or "" for line in lines)

    def _run(self, words):
        match words:
            case [] | ["python3", "-m", "venv", _] | [".", _]:
                pass  # .ci/installs makes environments
            case ["pip", "install", what]:
                assert what in (".", *(f".[{extra}]" for extra in EXTRAS))
            case ["make", *arguments]:  # CI runs the targets; here they need only exist
                subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)
            case ["python", *arguments]:
                subprocess.run([sys.executable, *arguments], input=b"quit\n", check=True, capture_output=True)
            case ["dask", role, *arguments]:
                extra = ["--port", self._port] if role == "scheduler" else ["--nthreads", 1, "--local-directory", "."]
                self._start(sys.executable, "-m", "dask", role, *arguments, *extra, until="Register")
            case ["plytune", "serve", *arguments]:
                server = self._start(*PLYTUNE, "serve", *arguments, "--port", 0, until="Ctrl-C")
                with build_opener(ProxyHandler({})).open(re.search(r"http://\S+", server.output)[0]) as page:
                    assert b"plytune" in page.read()
            case ["plytune", "play", *arguments]:
                subprocess.run([*PLYTUNE, "play", *arguments], input=b"hint\n", check=True, capture_output=True)
            case ["plytune", "agent", *arguments]:
                subprocess.run([*PLYTUNE, "agent", *arguments], input=b"move\n", check=True, capture_output=True)
            case ["plytune", *arguments]:
                expanded = [str(name) for word in arguments for name in (Path().glob(word) if "*" in word else [word])]
                code, output, error = self._cli(*(shrunk(expanded) if self._shrinking else expanded))
                assert code == 0, f"{shlex.join(words)}\n{error}"
                return output
            case _:
                raise AssertionError(f"the docs have a command that no test runs: {shlex.join(words)}")

    def _start(self, *words, until):
        command = self.enter_context(Command(*words, env=os.environ | {"BROWSER": "true"}))
        command.wait_until(lambda: until in command.output)
        return command


def shrunk(words):
    name, *arguments = words
    if name not in SMALL:
        return words
    options = SMALL[name].split()
    if "--watch" in words:
        options = ["--set", "match.max_plies=12"]
    if any("search.clock" in word for word in arguments):  # each move takes its share of the clock
        options += ["--pairs", 1, "--set", "match.max_plies=8"]
    if words[:2] == ["study", "evaluation"]:
        options += ["--depths", 2]
    if name == "tune" and arguments[0].endswith("/config.toml"):  # a user's game, which is not compiled here
        options += ["--set", "match.max_plies=24"]
    if name == "tournament" and any(word == "sample" or ".py" in word for word in arguments):  # outside agents
        options += PATIENT.split()
    if name in ("tune", "resume"):
        config = load_config(arguments[0] if name == "tune" else Path(arguments[0], "config.toml"))
        options += ["--games", config.optimizer.least_games * (1 if name == "tune" else 2)]
    if name == "compare":  # its budgets add up, so each is replaced
        arguments = ["480" if before == "--games" else word for before, word in zip(words, arguments, strict=False)]
    return [name, *arguments, *options]
