"""One game, move by move. It opens, ends and is scored by the same kernels as a game in the compiled arena."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from threading import Event
from typing import Any

import numpy as np

from plytune.engines.games import CAP, UNFINISHED, assess_game, ending_of
from plytune.engines.interface import Position, play
from plytune.engines.kernels import combine
from plytune.engines.openings import make_opening
from plytune.engines.outside.contestant import Contestant, Forfeit, Limits, Reply, Resignation
from plytune.engines.searcher import SearchSettings, new_searcher, remember
from plytune.tuner.arena import Arena
from plytune.tuner.config import Config
from plytune.tuner.contests.entrants import Entrant, printable
from plytune.tuner.contests.record import RESIGNATION, GameRecord
from plytune.tuner.referee import count_outcomes
from plytune.tuner.schedule import GAME_ROW, Games


class Spectator:
    """Is told of a game as it is played."""

    def introduced(self, side: int, introduction: str) -> None:
        pass

    def moved(self, position: Position, reply: Reply) -> None:
        pass


def outcome_of(config: Config, game: Games) -> tuple[int, str]:
    """The result for the side that starts, and how it came about. `game` is one row, played but not yet scored."""
    config.referee.score(game)
    ending = next(name for name, count in count_outcomes(game).items() if count)
    return int(game["winner"][0]) * (-1 if game["swapped"][0] else 1), ending


class RefereedGame:
    def __init__(self, config: Config, arena: Arena, limits: Limits, spectator: Spectator | None = None) -> None:
        self._config, self._limits, self._spectator = config, limits, spectator or Spectator()
        self._arena, self._officials = arena, arena.officials()
        self._memory = new_searcher(SearchSettings())
        self._positions = [config.game.start()]
        self._moves: list[int] = []
        self._ending = ending_of(self._memory, self._positions[0])
        self._side = 0  # the one that is being waited for
        self._introductions, self._false_claims = ["", ""], ["", ""]

    def play(self, entrants: Sequence[Entrant], row: np.void, stop: Event) -> GameRecord:
        """`row` is from a schedule, whose player and opponent are the two `entrants`."""
        roles = (1, 0) if row["swapped"] else (0, 1)
        opening_plies, reason = self._open(int(row["opening"])), ""
        with ExitStack() as seated:
            sides = []
            for side, role in enumerate(roles):
                seed = combine(int(row["seed"]), role)
                sides.append(
                    seated.enter_context(closing(entrants[role].seat(self._config, self._limits, side, seed, stop)))
                )
            try:
                self._play_out(sides)
                result, ending = self._outcome()
            except (Forfeit, Resignation) as loss:
                result, reason = 1 if self._side else -1, printable(str(loss))
                ending = loss.fault.value if isinstance(loss, Forfeit) else RESIGNATION
        return GameRecord(
            names=(entrants[roles[0]].name, entrants[roles[1]].name),
            moves=tuple(self._moves),
            opening_plies=opening_plies,
            result=result,
            ending=ending,
            reason=reason,
            false_claims=(self._false_claims[0], self._false_claims[1]),
            introductions=(self._introductions[0], self._introductions[1]),
            start=self._positions[0] if self._arena.book else None,
        )

    def _open(self, seed: int) -> int:
        if opening := self._arena.book_opening(seed):
            self._positions = [self._config.game.parse_position(opening)]
        officials = self._officials
        scout, no_table = officials.scout
        start = self._positions[0]
        _, plies = make_opening(scout, no_table, start, officials.opening_plies, officials.opening_margin, seed)
        for move in scout.line[:plies]:
            if self._ending == UNFINISHED:
                self._make(move)
        return len(self._moves)

    def _play_out(self, sides: Sequence[Contestant[Any]]) -> None:
        for self._side, contestant in enumerate(sides):
            self._introductions[self._side] = printable(contestant.introduce())
            self._spectator.introduced(self._side, self._introductions[self._side])
        while self._ending == UNFINISHED:
            *earlier, position = self._positions
            side = self._side = position.turn
            reply = sides[side].choose(position, earlier)
            self._make(reply.move)
            sides[1 - side].observe(position, reply.move)
            self._spectator.moved(position, reply)
            if reply.claim and not self._false_claims[side] and reply.claim.result != self._result_by_rules():
                self._false_claims[side] = f"{reply.claim.text} at ply {len(self._moves)}"

    def _make(self, move: int) -> None:
        remember(self._memory, self._positions[-1])
        self._positions.append(play(self._positions[-1], move))
        self._moves.append(move)
        self._ending = ending_of(self._memory, self._positions[-1])
        if self._ending == UNFINISHED and len(self._moves) == self._officials.max_plies:
            self._ending = CAP

    def _assessed(self) -> Games:
        game = np.zeros(1, GAME_ROW)
        game["ending"] = self._ending
        assess_game(self._officials, self._positions[-1], game.view(np.recarray)[0])
        return game

    def _result_by_rules(self) -> int | None:
        return None if self._ending in (UNFINISHED, CAP) else int(self._assessed()["result"][0])

    def _outcome(self) -> tuple[int, str]:
        return outcome_of(self._config, self._assessed())
