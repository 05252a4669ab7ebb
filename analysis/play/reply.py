"""An agent's move, and its reasons."""

from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

from plytune.engines.compiled_engine import CompiledEngine
from plytune.engines.engine import Thought
from plytune.engines.errors import InputError
from plytune.engines.game import NOISE, Game, Term, Weights
from plytune.engines.interface import Position, evaluate, play
from plytune.engines.line import Line
from plytune.engines.searcher import MAX_DEPTH, SCALE, SearchSettings

STRENGTHS = {
    "beginner": SearchSettings(depth=1, time_ms=1000),
    "casual": SearchSettings(depth=2, time_ms=1000),
    "club": SearchSettings(depth=4, time_ms=1000),
    "strong": SearchSettings(depth=8, time_ms=1000),
    "expert": SearchSettings(depth=MAX_DEPTH, time_ms=1000),
    "master": SearchSettings(depth=MAX_DEPTH, time_ms=5000),
}

_compiling = Lock()
_compiled: set[str] = set()


class Share(NamedTuple):
    """What one weight adds to a position's value."""

    term: Term
    weight: float
    value: float


@dataclass(frozen=True)
class Choice:
    """Every value is for the side that moves."""

    move: int
    thought: Thought
    shares: list[Share]  # of the position after the move


def prepare(game: Game[Any]) -> None:
    """Compile or load the engine. Two threads must not do that at once, but they may search meanwhile."""
    if game.name not in _compiled:
        with _compiling:
            CompiledEngine(game, {}, SearchSettings()).static_value(game.start())
            _compiled.add(game.name)


def reply_to(line: Line, weights: Weights, settings: SearchSettings, seed: int) -> Choice:
    if line.over:
        raise InputError("the game is over, so there is no move to make")
    prepare(line.game)
    engine = CompiledEngine(line.game, weights, settings, seed)
    position = line.present
    thought = engine.think(position, line.earlier, every_move=True)
    assert thought.move is not None
    after = play(position, thought.move)
    values = _term_values(line.game, after, weights)
    values[NOISE.name] = engine.static_value(after) - evaluate(after, line.game.scaled(weights)) / SCALE
    sign = -1 if position.turn else 1
    shares = [Share(term, weights.get(term.name, 0), sign * values[term.name]) for term in line.game.terms]
    return Choice(thought.move, thought, shares)


def _term_values(game: Game[Any], position: Position, weights: Weights) -> dict[str, float]:
    """The evaluation is linear, so a weight's part is the value with all the others at 0."""
    return {
        term.name: evaluate(position, game.scaled({term.name: weights.get(term.name, 0)})) / SCALE
        for term in game.terms
    }
