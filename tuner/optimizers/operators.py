"""The genetic algorithm's operators: ours, those of `deap.tools`, and a user's. All have DEAP's signatures."""

import inspect
import math
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from deap import base, tools

from plytune.engines.support.errors import InputError, shorten, unknown_name
from plytune.engines.user.code import UserCode

Choice = str | dict[str, Any]  # a name, or a table with a name and arguments
Operator = Callable[..., Any]
DEAP_PREFIXES = {"select": "sel", "mate": "cx", "mutate": "mut"}
POSITIONAL = {"select": 2, "mate": 2, "mutate": 1}
PROVIDED = ("low", "up", "step", "rate")  # arguments that an operator gets if it has them, unless they are given
SMALLEST_SIGMA = 0.05  # in steps


class Points(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)  # more is better


class Individual(list[float]):
    """A set of weights. Its `strategy` is a size of mutation for each, which its children inherit."""

    def __init__(self, genes: Iterable[float], origin: str, strategy: Iterable[float] = ()) -> None:
        super().__init__(genes)
        self.origin, self.strategy = origin, list(strategy)
        self.fitness = Points()


def select_best(population: list[Individual], k: int) -> list[Individual]:
    """DEAP's `selBest` with ties broken at random. By itself it would break them in favour of the old elites."""
    return list(tools.selBest(random.sample(population, len(population)), k))


def select_by_tournament(population: list[Individual], k: int, size: int = 3) -> list[Individual]:
    return list(tools.selTournament(population, k, size))


def cross_uniformly(one: Individual, other: Individual, share: float = 0.5) -> None:
    tools.cxUniform(one, other, share)


def mutate_by_gaussian(individual: list[float], step: Sequence[float], rate: float, sigma: float = 1) -> None:
    """Add normal noise to some genes. `sigma` is in steps, so that one number suits weights of any size."""
    tools.mutGaussian(individual, 0, [sigma * size for size in step], rate)


def mutate_self_adaptively(individual: Individual, step: Sequence[float], rate: float) -> None:
    """Change the size of the mutation first, by a log-normal factor, so that a good size is selected with its child."""
    factor = math.exp(random.gauss(0, 1 / math.sqrt(len(individual))))
    sigmas = zip(individual.strategy, step, strict=True)
    individual.strategy = [max(SMALLEST_SIGMA * size, factor * sigma) for sigma, size in sigmas]
    tools.mutGaussian(individual, 0, individual.strategy, rate)


BUILT_IN: dict[str, dict[str, Operator | None]] = {  # None stands for what the algorithm does by itself
    "select": {"best": None, "tournament": select_by_tournament},
    "mate": {"one_point": tools.cxOnePoint, "uniform": cross_uniformly},
    "mutate": {"steps": None, "gaussian": mutate_by_gaussian, "self_adaptive": mutate_self_adaptively},
}


def name_of(choice: Choice) -> str:
    return str(choice.get("name", "") if isinstance(choice, Mapping) else choice).strip()


def operator(role: str, choice: Choice, code: UserCode | None, provided: Mapping[str, Any]) -> Operator | None:
    """The function that `choice` names, with its arguments. None stands for what the algorithm does by itself."""
    name = name_of(choice)
    given = {key: value for key, value in choice.items() if key != "name"} if isinstance(choice, Mapping) else {}
    function = _named_function(role, name, code)
    if function is None:
        if given:
            raise InputError(f"{role}: {name} takes no argument {shorten(next(iter(given)), 40)!r}")
        return None
    signature = inspect.signature(function)
    arguments = {key: value for key, value in provided.items() if key in signature.parameters} | given
    try:
        signature.bind(*[None] * POSITIONAL[role], **arguments)
    except TypeError as error:
        raise InputError(f"{role}: {name}{signature} cannot be called: {error}") from None
    return partial(function, **arguments)


def _named_function(role: str, name: str, code: UserCode | None) -> Operator | None:
    """A user's file comes first, then our operators, then DEAP's."""
    if code and code.function(name):
        return code.function(name)
    from_deap = {one: getattr(tools, one) for one in dir(tools) if re.match(f"{DEAP_PREFIXES[role]}[A-Z]", one)}
    known = {one.lower(): function for one, function in (from_deap | BUILT_IN[role]).items()}
    key = name.lower().replace("-", "_")
    if key not in known:
        own = [one for one, found in vars(code.module).items() if inspect.isfunction(found)] if code else []
        raise unknown_name(f"operator for {role}:", name, [*own, *BUILT_IN[role], *from_deap])
    function: Operator | None = known[key]
    return function
