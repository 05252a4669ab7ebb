"""A move of our search with its reasons, for a person who plays against it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Lock
from typing import NamedTuple

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NOISE, SCALE, NamedWeights, Term
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.our_search import AttachingEngine
from plytune.engines.game.rules import Conditions
from plytune.engines.kernels.interface import (
    MAX_MOVES,
    Position,
    evaluate,
    is_calm,
    play,
    seat_of,
    seen_by,
    tactical_moves,
)
from plytune.engines.search.alphabeta import static_value
from plytune.engines.search.batch import referee_values
from plytune.engines.search.endings import CAP
from plytune.engines.search.engine import SearchResult
from plytune.engines.search.searcher import MAX_DEPTH, MAX_PLY, SearchSettings, is_decided
from plytune.engines.support.errors import InputError

STRENGTHS = {
    "beginner": SearchSettings(depth=1, time_ms=1000),
    "casual": SearchSettings(depth=2, time_ms=1000),
    "club": SearchSettings(depth=4, time_ms=1000),
    "strong": SearchSettings(depth=8, time_ms=1000),
    "expert": SearchSettings(depth=MAX_DEPTH, time_ms=1000),
    "master": SearchSettings(depth=MAX_DEPTH, time_ms=5000, selective=True),
}
STRONGEST = "master"  # it also has the game's endgame tables

_compiling = Lock()
_compiled: set[type] = set()


class Contribution(NamedTuple):
    """What one term or table adds to a position's value."""

    term: Term | Table
    weight: float | None  # None for a table, which has many
    value: float


@dataclass(frozen=True)
class Choice:
    """A chosen move with its search and evaluation. Every value is for the side that moves."""

    move: int
    result: SearchResult
    shares: list[Contribution]  # of the position after the move
    spots: dict[str, float]  # what the piece on each adds to the value of that position


def search_at(strength: str, game: Game) -> SearchSettings:
    search = STRENGTHS[strength]
    if search.depth == MAX_DEPTH and game.defaults.selective:  # where the depth is the limit, full width is stronger
        search = replace(search, selective=True)
    endgames = game.rules.endgame_tables() if strength == STRONGEST else None
    return replace(search, endgames=endgames.usual_size if endgames else 0)


def prepare(game: Game) -> None:
    """Compile or load the engine. Two threads must not do that at once, but they may search meanwhile."""
    if type(game.rules) not in _compiled:
        with _compiling:
            game.new_engine({}, SearchSettings()).static_value(game.rules.start())
            _compiled.add(type(game.rules))


def reply_to(game: Game, line: GameHistory, weights: NamedWeights, settings: SearchSettings, seed: int) -> Choice:
    if line.over:
        raise InputError("the game is over, so there is no move to make")
    prepare(game)
    engine = game.new_engine(weights, settings, seed)
    position = seen_by(line.present, seat_of(line.present))
    result = engine.think(position, line.earlier, every_move=True)
    assert result.move is not None
    after = play(position, result.move)
    values = term_values(game, after, weights)
    values[NOISE.name] = engine.static_value(after) - noiseless_evaluation(game, weights)(after)
    sign = -1 if position.turn else 1
    shares = [Contribution(term, weights.get(term.name, 0), sign * values[term.name]) for term in game.evaluation.terms]
    for table in game.evaluation.tables:
        if table.name in weights:
            value = noiseless_evaluation(game, {table.name: weights[table.name]})(after)
            shares.append(Contribution(table, None, sign * value))
    scene = game.rules.scene()
    spots = scene.spot_values(after, weights, noiseless_evaluation(game, weights)) if scene else {}
    return Choice(result.move, result, shares, {spot: sign * value for spot, value in spots.items()})


def judged_moves(game: Game, conditions: Conditions, position: Position) -> list[int]:
    """The captures that the referee plays out from a game's last position, before it counts."""
    referee, moves = conditions.referee(), list[int]()
    position = game.evaluation.attached(position)
    value = referee_values(referee, position, CAP)[0]

    def keeps_value(move: int) -> bool:
        return _is_same(value, referee_values(referee, play(position, move), CAP)[0])

    while len(moves) < MAX_PLY and value != static_value(referee.judge, position):
        tried = game.rules.moves(position)
        if is_calm(position):
            scratch = [0] * MAX_MOVES
            tactical = scratch[: tactical_moves(position, scratch, 0)]
            tried = [move for move in tried if move in tactical]
        move = next(filter(keeps_value, tried), None)
        if move is None:
            break
        moves.append(move)
        position = play(position, move)
    return moves


def _is_same(value: int, later: int) -> bool:
    """Whether two of the referee's values agree. A forced win is worth more for each ply that it comes nearer."""
    return value == later or (is_decided(value / SCALE) and is_decided(later / SCALE) and value * later > 0)


def noiseless_evaluation(game: Game, weights: NamedWeights) -> Callable[[Position], float]:
    """The function that gives a position's terms and tables their value, for the player who starts the game."""
    noiseless = game.evaluation.scaled(weights)._replace(noise=0)
    return AttachingEngine(game.evaluation, noiseless, SearchSettings(), 1, b"").static_value


def term_values(game: Game, position: Position, weights: NamedWeights) -> dict[str, float]:
    """Each term's contribution. The evaluation is linear, so that is its value with all other weights at 0."""
    attached = game.evaluation.attached(position)
    values = {}
    for term in game.evaluation.terms:
        alone = game.evaluation.scaled({term.name: weights.get(term.name, 0)})
        values[term.name] = evaluate(attached, alone.row()) / SCALE
    return values
