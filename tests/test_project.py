"""The shape of the source tree."""

import ast
import tomllib

from support import ROOT

SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
LAYERS = ["engines", "tuner", "analysis", "app"]


def imports(source):
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_package_list_matches_the_tree():
    found = {
        ".".join([package, *source.parent.relative_to(ROOT / folder).parts])
        for package, folder in SETUP["package-dir"].items()
        for source in (ROOT / folder).rglob("__init__.py" if folder == "examples" else "*.py")
    }
    assert found == set(SETUP["packages"])


def test_imports_go_one_way():
    for height, layer in enumerate(LAYERS[:-1]):
        allowed = tuple(f"plytune.{lower}" for lower in LAYERS[: height + 1])
        for source in (ROOT / layer).rglob("*.py"):
            assert all(name.startswith(allowed) for name in imports(source) if name.startswith("plytune")), source


def test_one_engine_module_names_numba_and_numpy():
    naming = {
        source.name
        for source in (ROOT / "engines").rglob("*.py")
        if any(name.startswith(("numba", "numpy")) for name in imports(source))
    }
    assert naming == {"compiler.py"}
