"""Telling by content whether another machine has the same plytune and the same programs."""

from collections.abc import Iterable, Mapping
from hashlib import file_digest, sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from plytune.engines.support.errors import Failure

PACKAGES = ("analysis", "engines", "tuner")
DATA_FOLDERS = ("configs", "examples")


def _build() -> str:
    """The version, with a hash of the source that is the same for a checkout and for the wheel made from it."""
    top = Path(str(files("plytune")))
    sources = {file.relative_to(top): file for file in top.rglob("*.py")}
    for package in PACKAGES:  # in a checkout, these lie beside the top package
        folder = Path(str(files(f"plytune.{package}")))
        sources |= {package / file.relative_to(folder): file for file in folder.rglob("*.py")}
    digest = sha256()
    for name, file in sorted(sources.items()):
        if name.parts[0] not in DATA_FOLDERS and file.is_file():
            digest.update(name.as_posix().encode() + sha256(file.read_bytes()).digest())
    return f"plytune {version('plytune')} with the source {digest.hexdigest()[:12]}"


BUILD = _build()  # as this process found it at its start


def digests_of(paths: Iterable[str]) -> dict[str, str]:
    digests = {}
    for path in paths:
        with Path(path).open("rb") as file:
            digests[path] = file_digest(file, "sha256").hexdigest()
    return digests


def check_same(build: str, programs: Mapping[str, str]) -> None:
    """Raise Failure unless this process runs that plytune, and this machine has files with those hashes."""
    if build != BUILD:
        raise Failure(f"it has {BUILD}, and the games need {build}")
    for path, digest in programs.items():
        try:
            found = digests_of([path])[path]
        except OSError as error:
            raise Failure(f"it cannot read {path}: {error.strerror}") from None
        if found != digest:
            raise Failure(f"its {path} differs from the file on the machine that began the games")
