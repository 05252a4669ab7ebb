"""A UCI chess engine whose options are the weights. It plays itself, from two processes that last between games."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

from plytune.engines.adapters.outside_game import (
    Bout,
    ClosedGame,
    Conditions,
    Inputs,
    Problem,
    TwoWeights,
    stable_hash,
)
from plytune.engines.adapters.uci_check import limit_problems, option_problems, value_problems
from plytune.engines.adapters.uci_engine import Search, UciEngine, Value, engine_options
from plytune.engines.contestants.contestant import Forfeit
from plytune.engines.endings import FORFEIT
from plytune.engines.errors import Failure, InputError, check_range, import_extra, unknown_name
from plytune.engines.game import MatchDefaults
from plytune.engines.searcher import SCALE, SearchSettings

RECENT_GAMES, TOO_MANY_FORFEITS = 20, 5  # in one worker
log = logging.getLogger("plytune")


@dataclass(frozen=True, kw_only=True)
class UciGame(ClosedGame):
    engine: str | tuple[str, ...]
    uci_options: dict[str, Value] = field(default_factory=dict, hash=False)
    resign_score: int = 800
    draw_score: int = 10
    hang_seconds: float = 30

    name = "uci"
    sides = ("White", "Black")
    takes_time = True

    def __post_init__(self) -> None:
        check_range("hang_seconds", self.hang_seconds, 0.1, 86_400)
        for key in ("resign_score", "draw_score"):
            check_range(key, getattr(self, key), 0, 100_000)
        for name, value in self.uci_options.items():
            if not f"{name}{value}".isprintable():
                raise InputError(f"uci_options: {name!r} = {value!r} must be text on one line")

    @property
    def defaults(self) -> MatchDefaults:
        return super().defaults._replace(depth=5, max_plies=300, opening_plies=6, referee_margin=150)

    def with_inputs(self, inputs: Inputs) -> Self:
        command = (self.engine,) if isinstance(self.engine, str) else self.engine  # a path may hold spaces
        return replace(self, engine=inputs.command("game.engine", command, inputs.folder("game.engine", ".")))

    def completed(self, listed: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        if all({"start", "min", "max"} <= given.keys() for given in listed.values()):
            # A spin option takes whole numbers, however narrow its range.
            return {name: {"integer": float not in map(type, given.values())} | given for name, given in listed.items()}
        options, complete = engine_options(self.engine), {}
        for name, given in listed.items():
            if (option := options.get(name.lower())) is None:
                raise unknown_name("engine option", name, [option.name for option in options.values()])
            known = {"min": option.min, "max": option.max, "start": option.start, "integer": True}
            complete[option.name] = (known if None not in known.values() else {}) | given
        return complete

    def play_one(self, conditions: Conditions, weights: TwoWeights, bout: Bout) -> str:
        import_extra("chess", "uci")
        from plytune.engines.adapters.chess_game import ChessGame
        from plytune.engines.adapters.chess_openings import opening_key, random_opening

        opening = conditions.book_opening(bout.opening) or random_opening(conditions.opening_plies, bout.opening)
        game = ChessGame(opening, conditions.max_plies, self.resign_score, self.draw_score)
        bout.opening_key, bout.opening_plies = opening_key(game.board), len(game.board.move_stack)
        if conditions.max_plies == 0:
            return ""

        stable = _stable(self)
        movers = [
            Seated(stable, role, self.uci_options | self.named(weights[role]), limits)
            if limits.depth
            else game.random_mover(bout.seed + role)
            for role, limits in enumerate((conditions.player_search, conditions.opponent_search))
        ]
        bout.ending, result, reason = game.play(*(movers[::-1] if bout.swapped else movers))
        white = -1 if bout.swapped else 1
        bout.result, bout.view = white * result, white * game.material * SCALE
        bout.plies, bout.nodes, bout.fingerprint = len(game.board.move_stack), game.nodes, stable_hash(game.text)
        stable.note(bout, reason, self.named(weights[bout.result > 0]), game.text)
        return f"{game.text}\n{reason}".strip()

    def problems(self, conditions: Conditions, ranges: Mapping[str, tuple[float, float]]) -> Iterator[Problem]:
        import_extra("chess", "uci")
        yield from (found := list(option_problems(engine_options(self.engine), self.uci_options, ranges)))
        if not any(problem.fatal for problem in found):
            try:
                with closing(UciEngine(self.engine, self.hang_seconds)) as engine:
                    engine.new_game(self.uci_options | self.named(self.scaled(self.start_weights())))
                    yield from limit_problems(engine, conditions.player_search)
            except Forfeit as forfeit:
                yield Problem(f"in its first search, the engine {forfeit}")

    def close(self) -> None:
        _stable(self).close()


class Stable:
    """A process's two engines, the player's and the opponent's, and how they have behaved."""

    def __init__(self, game: UciGame) -> None:
        self._game = game
        self._engines: dict[int, UciEngine] = {}
        self._forfeits: deque[bool] = deque(maxlen=RECENT_GAMES)

    def engine(self, role: int) -> UciEngine:
        if role not in self._engines:
            self._engines[role] = UciEngine(self._game.engine, self._game.hang_seconds)
        return self._engines[role]

    def note(self, bout: Bout, reason: str, losers_weights: Mapping[str, float], position: str) -> None:
        self._forfeits.append(bout.ending == FORFEIT)
        if bout.ending != FORFEIT:
            return
        if loser := self._engines.pop(bout.result > 0, None):
            loser.close()
        details = f"{reason}, with {losers_weights}, after: position {position}"
        if (forfeits := sum(self._forfeits)) >= TOO_MANY_FORFEITS:
            games = len(self._forfeits)
            self.close()
            raise Failure(f"the engine has forfeited {forfeits} of the last {games} games. In the last, {details}")
        log.warning("A game is forfeited, and the engine restarted: %s", details)

    def close(self) -> None:
        self._forfeits.clear()
        while self._engines:
            self._engines.popitem()[1].close()


@dataclass
class Seated:
    """One side of one game. It gets ready on its first move, so that a failure to do so is that side's forfeit."""

    stable: Stable
    role: int
    values: Mapping[str, Value]
    limits: SearchSettings
    ready: bool = False

    def __call__(self, position: str) -> Search:
        engine = self.stable.engine(self.role)
        if not self.ready:
            for problem in value_problems(engine.options, self.values):  # as in a weights file of another engine
                raise InputError(problem.text)
            engine.new_game(self.values)
            self.ready = True
        return engine.search(position.removesuffix(" moves"), self.limits)


@cache
def _stable(game: UciGame) -> Stable:
    return Stable(game)
