"""What the cache of machine code depends on."""

import inspect
from pathlib import Path
from typing import NamedTuple

import pytest

from plytune.engines.kernels.marks import KERNELS, RECURSIVE_KERNELS
from plytune.engines.kernels.sources import Sources
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.batch import play_games
from plytune.tuner.config.loading import load_config
from plytune.tuner.learning.features import scan_positions
from support import ROOT


class Position(NamedTuple):
    turn: int


def files_of(function, name):
    files = Sources(function, type(make_game(name).rules.start())).files
    return {Path(file).relative_to(ROOT).as_posix() for file in files}


@pytest.mark.parametrize("name", GAMES)
def test_a_game_depends_on_its_own_kernels_and_on_no_file_without_any(name):
    files = files_of(play_games, name)
    with_kernels = {inspect.getfile(function) for function in KERNELS + RECURSIVE_KERNELS}
    without_kernels = {file for file in files if str(ROOT / file) not in with_kernels}
    assert without_kernels == {
        "engines/kernels/interface.py",
        "engines/kernels/marks.py",
    }  # default rules and primitives
    assert {f"engines/{name}/{part}.py" for part in ("rules", "evaluation", "tables")} <= files
    assert {file.split("/")[1] for file in files} == {"kernels", "evaluation", "search", name}


def test_a_kernel_outside_the_engines_counts():
    files = files_of(scan_positions, "kalah")
    assert {"tuner/learning/features.py", "engines/kalah/rules.py"} <= files
    assert "engines/search/alphabeta.py" not in files


@pytest.mark.parametrize(
    "source",
    [
        "SIZE = {}\ndef main(position): return SIZE",
        "SIZES = (1, ({},))\ndef main(position): return SIZES[1][0]",
        "import numpy\nSIZES = numpy.array([{}])\ndef main(position): return SIZES[0]",
        "from plytune.compiled import lookup\nsize = lookup([{}])\ndef main(position): return size(0)",
        "import types\nother = types.ModuleType('other')\nother.SIZE = {}\ndef main(position): return other.SIZE",
        "def inner(size={}): return size\ndef main(position): return inner()",
        "main = (lambda size: lambda position: size)({})",
    ],
)
def test_a_constant_counts_wherever_it_comes_from(source):
    def digest(size, unused):
        module = {"UNUSED": unused}
        exec(source.format(size), module)
        return Sources(module["main"], Position).digest()

    assert digest(7, unused=1) == digest(7, unused=2)
    assert digest(7, unused=1) != digest(8, unused=1)


def test_a_users_game_is_the_same_code_whatever_other_files_the_run_has(tmp_path):
    (tmp_path / "operators.py").write_text("def unchanged(individual): pass")
    path = ROOT / "examples/compiled/config.toml"
    alone = load_config(path)
    changes = {"optimizer": {"name": "ga", "file": str(tmp_path / "operators.py"), "mutate": "unchanged"}}
    with_more = load_config(path, changes)
    again = load_config(with_more.table(), inputs=with_more.inputs)  # as for a trial of a comparison
    assert len(again.inputs.files) == 2
    assert type(again.game.rules.start()) is type(alone.game.rules.start())
