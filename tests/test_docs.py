"""The docs against the product."""

import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from plytune.tuner.config.loading import load_config
from reader import Reader
from support import ROOT, cases

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
LONG_PAGES = ["chance", "contest", "engines", "fit", "own-game", "research", "runs", "speed"]
MOST_WRITTEN_WORDS = 16_279


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_site_builds_with_no_broken_link(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert "Bradley-Terry" in (tmp_path / "search/search_index.json").read_text()


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text()] == []


def test_every_page_that_the_source_names_exists():
    files = [file for top in ("app", "engines", "tuner", "analysis", "configs") for file in (ROOT / top).rglob("*.*")]
    texts = "".join(file.read_text() for file in files if file.suffix in (".py", ".toml"))
    assert [name for name in re.findall(r"docs/[\w/-]+\.md", texts) if not (ROOT / name).exists()] == []


def test_the_reference_is_what_the_code_says():
    filled = runpy.run_path(str(DOCS / "tools/reference.py"))["filled"]
    pages = DOCS.glob("reference/*.md")
    assert [page.name for page in pages if filled(page.read_text()) != page.read_text()] == [], "run: make docs"


def test_the_written_pages_stay_short():
    written = (re.sub(r"<!-- .*?<!-- end -->", "", page.read_text(), flags=re.DOTALL) for page in PAGES)
    assert sum(len(text.split()) for text in written) <= MOST_WRITTEN_WORDS


@pytest.mark.parametrize("name", cases([page.stem for page in PAGES], long=LONG_PAGES))
def test_the_examples_run(name, cli, monkeypatch, compiling):
    """In the order of the page. One that begins with a file's name in a comment is saved as that file."""
    (page,) = (page for page in PAGES if page.stem == name)
    for engine in re.findall(r"/usr/games/\w+", page.read_text()):
        if not Path(engine).exists():
            pytest.skip(f"Debian's {engine} is not installed")
    assert blocks(page)
    compiling(name == "speed")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # as on one core, where a few games wait for no worker to start
    names = {}
    with Reader(cli, shrinking=True) as reader:
        for language, block in blocks(page):
            if file := re.match(r"(?:#|//) (\w+\.\w+)\n", block):
                Path(file[1]).write_text(block)
            elif language == "sh":
                output = reader.type(block)
            elif language == "text" and name == "speed":
                assert block in output
            elif language == "python":
                exec(block, names)
            elif language == "toml":
                assert_loads(block)


def assert_loads(config):
    """Beside the examples' files, which it may name."""
    (folder := Path("examples")).mkdir(exist_ok=True)
    for example in (ROOT / "examples").glob("*/*.py"):
        shutil.copy(example, folder)
    (folder / "config.toml").write_text(config)
    assert load_config(folder / "config.toml", to_tune=True).game.name == tomllib.loads(config)["game"]["name"]


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(cli):
    with Reader(cli, shrinking=False) as reader:
        for language, block in blocks(DOCS / "tutorial.md"):
            if language == "sh":
                output = reader.type(block)
            else:
                assert [line for line in block.splitlines() if line not in output.splitlines()] == []
