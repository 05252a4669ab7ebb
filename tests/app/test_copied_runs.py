"""A run's folder as it arrives from a colleague."""

import shutil
import subprocess

import pytest

from support import AS_ANY_USER, PLYTUNE


@pytest.mark.skipif(bool(AS_ANY_USER) and not shutil.which("setpriv"), reason="root cannot give up its rights here")
def test_a_read_only_run_can_be_set_beside_another_and_says_how_to_go_on(finished_run, tmp_path):
    def run(*words):
        return subprocess.run([*AS_ANY_USER, *PLYTUNE, *words], cwd=tmp_path, capture_output=True, text=True)

    for name in ("read only", "mine"):
        shutil.copytree(finished_run, tmp_path / name)
    subprocess.run(["chmod", "-R", "a-w", tmp_path / "read only"], check=True)
    assert run("report", "read only", "mine", "--out", "both.html").returncode == 0
    assert "read only" in (tmp_path / "both.html").read_text()
    refused = run("resume", "read only", "--games", "900")
    assert (refused.returncode, refused.stderr.endswith("chmod -R u+w 'read only'\n")) == (2, True)


@pytest.mark.parametrize(
    ("file", "named", "hint"),
    [
        ("run.zip", "run.zip", "unpack it"),
        ("mail/run/run.sqlite", "mail", "but mail/run has"),
    ],
)
def test_what_is_not_quite_a_run_gets_a_hint(file, named, hint, cli, tmp_path):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).touch()
    code, _, error = cli("rerun", named)
    assert (code, hint in error) == (2, True)
