"""Playing one game between entrants, and printing it move by move."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import Position, is_chance, play, seat_of
from plytune.engines.support.errors import InputError, check_range, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.jobs.tournament import RoundRobin, Tournament, begin_round_robins
from plytune.tuner.play.loop import Spectator
from plytune.tuner.play.matches import match_schedule
from plytune.tuner.play.pool import GamePool
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json, RoundKind
from plytune.tuner.support.files import printable
from plytune.tuner.support.progress import silent
from plytune.tuner.support.schedule import Stream, opening_seeds

MAX_PAUSE_MS = 60_000
DEFAULT_PAUSE_MS = 500
MAX_PRINTED_LINES, MAX_PRINTED_WIDTH = 40, 500  # that are shown of what an agent prints for one move


class Commentary(Spectator):
    """Prints each move with its comment, what its agent has printed, and the board."""

    def __init__(self, rules: Rules[Any], names: Sequence[str], screen: TextIO, pause_ms: int) -> None:
        self._rules, self._screen, self._pause_ms = rules, screen, pause_ms
        self._names = names
        self._plies = 0
        self._agents: Sequence[Agent] = ()

    def seated(self, agents: Sequence[Agent], position: Position) -> None:
        self._agents, self._start = agents, position

    def introduced(self, side: int, introduction: str) -> None:
        self._show(self._title(side) + (f" - {introduction}" if introduction else ""))
        self._show_printed(side)
        if side == len(self._agents) - 1:
            self._show(f"\n{self._rules.diagram(self._start)}\n")

    def moved(self, position: Position, reply: Reply) -> None:
        time.sleep(self._pause_ms / 1000)
        self._plies += 1
        move = self._rules.move_text(position, reply.move)
        if is_chance(position):
            self._show(f"Ply {self._plies}: chance gives {move}")
        else:
            seat = seat_of(position)
            side = min(seat, 1)
            self._show(f"Ply {self._plies}: {self._names[side]} ({self._rules.seat_names[seat]}) plays {move}")
            self._show_printed(side)
        for line in filter(str.strip, reply.comment.splitlines()):
            self._show(f"  > {printable(line)}")
        if reply.stats:
            self._show(f"  [{printable(reply.stats)}]")
        self._show(f"\n{self._rules.diagram(play(position, reply.move))}\n")

    def gave_up(self, side: int) -> None:
        if self._agents[side].printed().strip():
            self._show(f"The last output of {self._title(side)}:")
            self._show_printed(side)
            self._show("")

    def _title(self, side: int) -> str:
        """The first agent has the first seat, and the second all the others."""
        seats = self._rules.seat_names[1:] if side else self._rules.seat_names[:1]
        return f"{self._names[side]} ({', '.join(seats)})"

    def _show_printed(self, side: int) -> None:
        lines = list(filter(str.strip, self._agents[side].printed().splitlines()))
        if len(lines) > MAX_PRINTED_LINES:
            self._show("  (earlier lines are left out)")
        for line in lines[-MAX_PRINTED_LINES:]:
            self._show(f"  > {printable(shorten(line, MAX_PRINTED_WIDTH))}")

    def _show(self, text: str) -> None:
        print(text, file=self._screen, flush=True)


class WatchedGame(Tournament):
    """One game from the start position."""

    def play(self, spectator: Spectator | None = None) -> Json:
        (players,), round_ = self.entrants, self.next_round(RoundKind.PAIRING, 1)
        if round_.summary is None:
            for player in players:
                player.chooser.prepare(player.search)
            seed = self.config.plan.seed
            pair = match_schedule(seed, Stream.MATCH, 0, opening_seeds(seed, Stream.MATCH, 0, 1), self.config.seating)
            game = pair[:1]
            with self.config.game.running(), closing(self.config.measuring_arena.without_openings()) as arena:
                log = arena.play_live(players, game.view(np.recarray)[0], spectator)
            arena.score(game)
            self.store.begin_round(round_, [player.name for player in players])
            self.store.add_games(round_, np.zeros(1, np.int64), game, [log], commit=False)
            self.write_logs(round_, [round_.first_game], [log])
            self.store.finish_round(round_, {})
        return {}


def watch_game(contest: RoundRobin, out: Path, screen: TextIO, pause_ms: int | None) -> Folder:
    """Show one game, and store it. By default only a terminal gets pauses."""
    config, names = contest.config, [entrant.name for entrant in contest.entrants]
    wanted = min(config.game.rules.players, 2)
    if len(names) != wanted:
        raise InputError(f"--watch shows one game, so it takes {counted(wanted, 'entrant')}, not {len(names)}")
    if pause_ms is None:
        pause_ms = DEFAULT_PAUSE_MS if screen.isatty() else 0
    check_range("the pause, in ms,", pause_ms, 0, MAX_PAUSE_MS)
    folder = begin_round_robins("game", [contest], out, games=1)
    with folder.writing() as store, GamePool(1) as pool:
        commentary = Commentary(config.game.rules, names, screen, pause_ms)
        store.set_metadata({"result": WatchedGame(folder, store, config, pool, silent).play(commentary)})
    return folder
