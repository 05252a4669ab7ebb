"""The commands that set up, check, play and analyse a game outside a run, in the terminal or the browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plytune.cli import options
from plytune.cli.output import Terminal, calling
from plytune.tuner.config.starter_kinds import KINDS, STARTERS


@calling("games:perft")
def perft(
    game: options.GameArgument,
    depth: Annotated[int, Argument(metavar="DEPTH", help="The length of the sequences, in plies.")],
    position: options.PositionText = None,
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the sequences of legal moves of one length."""


@calling("games:analyse")
def analyse(
    game: options.SearchedGameArgument,
    position: options.PositionText = None,
    player: Annotated[
        str | None,
        Option("--player", metavar="PLAYER", help=f"Whose weights: {options.WEIGHTS}. Default: tuned, or else start."),
    ] = None,
    depth: options.Depth = None,
    time: Annotated[int | None, Option("--time", metavar="MS", min=1, help="Search for this long.")] = None,
    solve: Annotated[
        bool, Option("--solve", help="Find Kalah's exact final margins, within --time or five minutes.")
    ] = False,
    best: Annotated[bool, Option("--best", help="Value only the best move, which is quicker.")] = False,
    seed: options.Seed = None,
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Give the value of every move in a position."""


def play(
    game: options.GameArgument,
    player: Annotated[
        str | None,
        Option(
            "--player",
            metavar="PLAYER",
            help=f"Your opponent: {options.PLAYERS}. Default: the strongest player that ships, but chess has none.",
        ),
    ] = None,
    side: Annotated[int, Option(metavar="SEAT", help="Your seat: 1 if you move first.")] = 1,
    position: options.PositionText = None,
    depth: options.Depth = None,
    time_ms: Annotated[
        int | None, Option("--time", metavar="MS", min=1, help="Your opponent's time for a move.")
    ] = None,
    seed: options.Seed = None,
    changes: options.Changes = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A new file for the game. Default: GAME-1.txt.")] = None,
) -> None:
    """Play a game in the terminal, with undo and hints."""
    from plytune.api import games

    games.play(
        game,
        Terminal(),
        player=player,
        side=side,
        position=position,
        depth=depth,
        seed=seed,
        out=out,
        time=time_ms,
        settings=options.settings(changes),
    )


@calling("games:endgames")
def endgames(
    game: Annotated[str, Argument(metavar="GAME", help="checkers or kalah, or a config that names one of them.")],
    size: Annotated[
        int | None, Option(metavar="N", help="The most pieces or seeds. Default: 5 in checkers, and 16 in Kalah.")
    ] = None,
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Build a game's endgame tables, and keep them in the cache."""


@calling("games:bench")
def bench(
    games: Annotated[list[str] | None, Argument(metavar="GAME", help="Default: every built-in game.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure the search's speed on one core, and count its nodes in a fixed set of games."""


@calling("games:init")
def init(
    kind: Annotated[str, Argument(metavar="KIND", help="One of the starters below.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    engine: Annotated[str | None, Option(metavar="COMMAND", help="For uci: the engine, with any arguments.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a starter: a working example to turn into your own game or engine."""


def starters_text() -> str:
    """The end of `init --help`. A paragraph that begins with a backspace is not wrapped."""
    width = max(map(len, KINDS))
    paragraphs = []
    for heading, starters in STARTERS.items():
        rows = [f"  {kind:<{width}}  {meaning}" for kind, meaning in starters.items()]
        paragraphs.append("\n".join(["\b", f"{heading}:", *rows]))
    return "\n\n".join(paragraphs)


@calling("games:check")
def check(config: options.ConfigArgument, settings: options.Changes = None, as_json: options.AsJson = False) -> None:
    """Play a few games with a config, and report what is wrong."""


@calling("games:book")
def book(
    game: options.GameArgument,
    file: Annotated[
        Path, Argument(metavar="FILE", help="PDN, PGN, or a list of positions or moves. It may be zipped.")
    ],
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a file of openings or games."""


def serve(
    games: Annotated[
        list[str] | None, Argument(metavar="CONFIG", help="Your own games, whose code is then run.")
    ] = None,
    port: Annotated[int, Option(metavar="N", help="The port. 0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    runs: Annotated[Path | None, Option(metavar="DIR", help="The folder that holds the runs. Default: runs.")] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the page in your browser.")] = False,
) -> None:
    """Play the agents and watch runs in the browser."""
    from plytune.web import server

    server.serve(runs, host, port, open_browser, games or [])


@calling("balance:balance")
def balance(
    game: options.GameArgument,
    player: Annotated[
        list[str] | None,
        Option(
            "--player",
            metavar="PLAYER",
            help="Who takes every seat. Default: mcts, which is too slow for chess. Random play and weaker copies of "
            "the player are measured too. To choose all of them, repeat the option, with the strongest player last.",
        ),
    ] = None,
    games: Annotated[int, Option(metavar="N", help="The games of each player.")] = 400,
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    settings: options.Changes = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Measure each seat's share of the points, the draws and the length of games."""
