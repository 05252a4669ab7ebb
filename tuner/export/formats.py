"""Exporting weights for other programs, alone or inside a playing agent."""

import json
import re
import textwrap
from array import array
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, count
from math import prod
from pathlib import Path
from typing import Any

from plytune.engines.driver.options import value_text
from plytune.engines.evaluation.grid import CellGrid, pattern_starts, patterns_of
from plytune.engines.evaluation.tables import Table, first_entries, halves
from plytune.engines.evaluation.terms import Term
from plytune.engines.kernels.interface import EARLIEST
from plytune.engines.registry import agent_protocols
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import InputError, check_range, log, shorten, unknown_name
from plytune.tuner.export.bundle import WIDTH, bundle
from plytune.tuner.formats.parameters import parameter_line
from plytune.tuner.formats.weights_file import WeightsFile

Ranges = Mapping[str, dict[str, Any]]  # of the tuned weights: min, max, step, integer and r_end
PARAMETER_LISTS = {"spsa": True, "fishtest": False}  # and whether each names the kind of a weight, as OpenBench does
SUFFIXES = {"": "json", ".json": "json"} | dict.fromkeys((".h", ".hpp", ".c", ".cpp"), "c")


@dataclass(frozen=True)
class AgentOptions:
    """Options for an exported agent. Each replaces its constant of the same name, unless it is None."""

    name: str | None = None
    author: str | None = None
    depth: int | None = None
    seed: int | None = None
    resign: bool = False

    def __post_init__(self) -> None:
        for option, text in (("name", self.name), ("author", self.author)):
            if text is not None and not text.strip():
                raise InputError(f"--{option} is blank")
        if self.depth is not None:
            check_range("--depth", self.depth, 1, MAX_DEPTH)

    def given(self) -> dict[str, object]:
        return {option: value for option, value in asdict(self).items() if value is not None and value is not False}


def format_for(out: Path | None) -> str:
    """The format that a file's suffix implies, for when none is named."""
    suffix = out.suffix.lower() if out else ""
    if suffix not in SUFFIXES:
        raise InputError(
            f"say what {out} is to be: --format agent plays, and {', '.join(FORMATS)} are the weights alone"
        )
    return SUFFIXES[suffix]


def export(
    file: WeightsFile,
    format_name: str,
    agent: AgentOptions | None = None,
    depth: int | None = None,
    settings: Mapping[str, Any] | None = None,
    ranges: Callable[[], Ranges] = dict,
) -> str:
    """The text of an export. `depth` and `settings` are the player's own, and override the options of `agent`."""
    agent = agent or AgentOptions()
    known = [*FORMATS, *PARAMETER_LISTS, "agent"]
    name = format_name.lower()
    if name not in known:
        raise unknown_name("format", format_name, known)
    check_exportable(file, depth)
    if name == "agent":
        return as_agent(file, replace(agent, depth=depth or agent.depth), settings or {})
    if agent.given():
        raise InputError(f"--{next(iter(agent.given()))} only goes with --format agent")
    if settings:
        raise InputError(f"the setting {next(iter(settings))} only goes with --format agent")
    if name in PARAMETER_LISTS:
        return as_parameter_list(file, ranges(), with_kind=PARAMETER_LISTS[name])
    return FORMATS[name](file)


def check_exportable(file: WeightsFile, depth: int | None) -> None:
    if depth == 0:
        raise InputError("the player 'random' has no weights to export")
    verdict = file.source.get("verdict")
    if verdict in ("worse", "unclear"):
        log.warning("These weights are not shown to be better: their verdict is %s.", verdict)


def headline(file: WeightsFile) -> str:
    """The first comment of an export. The source comes from a user's file, so only harmless characters are kept."""
    source = ", ".join(f"{key} {value}" for key, value in file.source.items())
    line = f"Weights for {file.game.label} from plytune ({source or 'no source'})."
    return re.sub(r"[^A-Za-z0-9 .,+_()-]", " ", line)  # no colon: Python would obey a comment with "coding: ..."


def exported_terms(file: WeightsFile) -> list[Term]:
    """The terms to write. The noise that we add to a user's own game means nothing to their program while it is 0."""
    terms = [term for term in file.game.evaluation.terms if not term.optional or file.weights[term.name]]
    return terms + [term for term in file.game.evaluation.search_terms if term.name in file.weights]


def weights_literal(file: WeightsFile, table_literal: Callable[[list[float]], str] = repr) -> str:
    """The terms and the tables as a dict in Python, with one line for each."""
    lines = []
    for term in exported_terms(file):
        remark = f"  # {term.meaning}" if term.meaning else ""
        lines.append(f"    {_key(term.name)}: {file.weights[term.name]!r},{remark}\n")
    for table in file.game.evaluation.tables:
        if table.name in file.tables:
            lines.append(f"    # {_table_remark(table)}\n")
            lines.append(f"    {_key(table.name)}: {table_literal(file.tables[table.name])},\n")
    return f"{{\n{''.join(lines)}}}"


