"""Compiling, each time in processes of their own."""

import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from plytune.engines.support.errors import Failure
from plytune.engines.user.code import UserCode
from support import PLYTUNE, ROOT, run_plytune


@pytest.mark.parametrize(
    "name", ["kalah", *(pytest.param(name, marks=pytest.mark.slow) for name in ("checkers", "tridchess"))]
)
def test_no_index_is_out_of_bounds(name):
    """Compiled code checks no index unless Numba is told to, which needs a process of its own."""
    script = (
        "from plytune.engines.registry import make_game; from plytune.tuner.play.signature import signature;"
        f"print(signature(make_game({name!r})))"
    )
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    checked = subprocess.run([sys.executable, "-c", script], env=environment, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert int(checked.stdout) > 0


def test_of_two_first_runs_one_compiles_and_only_the_game_it_needs(tmp_path):
    options = {"env": os.environ | {"PLYTUNE_CACHE": str(tmp_path)}, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([*PLYTUNE, "perft", "kalah", "2"], **options) for _ in range(2)]
    said = "".join(process.communicate(timeout=300)[1] for process in both)
    assert said.count("Compiling the code for kalah") == 1
    assert [process.returncode for process in both] == [0, 0]
    assert [folder.name.partition("-")[0] for folder in tmp_path.iterdir()] == ["kalah"]


def test_it_works_with_no_folder_to_write_to(tmp_path):
    (tmp_path / "file").touch()
    done = run_plytune("perft", "kalah", 1, env=os.environ | {"PLYTUNE_CACHE": str(tmp_path / "file/cache")})
    assert done.stdout == "6\n"
    assert "every start compiles again" in done.stderr


TINY_GAME = """
from typing import NamedTuple
from plytune.compiled import kernel, lookup

class Position(NamedTuple):
    turn: int

table = lookup([int(open("number.txt").read())])

@kernel
def number(position):
    return table(position.turn)
"""
# Prints a number from the data file through one compiled kernel, with a new dispatcher each time, as a new process has.
SCRIPT = f"""
import resource
from plytune.engines.kernels import compiler
from plytune.engines.support.cache import cache_root
from plytune.engines.user.code import load_code

def show(number=7, main={TINY_GAME!r}, rules=""):
    files = {{"main.py": main, "rules.py": rules, "number.txt": str(number)}}
    code = load_code("inputs/main.py", tuple((f"inputs/{{name}}", text.encode()) for name, text in files.items()))
    compiler._dispatcher.cache_clear()
    with code.running():
        run = compiler.compiled(code.module.number, code.module.Position)
        answer = run(code.module.Position(0))
    print(answer, "loaded" if run.stats.cache_hits else "compiled")
"""


def shown(tmp_path, steps, **variables):
    environment = os.environ | {"PLYTUNE_CACHE": str(tmp_path / "cache")} | variables
    done = subprocess.run([sys.executable, "-c", SCRIPT + steps], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), done.stderr


def test_damaged_code_is_compiled_again_and_a_full_disk_is_named(tmp_path):
    steps = """
show(); show()
[file] = cache_root().rglob("*.nbc")
whole = file.read_bytes()
for damaged in (b"", whole[:100], whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]):
    file.write_bytes(damaged); show()
show()
file.unlink()
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
show(); show()
"""
    lines, said = shown(tmp_path, steps)
    assert lines == ["7 compiled", "7 loaded", *["7 compiled"] * 3, "7 loaded", *["7 compiled"] * 2]
    assert said.count(f"Cannot write to {tmp_path / 'cache'} (File too large)") == 1
    assert [file.suffix for file in (tmp_path / "cache").glob("main-*/*") if file.suffix != ".lock"] == []


def test_code_is_loaded_only_for_the_same_data_and_cpu(tmp_path):
    in_module = f"main='from rules import *', rules={TINY_GAME!r}"
    steps = f"show(7); show(8); show(7, {in_module}); show(8, {in_module})"
    assert shown(tmp_path, steps, NUMBA_DISABLE_JIT="1")[0] == ["7 compiled", "8 compiled"] * 2
    assert shown(tmp_path, steps)[0] == ["7 loaded", "8 loaded"] * 2
    assert shown(tmp_path, "show(7)", NUMBA_CPU_NAME="generic")[0] == ["7 compiled"]
    assert len(list(tmp_path.rglob("*.lock"))) == 5  # the other CPU's processes also waited for one of theirs


def test_a_game_runs_from_a_temporary_folder_or_the_full_cache_is_named(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "file").touch()
    monkeypatch.setenv("PLYTUNE_CACHE", str(tmp_path / "file/cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = (("inputs/main.py", b"from helper import number"), ("inputs/helper.py", b"number = 7"))
    assert UserCode("inputs/main.py", files).module.number == 7
    assert sorted(file.name for file in tmp_path.rglob("*.py*")) == ["helper.py", "main.py"]
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(Failure, match=r"file/cache or to a temporary folder: No space left"):
        UserCode("inputs/main.py", files)


def test_an_edit_to_a_library_of_kernels_is_compiled(tmp_path):
    main = TINY_GAME.replace("table(position.turn)", "library.size()") + "import library"
    for size in (3, 40):
        library = f"from plytune.compiled import kernel\n@kernel\ndef size(): return {size}"
        (tmp_path / "library.py").write_text(library)
        assert shown(tmp_path, f"show(main={main!r})", PYTHONPATH=str(tmp_path))[0] == [f"{size} compiled"]
