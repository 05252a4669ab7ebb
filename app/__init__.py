"""Evolve the evaluation weights of a game-playing agent, prove the gain on fresh games, and export them.

These names, `plytune.compiled` and the checkers agent are the whole public API. Every other module is internal.
"""

TYPE_CHECKING = False  # type checkers know the name, and importing `typing` takes time

if TYPE_CHECKING:
    from plytune.api import analyse, compare, export, fit, load, match, rerun, resume, tournament, tune
    from plytune.engines.support.errors import InputError
    from plytune.results import Analysis, Comparison, Fit, Match, Rerun, Result, Tournament
    from plytune.stored_run import Run
    from plytune.tuner.optimizers.interface import Optimizer, Space

__all__ = [
    "Analysis",
    "Comparison",
    "Fit",
    "InputError",
    "Match",
    "Optimizer",
    "Rerun",
    "Result",
    "Run",
    "Space",
    "Tournament",
    "analyse",
    "compare",
    "export",
    "fit",
    "load",
    "match",
    "rerun",
    "resume",
    "tournament",
    "tune",
]

if not TYPE_CHECKING:
    _HOMES = {"InputError": "engines.support.errors", "Run": "stored_run"}
    _HOMES |= dict.fromkeys(("Optimizer", "Space"), "tuner.optimizers.interface")

    def __getattr__(name: str) -> object:
        """Import a public name at its first use, so that the command line is ready for Ctrl-C at once."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
