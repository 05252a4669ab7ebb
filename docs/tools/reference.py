"""Fills the marked parts of the reference pages from the code. `make docs` runs it, and a test checks the pages."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import MISSING, fields
from functools import cached_property, partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from textwrap import dedent
from typing import Any

from typer.main import get_command

import plytune
from plytune import compiled
from plytune.cli.application import GROUPS, app
from plytune.engines.evaluation.search_weights import SEARCH_TERMS
from plytune.engines.kernels.interface import play
from plytune.engines.registry import GAMES, USER_GAMES, make_game, make_rules
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.ugi_game import EngineKeys
from plytune.tuner.config.parsing import MODELS
from plytune.tuner.config.plan import Plan
from plytune.tuner.config.tables import TableSettings
from plytune.tuner.formats.game_section import OwnTerms
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.optimizers.space import Weight

SPRT_KEYS = ("elo0", "elo1", "sprt_model", "alpha", "beta", "llr", "llr_logistic", "llr_normalized", "sprt")
DOCS = Path(__file__).parents[1]
PART = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
INTERFACE = [plytune.Optimizer, plytune.Space]
OF_EVERY_RESULT = ("table", "text")  # which the page describes once
# What is limited, the constant under `plytune.`, and its unit.
LIMITS = [
    ("a config", "tuner.support.files:MAX_CONFIG_BYTES", "bytes"),
    ("a config's nesting", "tuner.config.loading:MAX_NESTING", "levels"),
    ("a parameter list, or a weights file of rows", "tuner.support.files:MAX_FILE_BYTES", "bytes"),
    ("a weights file in JSON", "tuner.support.files:MAX_TABLES_BYTES", "bytes"),
    ("a weights file in Python", "tuner.formats.python_file:MAX_SOURCE_BYTES", "bytes"),
    ("a source for `export --into`", "tuner.export.source_edits:MAX_SOURCE_BYTES", "bytes"),
    ("the files that a run copies", "engines.user.inputs:MAX_BYTES", "bytes"),
    ("the files that a run copies", "engines.user.inputs:MAX_FILES", "files"),
    ("the copy of an entrant's folder", "engines.programs.workspace:MAX_COPIED_BYTES", "bytes"),
    ("the copy of an entrant's folder", "engines.programs.workspace:MAX_COPIED_FILES", "files"),
    ("a book's file", "engines.user.inputs:MAX_BYTES", "bytes"),
    ("a book of a built-in game, read whole", "tuner.support.files:MAX_BOOK_BYTES", "bytes"),
    ("a book, unpacked", "tuner.formats.books.unpacking:MAX_UNPACKED_BYTES", "bytes"),
    ("a book", "tuner.formats.books.sampling:MAX_LINES", "lines"),
    ("a book", "tuner.formats.books.reading:MAX_PROBLEMS", "faulty games"),
    ("the data of a fit, unpacked", "tuner.formats.labelled.examples:MAX_DATA_BYTES", "bytes"),
    ("the data of a fit", "tuner.formats.labelled.examples:MAX_ROWS", "rows"),
    ("the data of a fit", "tuner.formats.labelled.examples:MAX_COLUMNS", "columns"),
    ("the data of a fit", "tuner.formats.labelled.examples:MAX_VALUES", "values that are not 0"),
    ("the cached features of fits", "tuner.learning.feature_cache:MAX_CACHE_BYTES", "bytes"),
    ("a weight in our search", "engines.evaluation.terms:MAX_WEIGHT", "either way"),
    ("the games that `elo` rates", "tuner.formats.pgn_results:MAX_GAMES", "games"),
    ("the engines that `elo` rates", "analysis.reports.pgn_ratings:MAX_ENGINES", "engines"),
    ("a file for `elo`, unpacked", "tuner.formats.pgn_results:MAX_BYTES", "bytes"),
    ("a weight's name", "tuner.formats.game_section:MAX_NAME", "characters"),
    ("a game of your own that we search", "engines.user.sources:SearchedSource.max_terms", "weights"),
    ("an engine, function or command", "engines.user.sources:UserSource.max_terms", "weights"),
    ("a game of your own", "tuner.formats.own_tables:MAX_TABLES", "tables"),
    ("a table", "tuner.formats.own_tables:MAX_DIMENSIONS", "indexes"),
    ("a grid", "tuner.formats.own_tables:MAX_CELLS", "cells"),
    ("a table's value", "engines.evaluation.tables:MAX_TABLE_VALUE", "either way"),
    ("all tables", "engines.evaluation.tables:MAX_TABLE_ENTRIES", "entries"),
    ("tables that are evolved", "tuner.optimizers.evolved_tables:MAX_TABLE_GENES", "numbers"),
    ("a position", "engines.kernels.interface:MAX_ENTRIES", "table entries"),
    ("a position", "engines.kernels.interface:MAX_MOVES", "legal moves"),
    ("a position in C, C++ or Rust", "engines.python.machine:MAX_BLOCK_BYTES", "bytes"),
    ("a search", "engines.search.searcher:MAX_DEPTH", "plies"),
    ("a game", "engines.search.searcher:MAX_GAME_PLIES", "plies"),
    ("a game with your rules in Python or C", "engines.python.game:PythonRules.most_plies", "plies"),
    ("a line that an engine or agent prints", "engines.programs.process:MAX_LINE_BYTES", "bytes"),
    ("what is kept of an engine's output for one move", "engines.driver.engine:OUTPUT_BYTES", "bytes"),
    ("a limit that our UGI engines are given", "engines.python.ugi:MAX_LIMIT", "milliseconds or nodes"),
    ("a population", "tuner.optimizers.base:MAX_POPULATION", "sets"),
    ("a generation", "tuner.optimizers.ga:MAX_GENERATION_GAMES", "games"),
    ("a run", "tuner.config.plan:MAX_GAMES", "games"),
    ("a run", "tuner.config.opponents:MAX_OPPONENTS", "fixed opponents"),
    ("a command", "tuner.workers.pool:MAX_WORKERS", "workers"),
    ("a match", "tuner.play.matches:MAX_PAIRS", "pairs"),
    ("a bound of a sequential test", "tuner.stats.sprt:MAX_NORMALIZED_ELO", "normalized Elo either way"),
    ("a bound of a sequential test", "tuner.stats.sprt:MAX_ELO", "logistic Elo either way"),
    ("a tournament", "tuner.play.record:MAX_ENTRANTS", "entrants"),
    ("a tournament, study or balance", "tuner.jobs.tournament:MAX_CONTEST_GAMES", "games"),
    ("a study", "tuner.jobs.studies:MAX_DEPTHS", "depths"),
    ("a study", "tuner.jobs.studies:MAX_EVALUATIONS", "evaluations"),
    ("a sweep", "tuner.config.sweeps:MAX_CELLS", "combinations"),
    ("a comparison", "tuner.jobs.new_comparison:MAX_TRIALS", "trials"),
    ("one `replay`", "analysis.replay:MAX_REPLAYS", "games"),
    ("a game that is played in the browser", "web.playing:MOST_PLIES", "plies"),
    ("a request to the web app", "web.endpoints:MAX_BODY_KB", "kB"),
    ("the web app", "web.endpoints:MAX_WAITING", "waiting requests of each kind"),
    ("the web app's list", "analysis.archive.folders:MAX_NESTING", "levels of folders"),
]
TRIDCHESS_MOVES = "b2W-b4N b7B-b5B a1W-b3W d8B-c6N"
UNREACHABLE_MARGIN = 100_000_000
BY_GAME = "[by game](#defaults-by-game)"
SET_ELSEWHERE = {  # keys whose default in a config is not that of their class
    (SearchSettings, "depth"): BY_GAME,
    (SearchSettings, "nodes"): BY_GAME,
    (SearchSettings, "selective"): "by game",
}
GAME_OPTIONS = (
    "Keyword arguments for your `start`, or parameters for OpenSpiel's game: numbers, true or false, texts, or lists "
    "of those. In an exported agent, `rules.start(**OPTIONS)` gives the start."
)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(str(cell).replace('|', '&#124;') for cell in line)} |" for line in lines)


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def one_line(text: str | None) -> str:
    assert text, "every public name needs a docstring"
    return " ".join(text.split())


def attribute_docs(model: type) -> dict[str, str]:
    """The string under each attribute of a class and its bases. Python itself does not keep those."""
    found = {}
    for base in reversed(model.__mro__):
        if base.__module__.startswith("plytune"):
            for one, following in pairwise(ast.parse(dedent(inspect.getsource(base))).body[0].body):
                if isinstance(one, ast.AnnAssign) and isinstance(following, ast.Expr):
                    found[one.target.id] = one_line(following.value.value)
    return found


def settings(*models: type, required: str = "required", without: Iterable[str] = ()) -> str:
    def default(one: Any) -> str:
        value = one.default if one.default_factory is MISSING else one.default_factory()
        return required if value is MISSING else "" if value in ("", (), {}) else f"`{json.dumps(value)}`"

    rows = [
        (f"`{one.name}`", SET_ELSEWHERE.get((model, one.name)) or default(one), attribute_docs(model)[one.name])
        for model in models
        for one in fields(model)
        if "internal" not in one.metadata and one.name not in without
    ]
    if any(getattr(model, "takes_options", False) for model in models):
        rows.append(("`options`", "", GAME_OPTIONS))
    return table(["Key", "Default", "Meaning"], rows)


def commands() -> Iterator[str]:
    surface = (DOCS.parent / "tests/surface.txt").read_text()  # a test holds it to what the commands print
    for job, functions in GROUPS.items():
        yield f"## {job}"
        for name in (function.__name__ for function in functions):
            command = get_command(app).commands[name]
            arguments = [one for one in command.params if one.param_type_name == "argument"]
            words = [one.metavar + "..." * (one.nargs < 0) for one in arguments]
            usage = [word if one.required else f"[{word}]" for word, one in zip(words, arguments, strict=True)]
            yield f"### {name}\n\n`plytune {name} {' '.join(usage)}`\n\n{command.help}"
            yield table(["Argument or option", "Meaning"], dict.fromkeys(map(parameter_row, command.params)))
            if command.epilog:
                yield "```text\n" + command.epilog.replace("\b\n", "") + "\n```"
            yield from json_keys(name, surface)


def json_keys(command: str, surface: str) -> Iterator[str]:
    """A sentence with the command's JSON keys, and one for each option that gives other keys."""
    listed: set[str] = set()
    for option, keys in re.findall(rf"^json {command} ?(--.*)?: (.*)", surface, re.MULTILINE):
        if not listed.issuperset(keys.split()):
            condition = f" with `{option}`" if option else ""
            of_test = [key for key in keys.split() if key in SPRT_KEYS]
            addition = f" With `--sprt` also: {code(of_test)}." if of_test else ""
            yield f"JSON keys{condition}: {code([key for key in keys.split() if key not in of_test])}.{addition}"
        listed.update(keys.split())


