"""The dry run: a run's cost and the gain it could detect, estimated from a few games. Nothing is written."""

import math
import time
from array import array
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from itertools import zip_longest
from statistics import NormalDist
from typing import Any

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.kernels.weights import Weights
from plytune.engines.support.wording import counted
from plytune.tuner.checks.check import check_learnable, warn_of_unused_settings
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.checkpoints import checkpoint_generations, has_first_checkpoint
from plytune.tuner.jobs.yardstick import Work, yardstick_size
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.scoring import score_of
from plytune.tuner.stats.elo import FEW_PAIRS, Z_95, elo_of, moment
from plytune.tuner.stats.scales import Scale
from plytune.tuner.stats.score import BaseScore, Score
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule
from plytune.tuner.tuning import Tuning
from plytune.tuner.workers.pool import worker_count

SAMPLE_SECONDS = 1.0  # for tuning, and again for the verdict
SAMPLE_PAIRS = 1000  # at most
POWER = 0.8  # how often a gain must get the verdict `better` to count as detectable
PRIOR_PAIRS = (1, 0, 2, 0, 1)  # added to the sample, so that a few slow games give a cautious estimate


@dataclass(frozen=True)
class Forecast:
    generations: int
    tuning_games: int
    checkpoint_games: int
    verdict_games: int
    games: int
    workers: int  # that can play at once
    seconds: float
    sample_games: int
    detectable: float | None  # a lead; None if the verdict has too few different pairs to decide
    scale: Scale
    conditions: str  # of the verdict

    def table(self) -> dict[str, Any]:
        sizes = {key: value for key, value in asdict(self).items() if key not in ("detectable", "scale", "conditions")}
        return sizes | {f"detectable_{self.scale.lead_key}": self.detectable}

    def text(self) -> str:
        sensitivity = f"it would have fewer than {FEW_PAIRS} different pairs, so it could detect no gain"
        if self.detectable is not None:
            gain = self.scale.amount(self.detectable)
            sensitivity = f"a gain of {gain} or more is detected at least four times in five"
        return (
            f"Games:   {self.games:,}: {self.tuning_games:,} for tuning in {counted(self.generations, 'generation')}, "
            f"{self.checkpoint_games:,} for checkpoints and {self.verdict_games:,} for the verdict\n"
            f"Time:    about {timedelta(seconds=round(self.seconds))} on {counted(self.workers, 'core')}, "
            f"judging by {self.sample_games:,} games played just now\n"
            f"Verdict: {self.conditions}; {sensitivity}\n"
            "This was a dry run. Nothing was written."
        )


def forecast(config: Config, workers: int | None) -> Forecast:
    warn_of_unused_settings(config)
    check_learnable(config)
    size, workers = config.optimizer.generation_games, min(worker_count(workers), worker_count(None))
    generations, checkpoints = 0, int(has_first_checkpoint(config))
    for budget in config.plan.history:
        planned, played = budget.games // size - generations, budget.end // size - generations
        chosen = checkpoint_generations(config, generations, planned)
        generations += played
        checkpoints += sum(generation <= generations for generation in chosen)
    verdicts, pair_games = len(config.plan.budgets), config.seating.pair_games
    tuning_games = generations * size
    checkpoint_games = pair_games * (checkpoints + verdicts * len(config.pool)) * config.verdict.checkpoint_pairs
    verdict_games = pair_games * verdicts * config.verdict.pairs

    candidates, pairings = _first_generation(config)
    tuning_sample, tuning_pace = _sample(config.plan.seed, config.tuning_arena, candidates, pairings)
    # Small gains are the hard ones to detect, so the opponent plays weights as near to it as these are to the start.
    opponent, start = config.opponent, config.start_player.weights
    shifted = (_shifted(opponent.weights, start, candidate.weights) for candidate in candidates)
    near = [opponent, *(config.player(weights, config.verdict_search) for weights in shifted)]
    pairings = np.array([(candidate, 0) for candidate in range(1, len(near))])
    verdict_sample, verdict_pace = _sample(config.plan.seed, config.measuring_arena, near, pairings)

    work = Work()
    work.add(tuning_sample)
    nodes_per_second = work.nodes / work.games / tuning_pace
    yardstick = yardstick_size(config.verdict, work.scaled_to(tuning_games), pair_games)
    yardstick_games = pair_games * verdicts * yardstick.pairs
    yardstick_nodes = yardstick_games * yardstick.nodes * work.plies / work.games
    seconds = (tuning_games + checkpoint_games) * tuning_pace + verdict_games * verdict_pace
    seconds += yardstick_nodes / nodes_per_second if yardstick_games and work.nodes else 0
    verdict_games += yardstick_games

    return Forecast(
        generations=generations,
        tuning_games=tuning_games,
        checkpoint_games=checkpoint_games,
        verdict_games=verdict_games,
        games=tuning_games + checkpoint_games + verdict_games,
        workers=workers,
        seconds=seconds / workers,
        sample_games=len(tuning_sample) + len(verdict_sample),
        detectable=detectable_lead(score_of(verdict_sample, config.seating), config.verdict.pairs),
        scale=config.scale,
        conditions=config.verdict_conditions,
    )


