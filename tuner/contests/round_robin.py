"""Round robins: every entrant plays every other, in pairs of games with the move order swapped."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np

from plytune.engines.base.transcript import GameLog
from plytune.engines.core.errors import InputError, check_range, log
from plytune.engines.programs.faults import Fault, Forfeit, Limits
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import digests_of_programs
from plytune.tuner.contests.pairs import LiveScore, ordered_pairs, stored_games
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.loop import Spectator
from plytune.tuner.play.matches import fresh_match, match_schedule, weights_of
from plytune.tuner.play.player import Player, Seat
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import (
    MAX_ENTRANTS,
    RESIGNATION,
    ContestRecord,
    GameRecord,
    Pair,
    pairing_number,
    pairings_of,
)
from plytune.tuner.store.contest import ContestStore, Notes
from plytune.tuner.support.files import printable
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.support.schedule import Stream
from plytune.tuner.workers.pool import worker_count

MAX_CONTEST_GAMES = 200_000  # all are kept in memory, and written out move by move
TOO_SLOW = (Fault.OVERTIME, Fault.HANG)


@dataclass(frozen=True)
class RoundRobin:
    arena: Arena
    seed: int
    entrants: Sequence[Player]
    limits: Limits
    pairs: int  # for each pairing of two built-in players
    outside_pairs: int  # for each pairing with an outside agent
    workers: int | None = None  # by default one for each core, but games with a time limit run one at a time
    number: int = 0  # gives each round robin of a study its own seeds
    gauntlet: bool = False  # whether the first entrant alone meets the others
    title: str = ""
    stream: Stream = Stream.ROUND_ROBIN

    def __post_init__(self) -> None:
        check_range("the number of entrants", len(self.entrants), 2, MAX_ENTRANTS)
        worker_count(self.workers)
        self.arena.game.rules().start()  # raises for a game that cannot be followed move by move
        for pairs in (self.pairs, self.outside_pairs):
            check_range("the number of pairs", pairs, 1, MAX_CONTEST_GAMES // 2)
        if self.games > MAX_CONTEST_GAMES:
            raise InputError(f"that makes {self.games:,} games, and the limit is {MAX_CONTEST_GAMES:,}. Lower --pairs.")

    @property
    def games(self) -> int:
        pairings = pairings_of(self.entrants, self.gauntlet)
        return 2 * sum(self.outside_pairs if one.program or other.program else self.pairs for one, other in pairings)

    def table(self) -> dict[str, Any]:
        """Its part of a stored plan. The entrants are stored beside that."""
        sizes = {"pairs": self.pairs, "outside_pairs": self.outside_pairs, "number": self.number}
        return {"sizes": sizes, "stream": self.stream, "record": self.new_record().table()}

    @classmethod
    def from_table(
        cls, config: Config, table: Mapping[str, Any], entrants: Sequence[Player], workers: int | None
    ) -> "RoundRobin":
        record = ContestRecord.from_table(config.game, table["record"])
        shown: dict[str, Any] = {"gauntlet": record.gauntlet, "title": record.title}
        shown["stream"] = Stream(table.get("stream", Stream.MATCH))
        return cls(
            config.measuring_arena, record.seed, entrants, record.limits, workers=workers, **table["sizes"], **shown
        )

    @property
    def setting(self) -> str:
        return f"The game is {self.arena.game.description()}, and the seed {self.seed}."

    def new_record(self) -> ContestRecord:
        """An empty record, with a description of the conditions that the entrants' names do not show."""
        game, search, sentences = self.arena.game, self.arena.player_search, [self.setting]
        if any(not (entrant.program or entrant.has_own_limit) for entrant in self.entrants):
            sentences.append(f"Players with no limit of their own search{game.limit_text(search)}.")
        if any(entrant.program for entrant in self.entrants):
            sentences.append(f"Outside agents choose their own search, within {self.limits.time_ms:,} ms a move.")
        depths = {entrant.name: None if entrant.program else entrant.search(search).depth for entrant in self.entrants}
        return ContestRecord(game, depths, self.seed, self.limits, " ".join(sentences), self.gauntlet, self.title)

    def play(self, pool: GamePool, store: ContestStore | None = None) -> Generator[Pair, None, None]:
        """Yield the pairs of games in the order of the schedule. Close the generator to stop every outside agent."""
        warned: set[str | None] = set()
        for pairing, players in enumerate(pairings_of(self.entrants, self.gauntlet)):
            if any(entrant.program for entrant in players):
                yield from self._on_threads(players, pairing, store, warned)
            else:
                yield from self._on_workers(players, pairing, store, pool)

    def play_watched(self, spectator: Spectator, store: ContestStore | None = None) -> GameRecord:
        """Play one game between the first two entrants, from the start position."""
        self._compile_search()
        game = match_schedule(self.seed, Stream.MATCH, 0, np.zeros(1, np.int64))[:1]
        with closing(replace(self.arena.between(*self.entrants), opening_plies=0, book=None)) as arena:
            data, notes = self._played(arena, self.entrants, game, Event(), spectator)
        if store:
            store.add_games(0, np.zeros(1, np.int64), game, [data], notes, commit=True)
        return self._record(arena, self.entrants, game, data, notes)

    def _played(
        self, arena: Arena, players: Sequence[Player], game: Games, stop: Event, spectator: Spectator | None = None
    ) -> tuple[bytes, Notes]:
        live, data = arena.play_live(players, game.view(np.recarray)[0], Seat(limits=self.limits, stop=stop), spectator)
        arena.referee.score(game)
        notes: Notes = {"false_claims": live.false_claims, "introductions": live.introductions}
        if live.loss:
            ending = live.loss.fault.value if isinstance(live.loss, Forfeit) else RESIGNATION
            notes |= {"ending": ending, "reason": printable(str(live.loss))}
        return data, notes | {"from_book": bool(arena.book)}

    def _record(self, arena: Arena, players: Sequence[Player], game: Games, data: bytes, notes: Notes) -> GameRecord:
        names, stored = [player.name for player in players], GameLog(data, bool(arena.book))
        return GameRecord.from_row(arena.game, names, game, stored, notes).with_moves(arena.game.rules())

    def _on_workers(
        self, players: Sequence[Player], pairing: int, store: ContestStore | None, pool: GamePool
    ) -> Iterator[Pair]:
        arena, number = self.arena.between(*players), pairing_number(self.number, pairing)
        games = self._schedule(arena, pairing, self.pairs)
        for pair, (first, second), _ in ordered_pairs(pool, arena, weights_of(*players), games, store, number):
            yield self._record(arena, players, pair[:1], first, {}), self._record(arena, players, pair[1:], second, {})

    def _on_threads(
        self, players: Sequence[Player], pairing: int, store: ContestStore | None, warned: set[str | None]
    ) -> Iterator[Pair]:
        """Play a pairing on threads, so that Ctrl-C cannot land between starting a process and tracking it."""
        arena, stop, number = self.arena.between(*players), Event(), pairing_number(self.number, pairing)
        if arena.game.protocol().takes_openings:
            games = self._schedule(arena, pairing, self.outside_pairs)
        else:  # then neither side gets one, or it would be a handicap
            arena = replace(arena, opening_plies=0, book=None)
            games = match_schedule(self.seed, self.stream, number, np.ones(self.outside_pairs, np.int64))
        stored = stored_games(store, number, games)
        known = dict(zip(stored.places.tolist(), zip(stored.logs, stored.notes, strict=True), strict=True))
        self._compile_search()

        def play_game(place: int) -> tuple[bytes, Notes]:
            return known.get(place) or self._played(arena, players, games[place : place + 1], stop)

        def records(outcomes: Iterator[tuple[bytes, Notes]]) -> Iterator[GameRecord]:
            for place, (data, notes) in enumerate(outcomes):
                game = games[place : place + 1]
                if store and place not in known:
                    store.add_games(number, np.array([place]), game, [data], notes, commit=True)
                record = self._record(arena, players, game, data, notes)
                if record.forfeited and record.loser not in warned:
                    warned.add(record.loser)
                    hint = ". If it is only slow, raise --time or lower its depth." * (record.ending in TOO_SLOW)
                    log.warning("%s forfeits a game (%s): it %s%s", record.loser, record.ending, record.reason, hint)
                yield record

        threads = ThreadPoolExecutor(self.workers or 1)
        try:
            each = records(threads.map(play_game, range(len(games))))
            yield from zip(each, each, strict=True)
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)

    def _schedule(self, arena: Arena, pairing: int, pairs: int) -> Games:
        return fresh_match(arena, self.seed, pairing_number(self.number, pairing), pairs, stream=self.stream)

    def _compile_search(self) -> None:
        """Compile the search before an outside agent's clock starts. Our own agents then find it in the cache too."""
        if any(entrant.program for entrant in self.entrants):
            self.arena.game.rules().new_engine({}, self.arena.player_search)


