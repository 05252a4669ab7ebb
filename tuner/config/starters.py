"""Starter files for a user's own game: a copy of an example, or a config made from a UCI engine's options."""

import re
import shlex
import tomllib
from collections.abc import Mapping
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from plytune.engines.chess.uci import UCI, typed_command
from plytune.engines.driver.check import limit_problems
from plytune.engines.driver.engine import ENGINE_NODES, engine_options, started_engine
from plytune.engines.driver.options import Option, steady_options, value_text
from plytune.engines.evaluation.precision import PROGRAM_PRECISION
from plytune.engines.programs.faults import Forfeit
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError, unknown_name
from plytune.engines.ugi.dialect import NO_MOVES
from plytune.engines.user.inputs import Inputs
from plytune.tuner.config.loading import key_text
from plytune.tuner.config.starter_kinds import FITTED_KINDS, KINDS
from plytune.tuner.support.files import printable, write_new

SMALL_HASH_MB = 4  # it is cleared before each game
NODES_LIMIT = f'# nodes = {ENGINE_NODES}  # the default. Or time_ms or clock = "10+0.1", but those games vary'
TIME_LIMIT = 'time_ms = 20  # since this engine {} a limit on nodes. Or clock = "10+0.1"'
# It has so many captures that an engine may use up its nodes before it has any move.
SHARP_POSITION = "fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
# Options that set an engine up, limit it or manage its time. Tuning those would gain nothing, or gain by cheating.
# Short words count only on their own: "Development" holds "elo".
SET_UP_STEM = re.compile(
    "hash|thread|multipv|overhead|syzygy|bitbase|nalimov|gaviota|cache|random|buffer|memory|contempt|movetime|"
    "nodestime|movestogo|timeman",
    re.IGNORECASE,
)
SET_UP_WORDS = re.compile(
    r"\b(?:uci|elo|skill|strength|book|seed|debug|verbosity|version|port|gpu|device|batch|minibatch|numa|egtb|tb|"
    r"split (?:depth|point)|time|tm|slow|clock|mtg|moves to go)s?\b"
    r"|^(?:search |fixed |max |maximum )?(?:depth|nodes?|ply|plies|nps|level)(?: limit)?$",
    re.IGNORECASE,
)
WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # also of names such as LMRBase and nmp_base
SMALLEST_REAL = 1e-6  # the steps of a smaller one would be too fine to keep
NO_WEIGHTS = """\
But {engine} exposes no weights of its evaluation or search, so there is nothing to tune yet.
Its options only set it up, and the config lists them switched off.
To expose a weight, print a line such as this in answer to `uci`, and take its value from `setoption`:
  option name KnightValue type spin default 300 min 200 max 400
Stockfish and its forks do that for each variable in TUNE(...); see their tune.h. Then run init again.
To test the engine as it is: plytune match chess {word} uci:OTHER"""
UCI_CONFIG = """\
# A UCI engine. `plytune check` tries this config, and `plytune tune` tunes it.
seed = 1
games = 4000  # for tuning; the checkpoints and the verdict come on top. Allow 500 or more for each weight

[game]
name = "uci"
{engine}
[game.uci_options]  # the same for both sides
{fixed}
[search]
{limit}

[match]
# book = "openings.epd"  # or PGN, zipped or not. With no book, the openings are random and level

[optimizer]
name = "auto"  # our best method; it has no rate to choose

[verdict]  # the result plays the start weights on fresh openings
pairs = 500
checkpoints = 4
checkpoint_pairs = 100

# The engine's options, with its own defaults and ranges. Choices, and what seems to set it up, are switched off.
# Add `step = N` for a change that is just large enough to matter; it is otherwise a twentieth of the range.
[weights]
{weights}"""


class Starter(NamedTuple):
    files: list[str]  # the config first
    note: str = ""  # what to do, if it is not to be tuned as it is

    def table(self) -> dict[str, Any]:
        return self._asdict()

    def text(self) -> str:
        *others, last = self.files
        listed = f"{', '.join(others)} and {last}" if others else last
        return f"Wrote {listed}.\n" + (self.note or f"Next: plytune tune {shlex.quote(self.files[0])}")


