"""The text of a book as a stream, whether its file is plain or compressed."""

import io
import re
import zipfile
from collections.abc import Iterator
from importlib import import_module
from typing import IO, cast

import webencodings

from plytune.engines.support.errors import InputError, shorten

MAX_UNPACKED_BYTES = 512 << 20
CHUNK_BYTES = 1 << 20
# By a file's first bytes. The modules are imported when needed, since some builds of Python lack them.
MODULES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
UNSUPPORTED = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR"}
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
NO_BOOK = re.compile(r"(?:^|/)(?:\.[^/]|readme|licen[cs]e|copying|$)", re.IGNORECASE)  # of the names in a zip file


def text_chunks(content: bytes | io.BufferedReader, limit: int | None = None, errors: str = "replace") -> Iterator[str]:
    """The text of a file's content, or of an open file, in pieces. It is decoded as `decoded` would."""
    file: io.BufferedReader = io.BufferedReader(io.BytesIO(content)) if isinstance(content, bytes) else content
    chunks, _ = webencodings.iter_decode(_byte_chunks(file, limit or MAX_UNPACKED_BYTES), "utf-8", errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for number, chunk in enumerate(chunks):
        if not number and "\0" in chunk[:512].rstrip("\0"):
            raise InputError("it is not text. A tar file must be unpacked, and a Polyglot book (.bin) cannot be read")
        yield newlines.decode(chunk)


def _byte_chunks(packed: io.BufferedReader, limit: int) -> Iterator[bytes]:
    try:
        with _opened(packed, limit) as file:
            while chunk := file.read(CHUNK_BYTES):
                _check_size(file.tell(), limit)
                yield chunk
    except InputError:
        raise
    except Exception as error:  # each format's library has errors of its own
        raise InputError(f"it cannot be unpacked: {shorten(str(error))}") from None


def _opened(file: io.BufferedReader, limit: int) -> IO[bytes]:
    content = file.peek()
    if content.startswith(ZIP_MARKS):
        return _only_member(zipfile.ZipFile(file), limit)
    for mark, module in MODULES.items():
        if content.startswith(mark):
            return cast(IO[bytes], import_module(module).open(file))
    for mark, name in UNSUPPORTED.items():
        if content.startswith(mark):
            raise InputError(f"it is compressed with {name}. Unpack it, or use zip, gzip, bzip2 or xz")
    return file


def _only_member(archive: zipfile.ZipFile, limit: int) -> IO[bytes]:
    names = [name for name in archive.namelist() if not NO_BOOK.search(name)]
    if len(names) != 1:
        raise InputError(f"a zip file must hold one file, but this holds {shorten(', '.join(names)) or 'none'}")
    _check_size(archive.getinfo(names[0]).file_size, limit)
    return archive.open(names[0])


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"unpacked, it is larger than the limit of {limit >> 20:,} MB")
