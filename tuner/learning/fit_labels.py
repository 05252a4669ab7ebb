"""Deciding whether a fit's labels are the results of the first player or of the side to move.

Evidence is counted in standard errors. The rows of a game count as one, where the games are known.
"""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from plytune.engines.support.errors import InputError
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.support.games import Integers, Reals

LABELS = ("first", "mover")
SAMPLE_ROWS = 60_000
SURE, LIKELY = 3, 2  # standard errors
INVERTED_CORRELATION = -0.1
ENOUGH_ROWS = 500  # to tell that results and features are unrelated
NEGLIGIBLE_GAIN = 0.02  # in the held-out loss, over that of a coin
ENOUGH_NEIGHBOURS = 100
TURN_COLUMN = re.compile(r"(?:\w*_)?(?:turn|stm|side|tempo|mover?|colou?r|player)(?:_early|_late)?", re.IGNORECASE)
AS_THEY_ARE = "If the data is right as it is, give --labels first"
SAME_SIDE = "Results and features must be for the same side: both for the first player, or both for the side to move"
READ_FOR_MOVER = "The results are read as those of the side to move, which they fit far better than the first player's."
AS_IN_SAMPLES = "They are read as those of the side to move, as c-chess-cli writes them."


class Sample(NamedTuple):
    features: Any
    leads: Reals  # the results, less a draw's
    games: Integers | None
    turns: Any

    @classmethod
    def of(cls, examples: Examples) -> "Sample":
        blocks = examples.blocks[:: math.ceil(examples.rows / SAMPLE_ROWS)]

        def joined(field: str) -> Any:
            parts = [getattr(block, field) for block in blocks]
            return None if parts[0] is None else np.concatenate(parts)

        features = sparse.vstack([block.features for block in blocks], format="csr")
        return cls(features, joined("results") - 0.5, joined("games"), joined("turns"))

    def values(self, weights: Reals) -> Reals:
        return np.asarray(self.features @ weights.astype(np.float32), float)

    def centred(self, rows: Any) -> Reals:
        """The leads of these rows about their mean, and 0 for the other rows."""
        return np.asarray((self.leads - self.leads[rows].mean()) * rows) if rows.any() else 0 * self.leads

    def agreement(self, values: Reals, leads: Reals) -> float:
        """The evidence that the values rise with the leads. It is below 0 if they fall."""
        products: Any = values * leads
        if self.games is not None:
            products = np.bincount(np.unique(self.games, return_inverse=True)[1], products)
        return float(products.sum() / math.sqrt(products @ products)) if products.any() else 0

    def rough_values(self, leads: Reals) -> Reals:
        """The rows' values if each column's weight is fitted to these leads on its own."""
        squares = np.asarray(self.features.power(2).sum(axis=0)).ravel()
        return self.values(leads.astype(np.float32) @ self.features / np.where(squares, squares, 1))

    def sides_disagree(self, turns: Any) -> bool:
        """Whether what is good with one side to move is bad with the other."""
        first, second = self.centred(~turns), self.centred(turns)
        there = self.agreement(self.rough_values(first), second)
        back = self.agreement(self.rough_values(second), first)
        return max(there, back) < -SURE


def settle_labels(examples: Examples, start: Reals, names: Sequence[str], labels: str | None) -> None:
    """Give each row the result of the side whose lead its features count, or raise InputError.

    The examples have been read as if the labels were the first player's. `names` are those of a sheet's columns.
    """
    are_positions = examples.are_positions
    if labels == "mover":
        if not are_positions:
            raise InputError(
                "--labels mover is only for a list of positions, which says who is to move. A game's result is the "
                f"first player's, and a table needs no option. {SAME_SIDE}"
            )
        turn_results(examples)
    if labels:
        return
    sample = Sample.of(examples)
    if are_positions and _are_for_mover(sample, start, examples.seem_for_mover):
        turn_results(examples)
        examples.notes.append(AS_IN_SAMPLES if examples.seem_for_mover else READ_FOR_MOVER)
        sample = Sample.of(examples)
    if sample.turns is None:
        _check_sheet(sample, names)
    _check_not_inverted(sample, start)


