"""The exact final margin of a small game under perfect play, from the same search that plays it."""

from dataclasses import replace

from plytune.engines.compiled_engine import CompiledEngine
from plytune.engines.engine import Thought
from plytune.engines.errors import Failure, InputError
from plytune.engines.game import Game
from plytune.engines.interface import P
from plytune.engines.searcher import MAX_DEPTH, MAX_PLY, SearchSettings


class UnsolvedError(Failure):
    """The game is too large for the time or the depth allowed."""


def solve(game: Game[P], position: P, settings: SearchSettings, time_ms: float) -> Thought:
    """Each value is the mover's final margin."""
    if not game.solvable:
        raise InputError(f"{game.name} cannot be solved, because its positions may repeat. Use --depth or --time.")
    engine = CompiledEngine(game, {}, replace(settings, depth=MAX_DEPTH, nodes=0, time_ms=time_ms, random_cutoff=0))
    engine.searcher.solving, engine.searcher.use_deepening = 1, 0
    thought = engine.think(position, every_move=True)
    if engine.searcher.stopped:
        raise UnsolvedError(f"not solved in {time_ms:,.0f} ms ({thought.nodes:,} positions). Allow more with --time.")
    if thought.evaluations:
        raise UnsolvedError(f"not solved: some lines are longer than the limit of {MAX_PLY} plies")
    return thought