def parameter_row(one: Any) -> tuple[str, str]:
    name = " ".join(filter(None, [*(one.opts if one.param_type_name == "option" else ()), one.metavar]))
    default = "" if one.default is None or one.default is False else f" Default: {one.default}."
    return f"`{name}`".replace("|", "` or `"), one.help + default


def game_settings() -> Iterator[str]:
    yield f"### The built-in games, and chess\n\n{settings(OwnTerms, required='')}"
    yield from (f"### {name}\n\n{settings(type(make_rules(name)))}" for name in GAMES if make_game(name).options())
    for name, model in USER_GAMES.items():
        if any("internal" not in one.metadata for one in fields(resolve_name(model))):
            yield f"### {name}\n\n{settings(resolve_name(model))}"
    yield f"### Your own rules with an engine\n\n{settings(EngineKeys, required='')}"


def sections() -> Iterator[str]:
    for name, model in MODELS.items():
        yield f"## {name.capitalize()}\n\n{settings(model, required=BY_GAME)}"


def optimizers() -> Iterator[str]:
    return (f"### {name}\n\n{settings(model, without=['name'])}" for name, model in OPTIMIZERS.items())


def defaults() -> Iterator[str]:
    def text(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{name} {one}" for name, one in value.items())
        return "no limit" if value == UNREACHABLE_MARGIN else str(value)

    games = {name: make_game(name) for name in GAMES}
    games |= {
        "your own rules": resolve_name(USER_GAMES["python"])(file="").composed(),
        "chess": resolve_name(USER_GAMES["chess"])().composed(),
    }
    keys = {
        **{f"match.{key}": key for key in ("max_plies", "opening_plies", "opening_margin")},
        **{f"referee.{key}": f"referee_{key}" for key in ("weights", "margin")},
        **{f"referee.{key}": key for key in ("tiebreak_weights", "tiebreak_margin")},
    }
    rows = [[f"`{key}`", *(text(getattr(game.defaults, own)) for game in games.values())] for key, own in keys.items()]
    depths = ["" if game.defaults.nodes else game.defaults.depth for game in games.values()]
    nodes = [game.defaults.nodes or "" for game in games.values()]
    yield table(["Key", *games], [["`search.depth`", *map(str, depths)], ["`search.nodes`", *map(str, nodes)], *rows])
    yield (
        "The referee judges your own rules by their start weights. A game of chess at the move cap is a draw, unless "
        "you give a margin in centipawns of material. With `game.terms_file`, chess is played at depth 1 for 120 "
        "plies, and a lead of 150 wins."
    )


def limits() -> Iterator[str]:
    def amount(constant: str, unit: str) -> str:
        value = resolve_name(f"plytune.{constant}")
        if unit != "bytes":
            return f"{value:,} {unit}"
        return f"{value >> 20:,} MB" if value >> 20 else f"{value >> 10} kB"

    yield table(["What", "At most"], [(what, amount(constant, unit)) for what, constant, unit in LIMITS])


def call(function: Any) -> str:
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()]
    return f"{function.__name__}{inspect.Signature([one for one in parameters if one.name != 'self'])}"


