"""Comparing optimizers or any other settings: many small runs at equal budgets, each scored on fresh openings.

A trial tunes exactly as `plytune tune` would with its seed, but keeps only its result and the games that measure it.
Whole trials go to the workers, so no core waits for the end of a generation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.support.errors import error_prefix
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Config
from plytune.tuner.config.parsing import parse_config
from plytune.tuner.formats.table_values import layouts
from plytune.tuner.jobs.job import Job
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.matches import fresh_openings, match_schedule
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.rounds import all_logs, play_round
from plytune.tuner.play.scoring import score_of
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import TrialKey, finished_trials, planned_trials, trial_key
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.support.schedule import Stream
from plytune.tuner.tuning import Tuning

CONDITIONS = ("search", "match", "referee", "weights")  # the sections of a config that are the same for all measuring


class TrialResult(NamedTuple):
    summary: Json
    games: Games
    logs: list[GameLog]


@dataclass(frozen=True)
class Trial:
    """One run of a comparison. It goes to a worker whole, as a job whose size is its number of games."""

    plan: Json  # as `planned_trials` gives it
    config: Config
    measuring: Config  # whose verdict's opponent and conditions score the result
    openings: Integers
    stream: Stream  # of the games that measure it

    @property
    def size(self) -> int:
        return self.config.plan.games + self.config.seating.pair_games * len(self.openings)

    def __call__(self) -> TrialResult:
        config, measuring, tuning = self.config, self.measuring, Tuning(self.config)
        with GamePool(1) as pool:

            def play(arena: Arena, games: Games, players: Sequence[Player]) -> list[GameLog]:
                return all_logs(play_round(pool, arena, players, games))

            for asked, games in tuning.generations(config.plan.games):
                if tuning.play(asked, games, partial(play, tuning.arena, games), overlap=False).stop:
                    break
            games = match_schedule(config.plan.seed, self.stream, 0, self.openings, config.seating)
            result = measuring.player(tuning.result_weights(), measuring.verdict_search)
            logs = play(measuring.measuring_arena, games, [result, measuring.opponent])
        summary = {key: value for key, value in self.plan.items() if key != "vary" or value}
        summary |= {"games_spent": tuning.spent, config.scale.key: score_of(games, config.seating).figure.mean}
        summary["weights"] = config.space.named(tuning.optimizer.result())
        if config.tables:
            summary["tables"] = config.game.evaluation.named_tables(result.weights.entries)
            summary["layouts"] = layouts(config.game.evaluation.tables)
        return TrialResult(summary, games, logs)

    def pieces(self) -> list[Self]:
        return [self]

    def __str__(self) -> str:
        games = counted(self.plan["games"], "game")
        return f"the trial of {self.plan['optimizer']} with {games} and seed {self.plan['seed']}"


class Comparison(Job):
    def __init__(self, folder: Folder, store: Store, config: Config, pool: GamePool, progress: Progress) -> None:
        super().__init__(folder, store, config, pool, progress)
        with error_prefix(f"the comparison in {folder.path} cannot be played: "):
            self._configs = [parse_config(cell["config"], config.inputs) for cell in self.plan["cells"]]

    def play(self) -> Json:
        finished = finished_trials(self.store)
        missing = {key: trial for key, trial in self._trials().items() if key not in finished}
        # Trials end in any order, so each gets its round beforehand. The ids are then the same on any workers.
        taken = {round_.id for round_ in self.store.finished_rounds(RoundKind.TRIAL)}
        round_ids = dict(zip(missing, (number for number in count(1) if number not in taken), strict=False))
        self.total = sum(trial.size for trial in missing.values())
        self.progress(Status("trials", 0, self.total, 0))
        for result in self.pool.run_jobs(self.config.tuning_arena, [self.config.start_player], list(missing.values())):
            key = trial_key(result.summary)
            self._add(round_ids[key], result)
            self.done += missing[key].size
            self.progress(Status("trials", self.done, self.total, self.done))
        return {}

    def _trials(self) -> dict[TrialKey, Trial]:
        """All are measured under the shared config, whatever they were tuned under, but each in its own game.

        Trials with one seed get the same openings and dice, so that they differ by their weights alone. Each seed
        gets its own, or the luck of those games would be in every trial, and an interval over seeds would miss it.
        """
        shared, stream = self.config, Stream(self.plan["stream"])
        measuring = [self._measuring(config) for config in self._configs]

        @cache
        def openings(arena: Arena, number: int) -> Integers:
            return fresh_openings(arena, shared.plan.seed, stream, number, self.plan["pairs"], set())

        trials = {}
        for place, plan in enumerate(planned_trials(self.store)):
            cell = place % len(self._configs)
            config, scorer = self._configs[cell], measuring[cell]
            seeded = replace(config, plan=replace(config.plan, seed=plan["seed"]))
            number = 0 if self.plan["shares_openings"] else plan["seed"]
            trials[trial_key(plan)] = Trial(plan, seeded, scorer, openings(scorer.measuring_arena, number), stream)
        return trials

    def _measuring(self, config: Config) -> Config:
        shared = self.config
        if config.game == shared.game:
            return shared
        conditions = {key: section for key, section in shared.table().items() if key in CONDITIONS}
        return parse_config(config.table() | conditions, shared.inputs)

    def _add(self, round_id: int, result: TrialResult) -> None:
        summary, games, logs = result
        first_game = (round_id - 1) * len(games) + 1
        round_ = Round(round_id, RoundKind.TRIAL, round_id, summary["games_spent"], first_game, len(games))
        name = f"{summary['optimizer']} ({summary['games']} games, seed {summary['seed']})"
        self.store.begin_round(round_, [name, self.config.named_opponent.name])
        self.store.add_games(round_, np.arange(len(games)), games, logs, commit=False)
        self.store.finish_round(round_, summary)
