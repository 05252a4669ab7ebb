"""The genetic algorithm: a round robin, elites, pivot crossover, mutation by one step, and random newcomers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.module import USER_ERRORS
from plytune.tuner.optimizers.base import (
    HALL_OF_FAME,
    MAX_POPULATION,
    Generation,
    LateMean,
    Optimizer,
    OptimizerSettings,
    Selection,
    check_opponents,
    pairing_count,
    pairings_among,
)
from plytune.tuner.optimizers.operators import PROVIDED, Choice, Individual, name_of, operator, select_best
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.optimizers.users_code import OwnRandomState, SettingsWithFile, as_genes
from plytune.tuner.support.games import Games

MAX_GENERATION_GAMES = 1_000_000
ROLES = ("select", "mate", "mutate")
MIRRORED = ("steps", "gaussian")  # the mutations that add a change which does not depend on the individual
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class GaSettings(SettingsWithFile):
    population: Annotated[int, Field(ge=2, le=MAX_POPULATION)] = 16
    """The sets of weights in a generation."""
    elites: Annotated[int, Field(ge=1)] = 4
    """The best sets, which survive and breed."""
    newcomers: Annotated[int, Field(ge=0)] = 1
    """The random sets in each new generation."""
    opponents: Annotated[int, Field(ge=0)] = 0
    """Each set meets only this many others, drawn at random. With 0 they play a round robin.
    With one player, a set plays a game alone for each pair of games that it would have played."""
    games_per_pairing: Annotated[int, Field(ge=1)] = 2
    """An even number, played in pairs with sides swapped; or 1, with sides drawn at random."""
    include_start: bool = True
    """Put the start weights into the first generation."""
    spread: Annotated[int, Field(ge=0, le=10**6)] = 2
    """A random set's genes lie within this many steps of their start."""
    crossover_rate: Share = 1.0
    """The chance that two children swap genes, and are not plain copies."""
    mutation_rate: Share = 0.4
    """The chance that each gene mutates."""
    mutation_steps: tuple[Annotated[int, Field(ge=-1000, le=1000)], ...] = (-1, 1)
    """A mutation is one of these, in steps."""
    first_mutation_scale: Annotated[float, Field(ge=1, le=100)] = 1
    """Mutations begin this many times as large, and shrink as the budget is spent."""
    mirror_mutations: bool = True
    """Two children of the same parents mutate in opposite directions. It works with `steps` and `gaussian`."""
    mutate_elites: bool = False
    """Let the survivors mutate too."""
    result: Literal["mean", "best"] = "mean"
    """Return the mean of the late elites, or the winner of the last generation."""
    late_share: Share = 0.4
    """The share of the generations that count as late."""
    convergence_generations: Annotated[int, Field(ge=1)] = 5
    """The elites count as alike once they have been within one step of each other for this many generations."""
    stop_on_convergence: bool = False
    """Go to the verdict once the elites are alike. With much mutation they never are, and
    `verdict.stop_when_converged` is the one to use."""
    select: Choice = "best"
    """How parents are chosen: `best`, `tournament`, an operator of `deap.tools`, or a function in your file."""
    mate: Choice = "one_point"
    """The crossover: `one_point`, `uniform`, an operator of `deap.tools`, or a function in your file."""
    mutate: Choice = "steps"
    """The mutation: `steps`, `gaussian`, `self_adaptive`, an operator of `deap.tools`, or a function in your file."""
    hall_of_fame: Annotated[int, Field(ge=0, le=100)] = 0
    """Each set also meets this many winners of earlier generations."""

    breeds = True
    spread_key = "mutation_rate"

    def __post_init__(self) -> None:
        if self.elites + self.newcomers > self.population:
            raise InputError(
                f"elites ({self.elites}) and newcomers ({self.newcomers}) are more than the population of "
                f"{self.population} sets. Lower them, or raise population."
            )
        check_opponents(self.opponents, self.population)
        if self.games_per_pairing > 1 and self.games_per_pairing % 2:
            raise InputError(f"games_per_pairing is {self.games_per_pairing}, but must be 1 or an even number")
        if self.players == 1 and self.hall_of_fame:
            raise InputError("hall_of_fame gives each set more opponents, and a game for one player has none")
        if self.players == 1 and self.games_per_pairing == 1:
            raise InputError(
                "games_per_pairing is 1, but with one player both sets of a pairing must play. "
                "For fewer games, set opponents = 2, which gives each set two."
            )
        if not self.mutation_steps:
            raise InputError("mutation_steps is empty, but must list at least one step, such as [-1, 1]")
        if not self.file:  # a user's file is run only when the algorithm is
            for role in ROLES:
                operator(role, getattr(self, role), None, dict.fromkeys(PROVIDED))
        if self.generation_games > MAX_GENERATION_GAMES:
            raise InputError(f"a generation has {self.generation_games:,} games; the limit is {MAX_GENERATION_GAMES:,}")

    @property
    def generation_games(self) -> int:
        among_themselves = pairing_count(self.population, self.opponents)
        games_each = self.games_per_pairing // 2 * self.seating.pair_games or 1
        return (among_themselves + self.population * self.hall_of_fame) * games_each

    @property
    def is_users(self) -> bool:
        return any(getattr(self, role) != getattr(GaSettings, role) for role in ROLES)

    @property
    def takes_pool(self) -> bool:
        return self.games_per_pairing > 1

    @property
    def cycling_remedy(self) -> str:
        if self.result == "best":
            return 'Set optimizer.result = "mean", and raise optimizer.games_per_pairing.'
        return super().cycling_remedy

    def build(self, space: Space, seed: int) -> Optimizer:
        return GeneticAlgorithm(self, space, seed)


