"""Evolve the evaluation weights of a game-playing agent, prove the gain on fresh games, and export them.

These names, `plytune.compiled` and the checkers agent are the whole public API. Every other module is internal.
"""

TYPE_CHECKING = False  # type checkers know the name, and importing `typing` takes time
if TYPE_CHECKING:
    from plytune.analysis.reports.balance import Balance as Balance
    from plytune.analysis.reports.comparison import Comparison as Comparison
    from plytune.analysis.reports.fit import Fit as Fit
    from plytune.analysis.reports.match import Match as Match
    from plytune.analysis.reports.run import Result as Result
    from plytune.analysis.reports.run import Run as Run
    from plytune.analysis.reports.study import Study as Study
    from plytune.analysis.reports.tournament import Tournament as Tournament
    from plytune.api.agents import agent as agent
    from plytune.api.agents import export as export
    from plytune.api.balance import balance as balance
    from plytune.api.contests import match as match
    from plytune.api.contests import study as study
    from plytune.api.contests import tournament as tournament
    from plytune.api.fitting import fit as fit
    from plytune.api.folders import rerun as rerun
    from plytune.api.folders import resume as resume
    from plytune.api.games import analyse as analyse
    from plytune.api.positions import Positions as Positions
    from plytune.api.positions import positions as positions
    from plytune.api.reading import load as load
    from plytune.api.tuning import compare as compare
    from plytune.api.tuning import tune as tune
    from plytune.engines.support.errors import InputError as InputError
    from plytune.tuner.jobs.rerun import Rerun as Rerun
    from plytune.tuner.optimizers.interface import Optimizer as Optimizer
    from plytune.tuner.optimizers.interface import Space as Space
    from plytune.tuner.tools.position import Analysis as Analysis

_MODULES = {
    "Analysis": "plytune.tuner.tools.position",
    "Balance": "plytune.analysis.reports.balance",
    "Comparison": "plytune.analysis.reports.comparison",
    "Fit": "plytune.analysis.reports.fit",
    "InputError": "plytune.engines.support.errors",
    "Match": "plytune.analysis.reports.match",
    "Optimizer": "plytune.tuner.optimizers.interface",
    "Positions": "plytune.api.positions",
    "Rerun": "plytune.tuner.jobs.rerun",
    "Result": "plytune.analysis.reports.run",
    "Run": "plytune.analysis.reports.run",
    "Space": "plytune.tuner.optimizers.interface",
    "Study": "plytune.analysis.reports.study",
    "Tournament": "plytune.analysis.reports.tournament",
    "agent": "plytune.api.agents",
    "analyse": "plytune.api.games",
    "balance": "plytune.api.balance",
    "compare": "plytune.api.tuning",
    "export": "plytune.api.agents",
    "fit": "plytune.api.fitting",
    "load": "plytune.api.reading",
    "match": "plytune.api.contests",
    "positions": "plytune.api.positions",
    "rerun": "plytune.api.folders",
    "resume": "plytune.api.folders",
    "study": "plytune.api.contests",
    "tournament": "plytune.api.contests",
    "tune": "plytune.api.tuning",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        """Import a public name at its first use, so that the command line is ready for Ctrl-C at once."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
