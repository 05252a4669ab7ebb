"""The commands that measure players against each other."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TextIO

from plytune.api import finishing
from plytune.api.arguments import Changes, Source, listed, optional_path, optional_whole
from plytune.engines.support.errors import InputError
from plytune.progress import never_silent
from plytune.tuner.config.uses import config_for, refuse_overridden
from plytune.tuner.jobs.entrants import load_players
from plytune.tuner.jobs.match import new_match
from plytune.tuner.jobs.tournament import begin_round_robins, plan_tournament
from plytune.tuner.jobs.watch import watch_game
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.support.files import AnyPath, path_text, plot_format
from plytune.tuner.support.sections import whole_number
from plytune.tuner.workers.pool import chosen_workers

if TYPE_CHECKING:
    from plytune.analysis.reports.match import Match
    from plytune.analysis.reports.study import Study
    from plytune.analysis.reports.tournament import Tournament
    from plytune.analysis.reports.watched_game import WatchedGame


def match(
    game: Source,
    player: AnyPath,
    opponent: AnyPath,
    *,
    pairs: int | None = None,
    sprt: tuple[float, float] | str | None = None,
    sprt_model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    depth: int | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    progress: bool = True,
) -> "Match":
    """Play paired games, and give the player's Elo over the opponent. `sprt` has the bounds of a sequential test.

    They are in normalized Elo unless `sprt_model` is "logistic". The error rates `alpha` and `beta` default to 0.05.
    """
    with never_silent(progress):
        names = [path_text("player", player), path_text("opponent", opponent)]
        config = config_for("match", game, settings or {}, {"search.depth": depth, "seed": seed}, names)
        bounds = sprt if sprt is None or isinstance(sprt, str) else ",".join(map(str, listed(sprt)))
        test, chosen = Sprt.parse(bounds, sprt_model, alpha, beta), chosen_workers(workers, cluster)
        players = load_players(names, config)
        if depth is not None and all(player.chooser.is_outside for player in players):
            raise InputError("--depth is for our own search. Give a UGI program its depth as in ugi:./bot@depth=4.")
        folder = new_match(config, players, optional_whole("pairs", pairs), test, optional_path("out", out))
        # To write the moves can take longer than to play them, so without `out` that waits for `plytune report`.
        finishing.play(folder, chosen, progress, config=config, lists_games=out is not None)
        result: Match = finishing.read_report(folder)
        if out is None:
            result.write_results()
        else:
            result.write()
    return result


def tournament(
    game: Source,
    entrants: Sequence[AnyPath],
    *,
    pairs: int = 10,
    gauntlet: bool = False,
    depth: int | None = None,
    max_ply: int | None = None,
    time: int = 1000,
    grace: int = 100,
    start_time: int = 30_000,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    progress: bool = True,
) -> "Tournament":
    """Play a round robin or a gauntlet, and rate the entrants. The times are an outside agent's, in milliseconds."""
    with never_silent(progress):
        names, chosen = [path_text("an entrant", one) for one in listed(entrants)], chosen_workers(workers, cluster)
        config = config_for("tournament", game, settings or {}, {"search.depth": depth, "seed": seed}, names)
        contest = plan_tournament(
            config, names, whole_number("pairs", pairs), gauntlet, max_ply, time, grace, start_time
        )
        folder = begin_round_robins("tournament", [contest], optional_path("out", out))
        finishing.play(folder, chosen, progress, config=config)
        result: Tournament = finishing.write_report(folder, "png", progress)
    return result


def watch(
    game: Source,
    entrants: Sequence[str],
    screen: TextIO,
    *,
    pause: int | None,
    depth: int | None,
    max_ply: int | None,
    time: int,
    grace: int,
    start_time: int,
    seed: int | None,
    out: Path | None,
    settings: Changes,
) -> "WatchedGame":
    """Show one game move by move. It is kept only if `out` is given."""
    config = config_for("tournament", game, settings or {}, {"search.depth": depth, "seed": seed}, entrants)
    contest = plan_tournament(config, entrants, 1, False, max_ply, time, grace, start_time, is_rated=False)
    with TemporaryDirectory(prefix="plytune-") as scratch:
        folder = watch_game(contest, out or Path(scratch), screen, pause)
        result: WatchedGame = finishing.write_report(folder, "png", progress=False)
    return result


def study(
    kind: str,
    game: Source,
    players: Sequence[AnyPath] = (),
    *,
    depths: Sequence[int] | str | None = None,
    pairs: int | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    plots: str = "png",
    progress: bool = True,
) -> "Study":
    """Measure what search depth or an evaluation is worth. The `kind` is "depth" or "evaluation"."""
    from plytune.tuner.jobs.studies import StudyRequest, new_study, parse_depths  # only here, since it loads pandas

    with never_silent(progress):
        plots, chosen = plot_format(plots), chosen_workers(workers, cluster)
        names = [path_text("a player", one) for one in listed(players)]
        refuse_overridden("study", "--depths", settings or {})
        # An evaluation study of one player adds the player `start` itself.
        playing = (names or ["tuned"]) if kind.lower() == "depth" or len(names) > 1 else []
        config = config_for("study", game, settings or {}, {"seed": seed}, playing)
        chosen_depths = None if depths is None else parse_depths(",".join(map(str, listed(depths))))
        request = StudyRequest(config, names, chosen_depths, optional_whole("pairs", pairs), optional_path("out", out))
        folder = new_study(kind, request)
        finishing.play(folder, chosen, progress, config=config)
        result: Study = finishing.write_report(folder, plots, progress)
    return result
