"""An edit to a run's files is never ignored, overwritten or given the run's verdict in silence."""

import json
import shutil
from pathlib import Path

import pytest

from plytune.tuner.jobs.playing import play_job
from support import new_run


@pytest.fixture
def run(finished_run, cli):
    return Path(shutil.copytree(finished_run, "run"))


def edit_tempo(file, without=None):
    content = json.loads(file.read_text())
    content["weights"]["tempo"] = 77
    content.pop(without, None)
    file.write_text(json.dumps(content))
    return file.read_text()


def test_the_folder_gives_its_own_weights_with_a_warning(run, cli, caplog):
    own = cli("export", run)[1]
    assert "edited" not in caplog.text
    edit_tempo(run / "weights.json")
    assert cli("export", run)[1] == own
    assert "run/weights.json was edited, but the run's own weights are used" in caplog.text


@pytest.mark.parametrize(
    ("name", "without"),
    [
        ("run/weights.json", None),
        ("mine.json", None),
        ("run/weights.json", "checksum"),
        ("run/weights-edited.json", "checksum"),
    ],
)
def test_edited_weights_lose_the_verdict(run, cli, caplog, name, without):
    edit_tempo((run / "weights.json").rename(name), without)
    exported = json.loads(cli("export", name)[1])
    assert (exported["weights"]["tempo"], exported["source"]) == (77, {"verdict": "none", "edited": True})
    assert caplog.messages == [f"The weights in {name} were edited after tuning, so no verdict applies to them."]


def test_a_file_that_is_only_formatted_anew_keeps_its_verdict(run, cli, caplog):
    content = json.loads((run / "weights.json").read_text(), parse_int=float)
    (run / "weights.json").write_text(json.dumps(content, sort_keys=True))
    assert json.loads(cli("export", run / "weights.json")[1])["source"] == content["source"]
    assert (cli("export", run)[0], "edited" in caplog.text) == (0, False)


@pytest.mark.parametrize("command", ["report run", "resume run --workers 1", "resume run --games 630 --workers 1"])
def test_edited_weights_are_set_aside(run, cli, caplog, command):
    (run / "weights-edited.json").write_text("an earlier edit")
    edited = edit_tempo(run / "weights.json")
    assert cli(*command.split())[0] == 0
    assert "The edited file is now run/weights-edited-2.json." in caplog.text
    kept = {file.name: file.read_text() for file in run.glob("*edited*")}
    assert kept == {"weights-edited.json": "an earlier edit", "weights-edited-2.json": edited}
    assert (run / "weights.json").read_text() == cli("export", run)[1]


@pytest.mark.parametrize(
    "command",
    [
        "tune kalah --games 480 --set verdict.pairs=5",
        "match kalah start random --pairs 2",
        "tournament kalah start random",
        "compare kalah --optimizer auto --games 32 --trials 2 --pairs 5",
    ],
    ids=lambda command: command.split()[0],
)
def test_no_edited_file_of_a_folder_is_overwritten(cli, command):
    assert cli(*command.split(), "--depth", 1, "--workers", 1, "--out", "out")[0] == 0
    assert cli("resume", "out", "--workers", 1)[0] == 0
    assert not [*Path("out").rglob("*-edited*"), *Path("out").rglob("*-earlier*")]
    outputs = [file for file in Path("out").rglob("*") if file.suffix in (".md", ".csv", ".html", ".png", ".txt")]
    edited = {file: file.read_bytes() + b"Grades: A" for file in outputs}
    for file, content in edited.items():
        file.write_bytes(content)
    assert cli("resume", "out", "--workers", 1)[0] == 0
    assert len(edited) >= 3
    assert {file: file.with_stem(f"{file.stem}-edited").read_bytes() for file in edited} == edited


@pytest.mark.parametrize(
    ("edit", "budget", "kept_as"),
    [
        (lambda text: text.replace("depth = 2", "depth = 3"), None, "config-edited.toml"),
        (lambda text: f"# my note\n{text}", None, "config.toml"),
        (lambda text: f"# my note\n{text}", 630, "config-edited.toml"),
    ],
    ids=["setting", "comment", "comment and extension"],
)
def test_a_config_that_is_edited_during_a_run_is_kept(small_config, tmp_path, edit, budget, kept_as):
    folder = new_run(small_config, {}, tmp_path / "run")
    edited = edit(folder.config_file.read_text())
    play_job(folder, 1, budget, lambda status: status.done <= 30 and folder.config_file.write_text(edited))
    assert (folder.path / kept_as).read_text() == edited
    play_job(folder, 1)  # refuses a config file with other settings
