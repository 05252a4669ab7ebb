"""The commands that set up, check, play and analyse a game outside a run, in the terminal or the browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plytune.cli import options
from plytune.cli.output import Terminal, answer
from plytune.engines.registry import GAMES
from plytune.engines.support.errors import InputError


def match(
    game: options.GameArgument,
    player: options.PlayerArgument,
    opponent: options.PlayerArgument,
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
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder that keeps the games, so that the match can be resumed.")
    ] = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Play paired games, and give the first player's Elo over the second."""
    from plytune.commands import match as command
    from plytune.tuner.stats.sprt import Sprt
    from plytune.tuner.workers.pool import chosen_workers

    config = options.game_config("match", game, changes, {"search.depth": depth, "seed": seed}, (player, opponent))
    test, chosen = Sprt.parse(sprt, sprt_model, alpha, beta), chosen_workers(workers, cluster)
    answer(as_json, command.match(config, (player, opponent), pairs, test, out, chosen))


def elo(
    counts: Annotated[
        tuple[int, int, int, int, int],
        Argument(metavar="N0 N1 N2 N3 N4", help="Pairs in which the player took 0, 0.5, 1, 1.5 and 2 points."),
    ],
    sprt: Annotated[str | None, Option(metavar="LOW,HIGH", help="Also test HIGH Elo against LOW.")] = None,
    sprt_model: options.SprtModel = None,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    as_json: options.AsJson = False,
) -> None:
    """Give the statistics of a match from its counts of pairs."""
    from plytune.tuner.stats.score import PairStatistics
    from plytune.tuner.stats.sprt import Sprt

    answer(as_json, PairStatistics(counts, Sprt.parse(sprt, sprt_model, alpha, beta)))


def perft(
    game: options.GameArgument,
    depth: Annotated[int, Argument(metavar="DEPTH", help="The length of the sequences, in plies.")],
    position: options.PositionText = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the sequences of legal moves of one length."""
    from plytune.tuner.tools.position import timed_perft

    answer(as_json, timed_perft(options.game_config("perft", game, changes).game, position, depth))


def analyse(
    game: options.GameArgument,
    position: options.PositionText = None,
    player: Annotated[
        str | None,
        Option("--player", metavar="PLAYER", help=f"Whose weights: {options.PLAYERS}. Default: tuned, or else start."),
    ] = None,
    depth: options.Depth = None,
    time_ms: Annotated[int | None, Option("--time", metavar="MS", min=1, help="Search for this long.")] = None,
    solve: Annotated[
        bool, Option("--solve", help="Find Kalah's exact final margins, within --time or five minutes.")
    ] = False,
    best: Annotated[bool, Option("--best", help="Value only the best move, which is quicker.")] = False,
    seed: options.Seed = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Give the value of every move in a position."""
    from plytune.tuner.tools import position as positions

    given = options.settings(changes)
    answer(as_json, positions.analyse(game, given, position, player, depth, seed, time_ms, solve, best))


def play(
    game: options.GameArgument,
    player: Annotated[
        str | None,
        Option(
            "--player",
            metavar="PLAYER",
            help=f"Your opponent: {options.PLAYERS}. Default: the strongest player that ships.",
        ),
    ] = None,
    side: Annotated[int, Option(metavar="1|2", help="1 if you move first, and else 2.")] = 1,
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
    from plytune.tuner.config.uses import refuse_overridden, refuse_unused
    from plytune.tuner.play.player_names import shipped_players
    from plytune.tuner.tools.terminal_game import TerminalGame

    if depth is not None and time_ms:
        raise InputError("--depth cannot go with --time")
    if time_ms:
        refuse_overridden("play", "--time", options.settings(changes))
    config = options.game_config("play", game, changes, {"search.depth": depth, "seed": seed})
    refuse_unused("play", options.settings(changes), config, [player or shipped_players(config.game)[0]])
    TerminalGame(config, player, side, time_ms, Terminal()).play(position, out)


def endgames(
    game: options.GameArgument,
    size: Annotated[
        int | None, Option(metavar="N", help="The most pieces or seeds. Default: 5 in checkers, and 16 in Kalah.")
    ] = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Build a game's endgame tables, and keep them in the cache."""
    from plytune.progress import showing_progress
    from plytune.tuner.tools.endgames import build_endgames

    with showing_progress() as show:
        built = build_endgames(options.game_config("endgames", game, changes), size, show)
    answer(as_json, built)


def bench(
    games: Annotated[list[str] | None, Argument(metavar="GAME", help="Default: every game.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure the engines' speed on one core, and print their node-count signatures."""
    from plytune.tuner.play.signature import Bench

    answer(as_json, Bench([options.game_config("bench", name, None).game for name in games or GAMES]))


def init(
    kind: Annotated[
        str,
        Argument(
            metavar="KIND",
            help="python, grid, tables, terms, function, command, openspiel, compiled, compiled-grid, network, "
            "chess or uci.",
        ),
    ],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    engine: Annotated[str | None, Option(metavar="PATH", help="For uci: the engine, whose options are listed.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a working starter for tuning your own game, terms, match or UCI engine."""
    from plytune.tuner.config.starters import write_starter

    answer(as_json, write_starter(kind, folder, engine))


def check(config: options.ConfigArgument, changes: options.Changes = None, as_json: options.AsJson = False) -> None:
    """Play a few games with a config, and report what is wrong."""
    from plytune.tuner.checks import check as checking

    answer(as_json, checking.check(options.game_config("check", config, changes)))


def book(
    game: options.GameArgument,
    file: Annotated[
        Path, Argument(metavar="FILE", help="PDN, PGN, or a list of positions or moves. It may be zipped.")
    ],
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a file of openings or games."""
    from plytune.tuner.formats.books.book import options_in, read_book_file

    config = options.game_config("book", game, changes)
    if game.lower() in GAMES and not changes:  # a bare name leaves the game's options to the file's own tags
        config = options.game_config("book", game, options_in(config.game, file))
    answer(as_json, read_book_file(config.game, file, config.match.book_plies, config.plan.seed))


def serve(
    games: Annotated[
        list[str] | None, Argument(metavar="CONFIG", help="Your own games with a grid, whose code is then run.")
    ] = None,
    port: Annotated[int, Option(metavar="N", help="The port. 0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    runs: Annotated[Path | None, Option(metavar="DIR", help="The folder that holds the runs. Default: runs.")] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the page in your browser.")] = False,
) -> None:
    """Play the agents and watch runs in the browser."""
    from plytune.web import server

    configs = [options.game_config("serve", name, None) for name in games or []]
    server.serve(runs, host, port, open_browser, configs)
