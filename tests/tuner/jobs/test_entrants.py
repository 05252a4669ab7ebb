import sys
from pathlib import Path

import pytest

from plytune.engines.programs.faults import Limits
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.entrants import load_entrants


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("my agent.py", "a=b.py", "script.sh", "program"):
        (tmp_path / name).write_text("#!/bin/sh\n")
    (tmp_path / "program").chmod(0o755)
    for name in ("weights.json", "weights.txt"):
        (tmp_path / name).write_text('{"game": "kalah", "weights": {"store": 77}}')


def agent(game, text):
    return load_entrants([text], load_config(game), Limits())[0]


def test_each_kind_of_entrant_is_recognised(tmp_path, finished_run):
    script = str(tmp_path / "my agent.py")
    assert (agent("checkers", "my agent.py@7").chooser.program, agent("checkers", "my agent.py@7").depth) == (
        (script,),
        7,
    )
    assert agent("kalah", "my agent.py").chooser.program == ((sys.executable, script))
    assert agent("kalah", "'my agent.py' --level=3").chooser.program == ((sys.executable, script, "--level=3"))
    assert agent("kalah", "./program -p {player} --book b.json").chooser.program == (
        (str(Path("program").absolute()), "-p", "{player}", "--book", "b.json")
    )
    assert agent("kalah", "weights.json@3").depth == 3
    assert agent("kalah", "weights.txt").file.weights["store"] == 77
    assert agent("kalah", str(finished_run)).file.source["optimizer"] == "ga"
    assert agent("tridchess", "sample").depth == 1


def test_names_are_distinct_and_printable():
    texts = ["start", "start", "ann=start", "a=b.py", "./program \x1b[2J\n1"]
    names = [entrant.name for entrant in load_entrants(texts, load_config("kalah"), Limits())]
    assert names == ["start", "start #2", "ann", "a=b.py", "./program ?[2J 1"]


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("kalah", "tunde", "did you mean 'tuned'"),
        ("kalah", " ", "empty"),
        ("kalah", "x" * 5000, "unknown entrant"),
        ("kalah", "missing.py", "no readable file missing.py"),
        ("kalah", "python3 missing.py", "no readable file missing.py"),
        ("kalah", "missing.json", "cannot read missing.json"),
        ("kalah", "./script.sh", "must be executable"),
        ("kalah", "./program 'open", "No closing quotation"),
        ("kalah", "sample@3", "fixed depth"),
        ("kalah", "start@0", "from 1 to"),
        ("checkers", "./program", ".py file"),
        ("checkers", "my agent.py@21", "from -1 to 20"),
        ("checkers", "weights.json", "weights for kalah"),
        ("tridchess", "my agent.py", "no protocol"),
    ],
)
def test_a_bad_entrant_is_refused(game, text, message):
    with pytest.raises(InputError, match=message):
        agent(game, text)


def test_exported_weights_are_a_player_and_an_exported_agent_keeps_its_depth(cli):
    for name in ("python", "agent"):
        assert cli("export", "tuned", "--game", "kalah", "--format", name, "--out", f"{name}.py")[0] == 0
    weights, agent = load_entrants(["python.py@2", "agent.py"], load_config("kalah"), Limits())
    assert (weights.depth, agent.chooser.program[-1].endswith("agent.py")) == (2, True)
    Path("mine.py").write_text(Path("python.py").read_text() + "print(2)")
    assert load_entrants(["mine.py"], load_config("kalah"), Limits())[0].chooser.program[-1].endswith("mine.py")
    with pytest.raises(InputError, match="edit DEPTH"):
        load_entrants(["agent.py@2"], load_config("kalah"), Limits())


@pytest.mark.parametrize("name", ["Ada Lovelace", "O'Neil", "SF+NNUE", "sf(dev)", "ada@uni.edu", "A/B", "实验 <1>"])
def test_any_reasonable_name_is_taken(name):
    entrant = agent("kalah", f"{name}=tuned@nodes=50")
    assert (entrant.name, entrant.search.nodes) == (name, 50)


@pytest.mark.parametrize("text", ["env LEVEL=3 ./program", "./program a=1", "'my agent.py' a=1", "tuned@nodes=50"])
def test_a_command_or_a_setting_is_no_name(text):
    assert agent("kalah", text).name == text


def test_a_name_may_begin_as_a_command_does():
    assert agent("checkers", "env team=start").name == "env team"
    assert agent("kalah", "env team = start").name == "env team"