def check_related(examples: Examples, start: Reals, fitted_loss: float) -> None:
    """Refuse a sheet whose results neither the fit nor any column predicts, as when half are for the wrong side."""
    is_sheet = examples.blocks[0].turns is None
    if is_sheet and fitted_loss > math.log(2) - NEGLIGIBLE_GAIN and _is_unrelated(Sample.of(examples), start):
        raise _for_mover_error("no feature bears on them, so they are either that or mere noise")


def turn_results(examples: Examples) -> None:
    """Swap wins and losses in the rows where the second player is to move."""
    examples.blocks = [
        block._replace(results=np.where(block.turns, 1 - block.results, block.results))  # type: ignore[arg-type]
        for block in examples.blocks
    ]


def _are_for_mover(sample: Sample, start: Reals, seem_so: bool) -> bool:
    """Whether the results are the mover's. If their form makes them `seem_so`, only evidence says otherwise."""
    if seem_so:
        turned = sample._replace(leads=np.where(sample.turns, -sample.leads, sample.leads))
        return not _half_are_wrong(turned, start)
    return _half_are_wrong(sample, start)


def _half_are_wrong(sample: Sample, start: Reals) -> bool:
    values = sample.values(start)
    first, second = (sample.agreement(values, sample.centred(rows)) for rows in (~sample.turns, sample.turns))
    return (first > LIKELY and second < -LIKELY) or sample.sides_disagree(sample.turns)


def _check_not_inverted(sample: Sample, start: Reals) -> None:
    values, leads = sample.values(start), sample.leads
    if sample.agreement(values, leads) >= -SURE:
        return
    if values @ leads < INVERTED_CORRELATION * np.linalg.norm(values) * np.linalg.norm(leads):
        raise InputError(
            "its results seem to be inverted, or for the other side: the side that the start weights favour mostly "
            f"loses. Swap wins and losses, or check the signs of the features and the starts. {AS_THEY_ARE}"
        )


def _check_sheet(sample: Sample, names: Sequence[str]) -> None:
    """A sheet does not say who is to move, so results for the wrong side can only be refused."""
    if _results_flip_alone(sample):
        raise _for_mover_error("they change sides within a game, while the features do not")
    name = _column_that_flips(sample, names)
    if name:
        raise _for_mover_error(f"they change sides with the column {name!r}, while the other features do not")


def _for_mover_error(reason: str) -> InputError:
    return InputError(f"its results seem to be for the side to move: {reason}. {SAME_SIDE}. {AS_THEY_ARE}")


def _results_flip_alone(sample: Sample) -> bool:
    games = np.zeros(len(sample.leads), np.int64) if sample.games is None else sample.games
    order = np.argsort(games, kind="stable")
    leads, games = sample.leads[order], games[order]
    are_decided = (leads[1:] * leads[:-1] != 0) & (games[1:] == games[:-1])
    flips = np.flatnonzero(are_decided & (leads[1:] == -leads[:-1]))
    # Neighbours from different games have opposite results up to half of the time.
    if len(flips) < max(ENOUGH_NEIGHBOURS, (0.55 if sample.games is None else 0.3) * are_decided.sum()):
        return False
    values = sample.rough_values(sample.leads)[order]
    values -= values.mean()
    before, after = values[flips], values[flips + 1]
    return bool(before @ after > 0.3 * np.linalg.norm(before) * np.linalg.norm(after))


def _column_that_flips(sample: Sample, names: Sequence[str]) -> str | None:
    """The name of a column that tells whose turn it is, if the results are turned round with it."""
    for column, name in enumerate(names):
        if TURN_COLUMN.fullmatch(name):
            cells = sample.features[:, [column]].toarray().ravel()
            if len(np.unique(cells)) == 2 and sample.sides_disagree(cells == cells.max()):
                return name
    return None


def _is_unrelated(sample: Sample, start: Reals) -> bool:
    """A chi-square test of all columns together."""
    if len(sample.leads) < ENOUGH_ROWS or abs(sample.agreement(sample.values(start), sample.leads)) > SURE:
        return False
    variances = sample.leads**2 @ sample.features.power(2)
    squares = (sample.leads @ sample.features)[variances > 0] ** 2 / variances[variances > 0]
    if not len(squares):
        return False
    # A few strong columns among many would be lost in the sum.
    has_strong_column = squares.max() > 2 * math.log(len(squares)) + (SURE + 1) ** 2
    return bool(squares.sum() < len(squares) + (SURE + 1) * math.sqrt(2 * len(squares)) and not has_strong_column)
