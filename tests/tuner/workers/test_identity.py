"""A build is told by its content. test_cluster.py has real workers refuse another."""

import shutil
import subprocess
import sys

import pytest

from plytune.engines.support.errors import Failure
from plytune.tuner.workers.identity import BUILD, check_same, digests_of
from support import ROOT


def test_an_installed_copy_is_the_same_build_until_it_is_edited(tmp_path):
    def build():
        code = "from plytune.tuner.workers import identity; print(identity.__file__, identity.BUILD)"
        found = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
        file, _, text = found.stdout.strip().partition(" ")
        assert file.startswith(str(tmp_path))
        return text

    for name in ("app", "analysis", "engines", "examples", "tuner"):
        target = tmp_path / "plytune" / ("" if name == "app" else name)
        shutil.copytree(ROOT / name, target, ignore=shutil.ignore_patterns("__pycache__"))
    assert build() == BUILD
    with (tmp_path / "plytune/tuner/play/referee.py").open("a") as source:
        source.write("# edited\n")
    assert build() != BUILD


def test_another_build_or_a_missing_program_is_refused(tmp_path):
    (engine := tmp_path / "engine").write_text("one")
    programs = digests_of([str(engine)])
    check_same(BUILD, programs)
    with pytest.raises(Failure, match="the games need another"):
        check_same("another", programs)
    engine.unlink()
    with pytest.raises(Failure, match="cannot read"):
        check_same(BUILD, programs)
