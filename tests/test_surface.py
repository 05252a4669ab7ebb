"""The public surface, against the list in surface.txt. What was released leaves it only by way of the changelog."""

import inspect
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, resolve_name

import pytest
from typer.main import get_command

import plytune
from plytune import compiled
from plytune.cli.application import app
from plytune.engines.registry import GAMES, USER_GAMES, make_game, make_rules
from plytune.engines.user.ugi_game import EngineKeys
from plytune.tuner.config.loading import bundled_configs, load_config
from plytune.tuner.config.tables import TableSettings
from plytune.tuner.formats.game_section import OwnTerms
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.play.player_names import NAMED_PLAYERS
from support import ROOT, random_tables

PINNED = (ROOT / "tests/surface.txt").read_text().splitlines()
DOCS = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
COMMANDS = {name: command for name, command in get_command(app).commands.items() if not command.hidden}
CHANGELOG = (ROOT / "CHANGELOG.md").read_text()
# All that a release offered and that has gone, by its place. The keys of a file go with the file.
REMOVED = {
    "config verdict": {"opponent_weights"},
    "file comparison": {"comparison.json"},
    **{f"file {folder}": {"contest.sqlite"} for folder in ("tournament", "depth", "match", "fit")},
}
# These methods of results serve the commands and the web app, and no page of the docs offers them.
INTERNAL_METHODS = {"brief", "contests", "document", "write", "write_results"}
SMALL = "--games 64 --depth 1 --set optimizer=auto --set verdict.pairs=2 --set verdict.checkpoints=0 --workers 1"
ANSWERING = [
    f"tune kalah {SMALL} --out run",
    f"tune kalah {SMALL} --dry-run",
    "resume run --workers 1",
    "rerun run --out again --workers 1",
    "report run again",
    "credit run --pairs 1 --workers 1",
    "match kalah start tuned --pairs 2 --sprt 0,5 --workers 1",
    "compare kalah --optimizer auto --games 32 --trials 1 --pairs 2 --workers 1 --out comparison",
    "init python mygame",
    "check kalah",
    "elo 1 2 3 4 5 --sprt 0,5",
    "perft kalah 1",
    "endgames kalah --size 4",
    "analyse kalah",
    "replay run 1",
    "positions run --out positions.txt --workers 1",
    "book kalah book.txt",
    "tournament kalah start random --pairs 1 --workers 1 --out tournament",
    "match kalah start tuned --pairs 2 --workers 1 --out match",
    "fit run --config kalah --set verdict.pairs=2 --workers 1 --out fit",
    "study depth kalah --depths 1,2 --pairs 10 --set match.max_plies=8 --workers 1 --out depth",
    "balance kalah --player random --games 2 --workers 1 --out balance",
]


def pinned(*kinds):
    return [line for line in PINNED if line.partition(" ")[0] in kinds]


def undocumented(names, text=DOCS):
    return [name for name in names if not re.search(rf"`[^`\n]*(?<![\w-]){re.escape(name)}(?![\w-])[^`\n]*`", text)]


def call(function):
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def member_names(model):
    ours = [base for base in reversed(model.__mro__) if base.__module__.startswith("plytune")]
    names = [name for base in ours for name in (*inspect.get_annotations(base), *vars(base))]
    return [name for name in names if name not in INTERNAL_METHODS]


def python_lines():
    from plytune.engines.checkers import agent

    yield f"python plytune: {' '.join(plytune.__all__)}"
    yield f"python plytune.InputError: {plytune.InputError.__base__.__name__}"
    public = {name: getattr(plytune, name) for name in plytune.__all__}
    for name, model in public.items():
        if inspect.isclass(model) and model is not plytune.InputError:
            members = dict.fromkeys(name for name in member_names(model) if name[0] != "_")
            yield f"python plytune.{name}: {' '.join(members)}"
            methods = filter(inspect.isfunction, (getattr(model, member, None) for member in members))
            yield from (f"python plytune.{name}.{method.__name__}{call(method)}" for method in methods)
    for module, names in (
        (plytune, [name for name, value in public.items() if inspect.isfunction(value)]),
        (compiled, compiled.__all__),
        (agent, ["introduce", "makeMove", "nickname", "staticValue"]),
    ):
        yield from (f"python {module.__name__}.{name}{call(getattr(module, name))}" for name in names)


def flags(command):
    return [flag for parameter in command.params if parameter.param_type_name == "option" for flag in parameter.opts]


def command_lines():
    for name, command in COMMANDS.items():
        arguments = [parameter.metavar for parameter in command.params if parameter.param_type_name == "argument"]
        yield " ".join([f"command {name}:", *arguments, *sorted(flags(command))])


