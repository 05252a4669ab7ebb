"""The cache of machine code and of users' unpacked files. Any of it may be missing, damaged or impossible to write."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from plytune.engines.support.errors import log

CHECKSUM_BYTES = sha256().digest_size
ADVICE = "Set PLYTUNE_CACHE to a writable folder with free space."


def cache_root() -> Path:
    return Path(os.environ.get("PLYTUNE_CACHE") or user_cache_path("plytune")).expanduser().absolute()


def read_entry(file: Path) -> bytes | None:
    """What `write_entry` stored, or None if it is missing or damaged. Damaged machine code would crash or misplay."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    return content if sha256(content).digest() == checksum else None


def write_entry(file: Path, content: bytes) -> None:
    """Store `content` with its checksum, or warn that it cannot be stored."""
    try:
        replace_file(file, sha256(content).digest() + content)
    except OSError as error:
        _warn_once(f"Cannot write to {cache_root()} ({error.strerror}), so every start compiles again. {ADVICE}")


@contextmanager
def making_entry(file: Path) -> Iterator[None]:
    """A context in which to read an entry or make it. The first process to find it missing keeps the others waiting."""
    with ExitStack() as held:
        if read_entry(file) is None:
            with suppress(OSError, NotImplementedError):  # without a lock, work is only done twice
                file.parent.mkdir(parents=True, exist_ok=True)
                lock = FileLock(file.with_suffix(".lock"))
                try:
                    held.enter_context(lock.acquire(timeout=0))
                except Timeout:
                    with lock:  # only waited for: if the first could store nothing, the rest must not take turns
                        pass
        yield


def replace_file(file: Path, content: bytes) -> None:
    """Write a file atomically, while other processes, perhaps on other machines, may be writing it too."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{token_hex(8)}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _warn_once(text: str) -> None:
    log.warning(text)
