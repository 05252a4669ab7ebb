"""The shape of the source tree."""

import ast
import re
import tomllib
from graphlib import TopologicalSorter

import pytest

from plytune.engines.registry import GAMES
from plytune.tuner.optimizers import OPTIMIZERS
from support import ROOT

SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
SOURCES = [source for top in ("engines", "tuner", "analysis", "app") for source in sorted((ROOT / top).rglob("*.py"))]
# The picture in the docs is the order: a package may import from the rows above its own.
PICTURE = re.search(r"```text\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)[1]
ROWS = [re.findall(r"(?:engines|tuner|analysis|app)/[\w.]*", line) for line in PICTURE.splitlines()]
ROW_OF = {package: number for number, row in enumerate(ROWS) for package in row}


def imports(source):
    """Also those inside functions, and those for types alone."""
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(source):
    return ".".join(["plytune", *source.relative_to(ROOT).with_suffix("").parts]).replace("plytune.app", "plytune")


def package_of(module):
    _, top, name, *_ = [*module.split("."), "", ""]
    if top not in ("engines", "tuner", "analysis"):
        return "app/"
    return f"{top}/{name}" if (ROOT / top / name).is_dir() else f"{top}/{name}.py"


def lines_matching(pattern, sources):
    return [
        f"{source.relative_to(ROOT)}: {line.strip()}"
        for source in sources
        for line in source.read_text().splitlines()
        if re.search(pattern, line)
    ]


def under(*folders):
    return [source for source in SOURCES if any(source.is_relative_to(ROOT / folder) for folder in folders)]


def test_every_file_of_a_package_is_installed():
    for folder in map(ROOT.joinpath, SETUP["package-dir"].values()):
        files = {path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}
        assert files == {path for pattern in SETUP["package-data"]["*"] for path in folder.glob(pattern)}
    assert set(SETUP["packages"]) == set(SETUP["package-dir"])


def test_each_package_imports_only_from_those_above_it():
    for source in SOURCES:
        own = package_of(module_of(source))
        for other in {package_of(name) for name in imports(source) if name.startswith("plytune")} - {own}:
            assert ROW_OF[other] < ROW_OF[own], f"{source} imports from {other}"
    assert {package_of(module_of(source)) for source in SOURCES if source.name != "__init__.py"} == set(ROW_OF)


def test_no_two_files_import_each_other_in_a_circle():
    modules = {module_of(source).removesuffix(".__init__"): source for source in SOURCES}

    def imported(source):
        return {name if name in modules else name.rpartition(".")[0] for name in imports(source)} & modules.keys()

    order = TopologicalSorter({module: imported(source) for module, source in modules.items()}).static_order()
    assert len(list(order)) == len(modules)  # a circle raises CycleError, which lists its files


def test_only_the_registry_knows_the_built_in_games():
    folders = tuple(f"plytune.engines.{name}" for name in GAMES)
    outside = set(SOURCES) - set(under(*(f"engines/{name}" for name in GAMES)))
    assert [source for source in outside if any(name.startswith(folders) for name in imports(source))] == []
    assert lines_matching("|".join(f'"{name}"' for name in GAMES), outside - {ROOT / "engines/registry.py"}) == []


def test_few_places_outside_the_engines_ask_which_kind_of_game_they_have():
    asking = (
        r"isinstance\(.*(Game|Rules|Runner|Match)\)|(game|rules|kind)\.compiled|\.built_in\(\)"
        r'|game\.name (==|!=|in|not in) |name in USER_GAMES|None if "terms_file"'
    )
    found = lines_matching(asking, under("tuner", "analysis", "app"))
    assert 0 < len(found) <= 10, "\n".join(found)


def test_nothing_outside_the_optimizers_asks_which_one_it_has():
    names = "|".join(settings.__name__ for settings in OPTIMIZERS.values())
    asking = rf"\b({names})\b|[!=]= \"({'|'.join(OPTIMIZERS.keys() - {'random'})})\""
    assert (
        lines_matching(
            asking, set(SOURCES) - set(under("tuner/optimizers", "tuner/store/migration", "tuner/config/older.py"))
        )
        == []
    )


def test_the_store_has_all_the_sql():
    found = lines_matching(r"sqlite3|\bSELECT\b|\.query\(", SOURCES)
    assert {line.rpartition(".py:")[0].rpartition("/")[0] for line in found} == {"tuner/store", "tuner/store/migration"}


def test_analysis_plays_nothing():
    playing = ("plytune.tuner.workers", "plytune.tuner.jobs", "plytune.tuner.checks", "plytune.tuner.play.pool")
    assert [source for source in under("analysis") if any(name.startswith(playing) for name in imports(source))] == []
    assert lines_matching(r"new_engine|\.play(_live)?\(", under("analysis")) == []


@pytest.mark.parametrize(
    ("library", "modules"),
    [
        ("numba", {"compiler.py", "primitives.py", "unsigned.py"}),
        ("numpy", {"compiler.py", "primitives.py", "unsigned.py", "arrays.py"}),
    ],
)
def test_few_engine_modules_name_numba_and_numpy(library, modules):
    """Exported agents are made from the other modules, and have only the standard library."""
    sources = set(under("engines")) - set(under("engines/python/jit"))
    assert {source.name for source in sources if any(name.startswith(library) for name in imports(source))} == modules
