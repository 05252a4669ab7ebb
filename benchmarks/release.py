"""Running code with the release fa29384, from the repository's history, in a process of its own."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from plytune.engines.support.errors import Failure

COMMIT = "fa29384"
ROOT = Path(__file__).resolve().parent.parent
PARTS = ("engines", "tuner", "analysis", "configs", "examples")


def unpack_release(folder: Path) -> Path:
    """Lay the release out in `folder` as it is installed, and return its package."""
    archive = subprocess.run(["git", "archive", COMMIT, "app", *PARTS], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise Failure(f"this needs the commit {COMMIT} in the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    package = (folder / "app").rename(folder / "plytune")
    for part in PARTS:
        (folder / part).rename(package / part)
    return package


def run_with(package: Path | None, code: str, *arguments: object, folder: Path) -> str:
    """What `code` prints, with that package of plytune or else today's."""
    # Without the site module, an editable installation cannot put today's code in the release's place.
    options = ["-S"] if package else []
    paths = [package.parent, *sys.path] if package else []
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [sys.executable, *options, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stderr.strip().splitlines()[-1])
    return done.stdout
