"""Analysing one position: the value of every move, or its perft count."""

import html
import math
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.kernels.interface import Position, is_chance, is_drawn, outcome_weight, seat_of
from plytune.engines.search.alphabeta import WIN_FACTOR
from plytune.engines.search.engine import Engine, SearchResult
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings, is_decided, value_text
from plytune.engines.search.solver import Solver
from plytune.engines.support.errors import InputError, check_range
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.support.numbers import tidy

SOLVE_TIME_MS = 300_000
SOLVE_TABLE_MB = 256


@dataclass(frozen=True)
class Analysis:
    """The value of each move, for the player to move. Where chance moves, it is for who moved last."""

    _game: Game = field(repr=False)
    _position: Position = field(repr=False)
    _result: SearchResult
    _player: str | None  # the player whose weights were used; None if the position is solved
    _chances: dict[int, float] = field(default_factory=dict, repr=False)  # of the outcomes, where chance moves

    @property
    def moves(self) -> dict[str, float]:
        """Each move's value, in the units of the weights."""
        return {
            self._game.rules.move_text(self._position, move): tidy(value) for move, value in self._result.values.items()
        }

    @property
    def best(self) -> str | None:
        """The best move, or None if the game is over or chance moves."""
        return None if self._result.move is None else self._game.rules.move_text(self._position, self._result.move)

    @property
    def value(self) -> float:
        """The position's value."""
        return tidy(self._result.value)

    @property
    def depth(self) -> int:
        """The plies that were searched."""
        return self._result.depth

    @property
    def nodes(self) -> int:
        """The positions that were visited."""
        return self._result.nodes

    @property
    def seconds(self) -> float:
        """The time that it took."""
        return self._result.seconds

    def table(self) -> dict[str, Any]:
        """The result as the command prints it with --json."""
        figures = {key: value for key, value in asdict(self._result).items() if key not in ("move", "values")}
        if self._chances:
            figures["probabilities"] = self._probabilities()
        return figures | {"moves": self.moves, "best": self.best, "value": self.value}

    def _probabilities(self) -> dict[str, float]:
        return {self._game.rules.move_text(self._position, move): share for move, share in self._chances.items()}

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text())}</pre>"

    def text(self) -> str:
        """The result as the command prints it."""
        result, rules, moves = self._result, self._game.rules, self.moves
        with self._game.running():
            lines = [rules.diagram(self._position), "", rules.position_text(self._position), ""]
            if result.move is None:
                return "\n".join([*lines, *(self._outcomes() if self._chances else [self._ending()])])
            names = [rules.move_name(self._position, move) for move in result.values]
        mover = rules.seat_names[seat_of(self._position)]
        if self._player:
            lines.append(f"{mover} to move. Values at depth {result.depth}, with the weights of {self._player}:")
        else:
            lines.append(f"{mover} to move. Final margins:")
        labels = {text: text if name == text else f"{text} ({name})" for text, name in zip(moves, names, strict=True)}
        width = max(map(len, labels.values()))
        lines += [f"  {labels[move]:<{width}}  {value_text(value)}" for move, value in moves.items()]
        return "\n".join([*lines, f"Best: {self.best}", f"{counted(result.nodes, 'node')}, {result.statistics}"])

    def _ending(self) -> str:
        rules, value = self._game.rules, self._result.value
        if rules.players != 2:
            return f"The game is over. {rules.outcome_text(self._position)}"
        winner = rules.sides[self._position.turn ^ (value < 0)]
        return f"The game is over: {f'{winner} has won' if value else 'a draw'}."

    def _outcomes(self) -> list[str]:
        result, moves, chances = self._result, self.moves, self._probabilities()
        seat, width = self._game.rules.seat_names[seat_of(self._position)], max(map(len, moves))
        return [
            f"Chance moves. Values for {seat} at depth {result.depth}, with the weights of {self._player}:",
            *(f"  {move:<{width}}  {chances[move]:6.1%}  {value_text(value)}" for move, value in moves.items()),
            f"Mean: {value_text(self.value)}",
            f"{counted(result.nodes, 'node')}, {result.statistics}",
        ]


