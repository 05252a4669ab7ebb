"""The docs against the product."""

import re
import shlex
import tomllib
from dataclasses import fields

import pytest

from plytune import compiled
from plytune.cli import app
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.loading import bundled_configs, load_config
from plytune.tuner.optimizers import OPTIMIZERS
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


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


def test_every_setting_and_command_is_documented():
    table = load_config("kalah").table()
    sections = [table, *(section for name, section in table.items() if isinstance(section, dict) and name != "weights")]
    keys = {key for section in [*sections, table["weights"]["noise"]] for key in section}
    page = (ROOT / "docs/config.md").read_text()
    assert [key for key in [*keys, *bundled_configs()] if not re.search(rf"`\[?{key}\]?`", page)] == []
    names = [command.callback.__name__ for command in app.registered_commands if not command.hidden]
    assert [name for name in names if not re.search(rf"\| `{name}[ `]", (ROOT / "docs/commands.md").read_text())] == []


@pytest.mark.parametrize("name", GAMES)
def test_every_term_is_documented_as_it_is(name):
    text = "".join(page.read_text() for page in PAGES).replace("−", "-")
    for term in make_game(name).terms:
        assert f"| `{term.name}` | {term.start} | {term.min} to {term.max} | {term.step} |" in text


@pytest.mark.parametrize("page", ["commands.md", "search.md", "diagnosis.md"])
def test_the_example_commands_run(page, cli):
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for line in lines:
        assert cli(*shlex.split(line)[1:])[0] == 0, line


def test_the_example_configs_and_program_run(tmp_path, monkeypatch):
    assert [load_config(tomllib.loads(block), to_tune=True) for block in blocks("config.md", "toml")]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(*blocks("commands.md", "python"), names)
    assert names["longer"].verdict == "better"


def test_the_program_that_tunes_an_own_game_runs(cli):
    assert cli("init", "python", "mygame")[0] == 0
    names = {}
    exec(*blocks("own-game.md", "python"), names)
    assert list(names["result"].weights) == ["centre", "edge", "threats", "lasting_threats", "noise"]


def test_every_name_for_compiled_games_is_documented():
    page = (ROOT / "docs/own-game.md").read_text()
    assert [name for name in compiled.__all__ if not re.search(rf"`@?{name}\b", page)] == []


def test_every_optimizers_settings_are_documented():
    pages = (ROOT / "docs/optimizers.md").read_text() + (ROOT / "docs/config.md").read_text()
    keys = {field.name for settings in OPTIMIZERS.values() for field in fields(settings)}
    assert [key for key in keys if f"`{key}`" not in pages] == []
