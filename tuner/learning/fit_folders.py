"""The stored games of a run or a contest, as the data of a fit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.tuner.formats.labelled.positions import Labelled, forfeits_note
from plytune.tuner.store.base_folder import kind_of
from plytune.tuner.store.contest import ContestFolder
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.support.games import OUTCOMES, Games, Integers, outcomes_of
from plytune.tuner.support.schedule import Stream


class Round(NamedTuple):
    places: Integers
    games: Games
    logs: list[GameLog]


class FolderReader:
    """Reads a contest's games, or a run's tuning games."""

    def __init__(self, path: Path) -> None:
        self._forfeits = 0
        if kind_of(path) == "run":
            run = RunFolder(path)
            self.played, self.config_file, self._rounds = run.state().config, run.config_file, self._of_run(run)
        else:
            contest = ContestFolder(path)
            with contest.reading() as store:
                self.played = store.config
            self.config_file, self._rounds = contest.config_file, self._of_contest(contest)

    @staticmethod
    def can_read(path: Path) -> bool:
        return path.is_dir() and (kind_of(path) == "run" or ContestFolder(path).store_file.is_file())

    @property
    def notes(self) -> list[str]:
        return [forfeits_note(self._forfeits)] if self._forfeits else []

    def read(self, rules: Rules[Any]) -> Iterator[Labelled]:
        first_pair = 0
        for places, games, logs in self._rounds:
            results = (games["winner"] * np.where(games["swapped"], -1, 1) + 1) / 2
            is_fair = outcomes_of(games) != OUTCOMES.index("forfeit")
            self._forfeits += int((~is_fair).sum())
            pairs = first_pair + places // 2  # both games of a pair have one opening, so they are held out together
            for at in np.flatnonzero(is_fair):
                variation = rules.read_log(logs[at], self.played.game.rules)
                yield Labelled(variation, results[at], int(pairs[at]), int(games["opening_plies"][at]))
            first_pair = int(pairs.max(initial=first_pair)) + 1

    def _of_run(self, folder: RunFolder) -> Iterator[Round]:
        from_book = bool(self.played.match.book)
        with folder.reading() as store:
            for round_ in list(store.rounds(Stream.GENERATION)):
                places, games = store.games(round_)
                yield Round(places, games, [GameLog(log, from_book) for log in store.logs(round_)])

    def _of_contest(self, folder: ContestFolder) -> Iterator[Round]:
        from_book = bool(self.played.match.book)
        with folder.reading() as store:
            for pairing in store.pairings():
                places, games, logs, notes = store.games(pairing)
                with_notes = zip(logs, notes, strict=True)
                yield Round(places, games, [GameLog(log, own.get("from_book", from_book)) for log, own in with_notes])
