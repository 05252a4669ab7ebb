"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from plytune.engines.registry import GAMES, named_games

PLAYERS = (
    "start (untuned), tuned (the shipped terms), learned (the shipped tables), random, mcts, a weights file, a run "
    "folder or uci:PATH, perhaps with its own depth or settings, as in tuned@6, mcts@nodes=20000 or uci:./new@Hash=16"
)
WEIGHTS = "start (untuned), tuned (the shipped terms), learned (the shipped tables), a weights file or a run folder"

ConfigArgument = Annotated[str, Argument(metavar="CONFIG", help="A TOML file, or a bundled config such as checkers.")]
GameArgument = Annotated[str, Argument(metavar="GAME", help=f"{', '.join(named_games())}, or a config file.")]
SearchedGameArgument = Annotated[
    str, Argument(metavar="GAME", help=f"{', '.join(GAMES)}, or a config whose game is played by plytune's search.")
]
FolderArgument = Annotated[
    Path, Argument(metavar="FOLDER", help="The folder of a run, match, tournament, study, comparison, balance or fit.")
]
RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Alpha = Annotated[
    float | None, Option(metavar="A", help="The test's chance of accepting HIGH when LOW is true. Default: 0.05.")
]
Beta = Annotated[
    float | None, Option(metavar="B", help="The test's chance of accepting LOW when HIGH is true. Default: 0.05.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting, such as game.seeds=6. May repeat.")
]
ClusterAddress = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play the games on the dask cluster whose scheduler is there.")
]
Depth = Annotated[int | None, Option(metavar="N", help="Search depth in plies. Default: the config's.")]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]
GameOptions = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A game option, such as game.seeds=6. May repeat.")
]
OutFile = Annotated[Path | None, Option(metavar="FILE", help="A new file. Default: stdout.")]
OutFolder = Annotated[Path | None, Option(metavar="DIR", help="A new folder. Default: one under runs/.")]
Plots = Annotated[str, Option(metavar="FORMAT", help="Also write each plot as svg or pdf, beside the png.")]
PositionText = Annotated[str | None, Option(metavar="TEXT", help="A position. Default: the start.")]
Seed = Annotated[int | None, Option(metavar="N", help="The seed of every random choice. Default: the config's.")]
SprtModel = Annotated[
    str | None,
    Option(metavar="normalized|logistic", help="The Elo of the bounds. Default: normalized, as in fastchess."),
]
WorkerCount = Annotated[int | None, Option(metavar="N", help="Processes that play games. Default: one for each core.")]


def settings(changes: list[str] | None) -> dict[str, Any]:
    """The settings of --set, by their dotted keys."""
    from plytune.tuner.config.loading import parse_changes

    return parse_changes(changes or [])
