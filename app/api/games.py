"""The commands that set up, check, play and analyse a game outside any job."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from plytune.api.arguments import Changes, Source
from plytune.engines.registry import GAMES
from plytune.engines.support.errors import InputError
from plytune.progress import showing_progress
from plytune.tuner.checks import check as checking
from plytune.tuner.config.loading import parse_changes
from plytune.tuner.config.starters import Starter, write_starter
from plytune.tuner.config.uses import config_for, refuse_overridden, refuse_unused
from plytune.tuner.formats.books.book import Book, options_in, read_book_file
from plytune.tuner.play.player_names import shipped_players
from plytune.tuner.support.files import AnyPath, path_text
from plytune.tuner.tools.bench import Bench
from plytune.tuner.tools.endgames import BuiltEndgames, build_endgames
from plytune.tuner.tools.position import (
    Analysis,
    Perft,
    analyse_position,
    default_player,
    solve_position,
    timed_perft,
)
from plytune.tuner.tools.terminal_game import Dialogue, TerminalGame


def analyse(
    game: Source,
    *,
    position: str | None = None,
    player: AnyPath | None = None,
    depth: int | None = None,
    time: int | None = None,
    solve: bool = False,
    best: bool = False,
    seed: int | None = None,
    settings: Changes = None,
) -> Analysis:
    """Give the value of every move in a position. `time` is in milliseconds."""
    name, changes = None if player is None else path_text("player", player), settings or {}
    if depth is not None and (solve or time):
        raise InputError("--depth cannot go with --time or --solve")
    if name and solve:
        raise InputError("--player cannot go with --solve, whose margins are exact")
    if solve or time:
        refuse_overridden("analyse", "--solve" if solve else "--time", changes)
    config = config_for("analyse", game, changes, {"search.depth": depth, "seed": seed})
    if solve:
        return solve_position(config, position, time, every_move=not best)
    refuse_unused("analyse", changes, config, [name or default_player(config)])
    return analyse_position(config, position, name, time, every_move=not best)


def play(
    game: Source,
    dialogue: Dialogue,
    *,
    player: str | None,
    side: int,
    position: str | None,
    depth: int | None,
    time: int | None,
    seed: int | None,
    out: Path | None,
    settings: Changes,
) -> None:
    """Play a game against a person, with undo and hints."""
    changes = settings or {}
    if depth is not None and time:
        raise InputError("--depth cannot go with --time")
    if time:
        refuse_overridden("play", "--time", changes)
    config = config_for("play", game, changes, {"search.depth": depth, "seed": seed})
    refuse_unused("play", changes, config, [player or shipped_players(config.game)[0]])
    dice = secrets.randbelow(10**9) if seed is None else config.plan.seed  # a person wants new dice in each game
    TerminalGame(config, player, side, time, dice, dialogue).play(position, out)


def perft(game: Source, depth: int, *, position: str | None = None, settings: Changes = None) -> Perft:
    return timed_perft(config_for("perft", game, settings or {}).game, position, depth)


def endgames(game: Source, *, size: int | None = None, settings: Changes = None) -> BuiltEndgames:
    with showing_progress() as show:
        return build_endgames(config_for("endgames", game, settings or {}), size, show)


def bench(games: Sequence[str] = ()) -> Bench:
    return Bench([config_for("bench", name, {}).game for name in games or GAMES])


def init(kind: str, folder: Path, *, engine: str | None = None) -> Starter:
    return write_starter(kind, folder, engine)


def check(config: Source, *, settings: Changes = None) -> checking.CheckResult:
    return checking.check(config_for("check", config, settings or {}))


def book(game: str, file: Path, *, settings: Changes = None) -> Book:
    config = config_for("book", game, settings or {})
    if game.lower() in GAMES and not settings:  # a bare name leaves the game's options to the file's own tags
        config = config_for("book", game, parse_changes(options_in(config.game, file)))
    return read_book_file(config.game, file, config.match.book_plies, config.plan.seed)
