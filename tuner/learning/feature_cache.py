"""Keeping the features of each batch for the next fit, under a hash of all that they depend on."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import sparse

from plytune.engines.support.cache import cache_root, read_entry, write_entry
from plytune.engines.user.sources import SearchedSource, imported_libraries
from plytune.tuner.config.model import Config
from plytune.tuner.formats.labelled.positions import Tally
from plytune.tuner.learning.features import Found, Rows
from plytune.tuner.play.positions import probe_weights
from plytune.tuner.workers.identity import BUILD

MAX_CACHE_BYTES = 4 << 30
CODE_SUFFIXES = (".py", ".so", ".pyd")


def packed(found: Found, tally: Tally) -> bytes:
    """What a batch holds, as a line of JSON and some arrays. Nothing is pickled."""
    matrix, labels = found.rows.features, found.rows[1:]
    file = io.BytesIO()
    file.write(json.dumps([matrix.shape, found.skipped, asdict(tally)]).encode() + b"\n")
    for array in (matrix.data, matrix.indices, matrix.indptr, found.keys, found.whole_games, *labels):
        np.save(file, array, allow_pickle=False)
    return file.getvalue()


def unpacked(content: bytes) -> tuple[Found, Tally]:
    file = io.BytesIO(content)
    shape, skipped, counts = json.loads(file.readline())
    arrays = []
    while file.tell() < len(content):
        arrays.append(np.load(file, allow_pickle=False))
    data, indices, indptr, keys, whole_games, *labels = arrays
    matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
    return Found(Rows(matrix, *labels), keys, whole_games, skipped), Tally(**counts)


class FeatureCache:
    """When it is full, the entries that were used longest ago make room, but never those of the present fit."""

    def __init__(self, config: Config, sample: bytes) -> None:
        """`sample` is a batch that was read just now. It shows a change that no hash can, as in an unlisted file."""
        self._config, self._sample = config, sample
        self._folder = cache_root() / "features"
        self._used: dict[str, int] = {}  # the size of each entry that this fit has read or written

    def key(self, batch: object) -> str:
        return sha256(self._context + ascii(batch).encode()).hexdigest()

    def read(self, key: str) -> bytes | None:
        content = read_entry(self._folder / key)
        if content is not None:
            self._used[key] = len(content)
            self._others.pop(key, None)
            with suppress(OSError):
                os.utime(self._folder / key)
        return content

    def write(self, key: str, content: bytes) -> None:
        room = MAX_CACHE_BYTES - sum(self._used.values()) - len(content)
        if room < 0:
            return
        self._others.pop(key, None)  # a damaged entry
        excess = sum(self._others.values()) - room
        while excess > 0:
            name, size = self._others.popitem()
            excess -= size
            with suppress(OSError):
                (self._folder / name).unlink()
        write_entry(self._folder / key, content)
        self._used[key] = len(content)

    @cached_property
    def _others(self) -> dict[str, int]:
        """The size of each entry of other fits. The one that was used longest ago comes last."""
        found = []
        for file in self._folder.glob("*"):
            with suppress(OSError):  # another fit may just have removed it
                status = file.stat()
                found.append((status.st_mtime_ns, file.name, status.st_size))
        return {name: size for _, name, size in sorted(found, reverse=True)}

    @cached_property
    def _context(self) -> bytes:
        """A hash of what features depend on besides the batch. The starts and ranges of tuned weights do not count."""
        game, space = self._config.game, self._config.space
        libraries = imported_libraries(game.source) if isinstance(game.source, SearchedSource) else ()
        software = BUILD, sys.version, _installed_packages(), list(_code_files(libraries))
        rules = game.name, game.options(), self._config.inputs.digests()
        columns = game.evaluation.weight_names(), probe_weights(space), game.evaluation.tables, space.tables.tuned
        return sha256(ascii((software, rules, columns)).encode() + self._sample).digest()


def _installed_packages() -> list[str]:
    """The name and version of each."""
    return sorted({found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")})


def _code_files(libraries: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """The path, size and time of each file of code in these libraries, which a user may edit in place."""
    for name in sorted(libraries):
        with suppress(OSError, ValueError):
            spec = find_spec(name)
            if spec is None:
                continue
            files = [file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*")]
            for file in sorted(files or [Path(spec.origin or "")]):
                if file.suffix in CODE_SUFFIXES:
                    status = file.stat()
                    yield str(file), status.st_size, status.st_mtime_ns
