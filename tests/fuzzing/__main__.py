"""`make fuzz`: coverage-guided fuzzing of our parsers. Inputs that fail are left in build/fuzz/."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["plytune"], enable_loader_override=False):
    from fuzzing.targets import TARGETS

FOLDER = Path("build/fuzz")


def fuzz(name, seconds):
    """Never returns: libFuzzer ends the process."""
    corpus = FOLDER / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(TARGETS[name].samples):
        (corpus / f"sample-{number}").write_text(sample, encoding="utf-8")
    options = [f"-max_total_time={seconds}", "-max_len=2048", "-timeout=60", f"-artifact_prefix={corpus}-"]
    atheris.Setup([name, str(corpus), *options], lambda data: TARGETS[name].check(data.decode(errors="replace")))
    atheris.Fuzz()


def is_clean(name, seconds):
    command = [sys.executable, "-m", "fuzzing", name, "--seconds", str(seconds), "--here"]
    log = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    done = None if log.returncode else re.search(r"Done (\d+) runs in (\d+)", log.stdout)
    print(f"{name}: {int(done[1]):,} inputs in {done[2]} s, clean" if done else f"{name} FAILED\n{log.stdout[-3000:]}")
    return bool(done)


parser = argparse.ArgumentParser(prog="make fuzz")
parser.add_argument("names", nargs="*", metavar="PARSER", help=f"{', '.join(TARGETS)}. Default: all")
parser.add_argument("--seconds", type=int, default=600, help="for each")
parser.add_argument("--here", action="store_true", help="fuzz one parser in this process, and show libFuzzer's log")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(TARGETS):
    parser.error(f"unknown parser {unknown.pop()!r}; choose from {', '.join(TARGETS)}")
names = arguments.names or list(TARGETS)
if arguments.here:
    fuzz(names[0], arguments.seconds)
sys.exit(sum(not is_clean(name, arguments.seconds) for name in names))
