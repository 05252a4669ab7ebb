"""The loop that every optimizer runs in: ask, schedule, have the games played, tell."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from plytune.tuner.optimizers.base import Generation, OptimizerSettings, Positions, Selection
from plytune.tuner.optimizers.evolved_tables import build_optimizer
from plytune.tuner.optimizers.space import Space
from plytune.tuner.optimizers.table_space import stacked
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.positions import read_positions
from plytune.tuner.support.games import Games, Integers, against_pool
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule


class Tuning:
    def __init__(self, settings: OptimizerSettings, space: Space, seed: int, pool: Sequence[list[int]] = ()) -> None:
        """`pool` has a row of weights for each fixed opponent, if the candidates are to meet those."""
        self.optimizer, self._pool = build_optimizer(settings, space, seed), pool
        self.spent = 0  # games
        self.generation = 0  # the number of the last that was asked for
        self._space, self._seed, self._generation_games = space, seed, settings.generation_games
        self._unstudied: Callable[[], Positions] | None = None

    def generations_left(self, budget: int) -> int:
        return (budget - self.spent) // self._generation_games

    def generations(self, budget: int) -> Iterator[tuple[Generation, Games]]:
        """Each generation that fits the budget, with its games. `play` each before taking the next."""
        for _ in range(self.generations_left(budget)):
            asked = self.optimizer.ask(self.spent, budget)
            self.generation += 1
            place = (self._seed, Stream.GENERATION, self.generation)
            games = schedule(*place, asked.pairings, opening_seeds(*place, len(asked.pairings)), asked.paired)
            if self._pool:
                against_pool(games, len(asked.candidates), len(self._pool), self.generation)
            self.spent += len(games)
            yield asked, games

    def play(
        self, arena: Arena, asked: Generation, games: Games, fill: Callable[[Integers], Sequence[bytes]], overlap: bool
    ) -> Selection:
        """Have the games filled in, with rows of weights, and tell the optimizer. `fill` returns the games' logs.

        A learner studies the generation before this one, with `overlap` while this one is played. It is always one
        generation behind, so the result does not depend on which is quicker.
        """
        weights = self._space.scaled(asked.candidates, asked.tables)
        weights = stacked(*weights, *self._pool) if self._pool else weights
        if self._unstudied and overlap:
            with ThreadPoolExecutor(1) as thread:
                studying = thread.submit(self.optimizer.study, self._unstudied)
                logs = fill(weights)
                studying.result()
        else:
            if self._unstudied:
                self.optimizer.study(self._unstudied)
            logs = fill(weights)
        if arena.exploring:
            self._unstudied = partial(read_positions, arena, self._space, games, logs)
        return self.optimizer.tell_of_pool(games) if self._pool else self.optimizer.tell(games)

    def result_row(self) -> Integers:
        """The result so far, as a player's row of weights."""
        row: Integers = self._space.scaled(self.optimizer.result()[None], self.optimizer.result_tables())[0]
        return row
