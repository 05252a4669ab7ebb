"""The games of a match: pairs from openings that are kept apart from those of tuning."""

from functools import lru_cache

import numpy as np

from plytune.engines.support.errors import log
from plytune.engines.support.wording import counted
from plytune.tuner.play.arena import Arena
from plytune.tuner.stats.elo import FEW_PAIRS
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule
from plytune.tuner.support.seating import TWO, Seating

MAX_PAIRS = 500_000
ENOUGH_OPENINGS = 0.5  # for each pair
OPENING_DRAWS = 4  # seeds tried for each opening wanted, before one is used again


def fresh_openings(arena: Arena, seed: int, stream: Stream, number: int, count: int, used: set[int]) -> Integers:
    """Seeds of openings that differ from each other and from the `used` positions, to which they are added.

    A game with too few openings gets some twice.
    """
    if arena.book and not arena.book.tuning:
        return _in_turn(len(arena.book), seed, stream, number, count, used)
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
    if len(fresh) < ENOUGH_OPENINGS * count and not arena.book:
        _warn_of_few_openings(arena.game.label, arena.opening_plies, seed)
    return np.concatenate([np.array(fresh, np.int64), seeds[: count - len(fresh)]])


def _in_turn(size: int, seed: int, stream: Stream, number: int, count: int, used: set[int]) -> Integers:
    """Seeds for a whole book, shuffled. No opening comes again until all have come. `used` has their places in it."""
    order = np.argsort(opening_seeds(seed, stream, number, size)).tolist()
    places: list[int] = []
    while len(places) < count:
        if len(used) == size:
            used.clear()
        fresh = [place for place in order if place not in used][: count - len(places)]
        used.update(fresh)
        places += fresh
    # A seed also rolls the dice, so it keeps all the chance that does not choose its opening.
    laps = opening_seeds(seed, stream, number, count) // (4 * size)
    return 2 * (laps * size + np.array(places, np.int64)) + 1


@lru_cache(maxsize=1)  # once for each run or match
def _warn_of_few_openings(game: str, plies: int, seed: int) -> None:
    problem = f"There are too few different openings of {counted(plies, 'ply', 'plies')} in {game} for so many pairs"
    if not plies:
        problem = "Every pair begins at the start position, an opening that tuning and the verdict share"
    log.warning(
        "%s. Pairs that share an opening count for less, and a verdict needs %s openings. "
        "Raise verdict.opening_plies, or outside a run match.opening_plies.",
        problem,
        FEW_PAIRS,
    )


def match_schedule(seed: int, stream: Stream, number: int, openings: Integers, seating: Seating = TWO) -> Games:
    """Schedule a pair of games from each opening, between candidates 0 and 1."""
    return schedule(seed, stream, number, np.tile([0, 1], (len(openings), 1)), openings, paired=True, seating=seating)


def fresh_match(
    arena: Arena, seed: int, number: int, pairs: int, used: set[int] | None = None, stream: Stream = Stream.MATCH
) -> Games:
    """The games of a match outside any run. Each `stream`, and each `number` in it, has openings of its own."""
    openings = fresh_openings(arena, seed, stream, number, pairs, set() if used is None else used)
    return match_schedule(seed, stream, number, openings, arena.seating)
