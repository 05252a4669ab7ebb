"""Every entrant against every other, in pairs of games with the move order swapped."""

import logging
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from threading import Event

import numpy as np

from plytune.engines.compiled_engine import new_engine
from plytune.engines.contestants.contestant import Fault, Limits
from plytune.engines.errors import InputError, check_range
from plytune.tuner.arena import Arena
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import Command, Entrant
from plytune.tuner.contests.live_game import LiveGame, Spectator
from plytune.tuner.contests.record import GameRecord, Pair
from plytune.tuner.logs import read_log
from plytune.tuner.match import fresh_match, match_schedule, seated
from plytune.tuner.progress import Progress, Status
from plytune.tuner.referee import outcome_of
from plytune.tuner.schedule import Games, Stream
from plytune.tuner.weights.players import Player
from plytune.tuner.workers.pool import Workers, worker_count

MAX_ENTRANTS = 64
MAX_CONTEST_GAMES = 200_000  # all are kept in memory, and written out move by move
TOO_SLOW = (Fault.OVERTIME, Fault.HANG)
log = logging.getLogger("plytune")


@dataclass(frozen=True)
class RoundRobin:
    config: Config
    entrants: Sequence[Entrant]
    limits: Limits
    pairs: int  # for each two of our players
    outside_pairs: int  # for each pairing with an outside agent
    workers: int | None = None  # by default a process for each core, but one game at a time against the clock
    number: int = 0  # tells apart the seeds of round robins that belong together

    def __post_init__(self) -> None:
        check_range("the number of entrants", len(self.entrants), 2, MAX_ENTRANTS)
        worker_count(self.workers)
        self.config.game.start()  # refuses a game that we cannot look into
        for pairs in (self.pairs, self.outside_pairs):
            check_range("the number of pairs", pairs, 1, MAX_CONTEST_GAMES // 2)
        if self.games > MAX_CONTEST_GAMES:
            raise InputError(f"that makes {self.games:,} games, and the limit is {MAX_CONTEST_GAMES:,}. Lower --pairs.")

    @property
    def games(self) -> int:
        own = comb(sum(isinstance(entrant.agent, Player) for entrant in self.entrants), 2)
        return 2 * (own * self.pairs + (comb(len(self.entrants), 2) - own) * self.outside_pairs)

    @property
    def conditions(self) -> str:
        """Those that the entrants' names do not tell."""
        config, agents = self.config, [entrant.agent for entrant in self.entrants]
        sentences = [config.setting]
        if any(isinstance(agent, Player) and agent.depth is None for agent in agents):
            sentences.append(f"Built-in players with no @DEPTH search{config.at(config.search)}.")
        if not all(isinstance(agent, Player) for agent in agents):
            sentences.append(f"Outside agents choose their own search, within {self.limits.time_ms:,} ms a move.")
        return " ".join(sentences)

    def play(self, pool: Workers) -> Generator[Pair, None, None]:
        """In an order that the workers do not change. Close the generator to stop every outside agent."""
        warned: set[str | None] = set()
        for place, two in enumerate(combinations(self.entrants, 2)):
            if all(isinstance(entrant.agent, Player) for entrant in two):
                yield from self._in_arena(two, place, pool)
            else:
                yield from self._live(two, place, warned)

    def play_watched(self, spectator: Spectator) -> GameRecord:
        """One game of the first two entrants, from the start position."""
        arena = replace(self._arena(self.entrants), opening_plies=0, book=None)
        self._load_search()
        row = match_schedule(self.config.plan.seed, Stream.MATCH, 0, np.zeros(1, np.int64))[0]
        return LiveGame(self.config, arena, self.limits, spectator).play(self.entrants, row, Event())

    def _in_arena(self, two: Sequence[Entrant], place: int, pool: Workers) -> Iterator[Pair]:
        config = self.config
        arena, weights = seated(config, *(entrant.agent for entrant in two if isinstance(entrant.agent, Player)))
        waiting: dict[int, GameRecord] = {}
        due = 0
        for batch in pool.play(arena, weights, self._schedule(arena, place, self.pairs)):
            for index, game_log in enumerate(batch.logs):
                row = batch.games[index]
                names = (two[row["swapped"]].name, two[1 - row["swapped"]].name)
                outcome = outcome_of(batch.games[index : index + 1])
                start, moves = read_log(config, config.game, game_log)
                record = GameRecord(names, moves, int(row["opening_plies"]), *outcome, start=start)
                waiting[batch.offset + index] = record
            while due in waiting and due + 1 in waiting:
                yield waiting.pop(due), waiting.pop(due + 1)
                due += 2

    def _live(self, two: Sequence[Entrant], place: int, warned: set[str | None]) -> Iterator[Pair]:
        """Games run on threads, so that Ctrl-C never lands between starting a process and taking charge of it."""
        arena, stop = self._arena(two), Event()
        games = self._schedule(arena, place, self.outside_pairs)
        self._load_search()

        def play_game(row: np.void) -> GameRecord:
            record = LiveGame(self.config, arena, self.limits).play(two, row, stop)
            if record.forfeited and record.loser not in warned:
                warned.add(record.loser)
                hint = ". If it is only slow, raise --time or lower its depth." * (record.ending in TOO_SLOW)
                log.warning("%s forfeits a game (%s): it %s%s", record.loser, record.ending, record.reason, hint)
            return record

        threads = ThreadPoolExecutor(self.workers or 1)
        try:
            records = threads.map(play_game, games)
            yield from zip(records, records, strict=True)
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)

    def _arena(self, two: Sequence[Entrant]) -> Arena:
        """A command cannot be told an opening. Nor does its opponent play one at random: that would be a handicap."""
        arena = Arena.for_measuring(self.config)
        from_start = any(isinstance(entrant.agent, Command) for entrant in two)
        return replace(arena, opening_plies=0, book=None) if from_start else arena

    def _schedule(self, arena: Arena, place: int, pairs: int) -> Games:
        return fresh_match(arena, self.config.plan.seed, self.number * MAX_ENTRANTS**2 + place, pairs)

    def _load_search(self) -> None:
        """Compile now, while no clock runs. Our own playing agents then find the search in the cache too."""
        new_engine(self.config.game, {}, self.config.search)


def play_round_robins(contests: Sequence[RoundRobin], played: Sequence[list[Pair]], progress: Progress) -> None:
    """Add each contest's pairs to its list in `played`, so that an interrupt does not lose those that are finished."""
    total, done = sum(contest.games for contest in contests), 0
    with Workers(worker_count(contests[0].workers)) as pool:
        for contest, pairs in zip(contests, played, strict=True):
            with closing(contest.play(pool)) as playing:
                for pair in playing:
                    pairs.append(pair)
                    done += len(pair)
                    progress(Status("round robin", done, total, done))
