"""The loop that every optimizer runs in: ask, schedule, have the games played, tell."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.weights import Weights
from plytune.tuner.config.model import Config
from plytune.tuner.optimizers.base import Generation, Positions, Selection
from plytune.tuner.optimizers.evolved_tables import build_optimizer
from plytune.tuner.play.positions import read_positions
from plytune.tuner.support.games import Games
from plytune.tuner.support.schedule import Stream, against_pool, opening_seeds, schedule


class Tuning:
    def __init__(self, config: Config) -> None:
        self.optimizer = build_optimizer(config.optimizer, config.space, config.plan.seed)
        self.arena = config.tuning_arena
        self.spent = 0  # games
        self.generation = 0  # the number of the last that was asked for
        self._config = config
        self._read_last_batch: Callable[[], Positions] | None = None

    def generations_left(self, budget: int) -> int:
        return (budget - self.spent) // self._config.optimizer.generation_games

    def generations(self, budget: int) -> Iterator[tuple[Generation, Games]]:
        """Each generation that fits the budget, with its games. `play` each before taking the next."""
        for _ in range(self.generations_left(budget)):
            asked = self.optimizer.ask(self.spent, budget)
            self.generation += 1
            place = (self._config.plan.seed, Stream.GENERATION, self.generation)
            openings, seating = opening_seeds(*place, len(asked.pairings)), self._config.optimizer.seating
            games = schedule(*place, asked.pairings, openings, asked.paired, seating)
            if asked.ranked:
                seating.level_field(games)
            if self._config.pool:
                against_pool(games, len(asked.candidates), len(self._config.pool), self.generation, seating)
            self.spent += len(games)
            yield asked, games

    def play(
        self, asked: Generation, games: Games, fill: Callable[[list[Player]], Sequence[GameLog]], overlap: bool
    ) -> Selection:
        """Have `fill` play the games between the players, and tell the optimizer. `fill` returns the logs.

        A learner trains on the generation before this one, with `overlap` while this one is played. It is always one
        generation behind, so the result does not depend on which is quicker.
        """
        players = [*self._config.players(asked.candidates, asked.tables), *self._config.pool]
        if self._read_last_batch and overlap:
            with ThreadPoolExecutor(1) as thread:
                training = thread.submit(self.optimizer.train, self._read_last_batch)
                logs = fill(players)
                training.result()
        else:
            if self._read_last_batch:
                self.optimizer.train(self._read_last_batch)
            logs = fill(players)
        if self.arena.exploring:
            self._read_last_batch = partial(read_positions, self.arena, self._config.space, games, logs)
        if self._config.pool:
            return self.optimizer.tell_of_pool(games, self._config.optimizer.seating)
        return self.optimizer.tell(games)

    def result_weights(self) -> Weights:
        """The result so far."""
        return self._config.space.scaled(self.optimizer.result()[None], self.optimizer.result_tables())[0]
