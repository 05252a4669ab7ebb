"""A match between two players, for a fixed number of pairs or until a sequential test decides."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import lru_cache
from typing import Any

import numpy as np

from plytune.engines.support.errors import check_range
from plytune.tuner.config.model import Config
from plytune.tuner.contests.fair_test import FairTest, check_different
from plytune.tuner.contests.pairs import LiveScore, ordered_pairs
from plytune.tuner.play.matches import MAX_PAIRS, fresh_match, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.scoring import score_of, verified_score
from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.contest import ContestStore
from plytune.tuner.support.games import Games
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.progress import Progress, Status, silent
from plytune.tuner.support.schedule import Stream

PAIRS_PER_SCHEDULE = 500  # a sequential test seldom reaches its cap, so it draws openings for this many at a time


def match_plan(config: Config, players: Sequence[NamedPlayer], pairs: int, test: Sprt | None) -> dict[str, Any]:
    """Check that the match can be played, and describe it for its store. With a `test`, `pairs` is its cap."""
    check_range("the number of pairs", pairs, 1, MAX_PAIRS)
    check_players(config, players)
    if test:
        check_different(players[0], players[1])
    config.warn_if_few_openings(0, pairs)
    own, other = (player.search for player in players)
    return {
        "kind": "match",
        "games": 2 * pairs,
        "names": [player.name for player in players],
        "pairs": pairs,
        "sprt": test and astuple(test),
        "stream": Stream.SEQUENTIAL_TEST if test else Stream.MATCH,
        "limit": config.game.chooser.limit_text(own) if own == other else "",
        "depths": [own.depth, other.depth],
        "clock": own.clock if own.clock == other.clock else "",
    }


def check_players(config: Config, players: Sequence[NamedPlayer]) -> None:
    if not all(player.is_engine for player in players):
        config.game.check_ready()
    for player in players:
        player.check()


def play_match(
    config: Config,
    players: Sequence[NamedPlayer],
    pairs: int,
    workers: int | str,
    progress: Progress = silent,
    store: ContestStore | None = None,
    openings: Sequence[int] = (),
) -> Score:
    """The first player's score against the second, over a fixed number of pairs. `openings` may give their seeds."""
    check_range("the number of pairs", pairs, 1, MAX_PAIRS)
    arena, live, played = config.measuring_arena, LiveScore(), 0
    with GamePool(workers) as pool:
        pool.start(config.game)
        if openings:
            games = match_schedule(config.plan.seed, Stream.VERDICT, 0, np.array(openings, np.int64))
        else:
            games = fresh_match(config.measuring_arena, config.plan.seed, 0, pairs)
        for done, (pair, _, is_new) in enumerate(ordered_pairs(pool, arena, players, games, store), 1):
            live.add_pair(pair)
            played += 2 * is_new
            if is_new:
                progress(Status("match", 2 * done, len(games), played, note=live.note(afresh=done == pairs)))
        return _verified_score(config, players, games, pool)


def play_until_decided(
    config: Config,
    players: Sequence[NamedPlayer],
    test: Sprt,
    cap: int,
    workers: int | str,
    progress: Progress,
    store: ContestStore | None = None,
    stream: Stream = Stream.SEQUENTIAL_TEST,
) -> Score:
    """The first player's score against the second, once the test decides or `cap` pairs are played.

    The test sees the pairs in the order of the schedule, so workers and batches cannot change where it stops.
    """
    check_range("the number of pairs", cap, 1, MAX_PAIRS)
    arena, live = config.measuring_arena, LiveScore(test)
    played: list[Games] = []
    fair_test = FairTest(players)

    def pair_scores(pool: GamePool) -> Iterator[int]:
        used_openings, new = set[int](), 0
        pool.start(config.game)
        for number, first in enumerate(range(0, cap, PAIRS_PER_SCHEDULE)):
            pairs = min(PAIRS_PER_SCHEDULE, cap - first)
            games = fresh_match(arena, config.plan.seed, number, pairs, used_openings, stream)
            for pair, _, is_new in ordered_pairs(pool, arena, players, games, store, number):
                fair_test.add(pair)
                played.append(pair)
                new += 2 * is_new
                live.add_pair(pair)
                yield int(pair["winner"].sum()) + 2
                if is_new:
                    progress(Status("sequential test", 2 * len(played), 2 * cap, new, note=live.note()))

    @lru_cache(maxsize=1)
    def score_after(pairs: int, pool: GamePool) -> Score:
        return _verified_score(config, players, np.array(played[:pairs]).ravel(), pool)

    try:
        # Checking for hidden repeats plays games while the test's own are still out, so it has a pool of its own.
        with GamePool(workers) as pool, GamePool(1) as checking:
            test.follow(pair_scores(pool), lambda: score_after(len(played), checking).effective_counts)
            fair_test.check_games_differ()
            return score_after(len(played), checking)
    except KeyboardInterrupt:
        if not played:
            raise
        score = score_of(np.array(played).ravel())
        so_far = f"{score.estimate}; {test.text(score.effective_counts)}"
        raise KeyboardInterrupt(f"After {counted(score.pairs, 'pair')}: {so_far}") from None


def _verified_score(config: Config, players: Sequence[NamedPlayer], games: Games, pool: GamePool) -> Score:
    return verified_score(games, config.measuring_arena, players, config.space, pool)
