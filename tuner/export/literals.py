"""The parts that several exports share: a headline, the terms to write, and weights as Python."""

import json
import re
from collections.abc import Mapping

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.tuner.formats.weights_file import WeightsFile


def headline(file: WeightsFile) -> str:
    """The first comment of an export. The source comes from a user's file, so only harmless characters are kept."""
    source = ", ".join(f"{key} {value}" for key, value in file.source.items())
    line = f"Weights for {file.game.label} from plytune ({source or 'no source'})."
    return re.sub(r"[^A-Za-z0-9 .,+_()-]", " ", line)  # no colon: Python would obey a comment with "coding: ..."


def exported_terms(file: WeightsFile) -> list[Term]:
    """The terms to write. The noise that we add to a user's own game means nothing to their program while it is 0."""
    terms = [term for term in file.game.evaluation.terms if not term.optional or file.weights[term.name]]
    return terms + [term for term in file.game.evaluation.search_terms if term.name in file.weights]


def weights_literal(file: WeightsFile, tables: Mapping[str, object]) -> str:
    """The terms and the tables as a dict in Python, with one line for each. `tables` print as their literals."""
    lines = []
    for term in exported_terms(file):
        remark = f"  # {term.meaning}" if term.meaning else ""
        lines.append(f"    {_key(term.name)}: {file.weights[term.name]!r},{remark}\n")
    for table in file.game.evaluation.tables:
        if table.name in file.tables:
            lines.append(f"    # {table_remark(table)}\n")
            lines.append(f"    {_key(table.name)}: {tables[table.name]},\n")
    return f"{{\n{''.join(lines)}}}"


def _key(name: str) -> str:
    # JSON would write a character beyond U+FFFF as a surrogate pair, which Python does not join.
    return json.dumps(name) if name.isascii() else ascii(name)


def table_remark(table: Table) -> str:
    """A table's shape and meaning, with only characters that are harmless in a comment of Python or C."""
    parts = " by ".join(map(str, table.shape)), "early and late" if table.phases == 2 else "", table.meaning
    return re.sub(r"[^A-Za-z0-9 .,;'()-]", " ", "; ".join(filter(None, parts)).replace(":", ","))
