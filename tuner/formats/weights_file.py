"""A set of weights with its game and where it came from, as weights.json holds them."""

import json
import os
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from plytune.engines.evaluation.grid import CellGrid
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.registry import GAMES, make_game
from plytune.engines.support.errors import InputError, error_prefix, log, shorten
from plytune.tuner.formats.game_section import parse_game
from plytune.tuner.formats.own_tables import with_basic_shapes
from plytune.tuner.formats.python_file import MAX_SOURCE_BYTES, has_only_weights, has_weights, python_content
from plytune.tuner.formats.spreadsheet import NUMBER, Sheet, SheetRow, note_repeat
from plytune.tuner.formats.table_values import (
    TableValues,
    check_layouts,
    layouts,
    pattern_list,
    plain_values,
    read_tables,
    tables_for,
)
from plytune.tuner.support.files import (
    MAX_FILE_BYTES,
    MAX_TABLES_BYTES,
    decoded,
    is_meant_as_json,
    json_object,
    json_text,
    lower_keys,
    read_text,
)
from plytune.tuner.support.numbers import plain_number
from plytune.tuner.support.sections import as_table, spelled_as

FORMAT = 2
MAX_NAMED = 5  # weights in one warning
EDITED = {"verdict": "none", "edited": True}  # the source of weights that someone has changed
SUFFIXES = (".json", ".csv", ".tsv")


