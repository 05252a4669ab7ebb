"""The commands that read and write files of games."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plytune.cli.configs import game_config
from plytune.cli.options import AsJson, Changes, Force, GameArgument, OutFile, RunArgument
from plytune.cli.output import answer
from plytune.engines.errors import InputError


def book(
    game: GameArgument,
    file: Annotated[Path, Argument(metavar="FILE", help="PDN, or a list with a position or moves on each line.")],
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Check a file of openings or games."""
    from plytune.tuner.books.book import read_book
    from plytune.tuner.books.openings import book_openings
    from plytune.tuner.files import MAX_BOOK_BYTES, read_text

    config = game_config(game, changes)
    text = read_text(file, MAX_BOOK_BYTES, strict=False)
    try:
        if config.game.name == "uci":
            count = len(book_openings(config.game, text, config.match.book_plies))
            return answer(as_json, {"openings": count, "problems": []}, f"{count:,} different openings.")
        found = read_book(config.game, text, config.match.book_plies)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    answer(as_json, found.table(), found.summary, *(f"  {line}" for line in found.findings()))


def replay(
    run: RunArgument,
    games: Annotated[
        list[str], Argument(metavar="NUMBER", help="A game's number, a range such as 1-20, verdict or all.")
    ],
    boards: Annotated[bool, Option("--boards", help="Show the board after each move.")] = False,
    out: OutFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write games of a run move by move, as PDN or PGN."""
    from plytune.analysis.replay import chosen_games, read_replay
    from plytune.tuner.files import json_text, write_new
    from plytune.tuner.runs.folder import RunFolder
    from plytune.tuner.runs.standing import standing_of

    with RunFolder.existing(run).reading() as store:
        config = standing_of(store).config
        replays = (read_replay(store, config, game_id) for game_id in chosen_games(store, games))
        if as_json:
            text = json_text({"games": [found.table(config.game) for found in replays]})
        else:
            text = "\n".join(found.transcript(config.game, boards) for found in replays)
    if out:
        write_new(out, text, force)
    print(f"{out}\n" if out and not as_json else text, end="")


COMMANDS = (book, replay)
