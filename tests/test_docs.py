"""The docs against the product."""

import doctest
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.loading import load_config
from reader import Reader
from support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


@pytest.mark.parametrize("name", GAMES)
def test_every_term_is_documented_as_it_is(name):
    text = "".join(page.read_text() for page in PAGES).replace("−", "-")
    for term in make_game(name).terms:
        assert f"| `{term.name}` | {term.start} | {term.min} to {term.max} | {term.step} |" in text


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("sh"), ids=lambda page: page.name)
def test_the_commands_run(page, cli):
    if "/usr/games/glaurung" in page.read_text() and not Path("/usr/games/glaurung").exists():
        pytest.skip("Debian's glaurung is not installed")
    with Reader(cli, shrinking=True) as reader:
        for block in blocks(page, "sh"):
            reader.type(block)


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(cli):
    with Reader(cli, shrinking=False) as reader:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.DOTALL):
            if language == "sh":
                output = reader.type(block)
            else:
                assert [line for line in block.splitlines() if line not in output.splitlines()] == []


@pytest.mark.parametrize("page", pages_with("toml"), ids=lambda page: page.name)
def test_the_configs_load(page, tmp_path):
    """Beside the examples' files, which they name. One that lists no weights gets one."""
    for example in (ROOT / "examples").glob("*/*.py"):
        shutil.copy(example, tmp_path)
    for block in blocks(page, "toml"):
        own = "file" in block
        (tmp_path / "config.toml").write_text(block + "\n[weights]\nmine = 0" * own)
        assert load_config(tmp_path / "config.toml", to_tune=True).game.name == tomllib.loads(block)["game"]["name"]


def test_the_session_with_the_checkers_agent_runs():
    failed, tried = doctest.testfile(str(DOCS / "agents.md"), module_relative=False)
    assert (failed, tried > 0) == (0, True)


def test_the_program_that_tunes_kalah_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(*blocks(DOCS / "commands.md", "python"), names)
    assert names["longer"].verdict == "better"


def test_the_program_that_tunes_an_own_game_runs(cli):
    assert cli("init", "python", "mygame")[0] == 0
    names = {}
    exec(*blocks(DOCS / "own-game.md", "python"), names)
    assert list(names["result"].weights) == ["centre", "edge", "threats", "lasting_threats", "noise"]
