"""Measuring one player against another, in pairs of games from openings that tuning never meets."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from plytune.engines.errors import check_range
from plytune.tuner.arena import Arena
from plytune.tuner.config.model import MAX_PAIRS, Config
from plytune.tuner.progress import Progress, Status, silent
from plytune.tuner.referee import count_outcomes
from plytune.tuner.schedule import Games, Integers, Stream, opening_seeds, schedule
from plytune.tuner.stats.elo import SCORES
from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import LLR_LIMIT, Sprt
from plytune.tuner.weights.players import Player
from plytune.tuner.words import counted
from plytune.tuner.workers.pool import Where, Workers

ENOUGH_OPENINGS = 0.5  # for each pair
OPENING_DRAWS = 4  # seeds tried for each opening wanted, before one is used again
PAIRS_IN_A_LEG = 500  # a sequential test finds its openings a leg at a time, since it seldom reaches its cap
PAIRS_BETWEEN_REPORTS = 100
log = logging.getLogger("plytune")


def fresh_openings(arena: Arena, seed: int, stream: Stream, number: int, count: int, used: set[int]) -> Integers:
    """Seeds of openings that differ from each other and from the `used` positions, to which they are added.

    A game with too few openings gets some twice.
    """
    seeds = opening_seeds(seed, stream, number, OPENING_DRAWS * count)
    fresh: list[int] = []
    tried = 0
    while len(fresh) < count and tried < len(seeds):
        trial = seeds[tried : tried + count - len(fresh)]
        tried += len(trial)
        for opening, key in zip(trial.tolist(), arena.opening_keys(trial).tolist(), strict=True):
            if key not in used:
                used.add(key)
                fresh.append(opening)
    if len(fresh) < ENOUGH_OPENINGS * count and arena.opening_plies and not arena.book:
        _warn_of_few_openings(arena.game.label, arena.opening_plies, seed)
    return np.concatenate([np.array(fresh, np.int64), seeds[: count - len(fresh)]])


@lru_cache(maxsize=1)  # once for each run or match
def _warn_of_few_openings(game: str, plies: int, seed: int) -> None:
    log.warning(
        "There are too few different openings of %s in %s for so many pairs. Openings will repeat, and the Elo "
        "interval holds only for these. Raise verdict.opening_plies.",
        counted(plies, "ply", "plies"),
        game,
    )


def match_schedule(seed: int, stream: Stream, number: int, openings: Integers) -> Games:
    """Candidate 0 against candidate 1."""
    return schedule(seed, stream, number, np.tile([0, 1], (len(openings), 1)), openings, paired=True)


def fresh_match(arena: Arena, seed: int, number: int, pairs: int, used: set[int] | None = None) -> Games:
    """The games of a match outside any run. Each `number` has openings of its own."""
    openings = fresh_openings(arena, seed, Stream.MATCH, number, pairs, set() if used is None else used)
    return match_schedule(seed, Stream.MATCH, number, openings)


def score_of(games: Games) -> Score:
    """A pair that repeats an earlier one move for move tells nothing new, and is left out."""
    pairs = games.reshape(-1, 2)
    _, first_seen = np.unique(pairs["fingerprint"], axis=0, return_index=True)
    different = pairs[first_seen]
    pentanomial = np.bincount(different["winner"].sum(axis=1) + 2, minlength=5).tolist()
    return Score(pentanomial, count_outcomes(different.ravel()), repeated_pairs=len(pairs) - len(different))


def play_match(
    config: Config, player: Player, opponent: Player, pairs: int, workers: Where, progress: Progress = silent
) -> Score:
    check_range("the number of pairs", pairs, 1, MAX_PAIRS)
    arena, weights = seated(config, player, opponent)
    games = fresh_match(arena, config.plan.seed, 0, pairs)
    with Workers(workers) as pool:
        for played in pool.fill(arena, weights, games):
            progress(Status("match", played, len(games), played))
    return score_of(games)


def play_until_decided(
    config: Config, player: Player, opponent: Player, test: Sprt, cap: int, workers: Where, progress: Progress = silent
) -> Score:
    """The test sees the pairs in the order of the schedule, so workers and batches cannot change where it stops."""
    check_range("the number of pairs", cap, 1, MAX_PAIRS)
    played: list[Games] = []

    def so_far() -> Score:
        return score_of(np.array(played).ravel())

    def different_scores(pool: Workers) -> Iterator[int]:
        seen, counts, activity = set(), [0] * len(SCORES), "sequential test"
        for pair in _pairs_in_order(config, *seated(config, player, opponent), cap, pool):
            played.append(pair)
            if (moves := tuple(pair["fingerprint"].tolist())) not in seen:
                seen.add(moves)
                counts[half_points := int(pair["winner"].sum()) + 2] += 1
                yield half_points
            if len(played) % PAIRS_BETWEEN_REPORTS == 0:
                activity = f"LLR {test.llr_logistic(counts):+.2f} of ±{LLR_LIMIT:.2f}"
            progress(Status(activity, 2 * len(played), 2 * cap, 2 * len(played)))

    try:
        with Workers(workers) as pool:
            test.follow(different_scores(pool))
    except KeyboardInterrupt:
        if not played:
            raise
        score = so_far()
        standing = f"{score.estimate}; {test.text(score.pentanomial)}"
        raise KeyboardInterrupt(f"After {counted(score.pairs, 'pair')}: {standing}") from None
    return so_far()


def seated(config: Config, player: Player, opponent: Player) -> tuple[Arena, Integers]:
    arena = replace(
        Arena.for_measuring(config),
        player_search=player.search(config.search),
        opponent_search=opponent.search(config.search),
    )
    return arena, np.array([config.game.scaled(player.weights), config.game.scaled(opponent.weights)])


def _pairs_in_order(config: Config, arena: Arena, weights: Integers, pairs: int, pool: Workers) -> Iterator[Games]:
    """Each scored pair, as soon as it and all before it are played."""
    seed, used = config.plan.seed, set[int]()
    for leg, first in enumerate(range(0, pairs, PAIRS_IN_A_LEG)):
        games = fresh_match(arena, seed, leg, min(PAIRS_IN_A_LEG, pairs - first), used)
        finished, given = np.zeros(len(games), bool), 0
        for batch in pool.play(arena, weights, games):
            places = slice(batch.offset, batch.offset + len(batch.games))
            games[places], finished[places] = batch.games, True
            while given < len(games) and finished[given : given + 2].all():
                yield games[given : given + 2]
                given += 2