@dataclass(frozen=True)
class WeightsFile:
    game: Game
    weights: dict[str, float]
    source: dict[str, Any] = field(default_factory=dict)
    tables: TableValues = field(default_factory=dict)  # one that is left out is all 0

    @property
    def with_tables(self) -> NamedWeights:
        """The terms and the tables together, as an engine takes them."""
        return {**self.weights, **self.tables}

    @property
    def grids(self) -> dict[str, CellGrid]:
        """The boards of the tables that hold patterns."""
        return {table.name: table.grid for table in self.game.evaluation.tables if table.grid}

    def json(self) -> str:
        """The text of weights.json."""
        head = {"format": FORMAT, "game": self.game.name, "options": self.game.options()}
        checksum = _checksum(self.weights, self.tables)
        text = json_text(head | {"weights": self.weights, "source": self.source, "checksum": checksum})
        if not (self.tables or self.grids):
            return text
        parts = [_compact("layouts", layouts(self.game.evaluation.tables))]
        if self.grids:
            parts.append(_compact("patterns", {name: pattern_list(grid) for name, grid in self.grids.items()}))
        parts.append(_compact("tables", self.tables))
        return ",\n".join([text.removesuffix("\n}\n"), *parts]) + "\n}\n"

    @classmethod
    def read(cls, path: Path, game: Game | None = None) -> "WeightsFile":
        text = read_text(path, MAX_TABLES_BYTES)
        may_hold_tables = is_meant_as_json(text) or has_weights(text)
        if len(text) > MAX_FILE_BYTES and not may_hold_tables:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        if path.suffix.lower() == ".py" and not has_weights(text):
            raise InputError(f"{path} holds no WEIGHTS. If it is an agent, `plytune tournament` can play it.")
        if has_weights(text) and not has_only_weights(text):
            log.warning("Only the weights of %s are used. `plytune tournament` plays the agent itself.", path)
        with error_prefix(f"{path}: "):
            file = cls.parse(text, game)
        return (file.as_edited(path) if file.source == EDITED else file).filled_in(path)

    def as_edited(self, path: Path) -> "WeightsFile":
        """These weights marked as edited, so that they lose their source and its verdict. It logs a warning."""
        log.warning("The weights in %s were edited after tuning, so no verdict applies to them.", path)
        return replace(self, source=dict(EDITED))

    def filled_in(self, path: Path) -> "WeightsFile":
        """The weights as the game plays them: rounded, with start values for missing ones. Each change is logged."""
        warn_of_rounding(self.game, {f"{name} in {path}": value for name, value in self.weights.items()})
        evaluation, precision = self.game.evaluation, self.game.evaluation.precision
        missing = [term.name for term in evaluation.terms if not (term.name in self.weights or term.optional)]
        if missing:
            log.warning("%s leaves these weights at their start values: %s", path, ", ".join(missing))
        weights, tables = evaluation.start_weights() | self.weights, self.tables
        too_fine = [name for name, values in tables.items() if not all(map(precision.keeps, set(values)))]
        if too_fine:
            names = ", ".join(too_fine)
            log.warning("Weights count in %s, which rounds these tables in %s: %s", precision.units, path, names)
            tables = evaluation.named_tables(evaluation.scaled(tables).entries)
        rounded = {name: precision.rounded(weights[name]) for name in evaluation.weight_names() if name in weights}
        return replace(self, weights=rounded, tables=tables)

    def for_game(self, game: Game, path: Path) -> "WeightsFile":
        """These weights for `game`, matched by name, since one game may exist both in Python and compiled."""
        file, theirs, ours = self, self.game.rules.built_in(), game.rules.built_in()
        if (theirs and theirs.name) != (ours and ours.name):
            raise InputError(f"{path} holds weights for {file.game.name}, not for {game.name}")
        settings = _unlike_options(file.game, game)
        if settings:
            log.warning("%s was tuned with %s, unlike this game.", path, settings)
            file = replace(file, source=file.source | {"tuned_with": settings})  # its verdict holds only for those
        if theirs and not file.game.is_built_in and game.is_built_in:
            raise InputError(
                f"{path} has terms of your own, so name the config with their code in place of {game.name}"
            )
        weights = spelled_as(file.weights, game.evaluation.weight_names())
        is_foreign = 2 * len(weights.keys() - game.evaluation.weight_names()) > max(2, len(weights))
        with error_prefix(f"{path} seems to be for another game: " if is_foreign else f"{path}: "):
            check_weights(game, weights)
            tables = tables_for(game, file.game, file.tables)
        return replace(file, game=game, weights=weights, tables=tables).filled_in(path)

    @classmethod
    def parse(cls, text: str, game: Game | None = None) -> "WeightsFile":
        """Read weights.json, a Python file, a flat JSON object or a sheet. `game` is for a text that names none."""
        content = _content(text, game)
        if content.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise InputError(f"it has format {content['format']!r}, and this plytune reads format {FORMAT}")
        weights, source = content["weights"], content.get("source")
        if not isinstance(content.get("game", ""), str) or not isinstance(weights, dict):
            raise InputError('expected {"game": NAME, "weights": {NAME: NUMBER, ...}} or {NAME: NUMBER, ...}')
        tables = as_table("tables", content.get("tables", {}))
        given_layouts = with_basic_shapes(as_table("layouts", content.get("layouts", {})))
        if "game" in content:
            options = lower_keys(as_table("options", content.get("options", {})))
            options = {key: plain_number(value) for key, value in options.items()}
            listed = {name: {"start": 0} for name in weights}
            game = parse_game(options | {"name": content["game"].strip()}, listed, tables=given_layouts)
        game = game or _game_with(map(str.lower, weights))
        names = layouts(game.evaluation.tables)
        weights = spelled_as(weights, [*game.evaluation.weight_names(), *names])
        tables = spelled_as(tables, names)
        for name in names.keys() & weights.keys():  # a Python file has its tables among its terms
            if name in tables:
                raise InputError(f"table {name!r} is given twice")
            tables[name] = weights.pop(name)
        check_weights(game, weights)
        check_layouts(game, given_layouts, tables)
        tables = read_tables(game, tables)
        if source and content.get("checksum") not in (None, _checksum(weights, tables)):
            source = dict(EDITED)
        return cls(game, weights, source if isinstance(source, dict) else {}, tables)


def _unlike_options(made_for: Game, game: Game) -> str:
    """Those options of the first game's rules that the second does not share, as words for a sentence."""
    theirs, ours = made_for.rules.options(), game.rules.options()
    section = "game.options" if "options" in made_for.options() | game.options() else "game"
    return " and ".join(
        f"{section}.{key} = {theirs[key]}" if key in theirs else f"no {section}.{key}"
        for key in theirs | ours
        if theirs.get(key) != ours.get(key)
    )


def warn_of_rounding(game: Game, values: Mapping[str, float]) -> None:
    """Warn of those values that have more decimals than the game keeps. Their keys say where they are from."""
    precision = game.evaluation.precision
    changes = [
        f"{key} from {value:.15g} to {precision.rounded(value)}"
        for key, value in values.items()
        if not precision.keeps(value)
    ]
    if changes:
        more = f", and {len(changes) - MAX_NAMED:,} more" if len(changes) > MAX_NAMED else ""
        log.warning("Weights count in %s, which rounds %s%s.", precision.units, ", ".join(changes[:MAX_NAMED]), more)


