"""An optimizer in a user's file: a class with `ask`, `tell` and `result`."""

import inspect
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.support.wording import counted
from plytune.engines.user.code import UserCode
from plytune.tuner.optimizers import interface
from plytune.tuner.optimizers.base import (
    MAX_POPULATION,
    Generation,
    Optimizer,
    Selection,
    check_opponents,
    pairing_count,
    pairings_among,
)
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.optimizers.users_code import OwnRandomState, SettingsWithFile, as_genes
from plytune.tuner.support.games import Games
from plytune.tuner.support.seating import TWO, Seating

METHODS = ("ask", "tell", "result")
SLACK = 1e-6  # of a step, by which rounding may carry a value past its bound


@dataclass(frozen=True)
class OwnSettings(SettingsWithFile):
    population: Annotated[int, Field(ge=3, le=MAX_POPULATION)] = 16
    """How many candidates `ask` is asked for."""
    opponents: Annotated[int, Field(ge=0)] = 2
    """How many others each candidate meets. With 0 they play a round robin."""
    options: dict[str, Any] = field(default_factory=dict)
    """Keyword arguments for your class."""

    uses_points = False
    is_users = True
    replay_hint = (
        ", probably because the optimizer, or a library that it uses, has changed or does not keep to its seed"
    )

    def __post_init__(self) -> None:
        if not self.file:
            raise InputError('file is missing. Name the Python file with your class, as in file = "mine.py"')
        check_opponents(self.opponents, self.population)

    @property
    def generation_games(self) -> int:
        return self.seating.pair_games * pairing_count(self.population, self.opponents)

    def build(self, space: Space, seed: int) -> Optimizer:
        return OwnOptimizer(self, space, seed)


class OwnOptimizer(Optimizer):
    def __init__(self, settings: OwnSettings, space: Space, seed: int) -> None:
        code = settings.code
        assert code
        self.settings, self.space, self._code = settings, space, code
        self._rng = np.random.default_rng(seed)
        self._state = OwnRandomState(seed, code)
        self._result = space.start
        own_space = interface.Space(
            list(space.names),
            space.start.copy(),
            space.low.copy(),
            space.high.copy(),
            space.step.copy(),
            space.integer.copy(),
        )
        kind = _class_in(code)
        try:
            inspect.signature(kind).bind(own_space, seed, **settings.options)
        except TypeError as error:
            call = ", ".join(["space", "seed", *(f"{key}=..." for key in settings.options)])
            raise InputError(
                f"{code.name}: {kind.__name__} cannot be made as {kind.__name__}({call}): {error}"
            ) from None
        with self._state.swapped_in():
            self._method = kind(own_space, seed, **settings.options)

    def ask(self, spent: int, budget: int) -> Generation:
        population = self.settings.population
        with self._state.swapped_in():
            self._candidates = self._checked(self._method.ask, self._method.ask(population), population)
        pairings = pairings_among(population, self.settings.opponents, self._rng)
        return Generation(self._candidates, ["sample"] * population, pairings, ranked=True)

    def tell(self, games: Games) -> Selection:
        scores = self.settings.seating.means(games)[: self.settings.population]
        with self._state.swapped_in():
            self._method.tell(self._candidates.copy(), scores)
            self._result = self._checked(self._method.result, self._method.result())
        return Selection()

    def tell_of_pool(self, games: Games, seating: Seating = TWO) -> Selection:
        return self.tell(games)  # so a score is that against the pool, and means the same in every generation

    def result(self) -> Genes:
        return self._result

    def _checked(self, method: Any, answer: Any, *rows: int) -> Genes:
        space, genes = self.space, as_genes(answer)
        shape = (*rows, len(space.names))
        if genes.shape != shape:
            wanted = "".join(f"{counted(count, 'row')} of " for count in rows)
            wanted += f"{counted(shape[-1], 'number')}, one for each weight"
            raise self._code.fault(
                method, f"returned {shorten(' '.join(repr(answer).split()))}, but must return {wanted}"
            )
        is_inside = (genes >= space.low - SLACK * space.step) & (genes <= space.high + SLACK * space.step)
        if not is_inside.all():
            *row, gene = np.argwhere(~is_inside)[0].tolist()
            found = f"{genes[*row, gene]:g} for {space.names[gene]!r}"
            raise self._code.fault(
                method, f"left the bounds: it gave {found}, whose range is {space.low[gene]:g} to {space.high[gene]:g}"
            )
        return space.legal(genes)


def _class_in(code: UserCode) -> type:
    """The file's one class with the three methods. Of a class and its subclass, that is the subclass."""
    own = [one for one in vars(code.module).values() if inspect.isclass(one) and one.__module__ == code.module.__name__]
    fitting = {one for one in own if all(hasattr(one, name) for name in METHODS) and not inspect.isabstract(one)}
    last = fitting - {parent for one in fitting for parent in one.__mro__[1:]}
    if len(last) != 1:
        found = " and ".join(sorted(one.__name__ for one in last)) or "none"
        raise InputError(
            f"{code.name} must define one class with the methods ask, tell and result, but has {found}. If it has an "
            'operator of the genetic algorithm, name that, as in mutate = "my_mutation".'
        )
    return last.pop()
