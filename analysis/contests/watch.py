"""One game, shown move by move."""

import time
from pathlib import Path
from typing import TextIO

from plytune.analysis.contests.folder import new_folder, write_files
from plytune.analysis.contests.games import notes, transcripts_file
from plytune.analysis.contests.tournament import Summary
from plytune.analysis.transcripts import RESULTS, ending_text, transcript
from plytune.engines.contestants.contestant import Reply
from plytune.engines.errors import InputError, check_range
from plytune.engines.interface import Position, play
from plytune.tuner.contests.entrants import printable
from plytune.tuner.contests.live_game import Spectator
from plytune.tuner.contests.round_robin import RoundRobin

MAX_PAUSE_MS = 60_000
USUAL_PAUSE_MS = 500


class Commentary(Spectator):
    def __init__(self, contest: RoundRobin, screen: TextIO, pause_ms: int) -> None:
        self._game, self._screen, self._pause_ms = contest.config.game, screen, pause_ms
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


def watch_game(contest: RoundRobin, out: Path | None, screen: TextIO, pause_ms: int | None) -> Summary:
    """Nothing is written unless `out` is given. By default only a terminal gets a pause between moves."""
    if len(contest.entrants) != 2:
        raise InputError(f"--watch shows one game, so it takes 2 entrants, not {len(contest.entrants)}")
    pause_ms = USUAL_PAUSE_MS * screen.isatty() if pause_ms is None else pause_ms
    check_range("the pause, in ms,", pause_ms, 0, MAX_PAUSE_MS)
    game, folder = contest.config.game, out and new_folder(out, "game", contest.config)
    record = contest.play_watched(Commentary(contest, screen, pause_ms))
    if folder:
        write_files(folder, transcripts_file(game, [record]))
    table = {
        "first": record.names[0],
        "second": record.names[1],
        "winner": record.winner,
        "ending": record.ending,
        "note": "; ".join(notes(record)),
        "moves": list(map(game.move_text, record.positions(game), record.moves)),
    }
    winner = f"{record.winner} wins" if record.winner else "a draw"
    closing_lines = dict.fromkeys([*notes(record), ending_text(record)])
    return Summary(
        table, f"{transcript(game, record, 1)}\n{RESULTS[record.result]}, {winner}: {'; '.join(closing_lines)}"
    )
