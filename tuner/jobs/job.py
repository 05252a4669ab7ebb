"""What all jobs share. A job plays rounds of games into its store, in an order that its settings fix.

A stored game is never played again. So to resume a job is simply to play it from its beginning.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.programs.faults import Limits
from plytune.engines.support.errors import InputError
from plytune.tuner.config.model import Config
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool, TooManyForfeits
from plytune.tuner.play.rounds import Played, play_round
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.game_files import GrowingTranscripts, write_game_log, write_log
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.signatures import change_since
from plytune.tuner.store.store import Store
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.support.stopping import PermanentFailure

SLOW_GAME_SECONDS = 0.02  # from here on, each game that measures is worth a wait for the disk


class ReplayError(PermanentFailure):
    """This plytune would not play the games that a folder has stored."""


class Job(ABC):
    stops_at_forfeits: ClassVar[bool] = True  # or else a player that keeps failing just loses its games

    def __init__(self, folder: Folder, store: Store, config: Config, pool: GamePool, progress: Progress) -> None:
        """Loads all that the job needs, which adds its files and programs to the config's inputs."""
        self.folder, self.store, self.config, self.pool, self.progress = folder, store, config, pool, progress
        self.plan = store.job
        if self.plan.get("whole_book"):
            self.config = config.with_whole_book()
        self.total: int = self.plan.get("games", 0)  # of games, as far as that is known
        self.done = 0
        self.played = 0  # of the games that are done, those that were not in the store
        self.rounds: Counter[RoundKind] = Counter()
        self.transcripts: GrowingTranscripts | None = None  # if its games are to be written as they end
        self._last_game = 0  # of the rounds so far

    @abstractmethod
    def play(self) -> Json:
        """Play what is left, and return what a report needs beside the games."""

    def change_budget(self, games: int) -> None:
        raise InputError(
            f"--games extends only a tuning run or a sequential test, and {self.folder.path} holds neither"
        )

    @classmethod
    def way_on(cls, folder: Folder) -> str:
        """What a user can do with a folder whose job cannot go on."""
        return f"Its games and its result so far are written by: plytune report {folder.path}"

    @classmethod
    def refusal(cls, folder: Folder, kind: str, reason: str) -> ReplayError:
        return ReplayError(f"the {kind} in {folder.path} cannot go on: {reason}. It is unchanged. {cls.way_on(folder)}")

    def cannot_go_on(self, reason: str) -> ReplayError:
        return self.refusal(self.folder, self.plan["kind"], reason)

    def check_unchanged(self) -> None:
        """Refuse to add games that would be unlike the stored ones."""
        programs = (name for name in self.store.metadata("inputs", {}) if Path(name).is_absolute())
        if missing := [name for name in programs if not Path(name).is_file()]:  # an agent would lose every game
            raise self.cannot_go_on(f"it needs {', '.join(missing)}, which cannot be found")
        if change := self.store.changed_inputs(self.config.inputs.digests()):
            raise self.cannot_go_on(f"{change}, and it would mix the games of two versions")
        self.folder.check_config_file(self.config)
        if changed := change_since(self.store.metadata("signature"), self.config.game):
            stored, present = changed
            raise self.cannot_go_on(f"its engine had the signature {stored}, and this one has {present}")

    def stored_entrants(self) -> list[list[NamedPlayer]]:
        """The players of each of its contests, whatever has become of the files that they came from."""
        config, entrants = self.config, []
        for contest, tables in zip(self.plan["contests"], self.store.metadata("players"), strict=True):
            limits = Limits(**contest.get("limits", {}))
            entrants.append(
                [NamedPlayer.from_table(table, config.game, config.search, config.inputs, limits) for table in tables]
            )
        return entrants

    def next_round(self, kind: RoundKind, games: int, games_spent: int = 0) -> Round:
        self.rounds[kind] += 1
        round_ = Round(self.rounds.total(), kind, self.rounds[kind], games_spent, self._last_game + 1, games)
        self._last_game = round_.last_game
        stored = self.store.round(round_.id)
        return round_._replace(summary=stored.summary) if stored else round_

    def play_round(
        self,
        round_: Round,
        arena: Arena,
        players: Sequence[Player],
        games: Games,
        activity: str,
        note: Callable[[], str | None] = str,
    ) -> Iterator[Played]:
        """Play a round that has begun in the store, and show the progress once its `note` is not None."""
        try:
            for played in play_round(self.pool, arena, players, games, _StoredRound(self, round_, activity)):
                self.done += len(played.places)
                yield played
                if played.is_new:
                    self.played += len(played.places)
                    noted = note()
                    if noted is not None:
                        self.progress(Status(activity, self.done, self.total, self.played, note=noted))
        except TooManyForfeits as failure:  # whose game is not stored, and so has no number
            file = write_log(self.folder.path, "last-forfeit", str(failure), failure.conversation)
            failure.add_note(f"All that was said in that game is in {file}")
            raise

    def write_logs(self, round_: Round, ids: Iterable[int], logs: Sequence[GameLog]) -> None:
        """Write what was said to and by the programs, for those of these stored games that have kept it."""
        for game_id, log in zip(ids, logs, strict=True):
            if log.details.conversation:
                write_game_log(self.folder.path, self.store, self.config, round_, game_id, log.details.conversation)


@dataclass(frozen=True)
class _StoredRound:
    job: Job
    round: Round
    name: str

    def restore(self, games: Games, with_logs: bool) -> Played:
        first, last, store = self.round.first_game, self.round.last_game, self.job.store
        ids, stored = store.games(first, last)
        places = ids - first
        if np.any(stored["seed"] != games["seed"][places]):
            raise self.job.cannot_go_on(f"the seeds of {self.name} differ from the stored ones")
        games[places] = stored
        return Played(places, store.logs(first, last) if with_logs else (), is_new=False)

    def add(self, played: Played, games: Games, seconds_per_game: float) -> None:
        job, is_slow = self.job, seconds_per_game > SLOW_GAME_SECONDS
        commit = is_slow and self.round.kind != RoundKind.GENERATION
        job.store.add_games(self.round, played.places, games, played.logs, commit)
        # A quick game of the compiled loop has no details. It takes longer to write than to play.
        if is_slow or played.logs[0].details.date:
            ids = (played.places + self.round.first_game).tolist()
            job.write_logs(self.round, ids, played.logs)
            if job.transcripts:
                job.transcripts.add(ids)
