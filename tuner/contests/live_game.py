"""A contest's game that goes move by move. It opens, ends and is scored by the same kernels as one in the arena."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from threading import Event
from typing import Any

import numpy as np

from plytune.engines.contestants.contestant import Contestant, Forfeit, Limits, Reply, Resignation
from plytune.engines.endings import CAP, UNFINISHED
from plytune.engines.interface import Position
from plytune.engines.kernels import combine
from plytune.engines.line import Line
from plytune.engines.openings import make_opening
from plytune.engines.playing import assess_game
from plytune.tuner.arena import Arena
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import Entrant, printable
from plytune.tuner.contests.record import RESIGNATION, GameRecord
from plytune.tuner.referee import outcome_of
from plytune.tuner.schedule import GAME_ROW


class Spectator:
    """Is told of a game as it is played."""

    def introduced(self, side: int, introduction: str) -> None:
        pass

    def moved(self, position: Position, reply: Reply) -> None:
        pass


class LiveGame:
    def __init__(self, config: Config, arena: Arena, limits: Limits, spectator: Spectator | None = None) -> None:
        self._config, self._limits, self._spectator = config, limits, spectator or Spectator()
        self._arena, self._officials = arena, arena.officials()
        self._side = 0  # the one that is being waited for
        self._introductions, self._false_claims = ["", ""], ["", ""]

    def play(self, entrants: Sequence[Entrant], row: np.void, stop: Event) -> GameRecord:
        """`row` is from a schedule, whose player and opponent are the two `entrants`."""
        roles = (1, 0) if row["swapped"] else (0, 1)
        line = self._opened(int(row["opening"]))
        opening_plies, reason = len(line.moves), ""
        with ExitStack() as seated:
            sides = []
            for side, role in enumerate(roles):
                seed = combine(int(row["seed"]), role)
                sides.append(
                    seated.enter_context(closing(entrants[role].seat(self._config, self._limits, side, seed, stop)))
                )
            try:
                self._play_out(line, sides)
                result, ending = self._outcome(line)
            except (Forfeit, Resignation) as loss:
                result, reason = 1 if self._side else -1, printable(str(loss))
                ending = loss.fault.value if isinstance(loss, Forfeit) else RESIGNATION
        return GameRecord(
            names=(entrants[roles[0]].name, entrants[roles[1]].name),
            moves=tuple(line.moves),
            opening_plies=opening_plies,
            result=result,
            ending=ending,
            reason=reason,
            false_claims=(self._false_claims[0], self._false_claims[1]),
            introductions=(self._introductions[0], self._introductions[1]),
            start=line.positions[0] if self._arena.book else None,
        )

    def _opened(self, seed: int) -> Line:
        game, officials, opening = self._arena.game, self._officials, self._arena.book_opening(seed)
        line = Line(game, game.parse_position(opening) if opening else None, officials.max_plies)
        scout, no_table = officials.scout
        _, plies = make_opening(scout, no_table, line.present, officials.opening_plies, officials.opening_margin, seed)
        for move in scout.line[:plies]:
            if not line.over:
                line.add(move)
        return line

    def _play_out(self, line: Line, sides: Sequence[Contestant[Any]]) -> None:
        for self._side, contestant in enumerate(sides):
            self._introductions[self._side] = printable(contestant.introduce())
            self._spectator.introduced(self._side, self._introductions[self._side])
        while not line.over:
            position = line.present
            side = self._side = position.turn
            reply = sides[side].choose(line)
            line.add(reply.move)
            sides[1 - side].observe(position, reply.move)
            self._spectator.moved(position, reply)
            by_rules = None if line.ending in (UNFINISHED, CAP) else line.result
            if reply.claim and not self._false_claims[side] and reply.claim.result != by_rules:
                self._false_claims[side] = f"{reply.claim.text} at ply {len(line.moves)}"

    def _outcome(self, line: Line) -> tuple[int, str]:
        game = np.zeros(1, GAME_ROW)
        game["ending"] = line.ending
        assess_game(self._officials, line.present, game.view(np.recarray)[0])
        self._arena.referee.score(game)
        return outcome_of(game)