def write_starter(kind: str, folder: Path, engine: str | None) -> Starter:
    """Write the starter's files, or none if any of them exists."""
    if kind.lower() not in KINDS:
        raise unknown_name("kind of starter", kind, KINDS)
    if (kind.lower() == "uci") != (engine is not None):
        raise InputError("--engine goes with the kind uci, and only with that")
    if engine is not None:
        texts = {"config.toml": _uci_config(engine)}
    else:
        example = Path(str(files("plytune.examples")), kind.lower())
        texts = {file.name: file.read_text("utf-8") for file in sorted(example.glob("*.*"))}
    paths = sorted((folder / name for name in texts), key=lambda path: path.name != "config.toml")
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists and is never overwritten. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    for path in paths:
        write_new(path, texts[path.name])
    is_empty = engine is not None and not tomllib.loads(texts["config.toml"])["weights"]
    note = NO_WEIGHTS.format(engine=engine, word=shlex.quote(f"uci:{engine}")) if is_empty else ""
    if kind.lower() in FITTED_KINDS:
        note = f"Next: plytune fit GAMES.pgn --config {shlex.quote(str(paths[0]))}"
    return Starter(list(map(str, paths)), note)


def _uci_config(engine: str) -> str:
    command = typed_command(engine, "", Inputs(Path()))
    options = {name: option for name, option in engine_options(UCI, command).items() if option.name.isprintable()}
    fixed = steady_options(options)
    hash_option = options.get("hash")
    if hash_option and hash_option.type == "spin":
        fixed[hash_option.name] = max(SMALL_HASH_MB, hash_option.min or 0)
    free = [option for option in options.values() if option.name not in fixed]
    lines = [_spin_line(option) for option in free if option.type == "spin"]
    lines += [_real_line(option) for option in free if option.type == "string"]
    lines += [_choice_line(option) for option in free if option.named_values and "uci_" not in option.name.lower()]
    return UCI_CONFIG.format(
        engine=tomli_w.dumps({"engine": command if command[1:] else command[0]}),
        fixed="".join(f"{key_text(name)} = {value_text(value)}\n" for name, value in fixed.items()),
        limit=_limit_line(command),
        weights="".join(lines),
    )


def _limit_line(command: tuple[str, ...]) -> str:
    """A limit on nodes, under which games repeat, unless the engine cannot play by that."""
    search = SearchSettings(depth=MAX_DEPTH, nodes=ENGINE_NODES)
    with closing(started_engine(UCI, command, {})) as engine, suppress(Forfeit):  # `check` reports that
        if any(limit_problems(UCI, engine, search)):
            return TIME_LIMIT.format("ignores")
        if engine.search(SHARP_POSITION, search).move in NO_MOVES:
            return TIME_LIMIT.format("may give no move under")
    return NODES_LIMIT


def _spin_line(option: Option) -> str:
    numbers = {"start": option.start, "min": option.min, "max": option.max}
    known = {key: value for key, value in numbers.items() if value is not None}
    limit = PROGRAM_PRECISION.limit
    fits = known == numbers and -limit <= known["min"] <= known["start"] <= known["max"] <= limit
    return _line(option, known, is_tunable=fits and known["min"] < known["max"]) + "\n"


def _real_line(option: Option) -> str:
    """The line of a string that holds a number, from half its default to twice that. Any other string has none."""
    if option.real_start is None:
        return ""
    start = float(PROGRAM_PRECISION.rounded(option.real_start))
    low, high = sorted([start / 2, start * 2]) if start else (-1.0, 1.0)
    numbers = {"start": start, "min": round(low, PROGRAM_PRECISION.decimals), "max": high}
    fits = option.real_start == 0 or SMALLEST_REAL <= abs(start) <= PROGRAM_PRECISION.limit / 2
    is_real = option.start is None  # a whole default may as well be the number of a device
    return _line(option, numbers, is_tunable=fits and is_real) + "  # a real number, whose range is a guess\n"


def _line(option: Option, numbers: Mapping[str, float], is_tunable: bool) -> str:
    pairs = ", ".join(f"{key} = {value}" for key, value in numbers.items())
    line = f"{key_text(option.name)} = {{ {pairs} }}"
    return line if is_tunable and not _sets_up(option.name) else f"# {line}"


def _choice_line(option: Option) -> str:
    return f"# {key_text(option.name)} = {{}}  # a choice of {printable(', '.join(option.named_values))}\n"


def _sets_up(name: str) -> bool:
    return bool(SET_UP_STEM.search(name) or SET_UP_WORDS.search(" ".join(WORD.findall(name))))
