"""Checking a user's game with a few test games, before a run's budget is spent on it."""

import pickle
import re
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.endings import FORFEIT
from plytune.engines.support.errors import InputError, Problem, log, raise_faults
from plytune.engines.support.wording import counted
from plytune.tuner.checks.evaluation_check import EvaluationCheck
from plytune.tuner.checks.time_use import TimeUse, time_use
from plytune.tuner.config.model import Config
from plytune.tuner.optimizers.space import Weight
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.hidden_repeats import appearances
from plytune.tuner.play.matches import ENOUGH_OPENINGS, fresh_openings, match_schedule
from plytune.tuner.play.probe import SampleGame, differs, far_end
from plytune.tuner.stats.elo import FEW_PAIRS
from plytune.tuner.support.games import Games
from plytune.tuner.support.numbers import tidy_weight
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, opening_seeds
from plytune.tuner.tuning import Tuning
from plytune.tuner.workers.local import LocalWorker
from plytune.tuner.workers.worker import WorkerLost, result_of

TRIAL_GENERATIONS = 4  # of a user's optimizer
PAIRS = 10  # at most
SECONDS = 2  # for the test games
IDLE_SECONDS = 6  # for finding idle weights: those that change no game
MIN_IDLE_GAMES = 6  # a weight must change nothing in this many games before it is reported


class CheckResult(NamedTuple):
    games: int
    warnings: list[str]
    time: TimeUse | None = None

    def table(self) -> dict[str, Any]:
        return self._asdict() | {"time": self.time and self.time.table()}

    def text(self) -> str:
        warnings = "".join(f"Warning: {warning}\n" for warning in self.warnings)
        time_text = f"{self.time.text()}\n" if self.time else ""
        caveat = ", but see above" if warnings else ""
        return f"{warnings}{time_text}No fault found in {counted(self.games, 'game')}{caveat}."