def default_player(config: Config) -> str:
    return "tuned" if config.game.evaluation.shipped_file("tuned") else "start"


def timed_search(config: Config, time_ms: float) -> SearchSettings:
    """The config's search, with this time in place of its own limits."""
    return replace(config.search, depth=MAX_DEPTH, nodes=0, time_ms=time_ms)


def analyse_position(
    config: Config, text: str | None, player_name: str | None, time_ms: float | None, every_move: bool = True
) -> Analysis:
    """Search for the value of every move, or only the best. The default weights are `tuned`, or else `start`."""
    game, player_name = config.game, player_name or default_player(config)
    player = load_player(player_name, config)
    if player.depth == 0 or player.has_own_chooser:
        raise InputError(
            f"the player {player.name!r} values no move. Choose start, tuned, learned, a weights file or a run."
        )
    if time_ms:
        player = player.under(timed_search(config, time_ms))
    with game.running():
        position = _position(game, text)
        engine = player.chooser.new_engine(player.weights, player.search, config.plan.seed)
        if is_chance(position):
            chances = _chances(game, position)
            return Analysis(game, position, _averaged(engine, position, chances), player_name, chances)
        result = engine.think(position, every_move=every_move)
        if result.move is None and game.rules.players != 2:
            result = replace(result, value=game.rules.points(position, seat_of(position)))
        if result.move is not None and not every_move:
            result = replace(result, values={result.move: result.value})
        if result.move is not None and is_drawn(position):
            result = replace(result, move=None, value=0, values={})
    return Analysis(game, position, result, player_name)


def _chances(game: Game, position: Position) -> dict[int, float]:
    weights = {outcome: outcome_weight(position, outcome) for outcome in game.rules.moves(position)}
    total = sum(weights.values())
    return {outcome: weight / total for outcome, weight in weights.items()}


def _averaged(engine: Engine[Any], position: Position, chances: dict[int, float]) -> SearchResult:
    """Search a position where chance moves. The root takes the outcomes for moves, so it gets one more ply."""
    result = engine.think(position, every_move=True, depth=min(engine.settings.depth + 1, MAX_DEPTH))
    largest = max((abs(value) for value in result.values.values() if not is_decided(value)), default=1)
    win = int(engine.searcher.win_value) / SCALE or WIN_FACTOR * largest  # as in the search's own averages
    bounded = {move: math.copysign(win, value) if is_decided(value) else value for move, value in result.values.items()}
    mean = sum(chances[move] * value for move, value in bounded.items())
    return replace(result, move=None, value=mean, depth=result.depth - 1)


def solve_position(config: Config, text: str | None, time_ms: float | None, every_move: bool = True) -> Analysis:
    game, search = config.game, config.search
    if not game.rules.solvable:
        raise InputError(f"{game.name} cannot be solved, because its positions may repeat. Use --depth or --time.")
    position = _position(game, text)
    settings = replace(search, table_mb=max(search.table_mb, SOLVE_TABLE_MB))
    endgames = game.rules.endgame_tables() if search.endgames else None
    tables = endgames.load(search.endgames) if endgames else b""
    weights = game.evaluation.scaled(game.evaluation.tuned_weights())
    solver = Solver(position, weights, settings, tables, time_ms or SOLVE_TIME_MS)
    return Analysis(game, position, solver.solve(position, every_move), None)


class Perft(NamedTuple):
    nodes: int
    seconds: float

    def table(self) -> dict[str, Any]:
        return self._asdict()

    def text(self) -> str:
        return str(self.nodes)


def timed_perft(game: Game, text: str | None, depth: int) -> Perft:
    check_range("depth", depth, 0, MAX_DEPTH)
    with game.running():
        start = _position(game, text)
        game.rules.perft(start, min(depth, 1))  # compile first, so that the time leaves that out
        started = time.perf_counter()
        return Perft(game.rules.perft(start, depth), time.perf_counter() - started)


def _position(game: Game, text: str | None) -> Any:
    return game.rules.start() if text is None else game.rules.parse_position(text)
