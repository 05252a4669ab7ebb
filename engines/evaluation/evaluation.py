"""An evaluation: its named parameters, and how a position gets its value from them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from plytune.engines.evaluation.packed_text import unpacked_text
from plytune.engines.evaluation.precision import PROGRAM_PRECISION, SEARCH_PRECISION, Precision
from plytune.engines.evaluation.tables import Table, first_entries, packed, padded, unpacked
from plytune.engines.evaluation.terms import NamedWeights, Term
from plytune.engines.kernels.weights import ENTRY_BYTES, Weights, split_weights
from plytune.engines.support.errors import InputError, check_range, unknown_name

TABLES_KEPT = 16  # conversions are cached, since the browser asks for a player's tables on every move


def table_bytes(table: Table, values: Sequence[float] | str | None) -> bytes:
    if values is None:
        return padded(b"", [table])
    return packed_table(table, values if isinstance(values, str) else tuple(values))


@lru_cache(maxsize=TABLES_KEPT)
def packed_table(table: Table, values: Sequence[float] | str) -> bytes:
    """A table's entries. An exported agent has its values as packed text."""
    return packed(table, unpacked_text(values) if isinstance(values, str) else values)


unpacked_table = lru_cache(maxsize=TABLES_KEPT)(unpacked)


@dataclass(frozen=True)
class Evaluation:
    """A position's value is given by the rules `evaluate`, `table_entries` and `phase`, once it is `attached`."""

    label: str  # of its game, for messages
    terms: tuple[Term, ...]  # in the order of their weights. For our search, NOISE comes last
    tables: tuple[Table, ...] = ()  # in the order of their entries
    # The margins and switches of our selective search, in its units. A game switches a technique on only once it has
    # passed a sequential test of 0 against 10 logistic Elo at 3,000 nodes. Tri-D chess used 20 Elo at 2,000 nodes.
    search_terms: tuple[Term, ...] = ()
    folder: Path | None = None  # of the weights that ship with it

    precision: ClassVar[Precision] = SEARCH_PRECISION
    values_positions: ClassVar[bool] = True  # or else the weights go to a program, which we cannot look into

    def attached(self, position: Any) -> Any:
        """A position of the game's rules, as one that has this evaluation."""
        return position

    def start_weights(self) -> dict[str, float]:
        return {term.name: term.start for term in self.terms}

    def search_starts(self) -> dict[str, float]:
        return {term.name: term.start for term in self.search_terms}

    def weight_names(self) -> list[str]:
        """The names of its terms, and then of its search weights."""
        return [*self.start_weights(), *self.search_starts()]

    def trial_weights(self) -> dict[str, float]:
        """Weights that switch every term on, since the start weights may well be 0."""
        return {term.name: min(term.start + term.step, term.max) for term in self.terms}

    def scaled(self, named: NamedWeights) -> Weights:
        """The weights in whole units of `precision`. A search weight that is left out has its start, any other 0."""
        terms, search = self.start_weights(), self.search_starts()
        tables = {table.name: table for table in self.tables}
        for name, value in named.items():
            if name in terms or name in search:
                check_range(f"weight {name!r}", value, -self.precision.limit, self.precision.limit)
            elif name not in tables:
                raise unknown_name(f"{self.label} weight", name, [*terms, *search, *tables])
        values = [named.get(name, 0) for name in terms] + [named.get(name, start) for name, start in search.items()]
        entries = b""
        if not tables.keys().isdisjoint(named):
            entries = b"".join(table_bytes(table, named.get(name)) for name, table in tables.items())
        return split_weights([round(value * self.precision.scale) for value in values], self.term_count, entries)

    @property
    def term_count(self) -> int:
        """The number of terms, without the noise."""
        return len(self.terms) - 1 if self.values_positions else len(self.terms)

    def named_terms(self, weights: Weights) -> dict[str, float]:
        """The weights of the terms by name. Whole ones become ints."""
        return dict(
            zip(self.start_weights(), map(self.precision.unscaled, (*weights.terms, weights.noise)), strict=False)
        )

    def named_tables(self, entries: bytes) -> dict[str, list[float]]:
        """The values of each table that is not all 0, from the packed entries of all."""
        named = {}
        for table, (first, end) in zip(self.tables, pairwise(first_entries(self.tables)), strict=True):
            own = entries[ENTRY_BYTES * first : ENTRY_BYTES * end]
            if any(own):
                named[table.name] = list(unpacked_table(table, own))
        return named

    def tuned_weights(self) -> dict[str, float]:
        file = self.shipped_file("tuned")
        if file is None:
            raise InputError(
                f"{self.label} ships no tuned weights: the player 'tuned' exists only for the built-in games. "
                "Name a run folder."
            )
        tuned: dict[str, float] = json.loads(file.read_text("utf-8"))["weights"]
        return self.start_weights() | tuned

    def shipped_file(self, player: str) -> Path | None:
        """The file with the weights of `tuned` or `learned`, if the game ships with that player."""
        file = self.folder / f"{player}.json" if self.folder else None
        return file if file and file.exists() else None

    def has_arrays(self) -> bool:
        """Whether a user's `evaluate` reads its tables as arrays. This may run a user's code."""
        return False

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A weight's settings, with the number of a choice in place of its name."""
        return dict(settings)

    def option_values(self, weights: NamedWeights) -> dict[str, Any]:
        """The weights as a program is given them, with the name of a choice in place of its number."""
        return dict(weights)


class ProgramWeights(Evaluation):
    """Weights that are only handed to a user's program, or fitted to a table of features."""

    precision = PROGRAM_PRECISION
    values_positions = False


def renamed_if_taken(search_terms: Iterable[Term], terms: Iterable[Term], tables: Iterable[Table]) -> tuple[Term, ...]:
    """The search terms, with a prefix on any name that a user's term or table has, so that both can be set."""
    taken = {term.name.lower() for term in terms} | {table.name.lower() for table in tables}
    return tuple(term._replace(name=f"search_{term.name}") if term.name in taken else term for term in search_terms)