def check(config: Config) -> CheckResult:
    """Play a few games with the config. Raises InputError for a fault."""
    _check_opponents(config)
    check_own_optimizer(config)
    result = _checked(config, timed=not config.game.is_built_in and config.game.evaluation.values_positions)
    _warn_if_few_openings(config, config.plan.games // 2, config.verdict.pairs)
    return result._replace(warnings=[*unused_settings(config), *result.warnings])


def check_playable(config: Config, tuning_pairs: int, measuring_pairs: int) -> None:
    """Check a config before a run. Faults raise InputError, and doubts are logged as warnings."""
    _check_opponents(config)
    check_own_optimizer(config)
    if not config.game.is_built_in:
        for warning in _checked(config).warnings:
            log.warning("Warning: %s", warning)
    _warn_if_few_openings(config, tuning_pairs, measuring_pairs)


def check_learnable(config: Config) -> None:
    """Raise InputError if the config's optimizer is a learner that cannot work with its evaluation."""
    if config.optimizer.learns:
        check_linear(config)


def check_linear(config: Config, method: str = "learn") -> None:
    _warnings_of([partial(_game_problems, config), partial(EvaluationCheck(config).linearity, method)])


def check_own_optimizer(config: Config) -> None:
    """Raise InputError if a user's optimizer or operators fail, leave the ranges, or do not repeat from their seed."""
    if config.optimizer.is_users and _trial_candidates(config) != _trial_candidates(config):
        raise InputError(
            "the optimizer gave other candidates a second time, from the same seed and results, so the run could not "
            "be resumed or repeated. Draw all its random numbers from the seed that it is given, or from `random`."
        )


def _trial_candidates(config: Config) -> list[Weights]:
    """What the optimizer proposes in a few generations whose games are decided by their seeds."""
    tuning = Tuning(config)
    found = []
    for asked, games in islice(tuning.generations(config.plan.games), TRIAL_GENERATIONS):
        games["winner"] = games["points"] = games["seed"] % 3 - 1
        tuning.optimizer.tell(games)
        found += [*config.space.scaled(asked.candidates, asked.tables), tuning.result_weights()]
    return found


def unused_settings(config: Config) -> Iterator[str]:
    """A warning for settings that have been changed, but that the config's optimizer ignores."""
    if config.referee.has_own_points and not config.optimizer.uses_points:
        yield (
            f"referee.points and referee.win_points do not apply to the optimizer {config.optimizer.name}, "
            "which counts every win alike. To count fewer wins by the referee, raise its margins."
        )


def warn_of_unused_settings(*configs: Config) -> None:
    for warning in dict.fromkeys(warning for config in configs for warning in unused_settings(config)):
        log.warning("Warning: %s", warning)


def _check_opponents(config: Config) -> None:
    for player in (config.opponent, *config.pool):
        if player.name != "start":
            player.check()
        if player.chooser.is_outside:
            player.try_move()


def _warn_if_few_openings(config: Config, tuning_pairs: int, measuring_pairs: int) -> None:
    """Warn now of what the verdict would only show after all the tuning. Drawing openings warns if they are few."""
    config.warn_if_few_openings(tuning_pairs, measuring_pairs)
    pairs = min(measuring_pairs, round(FEW_PAIRS / ENOUGH_OPENINGS))
    fresh_openings(config.measuring_arena, config.plan.seed, Stream.VERDICT, 1, pairs, set())


def _checked(config: Config, timed: bool = False) -> CheckResult:
    with doing("checking the game"), closing(config.tuning_arena) as arena:
        test = _TestGames(config, arena)
        inspectors = _game_problems, _variety_problems, _result_problems, _evaluation_problems
        inspections = [partial(inspect, config) for inspect in inspectors]
        warnings = _warnings_of([*inspections, test.play, test.repeat, test.vary_seeds, test.vary_weights])
        return CheckResult(test.games, warnings, test.time_use() if timed else None)


def _warnings_of(steps: Iterable[Callable[[], Iterable[Problem]]]) -> list[str]:
    """Take the steps in turn. Raises InputError after the first that finds a fault."""
    warnings = []
    for step in steps:
        try:
            problems = list(step())
        except Exception as error:
            if not type(error).__module__.startswith("numba."):  # which is slow to import, and so is not named
                raise
            raise InputError(f"the game cannot be compiled:\n{_first_cause(error)}") from None
        raise_faults(problems)
        warnings += [problem.text for problem in problems]
    return warnings


def _game_problems(config: Config) -> Iterable[Problem]:
    ranges = {name: _engine_range(weight) for name, weight in config.weights.items()}
    return config.game.problems(config.search, config.match.max_plies, ranges)


def _engine_range(weight: Weight) -> tuple[float, float]:
    """The least and the greatest value that the engine may get, as floats unless it only gets whole numbers."""
    low, high = (weight.start, weight.start) if weight.frozen else (weight.min, weight.max)
    low, high = tidy_weight(low * weight.unit), tidy_weight(high * weight.unit)
    return (low, high) if weight.is_whole or weight.frozen else (float(low), float(high))


def _variety_problems(config: Config) -> Iterator[Problem]:
    """A lone player has no opponent to vary its games."""
    rules = config.game.rules
    has_openings = config.match.book or config.match.opening_plies or config.verdict.opening_plies
    if rules.players > 1 or not config.game.evaluation.values_positions or has_openings:
        return
    if not (rules.set_up(0) or rules.has_chance()):
        yield Problem(
            "this game has one player and no chance, so a set of weights would play the same game again and again. "
            "Give it a random set-up, or set match.opening_plies to begin each game with random moves."
        )


def _result_problems(config: Config) -> Iterable[Problem]:
    return config.game.rules.result_problems(config.start_player.weights)


def _evaluation_problems(config: Config) -> Iterator[Problem]:
    evaluation = EvaluationCheck(config)
    if config.optimizer.learns:
        raise_faults(list(evaluation.linearity()))
        yield from evaluation.idle_terms()
    if config.tables and not config.game.evaluation.has_arrays():
        yield from evaluation.idle_tables()


class _TestGames:
    """A few games like those of tuning, which are then played again in ways that show faults."""

    def __init__(self, config: Config, arena: Arena) -> None:
        self._config, self._arena = config, arena
        self._sample: list[SampleGame] = []
        self._entries = config.space.tables.near_start(np.random.default_rng(config.plan.seed))
        self.games = 0

    def _players(self, played: SampleGame) -> list[Player]:
        return self._config.players(played.players, self._entries)

    def play(self) -> Iterator[Problem]:
        """Play test games between weights near the start, as tuning does. The start weights may well be all 0."""
        space, seed = self._config.space, self._config.plan.seed
        rng, seating = np.random.default_rng(seed), self._config.seating
        openings = opening_seeds(seed, Stream.GENERATION, 0, PAIRS)
        games = match_schedule(seed, Stream.GENERATION, 0, openings, seating)[: 2 * PAIRS]
        self._arena.load()
        started = time.monotonic()
        for place in range(len(games)):
            sample = SampleGame(space.near_start(2, rng), games[[place]])
            self._sample.append(sample)
            self._arena.play(self._players(sample), sample.game)
            self.games += 1
            if place and time.monotonic() - started > SECONDS:
                break
        outcomes = np.concatenate([played.game for played in self._sample])
        forfeits = int((outcomes["ending"] == FORFEIT).sum())
        if forfeits:
            hint = "If it gives no move, its limit in [search] may be too low."
            test_games = counted(len(outcomes), "test game")
            yield Problem(f"the engine forfeited {forfeits} of {test_games}. {hint}", fatal=forfeits > 1)
        results = set(seating.results(outcomes).tolist())
        if len(outcomes) >= 2 * MIN_IDLE_GAMES and len(results) == 1:
            result = seating.result_words(results.pop())
            yield Problem(f"all {len(outcomes)} test games were {result}. Such games teach nothing.", fatal=False)

    def time_use(self) -> TimeUse:
        samples = cycle([(self._players(played), played.game) for played in self._sample])

        def play(count: int) -> None:
            players, game = next(samples)
            self._arena.play(players, np.repeat(game, count))

        return time_use(self._config.game, play)

    def repeat(self) -> Iterator[Problem]:
        """Replay some test games in another process, where hash() and so the order of a set differ."""
        game, sample = self._config.game, self._sample[:4]
        if self._config.search.timed:
            yield Problem("games against the clock cannot be repeated, so `rerun` will differ.", fatal=False)
            return
        replay = partial(_replayed, self._arena, [(self._players(played), played.game) for played in sample])
        with closing(LocalWorker()) as worker:
            try:
                again = result_of(worker.call(pickle.dumps(replay)))
            except WorkerLost as error:
                raise InputError(f"a process that was playing a test game {error}") from None
        self.games += len(sample)
        if any(old.game["fingerprint"] != new["fingerprint"] for old, new in zip(sample, again, strict=True)):
            if game.chooser.repeatable:
                cause = "hash(), the order of a set, or random"
                harm = "The rules must depend on the position alone."
            else:
                cause = "threads, a clock or unseeded randomness"
                harm = "Tuning works, but `rerun` will differ."
            problem = f"the same game went differently a second time, as with {cause}. {harm}"
            yield Problem(problem, fatal=game.chooser.repeatable)

    def vary_seeds(self) -> Iterator[Problem]:
        """Play test games again with other seeds. If no game changes, every verdict would rest on one pair."""
        started, tried = time.monotonic(), 0
        next_pairs = self._sample[self._config.seating.pair_games :]  # the games of one pair share an opening
        for played, other in zip(self._sample, next_pairs, strict=False):
            again = played.game.copy()
            again[["opening", "seed"]] = other.game[["opening", "seed"]]
            self._arena.play(self._players(played), again)
            self.games += 1
            if appearances(again) != appearances(played.game):
                return
            tried += 1
            if time.monotonic() - started > IDLE_SECONDS:
                break
        if tried >= 2 * MIN_IDLE_GAMES:
            problem = f"another seed changed nothing in {tried} games, so every pair of a verdict may be the same pair."
            advice = self._config.game.rules.variety_advice or "Raise match.opening_plies"
            yield Problem(f"{problem} {advice}.", fatal=False)

    def vary_weights(self) -> Iterator[Problem]:
        if self._config.optimizer.learns:  # it needs a term to count in positions, and not to change a move
            return
        space, started = self._config.space, time.monotonic()
        tried = dict.fromkeys(range(len(space.names)), 0)  # games tried, for each weight that is idle so far
        for played in self._sample:
            for gene in list(tried):
                if time.monotonic() - started > IDLE_SECONDS:
                    break
                self.games += 1
                tried[gene] += 1
                if differs(self._arena, self._players(played)[0], space, played, gene, far_end(space, played, gene)):
                    del tried[gene]
        for gene, games in tried.items():
            if games >= MIN_IDLE_GAMES:
                problem = f"the weight {space.names[gene]!r} changed nothing in {games} games"
                hint = "Check that it is used, and spelt the same."
                yield Problem(f"{problem}, even at the end of its range. {hint}", fatal=False)


def _first_cause(error: Exception) -> str:
    """The lines around the innermost source line that a Numba error quotes, without its pages about each caller."""
    lines = [line.rstrip() for line in re.sub(r"\x1b\[[0-9]*m", "", str(error)).splitlines() if line.strip()]
    quoted = next((number for number, line in enumerate(lines) if line.lstrip().startswith('File "')), len(lines))
    return textwrap.indent(textwrap.dedent("\n".join(lines[max(0, quoted - 4) : quoted + 4])), "  ")


def _replayed(arena: Arena, sample: list[tuple[list[Player], Games]]) -> list[Games]:
    for players, game in sample:
        arena.play(players, game)
    arena.close()
    return [game for _, game in sample]
