"""Reading the data of a fit, whatever its format, and matching its columns with a config's weights."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.evaluation.tables import MAX_TABLE_VALUE
from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name
from plytune.engines.support.wording import counted
from plytune.tuner.checks.check import check_linear
from plytune.tuner.config.loading import ConfigSource, load_config
from plytune.tuner.config.model import Config
from plytune.tuner.config.uses import config_for
from plytune.tuner.formats.books.sampling import line_batches
from plytune.tuner.formats.books.unpacking import text_chunks
from plytune.tuner.formats.labelled.columns import find_header, read_columns
from plytune.tuner.formats.labelled.examples import MAX_DATA_BYTES, MAX_ROWS, Examples
from plytune.tuner.formats.labelled.lines import find_headings
from plytune.tuner.formats.labelled.matrices import is_npz, is_svmlight, read_npz, read_svmlight
from plytune.tuner.formats.labelled.positions import text_batches
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.learning.fit_labels import settle_labels
from plytune.tuner.learning.logistic import Columns
from plytune.tuner.learning.reading import Batch, read_examples
from plytune.tuner.learning.stored_games import stored_batches
from plytune.tuner.store.folder import Folder, holds_job
from plytune.tuner.support.games import Reals
from plytune.tuner.support.progress import Progress, Status

DATA_GAME = {"game": {"name": "data"}}
TABLE_UNIT = 10  # thousandths, to which a fitted table is rounded
NEEDS_CONFIG = (
    "it is no table with a column `result`, and no sparse matrix. If it has positions or games, add --config with the "
    "game that gives their features"
)
NOT_A_SUM = (
    "fit cannot train an evaluate() that is not a sum of weights, such as a network. Yours reads these as arrays: {}. "
    "fit takes only terms, and tables whose entries are listed by a function tables(position)"
)
HAS_POSITIONS = "it has positions, so add --config with the game that gives their features"
PHASE_SUFFIX = re.compile("_(?:early|late)$", re.IGNORECASE)
NUMBERED = re.compile("w[0-9]+", re.IGNORECASE)


class FitData(NamedTuple):
    config: Config
    examples: Examples
    columns: Columns
    # Takes the fitted weight of each column. Gives them as a player can have them, by column and as a file.
    rounded: Callable[[Reals], tuple[Reals, WeightsFile]]
    names: Sequence[str] = ()  # of the columns of a table or a matrix


def read_fit_data(
    data: Path,
    source: ConfigSource | None,
    changes: Mapping[str, Any],
    labels: str | None,
    workers: int | str,
    progress: Progress,
) -> FitData:
    if data.is_dir():
        if labels == "mover":
            raise InputError(f"--labels mover is only for a list of positions, but {data} holds whole games")
        labels = "first"
    if holds_job(data):
        return _from_folder(data, source, changes, workers, progress)
    config = config_for("fit", DATA_GAME if source is None else source, changes, default_game="data")
    _check_two_players(config)
    if data.is_dir():  # of which only the transcripts are left
        data = data / f"games.{config.game.rules.transcript_suffix}"
    try:
        with data.open("rb") as file, error_prefix(f"{data}: "):
            found = _from_file(file, config, workers, progress)
            settle_labels(found.examples, found.columns.start, found.names, labels)
            return found
    except OSError as error:
        raise InputError(f"cannot read {data}: {error.strerror or error}") from None


def _check_two_players(config: Config) -> None:
    config.seating.require_two("`fit` predicts wins and losses, and so", 'Use `tune`, with the optimizer "learn".')


def _from_file(file: io.BufferedReader, config: Config, workers: int | str, progress: Progress) -> FitData:
    if is_npz(file):
        return _with_columns(config, read_npz(file), counts_from_zero=True)
    batches = line_batches(text_chunks(file, MAX_DATA_BYTES), 20 * MAX_ROWS)
    first = next(batches) + next(batches, [])  # the last line of a short file may be alone in the second
    lines = chain([first], batches)
    weights = {name.lower() for name in config.weights} - {"result"}
    has_features = config.game.evaluation.values_positions
    headings = find_headings(first, weights, any_columns=has_features)
    header = None if headings else find_header(first)
    if header:
        return _with_columns(config, read_columns(header, _reporting(lines, progress), weights))
    if not headings and is_svmlight(first):
        return _with_columns(config, read_svmlight(_reporting(lines, progress)))
    if not has_features:
        hint = ". For chess, see `plytune init chess`" if config.game.rules.opening_reader() else ""
        raise InputError((HAS_POSITIONS if headings else NEEDS_CONFIG) + hint)
    return _with_features(config, text_batches(lines, headings), workers, progress)


def _reporting(batches: Iterator[list[str]], progress: Progress) -> Iterator[list[str]]:
    done = 0
    for batch in batches:
        yield batch
        done += len(batch)
        progress(Status("reading", done, 0, done, "lines"))


def _from_folder(
    path: Path, source: ConfigSource | None, changes: Mapping[str, Any], workers: int | str, progress: Progress
) -> FitData:
    folder = Folder(path)
    with folder.reading() as store:
        played = store.settings().game
    if source is None and not played.is_built_in:
        raise InputError(f"the features of {path} come from your own code, so name its config: --config CONFIG")
    config = config_for("fit", folder.config_file if source is None else source, changes)
    _check_two_players(config)
    if not config.game.shares_rules_with(played) or not config.game.evaluation.values_positions:
        raise InputError(
            f"{path} played {played.description()}, of which the config's game, {config.game.description()}, "
            "cannot give the features. Name one that can with --config"
        )
    with error_prefix(f"{path}: "):
        return _with_features(config, stored_batches(folder, played.rules), workers, progress)


def _with_features(config: Config, batches: Iterator[Batch], workers: int | str, progress: Progress) -> FitData:
    if config.game.evaluation.has_arrays():
        raise InputError(NOT_A_SUM.format(shorten(", ".join(config.tables))))
    check_linear(config, "fit")
    space, tables = config.space, config.space.tables
    examples = read_examples(config, batches, workers, progress)
    terms, limit = len(space.names), np.full(2 * len(tables.start), MAX_TABLE_VALUE)
    columns = Columns(
        np.r_[space.start, 1, tables.start_values.ravel()],
        np.r_[space.low, 1, -limit],
        np.r_[space.high, 1, limit],
        np.r_[np.ones(terms, bool), False, np.repeat(tables.is_tuned, 2)],
    )

    def rounded(weights: Reals) -> tuple[Reals, WeightsFile]:
        genes = space.legal(weights[:terms])
        values = weights[terms + 1 :].reshape(-1, 2).copy()
        values[tables.has_one_phase, 1] = values[tables.has_one_phase, 0]
        entries = tables.packed(values, TABLE_UNIT)
        named_tables = config.game.evaluation.named_tables(entries.tobytes())
        file = WeightsFile(config.game, space.named(genes), tables=named_tables)
        return np.r_[genes, 1, tables.values_of(entries).ravel()], file

    return FitData(config, examples, columns, rounded)


def _with_columns(config: Config, examples: Examples, counts_from_zero: bool = False) -> FitData:
    """Match the columns of a table or a matrix with weights. With no game, each column is a weight of its name."""
    names = examples.taper(examples.names or _column_names(config, examples, counts_from_zero))
    if len({name.lower() for name in names}) < len(names):
        raise InputError("two of its columns have the same name")
    if not config.game.chooser.plays:
        listed = {name.lower(): (name, weight) for name, weight in config.table()["weights"].items()}
        weights = dict(listed.pop(name.lower(), (name, {})) for name in names) | dict(listed.values())
        config = load_config(config.table() | {"weights": weights}, inputs=config.inputs)
    spellings = {name.lower(): name for name in config.weights}
    for name in names:
        if name.lower() not in spellings:
            raise InputError(f"of its columns, one is an {unknown_name('weight', name, config.weights)}")
    names = [spellings[name.lower()] for name in names]
    with_column = set(names)
    missing = [name for name in config.space.names if name not in with_column]
    if missing:
        examples.notes.append(f"These weights have no column, and stay at their start: {shorten(', '.join(missing))}.")
    own = [config.weights[name] for name in names]
    start, low, high = np.array([list(weight.engine_values().values()) for weight in own], float).T

    def rounded(weights: Reals) -> tuple[Reals, WeightsFile]:
        found = config.start_weights | dict(zip(names, weights.tolist(), strict=True))
        named = config.space.named(config.space.legal(config.space.genes(found)))
        return np.array([named[name] for name in names]), WeightsFile(config.game, named, tables=config.start_tables)

    columns = Columns(start, low, high, np.array([not one.frozen for one in own]))
    return FitData(config, examples, columns, rounded, names)


def _column_names(config: Config, examples: Examples, counts_from_zero: bool) -> list[str]:
    """Names for numbered columns: w0, w1 and so on, or else the config's weights in their order.

    A sparse format leaves out zeros, so the config may have weights for columns that the data never names.
    """
    has_phases = examples.blocks[0].phases is not None
    listed = [term.name for term in config.game.evaluation.terms if not term.optional]
    names = list(dict.fromkeys(PHASE_SUFFIX.sub("", name) if has_phases else name for name in listed))
    are_numbered = all(NUMBERED.fullmatch(name) for name in names)
    counts_from_zero = counts_from_zero or any((block.features.indices == 0).any() for block in examples.blocks)
    has_too_few = len(names) < examples.columns - (0 if counts_from_zero else 1)
    has_too_many = examples.knows_width and len(names) > examples.columns
    if are_numbered:
        first = 0 if counts_from_zero or "w0" in map(str.lower, names) else 1
        names = [f"w{number}" for number in range(first, examples.columns)]
    elif has_too_few or has_too_many:
        raise InputError(
            f"its columns run up to {examples.columns - 1:,}, but the config has {counted(len(names), 'weight')}. "
            "List one for each column, in their order, or name single columns as w1, w2 and so on"
        )
    else:
        first = 0 if counts_from_zero else _first_column(examples, names)
    if first:
        examples.blocks = [block._replace(features=block.features[:, 1:]) for block in examples.blocks]
    return names[: examples.columns]


def _first_column(examples: Examples, names: list[str]) -> int:
    """The number of the first weight's column, in svmlight that never has the column 0."""
    last = examples.columns - 1
    if last == len(names):
        return 1
    doubt = f"never has the column 0, and its columns run only up to {last:,} for the config's {len(names):,} weights"
    from_one = f"add {len(names)}:0 to the end of any line"
    if last + 1 < len(names):
        raise InputError(f"it {doubt}. If they count from 0, add 0:0 to any line. If they count from 1, {from_one}")
    examples.notes.append(f"The data {doubt}. So {names[0]!r} is taken for column 0. If it is column 1, {from_one}.")
    return 0
