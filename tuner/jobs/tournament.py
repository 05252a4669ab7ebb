"""Round robins: every entrant plays every other, in pairs of games with the move order swapped."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from plytune.engines.driver.player import EngineChooser
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate
from plytune.engines.programs.faults import HIGHEST_MAX_PLY, Fault, Limits
from plytune.engines.search.endings import FORFEIT
from plytune.engines.search.searcher import NO_LIMITS
from plytune.engines.support.errors import InputError, check_range, log
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.entrants import digests_of_programs, load_entrants
from plytune.tuner.jobs.job import Job
from plytune.tuner.jobs.live_score import LiveScore
from plytune.tuner.jobs.match import book_plan, check_players
from plytune.tuner.play.matches import fresh_match, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import MAX_ENTRANTS, ContestRecord, pairings_of
from plytune.tuner.play.rounds import Played, ordered_pairs
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import read_round
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import Progress
from plytune.tuner.support.schedule import Stream

MAX_CONTEST_GAMES = 200_000  # a report holds them all in memory, and writes them out move by move
TOO_SLOW = (Fault.OVERTIME, Fault.HANG)


@dataclass(frozen=True)
class Schedule:
    """How many games each pairing of a round robin has, and where their seeds come from."""

    pairs: int  # for two built-in players
    outside_pairs: int  # for a pairing with an outside agent
    number: int = 0  # gives each round robin of a study its own seeds
    stream: int = Stream.ROUND_ROBIN

    def pairs_for(self, players: Sequence[NamedPlayer]) -> int:
        return self.outside_pairs if any(player.chooser.is_outside for player in players) else self.pairs


@dataclass(frozen=True)
class RoundRobin:
    """A round robin that is being planned."""

    config: Config
    entrants: Sequence[NamedPlayer]
    limits: Limits
    schedule: Schedule
    gauntlet: bool = False  # whether the first entrant alone meets the others
    title: str = ""
    is_rated: bool = True  # which a single game that is watched is not

    def __post_init__(self) -> None:
        if self.is_rated:
            self.config.seating.require_two("a tournament rates by Elo, which", "Use `plytune match`.")
            check_range("the number of entrants", len(self.entrants), 2, MAX_ENTRANTS)
        self.config.game.rules.start()  # raises for a game that cannot be followed move by move
        check_range("the number of pairs", self.schedule.pairs, 1, MAX_CONTEST_GAMES // 2)
        if self.games > MAX_CONTEST_GAMES:
            raise InputError(f"that makes {self.games:,} games, and the limit is {MAX_CONTEST_GAMES:,}. Lower --pairs.")

    @property
    def games(self) -> int:
        return 2 * sum(map(self.schedule.pairs_for, pairings_of(self.entrants, self.gauntlet)))

    @property
    def most_openings(self) -> int:
        """The most openings that one pairing needs."""
        pairings = pairings_of(self.entrants, self.gauntlet)
        opened = (players for players in pairings if all(player.chooser.takes_openings for player in players))
        return max(map(self.schedule.pairs_for, opened), default=0)

    @property
    def setting(self) -> str:
        return f"The game is {self.config.game.description()}, and the seed {self.config.plan.seed}."

    def record(self) -> ContestRecord:
        """Its record before any game, with the limits of its entrants. Their depths have a column of their own."""
        game, sentences = self.config.game, [self.setting]
        ours = [one for one in self.entrants if not one.chooser.is_outside]
        usual = [one for one in ours if not one.has_own_limit]
        if usual:
            sentences.append(f"Players with no limit of their own search{game.chooser.limit_text(usual[0].search)}.")
        limited = [one for one in ours if any(map(one.settings.get, NO_LIMITS))]
        sentences += [f"{one.name} plays{one.chooser.limit_text(one.search)}." for one in limited]
        outside = [one for one in self.entrants if one.chooser.is_outside]
        apart = [one for one in outside if one.settings not in ({}, {"time_ms": self.limits.time_ms})]
        if len(outside) > len(apart):
            sentences.append(f"Outside agents choose their own search, within {self.limits.time_ms:,} ms a move.")
        sentences += [f"{one.name} plays{EngineChooser(game.label).limit_text(one.search)}." for one in apart]
        depths = {one.name: None if one.chooser.is_outside else one.search.depth for one in self.entrants}
        rounds = len(pairings_of(self.entrants, self.gauntlet))
        return ContestRecord(game, depths, rounds, " ".join(sentences), self.gauntlet, self.title, asdict(self.limits))


def plan_tournament(
    config: Config,
    names: Sequence[str],
    pairs: int,
    gauntlet: bool,
    max_ply: int | None,
    time_ms: int,
    grace_ms: int,
    start_ms: int,
    is_rated: bool = True,
) -> RoundRobin:
    """Load and check the entrants. `max_ply` and the three times limit those that are outside agents."""
    usual = Limits(max_ply=min(config.search.depth, HIGHEST_MAX_PLY))
    limits = Limits(usual.max_ply if max_ply is None else max_ply, time_ms, grace_ms, start_ms)
    entrants = load_entrants(names, config, limits)
    contest = RoundRobin(config, entrants, limits, Schedule(pairs, pairs), gauntlet, is_rated=is_rated)
    check_players(config, entrants)
    if limits != usual and not any(entrant.chooser.is_outside for entrant in entrants):
        raise InputError(
            "--time, --grace, --start-time and --max-ply limit outside agents, and no entrant is one. "
            "Limit these players with --depth, or as in --set search.time_ms=100."
        )
    if limits.max_ply != usual.max_ply and not config.game.rules.protocol().has_max_ply:
        log.warning("Warning: --max-ply changes nothing, since the agents of this game are told no maxPly.")
    return contest


def begin_round_robins(kind: str, contests: Sequence[RoundRobin], out: Path | None, **more: object) -> Folder:
    """The folder in which these round robins are played. `more` is added to its job."""
    config, entrants = contests[0].config, [contest.entrants for contest in contests]
    job = {
        "kind": kind,
        "games": sum(contest.games for contest in contests),
        "contests": [contest.record().table() for contest in contests],
        "schedules": [asdict(contest.schedule) for contest in contests],
    }
    everyone = [player for players in entrants for player in players]
    job |= book_plan(config, everyone, max(contest.most_openings for contest in contests))
    config.inputs.programs |= digests_of_programs(everyone)
    return Folder.begun(out, config, job | more, entrants)


class Tournament(Job):
    stops_at_forfeits = False

    def __init__(self, folder: Folder, store: Store, config: Config, pool: GamePool, progress: Progress) -> None:
        super().__init__(folder, store, config, pool, progress)
        self.entrants = self.stored_entrants()
        config.inputs.programs |= digests_of_programs(player for players in self.entrants for player in players)
        self._warned: set[str | None] = set()  # the entrants whose first forfeit has been logged

    def play(self) -> Json:
        for entrants, contest, table in zip(self.entrants, self.plan["contests"], self.plan["schedules"], strict=True):
            activity = "gauntlet" if contest["gauntlet"] else "round robin"
            for pairing, players in enumerate(pairings_of(entrants, contest["gauntlet"])):
                self._play_pairing(players, Schedule(**table), pairing, activity)
        return {}

    def _play_pairing(self, players: Sequence[NamedPlayer], schedule: Schedule, pairing: int, activity: str) -> None:
        arena, seed, stream = self.config.measuring_arena, self.config.plan.seed, Stream(schedule.stream)
        number, pairs = schedule.number * MAX_ENTRANTS**2 + pairing, schedule.pairs_for(players)
        if all(player.chooser.takes_openings for player in players):
            games = fresh_match(arena, seed, number, pairs, stream=stream)
        else:  # then neither side gets one, or it would be a handicap
            arena, games = arena.without_openings(), match_schedule(seed, stream, number, np.ones(pairs, np.int64))
        names, live = [player.name for player in players], LiveScore(pairs)
        round_ = self.next_round(RoundKind.PAIRING, len(games))
        if round_.summary is None:
            self.store.begin_round(round_, names)

        def note() -> str | None:
            score = live.note()
            return score and f"{' against '.join(names)}: {score}"

        played = self.play_round(round_, arena, players, games, activity, note)
        if any(player.chooser.is_outside for player in players):
            played = self._warning_of_forfeits(played, round_, games)
        for pair in ordered_pairs(played, games):
            live.add(pair)
        if round_.summary is None:
            self.store.finish_round(round_, {"margins": self._final_margins(round_)})

    def _warning_of_forfeits(self, batches: Iterable[Played], round_: Round, games: Games) -> Iterator[Played]:
        for played in batches:
            for place in played.places[games["ending"][played.places] >= FORFEIT].tolist():
                game_id = round_.first_game + place
                (record,) = read_round(self.store, self.config, round_, game_id, game_id)
                if record.forfeited and record.loser not in self._warned:
                    self._warned.add(record.loser)
                    hint = ". If it is only slow, raise --time or lower its depth." if record.ending in TOO_SLOW else ""
                    log.warning("%s forfeits a game (%s): it %s%s", record.loser, record.ending, record.reason, hint)
            yield played

    def _final_margins(self, round_: Round) -> list[float]:
        """The referee's view of each game's last position. It is stored, because a report runs no user's rules."""
        game, rules = self.config.game, self.config.game.rules
        material = game.evaluation.scaled(game.defaults.referee_weights)
        row = material.row()
        unit = min(map(abs, filter(None, material.terms)), default=SCALE)  # a seed, a man or a pawn
        with rules.running():
            ends = (rules.read_log(played).end for played in self.store.logs(round_.first_game, round_.last_game))
            return [evaluate(position, row) / unit for position in ends]