class GeneticAlgorithm(Optimizer):
    def __init__(self, settings: GaSettings, space: Space, seed: int) -> None:
        self.settings, self.space, self._code = settings, space, settings.code
        low, up = (
            [int(end) if whole else end for end, whole in zip(ends.tolist(), space.integer, strict=True)]
            for ends in (space.low, space.high)
        )
        provided = {"low": low, "up": up, "step": space.step.tolist(), "rate": settings.mutation_rate}
        self._operators = {role: operator(role, getattr(settings, role), self._code, provided) for role in ROLES}
        self._random_state = OwnRandomState(seed, self._code)
        self._pairing_rng = np.random.default_rng(seed)
        self._best = space.start
        self._hall: list[Genes] = []  # the winner of each generation
        self._mean_elites = LateMean(space.start)
        self._close_generations = 0
        with self._random_state.swapped_in():
            self._population = []
            if settings.include_start:
                self._population.append(Individual(space.start.tolist(), "start", space.step.tolist()))
            self._population += self._newcomers(settings.population - len(self._population))

    def ask(self, spent: int, budget: int) -> Generation:
        settings = self.settings
        self._mutation_scale = round(settings.first_mutation_scale ** (1 - spent / budget))
        self._candidates = self.space.legal(self._population)
        origins = [individual.origin for individual in self._population]
        matchups = pairings_among(settings.population, settings.opponents, self._pairing_rng)
        candidates = self._candidates
        if settings.hall_of_fame:
            hall = self._hall or [self.space.start]
            count = settings.hall_of_fame
            drawn = self._pairing_rng.choice(len(hall), count, replace=len(hall) < count)
            candidates = np.vstack([candidates, *(hall[at] for at in drawn)])
            origins += [HALL_OF_FAME] * count
            against_hall = product(range(settings.population), range(settings.population, len(candidates)))
            matchups = np.vstack([matchups, *against_hall])
        pairings = np.repeat(matchups, max(1, settings.games_per_pairing // 2), axis=0)
        return Generation(candidates, origins, pairings, paired=settings.games_per_pairing > 1, ranked=True)

    def tell(self, games: Games) -> Selection:
        settings = self.settings
        points = settings.seating.fitness(games)[: self.settings.population]
        # Elites are scored afresh like the rest: a score depends on luck and on the opponents. Fitness is shifted
        # above 0, which selection in proportion to it needs.
        shift = 1 - points.min() if self._operators["select"] else 0
        for individual, genes, own in zip(self._population, self._candidates.tolist(), points.tolist(), strict=True):
            individual[:], individual.fitness.values = genes, (own + shift,)
        slots = {id(individual): slot for slot, individual in enumerate(self._population)}
        with self._random_state.swapped_in():
            best = select_best(self._population, settings.elites)
            chosen = [slots[id(individual)] for individual in best]
            elites = self._candidates[chosen]
            self._population = self._next_population(best)
        if settings.hall_of_fame:
            self._hall.append(elites[0])
        self._best = elites[0]
        self._mean_elites.add(elites.mean(axis=0))
        close = len(elites) > 1 and (np.ptp(elites, axis=0) <= self.space.step + 1e-9).all()
        self._close_generations = self._close_generations + 1 if close else 0
        converged = self._close_generations >= settings.convergence_generations
        return Selection(chosen, converged, stop=converged and settings.stop_on_convergence)

    def result(self) -> Genes:
        if self.settings.result == "best":
            return self._best
        return self.space.legal(self._mean_elites.mean(self.settings.late_share))

    def _next_population(self, elites: list[Individual]) -> list[Individual]:
        settings = self.settings
        survivors = [Individual(elite, "elite", elite.strategy) for elite in elites]
        children = self._children(elites, settings.population - settings.elites - settings.newcomers)
        if settings.mutate_elites:
            for survivor in survivors:
                self._mutate(survivor)
        for first in range(0, len(children), 2):
            self._mutate_siblings(children[first : first + 2])
        return survivors + children + self._newcomers(settings.newcomers)

    def _children(self, elites: list[Individual], count: int) -> list[Individual]:
        """Breed `count` children, two from each couple: the selected parents, or else each pair of elites in turn."""
        children: list[Individual] = []
        if self._operators["select"] and count:
            parents = self._checked("select", self._call("select", list(self._population), count + count % 2))
            couples: Any = cycle(zip(parents[0::2], parents[1::2] or parents, strict=False))
        else:
            couples = cycle(combinations(elites * 2 if len(elites) == 1 else elites, 2))
        while len(children) < count:
            siblings = [
                Individual(parent, "child", getattr(parent, "strategy", self.space.step)) for parent in next(couples)
            ]
            if len(self.space.names) > 1 and random.random() < self.settings.crossover_rate:
                self._vary("mate", *siblings)
            children += siblings
        for child in children:  # a blend can leave the ranges, and a bounded mutation relies on them
            child[:] = self.space.legal(np.array(child, float)).tolist()
        return children[:count]

    def _mutate_siblings(self, siblings: list[Individual]) -> None:
        """Mutate one or two siblings. With `mirror_mutations`, the second gets the opposite of the first's change."""
        name = name_of(self.settings.mutate)
        is_users = self._code and self._code.function(name)
        if is_users or not self.settings.mirror_mutations or name.lower() not in MIRRORED:
            for sibling in siblings:
                self._mutate(sibling)
            return
        changes = Individual([0.0] * len(self.space.names), "")
        self._mutate(changes)  # mutating zeros gives the change itself
        for sibling, sign in zip(siblings, (1, -1), strict=False):
            sibling[:] = [gene + sign * change for gene, change in zip(sibling, changes, strict=True)]

    def _mutate(self, individual: Individual) -> None:
        if self._operators["mutate"]:
            self._vary("mutate", individual)
        else:
            self._mutate_by_steps(individual)

    def _vary(self, role: str, *individuals: Individual) -> None:
        """Cross or mutate. An operator may change the individuals in place, or return new ones."""
        answer = self._call(role, *individuals)
        if answer is not None:
            is_bare = len(individuals) == 1 and isinstance(answer, list | np.ndarray) and np.ndim(answer) == 1
            varied = [list(genes) for genes in self._checked(role, [answer] if is_bare else answer, len(individuals))]
            for individual, genes in zip(individuals, varied, strict=True):
                individual[:] = genes
        self._checked(role, individuals)

    def _call(self, role: str, *arguments: object) -> Any:
        function = self._operators[role]
        assert function
        try:
            return function(*arguments)
        except USER_ERRORS as error:
            name = name_of(getattr(self.settings, role))
            if self._code and self._code.function(name):
                raise self._code.blame(error) from error
            raise InputError(
                f"optimizer.{role}: {name} failed with {type(error).__name__}: {shorten(str(error))}"
            ) from None

    def _checked(self, role: str, individuals: Any, count: int | None = None) -> Sequence[Any]:
        genes = as_genes(individuals)
        rows = count or max(1, len(np.atleast_1d(genes)))
        if genes.shape != (rows, len(self.space.names)) or not np.isfinite(genes).all():
            raise InputError(
                f"optimizer.{role}: {name_of(getattr(self.settings, role))} gave {shorten(repr(individuals))}, "
                f"but each individual must have {len(self.space.names):,} finite numbers"
            )
        return list(individuals)

    def _mutate_by_steps(self, individual: list[float]) -> None:
        for gene, step in enumerate(self.space.step.tolist()):
            if random.random() < self.settings.mutation_rate:
                individual[gene] += step * self._mutation_scale * random.choice(self.settings.mutation_steps)

    def _newcomers(self, count: int) -> list[Individual]:
        return [self._newcomer() for _ in range(count)]

    def _newcomer(self) -> Individual:
        """A random individual. Each gene is a whole number of steps from its start, within `spread` and its range."""
        space, spread = self.space, self.settings.spread
        room = np.array([space.start - space.low, space.high - space.start])
        steps_that_fit = (room + 1e-9) // space.step
        # Where no step fits either way, one is cut short at the bound. Otherwise the gene would never vary.
        steps_that_fit = np.where(steps_that_fit.any(axis=0), steps_that_fit, room > 0)
        down, up = np.minimum(spread, steps_that_fit).astype(int).tolist()
        steps = [random.randint(-most_down, most_up) for most_down, most_up in zip(down, up, strict=True)]
        genes = space.clip(space.start + space.step * steps)
        return Individual(genes.tolist(), "newcomer", space.step.tolist())


@dataclass(frozen=True)
class RandomSettings(OptimizerSettings):
    """Random search, the baseline that any optimizer should beat: the best weights so far play new random ones."""

    population: Annotated[int, Field(ge=2, le=100)] = 8
    """The best set so far and the new ones that it meets."""
    spread: Annotated[int, Field(ge=1, le=10**6)] = 4
    """New sets lie within this many steps of the start."""

    cycling_remedy = 'Random search keeps whichever set was luckiest. Set optimizer.name = "auto".'

    @property
    def generation_games(self) -> int:
        return self._without_breeding().generation_games

    def build(self, space: Space, seed: int) -> Optimizer:
        return self._without_breeding().build(space, seed)

    def _without_breeding(self) -> GaSettings:
        return GaSettings(
            self.name,
            self.population,
            elites=1,
            newcomers=self.population - 1,
            games_per_pairing=8,
            spread=self.spread,
            result="best",
            players=self.players,
            has_pool=self.has_pool,
        )
