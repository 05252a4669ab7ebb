"""Round robins: every entrant plays every other, in pairs of games with the move order swapped."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from plytune.engines.game.transcript import GameLog
from plytune.engines.programs.faults import Fault, Limits
from plytune.engines.support.errors import InputError, check_range, log
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import digests_of_programs
from plytune.tuner.contests.pairs import LiveScore, ordered_pairs, stored_notes
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.loop import Spectator
from plytune.tuner.play.matches import fresh_match, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import MAX_ENTRANTS, ContestRecord, GameRecord, Pair, pairing_number, pairings_of
from plytune.tuner.store.contest import ContestStore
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
    entrants: Sequence[NamedPlayer]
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
        self.arena.game.rules.start()  # raises for a game that cannot be followed move by move
        for pairs in (self.pairs, self.outside_pairs):
            check_range("the number of pairs", pairs, 1, MAX_CONTEST_GAMES // 2)
        if self.games > MAX_CONTEST_GAMES:
            raise InputError(f"that makes {self.games:,} games, and the limit is {MAX_CONTEST_GAMES:,}. Lower --pairs.")

    @property
    def games(self) -> int:
        pairings = pairings_of(self.entrants, self.gauntlet)
        return 2 * sum(
            self.outside_pairs if one.chooser.is_outside or other.chooser.is_outside else self.pairs
            for one, other in pairings
        )

    def table(self) -> dict[str, Any]:
        """Its part of a stored plan. The entrants are stored beside that."""
        sizes = {"pairs": self.pairs, "outside_pairs": self.outside_pairs, "number": self.number}
        return {"sizes": sizes, "stream": self.stream, "record": self.new_record().table()}

    @classmethod
    def from_table(
        cls, config: Config, table: Mapping[str, Any], entrants: Sequence[NamedPlayer], workers: int | None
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
        game, sentences = self.arena.game, [self.setting]
        if usual := [one for one in self.entrants if not (one.chooser.is_outside or one.has_own_limit)]:
            sentences.append(f"Players with no limit of their own search{game.chooser.limit_text(usual[0].search)}.")
        if any(entrant.chooser.is_outside for entrant in self.entrants):
            sentences.append(f"Outside agents choose their own search, within {self.limits.time_ms:,} ms a move.")
        depths = {
            entrant.name: None if entrant.chooser.is_outside else entrant.search.depth for entrant in self.entrants
        }
        return ContestRecord(game, depths, self.seed, self.limits, " ".join(sentences), self.gauntlet, self.title)

    def play(self, pool: GamePool, store: ContestStore | None = None) -> Generator[Pair, None, None]:
        """Yield the pairs of games in the order of the schedule."""
        warned: set[str | None] = set()
        for pairing, players in enumerate(pairings_of(self.entrants, self.gauntlet)):
            arena, number = self.arena, pairing_number(self.number, pairing)
            is_outside = any(player.chooser.is_outside for player in players)
            pairs = self.outside_pairs if is_outside else self.pairs
            if all(player.chooser.takes_openings for player in players):
                games = self._schedule(arena, pairing, pairs)
            else:  # then neither side gets one, or it would be a handicap
                arena = arena.without_openings()
                games = match_schedule(self.seed, self.stream, number, np.ones(pairs, np.int64))
            for pair, logs, _ in ordered_pairs(pool, arena, players, games, store, number):
                first, second = (self._record(players, pair[[at]], logs[at], is_outside) for at in (0, 1))
                for record in (first, second):
                    if is_outside and record.forfeited and record.loser not in warned:
                        warned.add(record.loser)
                        hint = (
                            ". If it is only slow, raise --time or lower its depth."
                            if record.ending in TOO_SLOW
                            else ""
                        )
                        log.warning(
                            "%s forfeits a game (%s): it %s%s", record.loser, record.ending, record.reason, hint
                        )
                yield first, second

    def play_watched(self, spectator: Spectator, store: ContestStore | None = None) -> GameRecord:
        """Play one game between the first two entrants, from the start position."""
        for entrant in self.entrants:
            entrant.chooser.prepare(entrant.search)
        game = match_schedule(self.seed, Stream.MATCH, 0, np.zeros(1, np.int64))[:1]
        with closing(self.arena.without_openings()) as arena:
            played = arena.play_live(self.entrants, game.view(np.recarray)[0], spectator)
        arena.referee.score(game)
        if store:
            store.add_games(0, np.zeros(1, np.int64), game, [played.moves], stored_notes(played), commit=True)
        return self._record(self.entrants, game, played, with_notes=True)

    def _record(self, players: Sequence[NamedPlayer], game: Games, played: GameLog, with_notes: bool) -> GameRecord:
        names, notes = [player.name for player in players], stored_notes(played) if with_notes else {}
        return GameRecord.from_row(self.arena.game, names, game, played, notes).with_moves(self.arena.game.rules)

    def _schedule(self, arena: Arena, pairing: int, pairs: int) -> Games:
        return fresh_match(arena, self.seed, pairing_number(self.number, pairing), pairs, stream=self.stream)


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
    with GamePool(contests[0].workers, stops_at_forfeits=False) as pool:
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
