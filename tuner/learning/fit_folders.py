"""The stored games of a run or a contest, as the data of a fit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.tuner.formats.labelled.positions import Labelled, forfeits_note
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.support.games import OUTCOMES, Games, Integers, outcomes_of


class FolderReader:
    """Reads a contest's games, or a run's tuning games."""

    def __init__(self, path: Path) -> None:
        self._folder, self._forfeits = Folder(path), 0
        self.config_file = self._folder.config_file
        with self._folder.reading() as store:
            self.played = store.settings()

    @property
    def notes(self) -> list[str]:
        return [forfeits_note(self._forfeits)] if self._forfeits else []

    def read(self, rules: Rules[Any]) -> Iterator[Labelled]:
        first_pair = 0
        for places, games, logs in self._rounds():
            results = (games["winner"] * np.where(games["swapped"], -1, 1) + 1) / 2
            is_fair = outcomes_of(games) != OUTCOMES.index("forfeit")
            self._forfeits += int((~is_fair).sum())
            pairs = first_pair + places // 2  # both games of a pair have one opening, so they are held out together
            for at in np.flatnonzero(is_fair):
                variation = rules.read_log(logs[at], self.played.game.rules)
                yield Labelled(variation, results[at], int(pairs[at]), int(games["opening_plies"][at]))
            first_pair = int(pairs.max(initial=first_pair)) + 1

    def _rounds(self) -> Iterator[tuple[Integers, Games, list[GameLog]]]:
        with self._folder.reading() as store:
            for round_ in list(store.finished_rounds(RoundKind.GENERATION)) or store.rounds():
                ids, games = store.games(round_.first_game, round_.last_game)
                yield ids - round_.first_game, games, store.logs(round_.first_game, round_.last_game)
