"""A match between two players, for a fixed number of pairs or until a sequential test decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import lru_cache
from pathlib import Path
from typing import cast

import numpy as np

from plytune.engines.programs.faults import RESIGNATION, Limits
from plytune.engines.support.errors import check_range, log
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.entrants import digests_of_programs
from plytune.tuner.jobs.fair_test import FairTest, check_different
from plytune.tuner.jobs.job import Job
from plytune.tuner.jobs.live_score import LiveScore, live_score
from plytune.tuner.play.conditions import match_conditions, player_conditions
from plytune.tuner.play.matches import MAX_PAIRS, fresh_match, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import ContestRecord, distinct_names
from plytune.tuner.play.rounds import ordered_pairs, play_round
from plytune.tuner.play.scoring import CHECKED_FIGURES, score_of, verified_score
from plytune.tuner.stats.score import BaseScore, Score
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.support.games import GAME_ROW, Games
from plytune.tuner.support.progress import Progress, Status, silent
from plytune.tuner.support.schedule import Stream

USUAL_PAIRS, USUAL_CAP = 500, 20_000
PAIRS_PER_ROUND = 500  # a sequential test seldom reaches its cap, so it draws openings for this many at a time


def new_match(
    config: Config, players: Sequence[NamedPlayer], pairs: int | None, test: Sprt | None, out: Path | None
) -> Folder:
    """Check that a match can be played, and make its folder. With a `test`, `pairs` is its cap."""
    if pairs is None:
        pairs = USUAL_CAP if test else USUAL_PAIRS
    check_range("the number of pairs", pairs, 1, MAX_PAIRS)
    check_players(config, players)
    if test:
        config.seating.require_two("--sprt tests Elo, which", "Leave it out, and choose the number of --pairs.")
        check_different(players[0], players[1])
    book = book_plan(config, players, pairs)
    config.inputs.programs |= digests_of_programs(players)
    for player in players:
        if player.chooser.is_outside and player.search.time_ms == Limits().time_ms and not config.search.timed:
            log.info("%s has %s ms a move. To change that, add @time_ms=N.", player.name, f"{player.search.time_ms:,g}")
    return begin_match(config, players, match_plan(config, players, pairs, test) | book, out)


def book_plan(config: Config, players: Iterable[NamedPlayer], pairs: int) -> Json:
    """The key of a job that plays the whole book, which it does unless a player may have been tuned on one half.

    It warns if two players have more `pairs` to play than there are openings.
    """
    any_tuned = any(player.may_be_tuned and not player.has_own_chooser for player in players)
    (config if any_tuned else config.with_whole_book()).warn_if_few_openings(0, pairs)
    return {"whole_book": True} if config.openings and not any_tuned else {}


def check_players(config: Config, players: Sequence[NamedPlayer]) -> None:
    if not all(player.is_engine for player in players):
        config.game.check_ready()
    for player in players:
        player.check()


def match_plan(config: Config, players: Sequence[NamedPlayer], pairs: int, test: Sprt | None) -> Json:
    names = [player.name for player in players]
    own, other = (player.search for player in players)
    depths: dict[str, int | None] = dict(zip(distinct_names(names), (own.depth, other.depth), strict=True))
    return {
        "kind": "match",
        "games": config.seating.pair_games * pairs,
        "names": names,
        "pairs": pairs,
        "sprt": test and astuple(test),
        "stream": Stream.SEQUENTIAL_TEST if test else Stream.MATCH,
        "limit": config.game.chooser.limit_text(own) if own == other else "",
        "conditions": match_conditions(map(player_conditions, players)),
        "depths": [own.depth, other.depth],
        "clock": own.clock if own.clock == other.clock else "",
        "contests": [ContestRecord(config.game, depths, rounds=None).table()],
    }


def begin_match(config: Config, players: Sequence[NamedPlayer], plan: Json, out: Path | None) -> Folder:
    names = plan["contests"][0]["depths"]
    renamed = [replace(player, name=name) for player, name in zip(players, names, strict=True)]
    return Folder.begun(out, config, plan, [renamed])


class Match(Job):
    round_kind = RoundKind.PAIRING

    def __init__(self, folder: Folder, store: Store, config: Config, pool: GamePool, progress: Progress) -> None:
        super().__init__(folder, store, config, pool, progress)
        (self.players,) = self.stored_entrants()
        config.inputs.programs |= digests_of_programs(self.players)
        self._test = Sprt(*self.plan["sprt"]) if self.plan["sprt"] else None
        self._pairs: list[Games] = []  # that have been played, in order

    def change_budget(self, games: int) -> None:
        """Raise the cap of a sequential test, which stays valid however long it goes on."""
        if not self._test:
            super().change_budget(games)
        check_range("--games, the test's new cap,", games, self.plan["games"], 2 * MAX_PAIRS)
        self.total = games // 2 * 2
        self.plan |= {"pairs": games // 2, "games": self.total}
        self.store.set_metadata({"job": self.plan, "result": None})

    def play(self) -> Json:
        self.pool.start(self.config.game)
        score: BaseScore
        if self._test:
            score = self._play_until_decided(self._test)
        else:
            live = live_score(self.config.seating, self.plan["pairs"])
            self._pairs = list(self._play_pairs(self._schedule(), "match", live))
            score = self._verified_score(self.pool)
        return {name: getattr(score, name) for name in CHECKED_FIGURES}

    def _schedule(self) -> Games:
        return fresh_match(self.config.measuring_arena, self.config.plan.seed, 0, self.plan["pairs"])

    def _play_pairs(self, games: Games, activity: str, live: LiveScore) -> Iterator[Games]:
        round_ = self.next_round(self.round_kind, len(games))
        self.store.begin_round(round_, [player.name for player in self.players])
        played = self.play_round(round_, self.config.measuring_arena, self.players, games, activity, live.note)
        for pair in ordered_pairs(played, games, self.config.seating.pair_games):
            live.add(pair)
            yield pair
        self.store.finish_round(round_, {})

    def _play_until_decided(self, test: Sprt) -> Score:
        fair_test = FairTest(self.players, self._is_resigned)
        try:
            # Checking for hidden repeats plays games while the test's own are still out, so it has a pool of its own.
            with GamePool(1) as checking:
                score_after = lru_cache(maxsize=1)(lambda pairs: cast(Score, self._verified_score(checking)))
                test.follow(self._half_points(fair_test), lambda: score_after(len(self._pairs)).effective_counts)
                fair_test.check_games_differ()
                score: Score = score_after(len(self._pairs))
        except KeyboardInterrupt:
            if not self._pairs:
                raise
            so_far = cast(Score, score_of(self._games()))
            figures = f"{so_far.estimate}; {test.text(so_far.effective_counts)}"
            raise KeyboardInterrupt(f"After {counted(so_far.pairs, 'pair')}: {figures}") from None
        self.store.cut(2 * len(self._pairs), {})  # how many games ended after the decision depends on the workers
        return score

    def _is_resigned(self, game_id: int) -> bool:
        return self.store.logs(game_id, game_id)[0].notes.ending == RESIGNATION

    def _half_points(self, fair_test: FairTest) -> Iterator[int]:
        """The player's half points in each pair of a sequential test, up to its cap."""
        arena, seed, cap = self.config.measuring_arena, self.config.plan.seed, self.plan["pairs"]
        live, used_openings = LiveScore(cap, self._test), set[int]()
        for number, first in enumerate(range(0, cap, PAIRS_PER_ROUND)):
            pairs = min(PAIRS_PER_ROUND, cap - first)
            games = fresh_match(arena, seed, number, pairs, used_openings, Stream(self.plan["stream"]))
            for pair in self._play_pairs(games, "sequential test", live):
                fair_test.add(pair)
                self._pairs.append(pair)
                yield int(pair["winner"].sum()) + 2

    def _games(self) -> Games:
        return np.concatenate(self._pairs, dtype=GAME_ROW)  # or NumPy compares the fields of every pair

    def _verified_score(self, pool: GamePool) -> BaseScore:
        games = self._games()
        return verified_score(games, self.config.measuring_arena, self.players, self.config.space, pool)


class FitVerdict(Match):
    """The match of fitted weights against the verdict's opponent, from openings that the data does not have."""

    round_kind = RoundKind.VERDICT

    def stored_entrants(self) -> list[list[NamedPlayer]]:
        if not self.plan["pairs"]:
            return [[]]
        return [[player.under(self.config.verdict_search) for player in super().stored_entrants()[0]]]

    def play(self) -> Json:
        return super().play() if self.plan["pairs"] else {}

    def _schedule(self) -> Games:
        if "openings" not in self.plan:
            return super()._schedule()
        return match_schedule(
            self.config.plan.seed, Stream.VERDICT, 0, np.array(self.plan["openings"], np.int64), self.config.seating
        )


def play_match(
    config: Config, players: Sequence[NamedPlayer], pairs: int, workers: int | str, progress: Progress = silent
) -> BaseScore:
    """A player's score against its opponent, in a match that is not stored."""
    arena, done = config.measuring_arena, 0
    with GamePool(workers) as pool:
        pool.start(config.game)
        games = fresh_match(arena, config.plan.seed, 0, pairs)
        for played in play_round(pool, arena, players, games):
            done += len(played.places)
            progress(Status("match", done, len(games), done))
        return verified_score(games, arena, players, config.space, pool)
