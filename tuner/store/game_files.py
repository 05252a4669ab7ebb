"""The files that a job writes beside its store as games end: their transcripts, and the logs of their programs."""

import re
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from plytune.engines.game.game import Game
from plytune.engines.programs.conversation import LEGEND, REMARK
from plytune.tuner.config.model import Settings
from plytune.tuner.store.records import read_round
from plytune.tuner.store.schema import Round
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import printable, write_whole
from plytune.tuner.support.outputs import GrowingOutput

LOGS = "logs"
GAME_NUMBER = re.compile(rb'^\[Round "([0-9]{1,18})"\]$', re.MULTILINE)
WRITING_SHARE, FREE_SECONDS = 0.1, 1.0  # of a job's time. Past that, the file lags behind, and workers need not wait


def transcripts_file(folder: Path, game: Game) -> Path:
    return folder / f"games.{game.rules.transcript_suffix}"


class GrowingTranscripts:
    """A contest's file of games, to which each is added as it ends. The report later writes it again, in order."""

    def __init__(self, folder: Path, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._file = GrowingOutput(transcripts_file(folder, settings.game))
        self._waiting: deque[int] = deque()  # the stored games that it lacks
        self._began, self._seconds_spent = time.monotonic(), 0.0
        if self._file.path.exists() and not store.is_finished:
            self._take_up()

    def add(self, ids: Iterable[int]) -> None:
        """Add games that have just been stored, and any that are still waiting, as far as there is time."""
        if self._file.is_as_left:
            self._waiting += ids
        else:
            self._take_up()
        while self._waiting and self._has_time:
            started, game_id = time.monotonic(), self._waiting.popleft()
            (round_,) = self._store.rounds_between(game_id, game_id)
            (record,) = read_round(self._store, self._settings, round_, game_id, game_id)
            self._file.append(("\n" if self._file.size else "") + record.transcript(self._settings.game))
            self._seconds_spent += time.monotonic() - started

    @property
    def _has_time(self) -> bool:
        return self._seconds_spent < FREE_SECONDS + WRITING_SHARE * (time.monotonic() - self._began)

    def _take_up(self) -> None:
        """Go on from the file as an earlier attempt or a report has left it."""
        listed, stored = set(map(int, GAME_NUMBER.findall(self._file.take_up()))), set(self._store.game_ids())
        if listed - stored:  # a kill has lost these games, and they are played anew
            self._file.clear()
            listed.clear()
        self._waiting = deque(sorted(stored - listed))


def write_game_log(folder: Path, store: Store, settings: Settings, round_: Round, game_id: int, text: str) -> None:
    """Write what was said to and by the programs of a stored game."""
    (record,) = read_round(store, settings, round_, game_id, game_id)
    sides = (f"{side} is {name}" for side, name in zip(settings.game.rules.seat_names, record.names, strict=True))
    write_log(folder, f"game-{game_id}", f"Game {game_id}, in which {' and '.join(sides)}: {record.ending_text}", text)


def write_log(folder: Path, name: str, title: str, text: str) -> Path:
    """Programs may print anything, so the lines are made harmless to a terminal."""
    file = folder / LOGS / f"{name}.log"
    file.parent.mkdir(exist_ok=True)
    lines = [f"{REMARK} {title}", f"{REMARK} {LEGEND}", *text.split("\n")]
    write_whole(file, "\n".join(map(printable, lines)))
    return file


def remove_dropped_logs(folder: Path, store: Store) -> None:
    """Delete the logs of games that the store does not have, since other games may get their numbers."""
    for file in (folder / LOGS).glob("game-*.log"):
        number = re.fullmatch("game-([0-9]{1,18})", file.stem)
        if number and not store.game_count(int(number[1]), int(number[1])):
            file.unlink()
