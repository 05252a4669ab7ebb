"""Reading the data of a fit, whatever its format, and matching its columns with a config's weights."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.evaluation.tables import MAX_TABLE_VALUE
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name
from plytune.tuner.checks.check import check_linear
from plytune.tuner.config.loading import ConfigSource, load_config
from plytune.tuner.config.model import Config
from plytune.tuner.config.uses import config_for
from plytune.tuner.formats.books.sampling import line_batches
from plytune.tuner.formats.books.unpacking import text_chunks
from plytune.tuner.formats.labelled.columns import find_header, read_columns
from plytune.tuner.formats.labelled.examples import MAX_DATA_BYTES, MAX_ROWS, Examples
from plytune.tuner.formats.labelled.matrices import is_npz, is_svmlight, read_npz, read_svmlight
from plytune.tuner.formats.labelled.positions import Labelled, LabelledReader, forfeits_note
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.learning.features import examples_of
from plytune.tuner.learning.fit_labels import settle_labels
from plytune.tuner.learning.logistic import Columns
from plytune.tuner.store.folder import Folder, holds_job
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.support.games import OUTCOMES, Games, Integers, Reals, outcomes_of, starter_results
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.progress import Progress, Status

DATA_GAME = {"game": {"name": "data"}}
TABLE_UNIT = 10  # thousandths, to which a fitted table is rounded
NEEDS_CONFIG = (
    "it is no table with a column `result`, and no sparse matrix. If it has positions or games, add --config with the "
    "game that gives their features"
)


class FitData(NamedTuple):
    config: Config
    examples: Examples
    columns: Columns
    # Takes the fitted weight of each column. Gives them as a player can have them, by column and as a file.
    rounded: Callable[[Reals], tuple[Reals, WeightsFile]]
    names: Sequence[str] = ()  # of the columns of a table or a matrix


def read_fit_data(
    data: Path, source: ConfigSource | None, changes: Mapping[str, Any], labels: str | None, progress: Progress
) -> FitData:
    if data.is_dir():
        if labels == "mover":
            raise InputError(f"--labels mover is only for a list of positions, but {data} holds whole games")
        labels = "first"
    if holds_job(data):
        return _from_folder(data, source, changes, progress)
    config = config_for("fit", DATA_GAME if source is None else source, changes, default_game="data")
    _check_two_players(config)
    if data.is_dir():  # of which only the transcripts are left
        data = data / f"games.{config.game.rules.transcript_suffix}"
    try:
        with data.open("rb") as file, error_prefix(f"{data}: "):
            found = _from_file(file, config, progress)
            settle_labels(found.examples, found.columns.start, found.names, labels)
            return found
    except OSError as error:
        raise InputError(f"cannot read {data}: {error.strerror or error}") from None


def _check_two_players(config: Config) -> None:
    config.seating.require_two("`fit` predicts wins and losses, and so", 'Use `tune`, with the optimizer "learn".')


def _from_file(file: io.BufferedReader, config: Config, progress: Progress) -> FitData:
    if is_npz(file):
        return _with_columns(config, read_npz(file), counts_from_zero=True)
    batches = line_batches(text_chunks(file, MAX_DATA_BYTES), 20 * MAX_ROWS)
    first = next(batches) + next(batches, [])  # the last line of a short file may be alone in the second
    lines = chain([first], batches)
    header = find_header(first)
    if header:
        weights = {name.lower() for name in config.weights}
        return _with_columns(config, read_columns(header, _reporting(lines, progress), weights - {"result"}))
    if is_svmlight(first):
        return _with_columns(config, read_svmlight(_reporting(lines, progress)))
    if not config.game.evaluation.values_positions:
        hint = ". For chess, see `plytune init chess`" if config.game.rules.opening_reader() else ""
        raise InputError(NEEDS_CONFIG + hint)
    reader = LabelledReader(config.game)
    data = _with_features(config, reader.read(lines), progress)
    data.examples.notes += reader.notes
    return data


def _reporting(batches: Iterator[list[str]], progress: Progress) -> Iterator[list[str]]:
    done = 0
    for batch in batches:
        yield batch
        done += len(batch)
        progress(Status("reading", done, 0, done, "lines"))


def _from_folder(path: Path, source: ConfigSource | None, changes: Mapping[str, Any], progress: Progress) -> FitData:
    reader = FolderReader(path)
    played = reader.played.game
    if source is None and not played.is_built_in:
        raise InputError(f"the features of {path} come from your own code, so name its config: --config CONFIG")
    config = config_for("fit", reader.config_file if source is None else source, changes)
    _check_two_players(config)
    if not config.game.shares_rules_with(played) or not config.game.evaluation.values_positions:
        raise InputError(
            f"{path} played {played.description()}, of which the config's game, {config.game.description()}, "
            "cannot give the features. Name one that can with --config"
        )
    with error_prefix(f"{path}: "):
        data = _with_features(config, reader.read(config.game.rules), progress)
    data.examples.notes += reader.notes
    return data


def _with_features(config: Config, labelled: Iterator[Labelled], progress: Progress) -> FitData:
    check_linear(config)
    space, tables = config.space, config.space.tables
    examples = examples_of(config.game, space, labelled, progress).finished()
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
    """Names for numbered columns: w0, w1 and so on, or else the config's weights in their order."""
    counts_from_zero = counts_from_zero or any((block.features.indices == 0).any() for block in examples.blocks)
    if not counts_from_zero:
        examples.blocks = [block._replace(features=block.features[:, 1:]) for block in examples.blocks]
    first = 0 if counts_from_zero else 1
    numbered = [f"w{first + number}" for number in range(examples.columns)]
    if {name.lower().partition("_")[0] for name in config.weights} <= set(numbered):
        return numbered
    names = [term.name for term in config.game.evaluation.terms if not term.optional]
    if len(names) != len(numbered):
        raise InputError(
            f"its columns run from {numbered[0][1:]} to {numbered[-1][1:]}, but the config has "
            f"{counted(len(names), 'weight')}. List one for each column, in their order, "
            f"or name single columns as {numbered[0]}"
        )
    return names


class FolderReader:
    """Reads a contest's games, or a run's tuning games."""

    def __init__(self, path: Path) -> None:
        self._folder, self._forfeits = Folder(path), 0
        self.config_file = self._folder.config_file
        with self._folder.reading() as store:
            self.played = store.settings()

    @property
    def notes(self) -> list[str]:
        return [forfeits_note(self._forfeits)] if self._forfeits else []

    def read(self, rules: Rules[Any]) -> Iterator[Labelled]:
        first_pair = 0
        for places, games, logs in self._rounds():
            results = (starter_results(games) + 1) / 2
            is_fair = outcomes_of(games) != OUTCOMES.index("forfeit")
            self._forfeits += int((~is_fair).sum())
            pairs = first_pair + places // 2  # both games of a pair have one opening, so they are held out together
            for at in np.flatnonzero(is_fair):
                variation = rules.read_log(logs[at], self.played.game.rules)
                yield Labelled(variation, results[at], int(pairs[at]), int(games["opening_plies"][at]))
            first_pair = int(pairs.max(initial=first_pair)) + 1

    def _rounds(self) -> Iterator[tuple[Integers, Games, list[GameLog]]]:
        with self._folder.reading() as store:
            for round_ in list(store.finished_rounds(RoundKind.GENERATION)) or store.rounds():
                ids, games = store.games(round_.first_game, round_.last_game)
                yield ids - round_.first_game, games, store.logs(round_.first_game, round_.last_game)
