"""The Typer application, with every command."""

import io
import logging
import sys
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from plytune.cli import agents, contests, games, interrupts, runs
from plytune.cli.output import with_exit_codes
from plytune.engines.support.errors import log

INTERACTIVE = (games.play, games.serve, agents.agent)  # whose silences are no sign of work
GROUPS: dict[str, list[Any]] = {
    "Set up": [games.init, games.check, games.book],
    "Find weights": [runs.tune, runs.fit, runs.resume],
    "Measure strength": [contests.match, contests.tournament, contests.elo],
    "Experiment": [runs.compare, contests.study, runs.credit, runs.rerun],
    "Read and use results": [runs.report, runs.replay, runs.positions, agents.export],
    "Play": [games.play, games.serve, agents.agent, agents.sample],
    "Look into a game": [games.balance, games.analyse, games.perft, games.endgames, games.bench],
}
EPILOGS = {games.init: games.starters_text()}


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, commands in GROUPS.items():
            with formatter.section(job):
                formatter.write_dl([(command.__name__.ljust(width), command.__doc__ or "") for command in commands])


app = typer.Typer(
    cls=GroupedCommands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in chain.from_iterable(GROUPS.values()):
    app.command(epilog=EPILOGS.get(command))(with_exit_codes(command, is_watched=command not in INTERACTIVE))
app.command(hidden=True)(with_exit_codes(agents.ship))


def print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"plytune {version('plytune')}")
        raise typer.Exit


@app.callback()
def global_options(
    version: Annotated[bool, typer.Option("--version", callback=print_version, help="Print the version.")] = False,
) -> None:
    """Evolve the evaluation weights of a game-playing agent, prove the gain on fresh games, and export them.

    Start with: plytune tune checkers
    """


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # results quote users' files, which the locale may be unable to spell
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with interrupts.listening():
        app(prog_name="plytune")