def functions() -> Iterator[str]:
    for function in filter(inspect.isfunction, (getattr(plytune, name) for name in plytune.__all__)):
        returned = inspect.signature(function).return_annotation
        returned = getattr(returned, "__name__", returned)
        yield f"### {function.__name__}\n\n`plytune.{call(function)} -> {returned}`\n\n{one_line(function.__doc__)}"


def classes(models: Iterable[type]) -> Iterator[str]:
    for model in models:
        rows = [(f"`{name}`", text) for name, text in attribute_docs(model).items() if name[0] != "_"]
        for name, member in vars(model).items():
            if name[0] == "_" or name in OF_EVERY_RESULT:
                continue
            if isinstance(member, property | cached_property):
                rows.append((f"`{name}`", one_line(member.__doc__)))
            elif inspect.isfunction(member) and member.__doc__:
                rows.append((f"`{call(member)}`", one_line(member.__doc__)))
        yield f"### {model.__name__}\n\n{one_line(model.__doc__)}\n\n{table(['Member', 'Meaning'], rows)}"


def results() -> Iterator[str]:
    found = dict.fromkeys(filter(inspect.isclass, (getattr(plytune, name) for name in plytune.__all__)))
    return classes(one for one in found if one not in (*INTERFACE, plytune.InputError))


