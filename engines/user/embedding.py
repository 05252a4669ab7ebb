"""Putting a user's Python files into an exported agent, as text."""

import re
import sys
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError
from plytune.engines.user.inputs import FOLDER, Inputs, imported_modules
from plytune.engines.user.sources import SearchedSource

CONTROL_CHARACTER = re.compile(r"[^\n\t -~]")


def with_code(game: Game, run: Path) -> Game:
    """A run's game with the run's copies of its files, if it has any. They are read, and not run."""
    return game.source.with_inputs(Inputs(run)).composed() if isinstance(game.source, SearchedSource) else game


def embedded_values(source: SearchedSource) -> dict[str, str]:
    """The constants of an agent that hold the game's code, terms and tables, as Python expressions."""
    if not source.files:
        raise InputError("an agent needs the game's own code. Export the run folder, or name the config with --game")
    if source.data:
        raise InputError(
            f"an agent's one file cannot hold {PurePosixPath(source.data[0]).name}. Put that data in the code"
        )
    main = PurePosixPath(getattr(source, source.code_option)).name
    files = {name.removeprefix(f"{FOLDER}/"): content for name, content in source.files if name.endswith(".py")}
    available = {*sys.stdlib_module_names, *(re.split("[/.]", name)[0] for name in files)}
    for name, content in files.items():
        if missing := sorted(set(imported_modules(content)) - available):
            raise InputError(f"an agent runs on the standard library alone, but {name} imports {missing[0]}")
    try:
        sources = [f"    {name!a}: {_text_literal(decode_source(content))},\n" for name, content in files.items()]
    except (SyntaxError, UnicodeError) as error:
        raise InputError(f"the game's code cannot be read as Python text: {error}") from None
    values = {"MAIN_FILE": main, "OWN_TERMS": source.own_terms, "OWN_TABLES": source.own_tables}
    return {name: ascii(value) for name, value in values.items()} | {"SOURCES": f"{{\n{''.join(sources)}}}"}


def _text_literal(source: str) -> str:
    """A string literal in ASCII that keeps the source's lines, and that nothing in the source can end."""
    escaped = source.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    escaped = CONTROL_CHARACTER.sub(lambda found: ascii(found[0])[1:-1], escaped)
    return f"'''\\\n{escaped}\n'''"
