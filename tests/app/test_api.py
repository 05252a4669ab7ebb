"""The Python API, as scripts and notebooks call it."""

import inspect
import json
import re
import shutil
from pathlib import Path

import matplotlib
import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from typer.main import get_command

import plytune
from own_games import EXAMPLES
from plytune.analysis.output.figures import GREY
from plytune.cli.application import app
from plytune.tuner.config.loading import load_config
from support import ROOT

QUIET = {"workers": 1, "progress": False}
TINY = {"game": "kalah", "optimizer": "auto", "verdict": {"pairs": 2, "checkpoints": 0}}
matplotlib.use("agg")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name", ["tune", "resume", "rerun", "match", "compare", "tournament", "fit", "analyse", "export"]
)
def test_a_function_has_its_commands_options(name):
    flags = {flag for option in get_command(app).commands[name].params for flag in option.opts if flag.startswith("--")}
    renamed = {"--set": "settings", "--optimizer": "optimizers"}
    options = {
        renamed.get(flag, flag[2:].replace("-", "_")) for flag in flags - {"--json", "--dry-run", "--watch", "--pause"}
    }
    parameters = inspect.signature(getattr(plytune, name)).parameters.values()
    assert {one.name for one in parameters if one.kind == one.KEYWORD_ONLY} - {"progress"} == options


def test_a_result_has_the_names_and_values_of_its_commands_json(cli, finished_run):
    Path("data.csv").write_text("a,result\n1,1\n-1,0\n2,0.5\n1,1\n")
    for command, result in (
        (
            "match kalah tuned start --pairs 40 --sprt 0,50",
            plytune.match("kalah", "tuned", "start", pairs=40, sprt=(0, 50), **QUIET),
        ),
        ("tournament kalah start random --pairs 2", plytune.tournament("kalah", ["start", "random"], pairs=2, **QUIET)),
        (
            "compare kalah --optimizer auto --games 32 --trials 2 --pairs 5",
            plytune.compare("kalah", optimizers="auto", games=32, trials=2, pairs=5, **QUIET),
        ),
        ("fit data.csv", plytune.fit("data.csv", **QUIET)),
        (f"rerun {finished_run}", plytune.rerun(finished_run, **QUIET)),
        ("analyse kalah --depth 3", plytune.analyse("kalah", depth=3)),
    ):
        table = json.loads(cli(*command.split(), *["--workers", 1] * ("analyse" not in command), "--json")[1])
        for name in {name for name in type(result).__annotations__ if name[0] != "_"} - {"trials"}:
            is_for_other_games = name.startswith(("mean_score", "share"))
            value, expected = getattr(result, name), None if is_for_other_games else table[name]
            if isinstance(value, pd.DataFrame):
                value = json.loads(value.to_json(orient="index" if name == "crosstable" else "records"))
            assert name in ("folder", "seconds") or value == expected, (command, name)
        assert re.search("<(table|pre)>", result._repr_html_())


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_folders_of_a_migrated_format_are_loaded(version):
    stored = shutil.copytree(ROOT / "tests/stored" / version, Path("stored"))
    run = plytune.load(stored / "run")
    assert run.weights.items() >= json.loads((stored / "run/weights.json").read_text())["weights"].items()
    assert run.generations.astype({"elite": int}).equals(pd.read_csv(stored / "run/generations.csv"))
    assert (len(run.games), run.progress["kind"].iloc[-1], run.config["game"]["seeds"]) == (44, "verdict", 3)
    assert plytune.load(stored / "tournament").standings["name"].tolist() == ["start", "random"]
    assert (
        plytune.load(stored / "comparison").summary["elo"].tolist()
        == pd.read_csv(stored / "comparison/summary.csv")["elo"].tolist()
    )
    with pytest.raises(plytune.InputError, match=r"is not a run folder: .* but stored/comparison has"):
        plytune.load(stored)


def test_the_frame_of_games_agrees_with_the_replays_and_the_points(finished_run, cli):
    run = plytune.load(finished_run)
    replayed = json.loads(cli("replay", finished_run, "1-40", "--json")[1])["games"]
    assert run.games[["game", "winner", "ending", "plies"]][:40].to_numpy().tolist() == [
        [game["id"], game["result"], game["ending"], len(game["moves"])] for game in replayed
    ]
    third = run.games.query("kind == 'generation' and number == 3")
    points = third.groupby("first")["points"].sum() - third.groupby("second")["points"].sum()
    assert points.tolist() == run.generations.query("generation == 3")["points"].tolist()


