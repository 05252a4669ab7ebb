"""The commands that hold tournaments and studies."""

import sys
from typing import Annotated

from typer import Argument, Option

from plytune.cli.options import (
    PLAYERS,
    AsJson,
    Changes,
    Depth,
    GameArgument,
    OutFolder,
    Plots,
    Seed,
    WorkerCount,
    game_config,
    settings,
)
from plytune.cli.output import answer
from plytune.engines.support.errors import InputError
from plytune.tuner.support.files import plot_format

ENTRANTS = (
    f"{PLAYERS}; sample, the sample opponent; a checkers module's .py file; or a Kalah command in quotes, "
    "which gets 1 or 2 as its last argument. NAME=ENTRANT gives it a name."
)


def tournament(
    game: GameArgument,
    entrants: Annotated[list[str], Argument(metavar="ENTRANT", help=ENTRANTS)],
    pairs: Annotated[int, Option(metavar="N", help="Pairs of games in each pairing, one in each move order.")] = 10,
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="The first entrant plays all the others, who do not play each other.")
    ] = False,
    depth: Depth = None,
    max_ply: Annotated[
        int | None, Option(metavar="N", help="The maxPly of checkers modules; -1 is no limit. Default: the depth.")
    ] = None,
    time_ms: Annotated[int, Option("--time", metavar="MS", help="An outside agent's time for a move.")] = 1000,
    grace_ms: Annotated[int, Option("--grace", metavar="MS", help="How late an outside agent's move may be.")] = 100,
    start_ms: Annotated[
        int, Option("--start-time", metavar="MS", help="An outside agent's time to start, in each game.")
    ] = 30_000,
    watch: Annotated[bool, Option("--watch", help="Only show one game of two entrants, move by move.")] = False,
    pause_ms: Annotated[
        int | None, Option("--pause", metavar="MS", help="The pause between watched moves. Default: 500 on a terminal.")
    ] = None,
    out: OutFolder = None,
    seed: Seed = None,
    workers: Annotated[
        int | None,
        Option(
            metavar="N", help="Processes that play games. Default: one for each core, or just one with outside agents."
        ),
    ] = None,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin or a gauntlet among players, engines and other people's agents, and rate them."""
    from plytune.commands import contests
    from plytune.tuner.contests.watch import watch_game

    if pause_ms is not None and not watch:
        raise InputError("--pause goes with --watch")
    config = game_config("tournament", game, changes, {"search.depth": depth, "seed": seed}, entrants)
    limits = contests.outside_limits(config, max_ply, time_ms, grace_ms, start_ms)
    contest = contests.plan_tournament(config, entrants, limits, pairs, workers, gauntlet)
    contests.refuse_unused_limits(config, contest)
    if watch:
        answer(as_json, watch_game(config, contest, out, sys.stderr if as_json else sys.stdout, pause_ms))
    else:
        answer(as_json, contests.tournament(config, contest, out))


def study(
    kind: Annotated[str, Argument(metavar="depth|evaluation", help="Compare depths, or evaluations at equal depths.")],
    game: GameArgument,
    players: Annotated[
        list[str] | None,
        Argument(
            metavar="PLAYER",
            help="start, tuned (the default), learned, weights files or run folders. NAME=PLAYER gives one a name. "
            "A single evaluation is compared with start.",
        ),
    ] = None,
    depths: Annotated[str | None, Option(metavar="N,N,...", help="Default: a few that suit the game.")] = None,
    pairs: Annotated[
        int | None, Option(metavar="N", help="Pairs of games in each pairing, at least 10. Default: as suits the game.")
    ] = None,
    out: OutFolder = None,
    seed: Seed = None,
    workers: WorkerCount = None,
    changes: Changes = None,
    plots: Plots = "png",
    as_json: AsJson = False,
) -> None:
    """Measure what search depth or an evaluation is worth, with tables and plots."""
    from plytune.commands import contests
    from plytune.tuner.config.uses import refuse_overridden
    from plytune.tuner.contests.studies import StudyRequest

    refuse_overridden("study", "--depths", settings(changes))
    # An evaluation study may add the player `start` itself.
    named = (players or ["tuned"]) if kind.lower() == "depth" or len(players or []) > 1 else []
    config = game_config("study", game, changes, {"seed": seed}, named)
    request = StudyRequest(config, players or [], depths, pairs, workers)
    answer(as_json, contests.study(kind, request, out, plot_format(plots)))