def _key(name: str) -> str:
    # JSON would write a character beyond U+FFFF as a surrogate pair, which Python does not join.
    return json.dumps(name) if name.isascii() else ascii(name)


def _table_remark(table: Table) -> str:
    """A table's shape and meaning, with only characters that are harmless in a comment of Python or C."""
    parts = " by ".join(map(str, table.shape)), "early and late" if table.phases == 2 else "", table.meaning
    return re.sub(r"[^A-Za-z0-9 .,;'()-]", " ", "; ".join(filter(None, parts)).replace(":", ","))


def _as_text(values: list[float]) -> str:
    """A table's values as one string. An agent loads that several times faster than a list."""
    return f'"{" ".join(map(str, values))}"'


def as_python(file: WeightsFile) -> str:
    return f"# {headline(file)}\nWEIGHTS = {weights_literal(file)}\n"


def as_agent(file: WeightsFile, options: AgentOptions, settings: Mapping[str, Any]) -> str:
    """An agent in one file that needs only the standard library."""
    try:
        source = file.game.source.agent_source()
    except InputError as error:
        games = f"Agents are made for {', '.join(agent_protocols())} and games in plain Python"
        raise InputError(f"{error}. {games}. The weights alone export as {', '.join(FORMATS)}") from None
    if options.resign and not source.can_resign:
        raise InputError(f"--resign does not apply: the {file.game.name.title()} protocol has no way to resign")
    if settings.get("endgames"):
        raise InputError("an agent's one file cannot hold endgame tables, so leave out endgames")
    if options.depth is None and (settings.get("nodes") or settings.get("time_ms")):
        options = replace(options, depth=MAX_DEPTH)
    constants = options.given() | {"search": dict(settings)}
    # As ASCII literals, a user's words stay text whatever they hold, and whichever encoding the file is saved in.
    values = {name.upper(): ascii(value) for name, value in constants.items()}
    values["WEIGHTS"] = weights_literal(file, _as_text)
    note = f"{headline(file)} This file needs only Python 3.11 or later. Edit the constants below freely."
    return bundle(source.module, {**values, **source.values}, note, source.extension)


def as_c_header(file: WeightsFile) -> str:
    game = file.game
    prefix = _macro_part(game.label)
    macros: dict[str, str] = {}
    for term in exported_terms(file):
        macro = _new_macro(prefix, term.name, macros)
        remark = term.meaning or _in_c_comment(term.name)
        macros[macro] = f"#define {macro} ({file.weights[term.name]!r}) /* {remark} */\n"
    body = "".join(macros.values())
    if file.tables:
        body += "\n#include <stdint.h>\n\n/* The number of each table's entries, from their indexes. */\n"
        for table, first in zip(game.evaluation.tables, first_entries(game.evaluation.tables), strict=False):
            macro, remark = _new_macro(prefix, table.name, macros), _table_remark(table)
            macros[macro] = f"{_entry_macro(macro, table, first)} /* {_in_c_comment(table.name)}: {remark} */\n"
            body += macros[macro]
        entries = array("q", game.evaluation.scaled(file.tables).entries).tolist()
        body += "\n" + _c_tables(prefix.lower(), game.evaluation.tables, entries)
        for table, first in zip(game.evaluation.tables, first_entries(game.evaluation.tables), strict=False):
            if table.grid:
                body += "\n" + _c_patterns(prefix, table.grid, first)
    guard = f"PLYTUNE_{prefix}_WEIGHTS_H"
    return f"/* {headline(file)} */\n#ifndef {guard}\n#define {guard}\n\n{body}\n#endif\n"


def _new_macro(prefix: str, name: str, taken: Container[str]) -> str:
    stem = f"{prefix}_{_macro_part(name)}"
    return next(macro for macro in chain([stem], (f"{stem}_{number}" for number in count(2))) if macro not in taken)


def _in_c_comment(name: str) -> str:
    """A user's name with no star, slash or question mark, with which it could end the comment."""
    return re.sub(r"[*/?\\]", "_", name)


def _macro_part(name: str) -> str:
    """A name in ASCII capitals. Other letters become code points, as do the signs of a name that has only signs."""
    only_signs = not any(map(str.isalnum, name))
    spelled = (
        f"_U{ord(char):04X}_" if only_signs or (char.isalnum() and not char.isascii()) else char for char in name
    )
    return re.sub(r"[^A-Z0-9]+", "_", "".join(spelled).upper()).strip("_")