def test_each_plot_draws_on_the_axes_that_it_is_given(finished_run, learned_run):
    evolved, learned = plytune.load(finished_run), plytune.load(learned_run)
    plots = [
        evolved.plot_progress,
        evolved.plot_fitness,
        evolved.plot_diversity,
        evolved.plot_endings,
        learned.plot_loss,
    ]
    for plot in (
        *plots,
        learned.plot_entries,
        lambda ax: evolved.plot_weight("tempo", ax),
        lambda ax: learned.plot_table("pits", ax),
    ):
        axes = Figure().add_subplot()
        assert (plot(axes), axes.has_data()) == (axes, True)
    assert evolved.plot_progress().get_ylabel() == "Elo over the start weights"
    with pytest.raises(plytune.InputError, match="nothing for plot_loss"):
        evolved.plot_loss()


@pytest.mark.parametrize("plot", ["plot_progress", "plot_fitness", "plot_diversity"])
def test_runs_on_the_same_axes_can_be_told_apart(plot, finished_run):
    draw, axes, colours = getattr(plytune.load(finished_run), plot), Figure().add_subplot(), []
    for look in ({"label": "_first $", "color": "red"}, {"label": "second"}, {}):
        earlier = len(axes.lines)
        draw(axes, **look)
        colours.append({to_hex(line.get_color()) for line in axes.lines[earlier:]} - {GREY})
    assert colours[0] == {"#ff0000"}
    assert len(set.union(*colours)) == sum(map(len, colours)) == 3
    labels = {text.get_text().partition(":")[0].strip() for text in axes.get_legend().get_texts()}
    assert labels - {"elites alike"} == {r"_first \$", "second", finished_run.name}
    with pytest.raises(plytune.InputError, match="color is 'blurple'"):
        draw(color="blurple")


@pytest.mark.usefixtures("real_plots")
def test_a_report_has_its_plots_in_another_format(finished_run, cli):
    shutil.copytree(finished_run, "run")
    assert cli("report", "run", "--plots", "PDF")[0] == 0
    assert {file.stem for file in Path("run/plots").glob("*.pdf")} == {
        file.stem for file in Path("run/plots").glob("*.png")
    }
    assert "did you mean 'svg'" in cli("tune", "kalah", "--plots", "svgz")[2]


@pytest.mark.slow
@pytest.mark.ci
def test_the_notebook_runs_in_thirty_lines_of_public_names():
    notebook = nbformat.read(EXAMPLES / "mutation.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code = "\n".join(cell.source for cell in cells)
    assert len(list(filter(str.strip, code.splitlines()))) <= 30
    assert set(re.findall(r"plytune\.(\w+)", code)) <= set(plytune.__all__) and "._" not in code
    cells[1].source = cells[1].source.replace("games=2560", "games=128").replace("trials=8", "trials=2, workers=1")
    nbclient.execute(notebook, cwd=".", timeout=300)
    assert "lead over steps" in cells[1].outputs[-1]["data"]["text/html"]
    assert "image/png" in cells[2].outputs[-1]["data"] and Path("mutation.pdf").exists()


def test_numpys_integers_and_earlier_results_are_taken(tmp_path):
    one, two = np.arange(1, 3)
    quiet = {"workers": one, "progress": False}
    first = plytune.tune(TINY, seed=two, games=32 * one, settings={"search.depth": one}, out=tmp_path / "a", **quiet)
    longer = plytune.resume(first, games=32 * two, **quiet)
    assert (longer.folder, longer.report.is_file()) == (first.folder, True)

    again = plytune.tune(longer.folder / "config.toml", start_from=longer, out=tmp_path / "b", **quiet)
    config = load_config(again.folder / "config.toml")
    assert (config.start_weights, config.plan.seed, config.plan.budgets) == (longer.weights, 2, (64,))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"start_from": {"store": 100}}, "must be a path, or the Result"), ({"workers": "2"}, "must be a whole number")],
)
def test_an_argument_of_the_wrong_kind_is_named(arguments, message, tmp_path):
    with pytest.raises(plytune.InputError, match=message):
        plytune.tune(TINY, out=tmp_path / "run", **arguments)
    assert list(tmp_path.iterdir()) == []