def compiled_parts() -> Iterator[str]:
    parts = dict.fromkeys(getattr(compiled, name) for name in compiled.__all__)  # one may have two names
    yield inspect.getdoc(compiled)
    yield table(["Name", "Purpose"], [(f"`{call(part)}`", one_line(part.__doc__)) for part in parts])


def terms_and_tables(name: str) -> Iterator[str]:
    game = make_game(name)
    rows = [
        (f"`{one.name}`", one.start, f"{one.min} to {one.max}", one.step, one.meaning) for one in game.evaluation.terms
    ]
    yield table(["Term", "Start", "Range", "Step", "Counts"], rows)
    yield table(
        ["Table", "Shape", "Holds"], [(f"`{one.name}`", list(one.shape), one.meaning) for one in game.evaluation.tables]
    )
    yield inspect.getdoc(import_module(f"plytune.engines.{name}.tables")).partition("\n\n")[2]


def tridchess_position() -> Iterator[str]:
    rules = make_rules("tridchess")
    position = rules.start()
    for move in TRIDCHESS_MOVES.split():
        position = play(position, rules.parse_move(position, move))
    yield f"After `{TRIDCHESS_MOVES}`, the board and the position's text are these:"
    yield f"```text\n{rules.diagram(position)}\n```"
    yield f"```text\n{rules.position_text(position)}\n```"


def search_weights() -> Iterator[str]:
    starts = [make_game(name).evaluation.search_starts() for name in GAMES]
    rows = [(f"`{term.name}`", *(one[term.name] for one in starts), term.meaning) for term in SEARCH_TERMS]
    yield table(["Weight", *GAMES, "Meaning"], rows)


PARTS: dict[str, Callable[[], Iterable[str]]] = {
    "commands": commands,
    "top": lambda: [settings(Plan, without=["earlier_games"])],
    "games": game_settings,
    "weights": lambda: [settings(Weight, required="by game")],
    "tables": lambda: [settings(TableSettings)],
    "sections": sections,
    "optimizers": optimizers,
    "defaults": defaults,
    "limits": limits,
    "functions": functions,
    "results": results,
    "interface": partial(classes, INTERFACE),
    "compiled": compiled_parts,
    "search weights": search_weights,
    "tridchess position": tridchess_position,
    **{name: partial(terms_and_tables, name) for name in GAMES},
}


def filled(page: str) -> str:
    return PART.sub(lambda found: "\n\n".join([found[1].strip(), *PARTS[found[2]](), found[3]]), page)


if __name__ == "__main__":
    for path in DOCS.glob("reference/*.md"):
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
