"""Sparse matrices with a result for each row: NumPy's .npz, and the text format of svmlight."""

import re
import zipfile
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from scipy import sparse

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.formats.labelled.examples import BLOCK_ROWS, MAX_COLUMNS, MAX_DATA_BYTES, Examples, game_numbers

NPZ_RULE = "the arrays data, indices and indptr of a CSR matrix, or a dense one called features; and the array result"
NPZ_NAMES = {"y": "result", "results": "result", "x": "features"}
NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+"
SVMLIGHT_ROW = re.compile(rf"({NUMBER})(?:\s++qid:([0-9]{{1,18}}))?+((?:\s++[0-9]{{1,9}}+:{NUMBER})*+)")


def is_npz(file: IO[bytes]) -> bool:
    try:
        return any(name.endswith(".npy") for name in zipfile.ZipFile(file).namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return False
    finally:
        file.seek(0)


def read_npz(file: IO[bytes]) -> Examples:
    """Read what scipy.sparse.save_npz writes, with more arrays. Nothing in it is unpickled."""
    if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_DATA_BYTES:
        raise InputError(f"unpacked, it is larger than the limit of {MAX_DATA_BYTES >> 30} GB")
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as saved:
            arrays = {NPZ_NAMES.get(name.lower(), name.lower()): _array(saved, name) for name in saved.files}
        return _examples(arrays)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"it has no array {error}. It needs {NPZ_RULE}") from None
    except Exception as error:  # zipfile, its decompressors, NumPy and SciPy each have errors of their own
        raise InputError(f"it cannot be read ({shorten(str(error))}). It needs {NPZ_RULE}") from None


def _array(saved: Any, name: str) -> Any:
    try:
        return saved[name]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            f"its array {shorten(name, 40)} cannot be read, since it holds Python objects. Save it as numbers, or as "
            "text with numpy.array(values, str)"
        ) from None


def _examples(arrays: dict[str, Any]) -> Examples:
    results, matrix = arrays["result"].ravel(), arrays.get("features")
    if matrix is None:
        layout = arrays.get("format", np.array("csr")).astype(str).item()
        if layout != "csr":
            raise InputError(f"its matrix is in the format {shorten(layout, 20)}. Save it as CSR, with matrix.tocsr()")
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        # Without a shape, only the names tell of last columns that are all 0.
        width = max(int(arrays["indices"].max(initial=0)) + 1, arrays["names"].size if "names" in arrays else 0)
        shape = arrays["shape"].tolist() if "shape" in arrays else [len(arrays["indptr"]) - 1, width]
        matrix = sparse.csr_array(parts, shape=tuple(shape))
        matrix.check_format()  # compiled code trusts its indexes
    rows, columns = matrix.shape
    if columns > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")
    for name, length in (("result", rows), ("game", rows), ("phase", rows), ("names", columns)):
        if name in arrays and arrays[name].size != length:
            values = counted(arrays[name].size, "value")
            raise InputError(f"its array {name} has {values}, but the matrix needs {length:,}")
    examples = Examples(names=arrays["names"].astype(str).ravel().tolist() if "names" in arrays else None)
    examples.knows_width = "features" in arrays or "shape" in arrays
    games = np.unique(arrays["game"].ravel(), return_inverse=True)[1] if "game" in arrays else None
    for first in range(0, rows, BLOCK_ROWS):
        part = slice(first, first + BLOCK_ROWS)
        own_games = None if games is None else games[part]
        phases = arrays["phase"].ravel()[part] if "phase" in arrays else None
        examples.add(_rows(matrix, part), results[part], own_games, phases)
    return examples.finished()


def _rows(matrix: Any, part: slice) -> Any:
    """Some rows of a matrix. For a sparse one, `matrix[part]` takes twice as long, since it tests every column."""
    if not sparse.issparse(matrix):
        return matrix[part].astype(np.float32)  # SciPy has no 16-bit floats
    ends = matrix.indptr[part.start : part.stop + 1]
    values = slice(ends[0], ends[-1])
    return sparse.csr_array(
        (matrix.data[values], matrix.indices[values], ends - ends[0]), (len(ends) - 1, matrix.shape[1])
    )


def is_svmlight(lines: list[str]) -> bool:
    rows = (SVMLIGHT_ROW.fullmatch(line.partition("#")[0].strip()) for line in lines[:100])
    return any(row and row[3] for row in rows)


def read_svmlight(batches: Iterable[list[str]]) -> Examples:
    """Lines such as `1 qid:7 12:1 80:-1`: the result, perhaps the game, and each feature's column and value."""
    examples = Examples()
    games: dict[object, int] = {}
    number = 0  # of the line
    for lines in batches:
        rows = []
        for line in lines:
            number += 1
            text = line.partition("#")[0].strip()
            if row := SVMLIGHT_ROW.fullmatch(text):
                rows.append(row.groups())
            elif text and (rows or examples.blocks or ":" in text):
                raise InputError(f"line {number:,}: {shorten(text, 60)!r} must be RESULT COLUMN:VALUE COLUMN:VALUE ...")
            elif text:
                examples.notes.append(f"Line {number} is taken for a title, and skipped.")
        if rows:
            results, labels, features = zip(*rows, strict=True)
            examples.add(_matrix(features), np.array(results, float), game_numbers(labels, games))
    if None in games and len(games) > 1:
        raise InputError("some of its lines name their game with qid, and some do not")
    if None in games:
        examples.blocks = [block._replace(games=None) for block in examples.blocks]
    return examples.finished()


def _matrix(rows: tuple[str, ...]) -> Any:
    ends = np.cumsum([0, *(row.count(":") for row in rows)])
    numbers = np.fromstring("".join(rows).replace(":", " "), sep=" ") if ends[-1] else np.zeros(0)
    columns = numbers[0::2].astype(np.int64)
    width = columns.max(initial=-1) + 1
    if width > MAX_COLUMNS:
        raise InputError(f"it has the column {width - 1:,}, but the limit is {MAX_COLUMNS:,} columns")
    return sparse.csr_array((numbers[1::2], columns, ends), shape=(len(rows), width))