def config_keys():
    def keys(model):
        return [field.name for field in fields(model) if "internal" not in field.metadata]

    config = load_config("kalah")
    yield "top", [*config.table(), "parameters", "evaluation", "opponents"]
    yield from ((name, keys(getattr(config, name))) for name in ("search", "match", "referee", "verdict"))
    yield "weights.NAME", keys(config.weights["noise"])
    yield "tables.NAME", keys(TableSettings)
    yield from ((f"optimizer {name}", keys(model)) for name, model in OPTIMIZERS.items())
    for name in GAMES:
        yield f"game {name}", keys(make_rules(name)) + keys(OwnTerms)
        yield f"weights {name}", list(make_game(name).evaluation.start_weights())
    yield "weights of the search", list(config.game.evaluation.search_starts())
    for name, model in USER_GAMES.items():
        yield f"game {name}", keys(resolve_name(model)) + (["options"] if resolve_name(model).takes_options else [])
    yield "game with an engine", keys(EngineKeys)
    yield "bundled", list(bundled_configs())


def output_names(cli):
    Path("book.txt").write_text("2 5")
    for command in ANSWERING:
        code, answer, error = cli(*command.split(), "--json")
        assert code == 0, error
        variant = " --dry-run" if "--dry-run" in command else " --out" if "--out match" in command else ""
        yield f"json {command.split()[0]}{variant}", list(json.loads(answer))
    for folder in map(Path, ("run", "comparison", "tournament", "depth", "match", "fit", "balance")):
        yield f"file {folder}", sorted(path.name for path in folder.glob("[!.]*"))
        for file in sorted(folder.glob("*.json")):
            yield f"file {file}", list(json.loads(file.read_text()))
        for file in sorted(set(folder.glob("*.csv")) - {folder / "crosstable.csv"}):
            yield f"file {file}", file.read_text().partition("\n")[0].replace('"', "").split(",")
    with closing(sqlite3.connect("run/run.sqlite")) as store:
        for (table,) in store.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            yield f"table {table}", [column[1] for column in store.execute(f"PRAGMA table_info({table})")]


def words_by_place(lines):
    """Each line's names by what they belong to. A function's are its parameters with their defaults."""
    parts = (re.split(r": ?|\(", line.rstrip(")"), maxsplit=1) for line in lines if line and line[0] != "#")
    return {place: as_callers_see(place, re.findall(r"[^, ]+", names)) for place, names in parts}


def as_callers_see(place, names):
    """A command's arguments go by their position. Their labels show only in the help."""
    if not place.startswith("command"):
        return names
    return [name if name.startswith("-") else f"argument {number}" for number, name in enumerate(names)]


@pytest.mark.parametrize("release", sorted(ROOT.glob("tests/stored/*/surface.txt")), ids=lambda path: path.parent.name)
def test_all_that_a_release_offered_is_still_offered(release):
    present = words_by_place(PINNED)
    for place, names in words_by_place(release.read_text().splitlines()).items():
        folder, _, file = place.partition("/")
        if file not in REMOVED.get(folder, ()):
            assert set(names) - set(present[place]) <= REMOVED.get(place, set()), place


@pytest.mark.parametrize("place", REMOVED)
def test_what_was_removed_is_gone_and_named_in_the_changelog(place):
    assert REMOVED[place].isdisjoint(words_by_place(PINNED)[place])
    assert undocumented(REMOVED[place], CHANGELOG) == []


def test_the_python_api():
    assert list(python_lines()) == pinned("python")
    assert undocumented([*plytune.__all__, *compiled.__all__]) == []


def test_the_commands_and_their_options():
    assert list(command_lines()) == pinned("command")


def test_the_config_keys():
    assert [f"config {place}: {' '.join(keys)}" for place, keys in config_keys()] == pinned("config")
    assert undocumented(key for _, keys in config_keys() for key in keys) == []


def test_the_json_keys_and_the_stored_files(cli):
    found = list(output_names(cli))
    assert [f"{place}: {' '.join(names)}" for place, names in found] == pinned("json", "file", "table")
    assert undocumented(name for place, names in found if place.startswith("json") for name in names) == []


def test_the_named_players_and_the_keys_of_their_tables():
    game = make_game("kalah")
    content = json.loads(WeightsFile(game, {}, tables=random_tables(game, 1)).json())
    found = {"names": NAMED_PLAYERS, "file with tables": content, "table layout": content["layouts"]["pits"]}
    assert [f"player {place}: {' '.join(names)}" for place, names in found.items()] == pinned("player")
    assert undocumented([*NAMED_PLAYERS, "layouts", "tables", *found["table layout"]]) == []


def test_all_else_says_that_it_is_internal():
    names = {"engines", "tuner", "analysis", "configs", "examples"}
    names |= {module.name for module in iter_modules(plytune.__path__)} - {"__main__", "compiled"}
    assert [name for name in names if "Internal" not in import_module(f"plytune.{name}").__doc__] == []