def as_uci_commands(file: WeightsFile) -> str:
    _refuse_tables(file, "a UCI option")
    values = file.game.evaluation.option_values({term.name: file.weights[term.name] for term in exported_terms(file)})
    return "".join(f"setoption name {name} value {value_text(value)}\n" for name, value in values.items())


def as_parameter_list(file: WeightsFile, ranges: Ranges, with_kind: bool) -> str:
    """The tuned weights as the start of another SPSA tune. A choice is no number, and is left out."""
    _refuse_tables(file, "a line of a parameter list")
    if not ranges:
        raise InputError(
            "a parameter list has each weight's range, so export a run folder, or name a config with --game"
        )
    values = file.game.evaluation.option_values(file.weights)
    choices = [name for name in ranges if isinstance(values[name], str)]
    if choices:
        log.warning("SPSA tunes only numbers, so these are left out: %s", ", ".join(choices))
    lines = []
    for name, own in ranges.items():
        value = values[name]
        if name not in choices:
            widened = {"start": value, "min": min(own["min"], value), "max": max(own["max"], value)}
            lines.append(parameter_line(name, own | widened, with_kind))
    return "".join(lines)


def _refuse_tables(file: WeightsFile, what: str) -> None:
    if file.tables:
        raise InputError(
            f"these weights have tables ({shorten(', '.join(file.tables))}), but {what} holds one number. "
            "They export as json, python or c"
        )


def _entry_macro(macro: str, table: Table, first: int) -> str:
    """The definition of a macro that gives an entry's number from its indexes."""
    indexes = [f"i{axis}" for axis in range(len(table.shape))]
    steps = (f"({index}) * {prod(table.shape[axis + 1 :])}" for axis, index in enumerate(indexes))
    return f"#define {macro}({', '.join(indexes)}) ({first} + {' + '.join(steps)})"


def _c_tables(prefix: str, tables: Sequence[Table], entries: Sequence[int]) -> str:
    """C for the packed `entries` of all the tables: an array, and a function that does what `tables_value` does."""
    rows = _c_rows(map(halves, entries))
    return f"""\
/* Each entry's early and late value, in thousandths. */
static const int32_t {prefix}_tables[{first_entries(tables)[-1]}][2] = {{
{rows}
}};

/* What the tables give the player to move, in thousandths. `entries` has the numbers of a position's entries, with
   ~number for one that counts against that player. `phase` falls from {EARLIEST} at the start of a game to 0. */
static inline int64_t {prefix}_tables_value(const int32_t *entries, int count, int phase) {{
    int64_t early = 0, late = 0;
    for (int place = 0; place < count; place++) {{
        int sign = entries[place] < 0 ? -1 : 1;
        const int32_t *entry = {prefix}_tables[sign < 0 ? ~entries[place] : entries[place]];
        early += sign * entry[0];
        late += sign * entry[1];
    }}
    int64_t blend = (early - late) * phase;
    return late + blend / {EARLIEST} - (blend % {EARLIEST} < 0); /* rounds down, as the search does */
}}
"""


def _c_patterns(prefix: str, grid: CellGrid, first: int) -> str:
    """C for a function that finds a board's entries, for a table that begins at the entry `first`."""
    patterns, name = patterns_of(grid), prefix.lower()
    longest = max(map(len, patterns))
    starts = zip(pattern_starts(grid), patterns, strict=False)
    rows = _c_rows((first + start, len(pattern), *pattern) for start, pattern in starts)
    return f"""\
/* Each pattern's first entry, the number of its cells, and those cells. */
static const int32_t {name}_patterns[{len(patterns)}][{2 + longest}] = {{
{rows}
}};

/* Writes the {len(patterns)} entries of a board into `entries`, and returns that count. `cells` has its \
{grid.cell_count} states as the
   player to move sees them. `turn` is 0 if the player who starts the game is to move, and else 1. */
static inline int {name}_pattern_entries(const uint8_t *cells, int turn, int32_t *entries) {{
    for (int number = 0; number < {len(patterns)}; number++) {{
        const int32_t *pattern = {name}_patterns[number];
        int32_t filling = 0;
        for (int digit = pattern[1] - 1; digit >= 0; digit--)
            filling = filling * {grid.states} + cells[pattern[2 + digit]];
        entries[number] = pattern[0] + turn * {grid.first_entry_of(1, 0)} + filling;
    }}
    return {len(patterns)};
}}
"""


def _c_rows(rows: Iterable[Iterable[int]]) -> str:
    """The lines that fill a C array of two dimensions."""
    text = " ".join(f"{{{','.join(map(str, row))}}}," for row in rows)
    return textwrap.fill(text, WIDTH, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)


FORMATS: dict[str, Callable[[WeightsFile], str]] = {
    "json": WeightsFile.json,
    "python": as_python,
    "c": as_c_header,
    "uci": as_uci_commands,
}
