"""The commands that export weights and agents, or play as an agent for someone else's referee."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plytune
from plytune.cli.options import WEIGHTS, Force, GameOptions, OutFile, RunArgument, WorkerCount, settings

FORMATS = (
    "json, python, c or uci for the weights; spsa (OpenBench) or fishtest for a parameter list; agent for a file that "
    "plays. Default: json, or c for a C file."
)
MAX_SIZE = "The most characters for an agent, whose tables are rounded to fit. Your own game's aims at 100,000."
INTO = 'Replace the numbers between the comments "plytune begin" and "plytune end" in a C, C++, Rust or Python file.'


def agent(
    game: Annotated[str, Argument(metavar="GAME", help="kalah, or a config that names it.")],
    side: Annotated[int, Argument(metavar="1|2", help="Player 1 starts and owns pits 0-5; player 2 owns 7-12.")],
    player: Annotated[str, Option("--player", metavar="PLAYER", help=f"Whose weights: {WEIGHTS}.")] = "tuned",
    depth: Annotated[int | None, Option(metavar="N", help="Search depth in plies. Default: 8.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the noise, and of the choice between equals.")] = 1,
    changes: GameOptions = None,
    all_on_stdout: Annotated[bool, Option("--stdout", help="Put boards and values on stdout too.")] = False,
) -> None:
    """Play Kalah for a course's referee, which sends `move`, `opponent N` and `quit` on stdin."""
    from plytune.api import agents

    agents.serve_agent(game, settings(changes), player, side, depth, seed, all_on_stdout)


def export(
    player: Annotated[str, Argument(metavar="PLAYER", help=f"Whose weights: {WEIGHTS}.")],
    format_name: Annotated[str | None, Option("--format", metavar="FORMAT", help=FORMATS)] = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="The game, where the player is start, tuned or learned.")
    ] = None,
    out: OutFile = None,
    into: Annotated[Path | None, Option(metavar="FILE", help=INTO)] = None,
    force: Force = False,
    changes: GameOptions = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="An agent's full name.")] = None,
    author: Annotated[str | None, Option(metavar="TEXT", help="An agent's author.")] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="An agent's depth. Default: 8 in Kalah; in checkers, as time allows.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed of an agent's random choices. Default: 1.")] = None,
    resign: Annotated[bool, Option("--resign", help="Let a checkers agent resign hopeless games.")] = False,
    max_size: Annotated[int | None, Option(metavar="N", help=MAX_SIZE)] = None,
) -> None:
    """Write a player's weights for another program, or a playing agent in one file."""
    text = plytune.export(
        player,
        format=format_name,
        game=game,
        out=out,
        into=into,
        force=force,
        name=name,
        author=author,
        depth=depth,
        seed=seed,
        resign=resign,
        max_size=max_size,
        settings=settings(changes),
    )
    shown = f"{out}\n" if out else text
    runs_into_the_prompt = sys.stdout.isatty() and not shown.endswith("\n")
    print(shown, end="\n" if runs_into_the_prompt else "")


def ship(
    run: RunArgument,
    force: Annotated[bool, Option("--force", help="Even if they do not beat the present ones.")] = False,
    workers: WorkerCount = None,
) -> None:
    """Make a run's weights the player `tuned`, or `learned` if it has tables. For maintainers: `make export`."""
    from plytune.api import runs

    print(runs.ship(run, force=force, workers=workers))


def sample(
    game: Annotated[str, Argument(metavar="GAME", help="checkers, kalah, or a config with rules of your own.")],
    kind: Annotated[
        str | None, Option(metavar="module|program", help="For your own game: only the module, or the UGI program.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A new file, or a folder for both kinds. Default: stdout, or for both this folder."
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Write a simple agent's source, as the start of an agent of your own."""
    from plytune.api import samples

    print(samples.sample(game, kind, out, force), end="")