def stored_plan(kind: str, contests: Sequence[RoundRobin], **more: object) -> tuple[dict[str, Any], list[Any]]:
    """The plan and the players that a store needs, to play these round robins and to show them."""
    plan: dict[str, Any] = {
        "kind": kind,
        "games": sum(one.games for one in contests),
        "round_robins": [one.table() for one in contests],
    }
    if submissions := digests_of_programs(entrant for contest in contests for entrant in contest.entrants):
        plan["submissions"] = submissions
    return plan | more, [[entrant.table() for entrant in contest.entrants] for contest in contests]


def play_round_robins(
    contests: Sequence[RoundRobin],
    records: Sequence[ContestRecord],
    progress: Progress,
    store: ContestStore | None = None,
) -> None:
    """Play the contests, adding each pair to its record as it finishes."""
    total, done, stored = sum(contest.games for contest in contests), 0, store.game_count() if store else 0
    # An entrant that keeps failing loses its own games, and the others play on.
    with GamePool(worker_count(contests[0].workers), stops_at_forfeits=False) as pool:
        for contest, record in zip(contests, records, strict=True):
            with closing(contest.play(pool, store)) as playing:
                for first, second in playing:
                    if not record.pairs or record.pairs[-1][0].names != first.names:
                        live = LiveScore()
                    if store:
                        store.check_in_place()
                    record.pairs.append((first, second))
                    live.add(first.result - second.result, first.forfeited + second.forfeited)
                    done += 2
                    note = f"{' against '.join(first.names)}: {live.note()}"
                    progress(
                        Status(
                            "gauntlet" if contest.gauntlet else "round robin",
                            done,
                            total,
                            max(0, done - stored),
                            note=note,
                        )
                    )