def check_weights(game: Game, weights: Mapping[str, float]) -> None:
    for name, value in weights.items():
        if type(value) not in (int, float):
            raise InputError(f"weight {shorten(name)!r} is {shorten(repr(value))}, but must be a number")
    game.evaluation.scaled(weights)  # refuses unknown names
    for name, value in weights.items():
        game.evaluation.precision.check(f"weight {name!r}", value)


def _compact(key: str, parts: Mapping[str, Any]) -> str:
    """A key of weights.json, with one line for each of its parts."""
    lines = (f"    {json.dumps(name)}: {json.dumps(part, separators=(',', ':'))}" for name, part in parts.items())
    return f'  "{key}": {{\n' + ",\n".join(lines) + "\n  }"


def _checksum(weights: Mapping[str, float], tables: TableValues) -> str:
    """A hash that changes with any value, but not with the weights' order or spelling."""
    both = {**weights, **{name: plain_values(values) for name, values in tables.items() if any(values)}}
    values = sorted(f"{name.lower()} {value or 0}".removesuffix(".0") for name, value in both.items())
    return sha256(ascii(values).encode()).hexdigest()[:12]


def holds_weights(text: str) -> bool:
    """Whether a word names a weights file or a run folder, and not an agent.

    os.path, unlike Path, takes a long command for a file that does not exist.
    """
    if not (os.path.isfile(text) and os.access(text, os.R_OK)):  # noqa: PTH113
        return os.path.isdir(text) or (text.endswith(SUFFIXES) and len(text.split()) == 1)  # noqa: PTH112
    with Path(text).open("rb") as file:
        beginning = decoded(file.read(MAX_SOURCE_BYTES), text, "replace")
    if text.lower().endswith(SUFFIXES):
        return True
    is_program = text.endswith(".py") or os.access(text, os.X_OK)
    return has_only_weights(beginning) if is_program else is_meant_as_json(beginning)


def _content(text: str, game: Game | None) -> dict[str, Any]:
    """The content of a Python file, a spreadsheet or JSON, in the layout of weights.json."""
    if has_weights(text):
        return python_content(text)
    if not is_meant_as_json(text):
        games = [game] if game else map(make_game, GAMES)
        known = {name.lower() for one in games for name in one.evaluation.weight_names()}
        return {"weights": _sheet_weights(text, known)}
    content = json_object(text)
    if "weights" in content:
        return content
    head = {"game": content.pop("game")} if "game" in content else {}
    if not content:
        raise InputError("it holds no weights")
    return head | {"weights": content}


def _sheet_weights(text: str, known: Container[str]) -> dict[str, float]:
    """The weights in a spreadsheet. Titles, headings and notes are skipped; a `known` name is no heading."""

    def is_weight(row: SheetRow) -> bool:
        if row.name and (row.numbers or row.name.lower() in known):
            return True
        return len(row.words) == 2 and row.words[0].lower() in known and bool(NUMBER.fullmatch(row.words[1]))

    sheet = Sheet(text, numbers=1)
    weights: dict[str, float] = {}
    for row in sheet.body(is_weight):
        name = row.name.lower()
        with error_prefix(f"line {row.line}: {shorten(name, 40)!r} "):
            if len(row.numbers) != 1:
                raise InputError(f"must have one number, but has {shorten(' and '.join(row.numbers), 60) or 'none'}")
            value = sheet.dialect.value(row.numbers[0])
            if name in weights:
                if weights[name] != value:
                    raise InputError("is given twice, with different numbers")
                note_repeat(row)
            weights[name] = value
    if not weights:
        raise InputError("expected a JSON object, or a table with a name and a number in each row, such as king,130")
    return weights


def _game_with(names: Iterable[str]) -> Game:
    """The one game that has more of these weights than any other."""
    names = set(names)
    shared = {game: len(game.evaluation.start_weights().keys() & names) for game in map(make_game, GAMES)}
    likeliest = [game for game, count in shared.items() if count == max(shared.values())]
    if len(likeliest) > 1:
        raise InputError("it names no game, and its weights do not tell which. Say which, with --game")
    return likeliest[0]
