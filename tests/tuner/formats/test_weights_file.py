"""Weights in and out: players, export and shipping."""

import json
import runpy
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import plytune
from plytune.engines.kalah.game import Kalah
from plytune.engines.registry import GAMES, make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.ship import ship
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.progress import silent

KALAH = load_config("kalah")


@pytest.fixture
def awkward_player(tmp_path):
    source = {"note": '*/ int broken = "\n""" \\'}
    content = {"game": "kalah", "weights": {"store": 100, "tempo": -2.5}, "source": source}
    (tmp_path / "w.json").write_text(json.dumps(content))
    return load_player(str(tmp_path / "w.json"), None)


def test_players_by_name_file_and_folder(finished_run):
    assert load_player("start", KALAH).file.with_tables == make_game("kalah").evaluation.start_weights()
    assert [load_player(text, KALAH).depth for text in ("start", "Tuned@6", "random")] == [None, 6, 0]
    by_folder, by_file = (
        load_player(f"{finished_run}@3", KALAH),
        load_player(f"{finished_run}/weights.json", KALAH),
    )
    assert by_folder.weights == by_file.weights
    assert by_folder.depth == 3


@pytest.mark.parametrize(
    ("text", "message"), [("tunde", "did you mean 'tuned'"), ("start@0", "from 1 to 64"), ("no.json", "cannot read")]
)
def test_a_bad_player_is_named(text, message):
    with pytest.raises(InputError, match=message):
        load_player(text, KALAH)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"game": "checkers", "weights": {}}', "weights for checkers, not for kalah"),
        ('{"game": "kalah", "weights": {"stoer": 1}}', "did you mean 'store'"),
        ('{"game": "kalah", "weights": {"store": "1"}}', "must be a number"),
        ('{"game": "kalah", "weights": {"store": true}}', "must be a number"),
        ('{"game": "kalah", "weights": {"store": NaN}}', "must be from"),
        ('{"game": "kalah", "weights": {"store": 1, "Store": 2}}', "given twice"),
        ('{"game": "kalah", "weights": {}, "format": 3}', "format 3"),
        ("[1]", "JSON object"),
        ("{", "not valid JSON"),
    ],
)
def test_a_bad_weights_file_is_named(tmp_path, content, message):
    (tmp_path / "w.json").write_text(content)
    with pytest.raises(InputError, match=f"w.json.*{message}"):
        load_player(str(tmp_path / "w.json"), KALAH)


def test_json_and_python_exports_read_back(awkward_player, tmp_path):
    (tmp_path / "out.json").write_text(export(awkward_player.file, "json"))
    (tmp_path / "out.py").write_text(export(awkward_player.file, "python"))
    assert WeightsFile.read(tmp_path / "out.json") == awkward_player.file
    assert runpy.run_path(tmp_path / "out.py")["WEIGHTS"] == awkward_player.file.weights


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_c_header_compiles(awkward_player, tmp_path):
    (tmp_path / "w.h").write_text(export(awkward_player.file, "c"))
    (tmp_path / "main.c").write_text('#include "w.h"\nint main(void) { return KALAH_STORE-KALAH_TEMPO*2; }\n')
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "main"]).returncode == 105


def test_shipping_refuses_weights_that_are_no_better_unless_forced(finished_run, tmp_path, monkeypatch):
    target, folder = tmp_path / "tuned.json", RunFolder(finished_run)
    stronger = make_game("kalah").evaluation.shipped_file("tuned").read_text()
    monkeypatch.setattr(Kalah, "evaluation", replace(Kalah.evaluation, folder=tmp_path))
    monkeypatch.setattr("plytune.tuner.jobs.ship.load_config", lambda name: load_config(name, {"verdict.pairs": 150}))
    assert ship(folder, False, 1, silent).verdict == "better"  # than the start weights, since none are shipped
    assert target.read_text() == folder.weights_file.read_text()
    assert load_config(target.with_suffix(".toml")).table() == folder.state().settings.table()

    target.write_text(stronger)
    with pytest.raises(InputError, match="did not beat"):
        ship(folder, False, 1, silent)
    assert target.read_text() == stronger
    ship(folder, True, 1, silent)
    assert target.read_text() == folder.weights_file.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("player", ["tuned", "learned"])
@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_config_gives_the_shipped_weights(name, player, tmp_path):
    shipped = make_game(name).evaluation.shipped_file("tuned").with_stem(player)
    result = plytune.tune(shipped.with_suffix(".toml"), out=tmp_path / "run", progress=False)
    searching = make_game(name).evaluation.search_starts()  # these come from the game's -search config
    evaluation = {key: value for key, value in WeightsFile.read(shipped).with_tables.items() if key not in searching}
    assert RunFolder(result.folder).state().weights.with_tables == evaluation


@pytest.mark.parametrize("format_name", ["python", "agent"])
def test_an_exported_python_file_is_a_player_and_is_never_run(format_name, tmp_path):
    tuned = load_player("tuned", KALAH)
    (tmp_path / "out.py").write_text(export(tuned.file, format_name) + "\nraise SystemExit")
    assert load_player(str(tmp_path / "out.py"), KALAH).file.with_tables == tuned.file.with_tables


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print(1)", "holds no WEIGHTS"),
        ('WEIGHTS = {"store": exit()}', "a plain dict"),
        *(
            (f'WEIGHTS = {{"store": 1}}\n{edit}', "line 2 may change")
            for edit in ('WEIGHTS["tempo"] = 7', "WEIGHTS = {}", "WEIGHTS.update(tempo=7)")
        ),
    ],
)
def test_other_python_files_are_refused(source, message, tmp_path):
    (tmp_path / "other.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_player(str(tmp_path / "other.py"), KALAH)


def test_the_files_name_never_gets_the_wrong_format(finished_run, cli):
    assert cli("export", finished_run, "--out", "w.h")[0] == 0
    assert "#define KALAH_STORE" in Path("w.h").read_text()
    code, _, error = cli("export", finished_run, "--out", "agent.py")
    assert code == 2
    assert "--format agent" in error
    assert not Path("agent.py").exists()


def test_a_runs_agent_can_get_other_rules(finished_run, cli):
    assert cli("export", finished_run, "--format", "agent", "--set", "game.seeds=6", "--out", "agent.py")[0] == 0
    assert "tuned_with game.seeds   4" in " ".join(Path("agent.py").read_text().split("\n# "))
    assert load_player("agent.py", None).file.game == make_game("kalah", {"seeds": 6})
