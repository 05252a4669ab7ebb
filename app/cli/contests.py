"""The commands that measure players against each other."""

import sys
from typing import Annotated, Any

from typer import Argument, Option

from plytune.cli import options
from plytune.cli.output import answer, calling
from plytune.engines.support.errors import InputError

TOURNAMENT_PAIRS = 10
ENTRANTS = (
    f"{options.PLAYERS}; sample, the sample opponent; a module's .py file, for checkers or your own game; "
    "ugi:COMMAND, for your own game; or a Kalah command in quotes, which gets 1 or 2 as its last argument. "
    "NAME=ENTRANT gives it a name. Put spaces around = if the name could begin a Kalah command."
)
RIVAL = f"{options.PLAYERS}. For your own game, also a module's .py file or ugi:COMMAND. NAME=PLAYER gives it a name."
RATED_GAMES = "PGN files; or five counts, of the pairs that gave the player 0, 0.5, 1, 1.5 and 2 points."
RATED_PLAYER = (
    "The engine whose Elo is given, by default White in the first game. Among three or more, the one that is rated 0."
)


@calling("contests:match")
def match(
    game: options.GameArgument,
    player: Annotated[str, Argument(metavar="PLAYER", help=RIVAL)],
    opponent: Annotated[str, Argument(metavar="OPPONENT", help="Another player, named in the same way.")],
    depth: options.Depth = None,
    pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Openings, each played from both sides. Default: 500; with --sprt a cap of 20,000.",
        ),
    ] = None,
    sprt: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="Stop as soon as the games decide between these two Elo figures.")
    ] = None,
    sprt_model: options.SprtModel = None,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Play paired games, and give a player's Elo over its opponent."""


@calling("ratings:elo")
def elo(
    games: Annotated[list[str], Argument(metavar="FILE | N0 N1 N2 N3 N4", help=RATED_GAMES)],
    player: Annotated[str | None, Option(metavar="NAME", help=RATED_PLAYER)] = None,
    opponent: Annotated[
        str | None, Option(metavar="NAME", help="Rate only the games between --player and this engine.")
    ] = None,
    sprt: Annotated[str | None, Option(metavar="LOW,HIGH", help="Also test HIGH Elo against LOW.")] = None,
    sprt_model: options.SprtModel = None,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    as_json: options.AsJson = False,
) -> None:
    """Rate the games in another tool's PGN, or a match from its counts of pairs."""


def tournament(
    game: options.GameArgument,
    entrants: Annotated[list[str], Argument(metavar="ENTRANT", help=ENTRANTS)],
    pairs: Annotated[
        int, Option(metavar="N", help="Pairs of games in each pairing, one in each move order.")
    ] = TOURNAMENT_PAIRS,
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="The first entrant plays all the others, who do not play each other.")
    ] = False,
    depth: options.Depth = None,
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
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: Annotated[
        int | None,
        Option(
            metavar="N", help="Processes that play games. Default: one for each core, or just one with outside agents."
        ),
    ] = None,
    cluster: options.ClusterAddress = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Play a round robin or a gauntlet among players, engines and other people's agents, and rate them."""
    from plytune.api import contests

    given: dict[str, Any] = {"max_ply": max_ply, "time": time_ms, "grace": grace_ms, "start_time": start_ms}
    given |= {"depth": depth, "seed": seed, "out": out, "settings": options.settings(changes)}
    if watch and (gauntlet or cluster or pairs != TOURNAMENT_PAIRS):
        raise InputError("--watch shows one game here, so it takes no --pairs, --gauntlet or --cluster")
    if watch:
        screen = sys.stderr if as_json else sys.stdout
        answer(as_json, contests.watch(game, entrants, screen, pause=pause_ms, **given))
    elif pause_ms is not None:
        raise InputError("--pause goes with --watch")
    else:
        answer(
            as_json,
            contests.tournament(
                game, entrants, pairs=pairs, gauntlet=gauntlet, workers=workers, cluster=cluster, **given
            ),
        )


@calling("contests:study")
def study(
    kind: Annotated[str, Argument(metavar="depth|evaluation", help="Compare depths, or evaluations at equal depths.")],
    game: options.SearchedGameArgument,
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
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    settings: options.Changes = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Measure what search depth or an evaluation is worth, with tables and plots."""
