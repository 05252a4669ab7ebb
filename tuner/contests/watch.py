"""Playing one game, and printing it move by move."""

import time
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from plytune.engines.game.agent import Reply
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.kernels.interface import Position, play
from plytune.engines.support.errors import InputError, check_range
from plytune.tuner.config.model import Config
from plytune.tuner.contests.round_robin import RoundRobin, stored_plan
from plytune.tuner.play.loop import Spectator
from plytune.tuner.play.record import RESULTS, GameRecord, transcripts_file
from plytune.tuner.store.contest import ContestFolder
from plytune.tuner.support.files import printable
from plytune.tuner.support.outputs import write_outputs

MAX_PAUSE_MS = 60_000
DEFAULT_PAUSE_MS = 500


class Commentary(Spectator):
    """Prints each move with its comment and the board."""

    def __init__(self, contest: RoundRobin, screen: TextIO, pause_ms: int) -> None:
        self._game, self._screen, self._pause_ms = contest.arena.game.rules, screen, pause_ms
        self._titles = [f"{one.name} ({side})" for one, side in zip(contest.entrants, self._game.sides, strict=True)]
        self._plies = 0

    def introduced(self, side: int, introduction: str) -> None:
        self._show(self._titles[side] + (f" - {introduction}" if introduction else ""))
        if side:
            self._show(f"\n{self._game.diagram(self._game.start())}\n")

    def moved(self, position: Position, reply: Reply) -> None:
        time.sleep(self._pause_ms / 1000)
        self._plies += 1
        self._show(
            f"Ply {self._plies}: {self._titles[position.turn]} plays {self._game.move_text(position, reply.move)}"
        )
        for line in filter(str.strip, reply.comment.splitlines()):
            self._show(f"  > {printable(line)}")
        if reply.stats:
            self._show(f"  [{printable(reply.stats)}]")
        self._show(f"\n{self._game.diagram(play(position, reply.move))}\n")

    def _show(self, text: str) -> None:
        print(text, file=self._screen, flush=True)


class WatchedGame(NamedTuple):
    game: Game
    record: GameRecord

    def table(self) -> dict[str, Any]:
        record = self.record
        return {
            "first": record.names[0],
            "second": record.names[1],
            "winner": record.winner,
            "ending": record.ending,
            "note": "; ".join(record.notes),
            "moves": self.game.rules.move_texts(Variation(record.start, record.moves)),
        }

    def text(self) -> str:
        record = self.record
        winner = f"{record.winner} wins" if record.winner else "a draw"
        reasons = "; ".join(dict.fromkeys([*record.notes, record.ending_text]))
        return f"{record.transcript(self.game, 1)}\n{RESULTS[record.result]}, {winner}: {reasons}"


def watch_game(
    config: Config, contest: RoundRobin, out: Path | None, screen: TextIO, pause_ms: int | None
) -> WatchedGame:
    """Show one game. Nothing is written unless `out` is given, and by default only a terminal gets pauses."""
    if len(contest.entrants) != 2:
        raise InputError(f"--watch shows one game, so it takes 2 entrants, not {len(contest.entrants)}")
    pause_ms = DEFAULT_PAUSE_MS * screen.isatty() if pause_ms is None else pause_ms
    check_range("the pause, in ms,", pause_ms, 0, MAX_PAUSE_MS)
    game, folder = config.game, out and ContestFolder.begun(out, config, *stored_plan("game", [contest]))
    if not folder:
        return WatchedGame(game, contest.play_watched(Commentary(contest, screen, pause_ms)))
    with folder.writing() as store:
        record = contest.play_watched(Commentary(contest, screen, pause_ms), store)
        write_outputs(folder.path, transcripts_file(game, [record]))
        store.set_metadata("result", WatchedGame(game, record).table())
    return WatchedGame(game, record)
