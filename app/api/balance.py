"""The command that measures a game, and not its players."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from plytune.api import finishing
from plytune.api.arguments import Changes, Source, listed, optional_path
from plytune.progress import never_silent
from plytune.tuner.config.uses import config_for
from plytune.tuner.jobs.balance import new_balance
from plytune.tuner.support.files import AnyPath, path_text, plot_format
from plytune.tuner.support.sections import whole_number
from plytune.tuner.workers.pool import chosen_workers

if TYPE_CHECKING:
    from plytune.analysis.reports.balance import Balance


def balance(
    game: Source,
    player: AnyPath | Sequence[AnyPath] | None = None,
    *,
    games: int = 400,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    plots: str = "png",
    progress: bool = True,
) -> "Balance":
    """Measure each seat's share of the points, from the start position. Each player plays `games` against itself.

    The `player` is `mcts` by default, and is joined by `random` and by weaker copies. A list of several plays alone.
    A player with weights gets noise of a tenth of its typical evaluation, unless its name sets the `noise`. In a match
    of your own, the default is `start`.
    """
    with never_silent(progress):
        plots, chosen = plot_format(plots), chosen_workers(workers, cluster)
        names = [] if player is None else [path_text("a player", one) for one in listed(player)]
        config = config_for("balance", game, settings or {}, {"seed": seed}, names or ["mcts"])
        folder = new_balance(config, names, whole_number("games", games), optional_path("out", out))
        finishing.play(folder, chosen, progress, config=config)
        result: Balance = finishing.write_report(folder, plots, progress)
    return result
