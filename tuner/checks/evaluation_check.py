"""Checking an evaluation on the positions of random games: whether it is linear, and which parts of it never count."""

import random
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from plytune.engines.evaluation.tables import first_entries
from plytune.engines.evaluation.terms import NOISE, SCALE
from plytune.engines.kernels.interface import MAX_ENTRIES, evaluate, is_calm, is_drawn, play, table_entries
from plytune.engines.support.errors import Problem, error_prefix
from plytune.engines.user.random_play import drawn_move, numbered_start
from plytune.tuner.config.model import Config
from plytune.tuner.play.positions import PROBE, probe_weights

MAX_GAMES = 100
ENOUGH_PLIES = 2000
LINEARITY_POSITIONS = 30
TOLERANCE = 0.01  # of the terms' sizes
ROUNDING = 2  # thousandths that an evaluation may lose with each term
TUNE_OTHERWISE = 'Freeze the weights that do not enter as a factor of a term, or tune with optimizer.name = "auto".'


class EvaluationCheck:
    """The checks of a config whose game our search plays. Any kernels of the game run as Python."""

    def __init__(self, config: Config) -> None:
        self._config, self._space, self._game = config, config.space, config.game

    def linearity(self, method: str = "learn") -> Iterator[Problem]:
        """Compare values with the sums that `method` takes for them, from each term's amount."""
        if self._game.evaluation.has_arrays():
            yield Problem(
                'learn needs tables that are looked up, not arrays that evaluate reads. Set optimizer.name = "auto".'
            )
            return
        space, rng = self._space, np.random.default_rng(self._config.plan.seed)
        probes = [weights.row() for weights in probe_weights(space)]
        for plain in self._positions[:: 1 + len(self._positions) // LINEARITY_POSITIONS]:
            genes = space.legal(rng.uniform(space.low, space.high))
            with self._game.running_uncompiled():
                position = self._game.evaluation.attached(plain)
                value = evaluate(position, space.scaled_terms(genes[None])[0].row())
            with (
                error_prefix(f"{method} tries each weight at 0 and {PROBE}, and then: "),
                self._game.running_uncompiled(),
            ):
                frozen, *probed = (evaluate(position, row) for row in probes)
            terms = (np.array(probed, float) - frozen) * genes / PROBE
            allowed = TOLERANCE * abs(terms).sum() + ROUNDING * (1 + abs(genes) / PROBE).sum()
            total = frozen + terms.sum()
            if abs(value - total) > allowed:
                yield Problem(
                    f"{method} needs an evaluation that is linear in the weights, but evaluate gave {value / SCALE:g} "
                    f"where its terms, taken one at a time, add up to {total / SCALE:g}. {TUNE_OTHERWISE}\n"
                    f"  In the position {self._game.rules.position_text(plain)}, with the weights {space.named(genes)}."
                )
                return

    def idle_terms(self) -> Iterator[Problem]:
        """Find the terms whose amount is always 0. A learner leaves their weights as they are."""
        frozen, *probes = (weights.row() for weights in probe_weights(self._space))
        idle = {name: row for name, row in zip(self._space.names, probes, strict=True) if name != NOISE.name}
        with self._game.running_uncompiled():
            for position in map(self._game.evaluation.attached, self._positions):
                if idle:
                    without = evaluate(position, frozen)
                    idle = {name: row for name, row in idle.items() if evaluate(position, row) == without}
        return (self._never(f"the weight {name!r} counted") for name in idle)

    def idle_tables(self) -> Iterator[Problem]:
        tables, entries = self._game.evaluation.tables, [0] * MAX_ENTRIES
        spans = zip(tables, pairwise(first_entries(tables)), strict=True)
        idle = {table.name: range(*span) for table, span in spans if table.name in self._config.tables}
        with self._game.running_uncompiled():
            for position in map(self._game.evaluation.attached, self._positions):
                if idle:
                    used = [max(entry, ~entry) for entry in entries[: table_entries(position, entries)]]
                    idle = {name: span for name, span in idle.items() if not any(entry in span for entry in used)}
        return (self._never(f"the table {name!r} was looked up") for name in idle)

    def _never(self, what: str) -> Problem:
        where = f"in none of {len(self._positions):,} positions of random games"
        return Problem(f"{what} {where}. Check that it is used, and spelt the same.", fatal=False)

    @cached_property
    def _positions(self) -> list[Any]:
        """The calm positions of some random games."""
        rules, rng = self._game.rules, random.Random(self._config.plan.seed)
        positions: list[Any] = []
        with self._game.running_uncompiled():
            for number in range(MAX_GAMES):
                position = numbered_start(rules, number)
                for _ in range(min(self._config.match.max_plies, ENOUGH_PLIES)):
                    moves = rules.moves(position)
                    if not moves or is_drawn(position):
                        break
                    positions.append(position)
                    position = play(position, drawn_move(position, moves, rng))
                if len(positions) >= ENOUGH_PLIES:
                    break
            return [position for position in positions if is_calm(self._game.evaluation.attached(position))]