def detectable_lead(sample: BaseScore, pairs: int) -> float | None:
    """The smallest gain that a match of `pairs` detects, if they vary and repeat as those of the sample do."""
    different = pairs * sample.effective_pairs / (sample.pairs + sample.repeated_pairs)
    if different < FEW_PAIRS:
        return None
    errors = Z_95 + NormalDist().inv_cdf(POWER)
    if not isinstance(sample, Score):
        error_of_sample = (sample.lead.high - sample.lead.low) / (2 * Z_95)
        return errors * error_of_sample * math.sqrt(sample.effective_pairs / different)
    counts = np.add(sample.pentanomial, PRIOR_PAIRS)
    return elo_of(0.5 + errors * math.sqrt(moment((counts / counts.sum()).tolist(), 2) / different))


def _shifted(weights: Weights, start: Weights, end: Weights) -> Weights:
    """`weights`, changed by as much as `end` differs from `start`."""

    def shift(*parts: Sequence[int]) -> tuple[int, ...]:
        return tuple(own + after - before for own, before, after in zip_longest(*parts, fillvalue=0))

    entries = shift(*(array("q", one.entries) for one in (weights, start, end)))
    return Weights(
        shift(weights.terms, start.terms, end.terms),
        weights.noise + end.noise - start.noise,
        shift(weights.search, start.search, end.search),
        array("q", entries).tobytes(),
    )


def _first_generation(config: Config) -> tuple[list[Player], Integers]:
    """The players and the pairings with which tuning begins."""
    space, rng = config.space, np.random.default_rng(config.plan.seed)
    asked, _ = next(Tuning(config).generations(config.plan.games))
    if config.optimizer.learns:  # its one candidate is the start itself, against which every pair would be level
        return config.players(space.near_start(1, rng), space.tables.near_start(rng)), asked.pairings
    return config.players(asked.candidates, asked.tables), asked.pairings


@doing("timing some games")
def _sample(seed: int, arena: Arena, players: Sequence[Player], pairings: Integers) -> tuple[Games, float]:
    """Play a sample of these pairings, and return the scored games and the seconds that one game takes."""
    drawn = np.random.default_rng(seed).choice(pairings, SAMPLE_PAIRS)
    openings, pair_games = opening_seeds(seed, Stream.MATCH, 0, SAMPLE_PAIRS), arena.seating.pair_games
    games = schedule(seed, Stream.MATCH, 0, drawn, openings, paired=True, seating=arena.seating)
    arena.load()
    started, played, seconds = time.perf_counter(), 0, 0.0
    while played < len(games) and seconds < SAMPLE_SECONDS:
        batch = games[played : played + pair_games * (1 + played // (4 * pair_games))]
        arena.play(players, batch)
        played, seconds = played + len(batch), time.perf_counter() - started
    arena.close()
    return games[:played], seconds / played
