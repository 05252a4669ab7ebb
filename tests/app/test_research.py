"""The commands as Python functions, stored folders as frames, sweeps, plots and progress."""

import dataclasses
import inspect
import json
import re
import shutil
import time
from pathlib import Path

import matplotlib
import nbclient
import nbformat
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.main import get_command

import plytune
from own_games import EXAMPLES
from plytune import progress
from plytune.analysis.output.figures import one_plot, with_legend
from plytune.cli.application import app
from plytune.tuner.config.sweeps import parse_sweeps
from plytune.tuner.stats.elo import student_95
from plytune.tuner.support.progress import doing
from support import ROOT

QUIET = {"workers": 1, "progress": False}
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
        for name in {field.name for field in dataclasses.fields(result) if field.name[0] != "_"} - {"trials"}:
            value, expected = getattr(result, name), table[name]
            if isinstance(value, pd.DataFrame):
                value = json.loads(value.to_json(orient="index" if name == "crosstable" else "records"))
            assert name in ("folder", "seconds") or value == expected, (command, name)
        assert re.search("<(table|pre)>", result._repr_html_())


@pytest.mark.parametrize("stored", sorted((ROOT / "tests/stored").glob("format-*")), ids=lambda folder: folder.name)
def test_folders_of_every_format_are_loaded(stored):
    stored = shutil.copytree(stored, Path("stored"))
    run = plytune.load(stored / "run")
    assert run.weights.items() >= json.loads((stored / "run/weights.json").read_text())["weights"].items()
    assert run.generations.astype({"elite": int}).equals(pd.read_csv(stored / "run/generations.csv"))
    assert (len(run.games), run.progress["kind"].iloc[-1], run.config["game"]["seeds"]) == (44, "verdict", 3)
    assert plytune.load(stored / "tournament").standings["name"].tolist() == ["start", "random"]
    assert (
        plytune.load(stored / "comparison").summary["elo"].tolist()
        == pd.read_csv(stored / "comparison/summary.csv")["elo"].tolist()
    )
    with pytest.raises(plytune.InputError, match="is no folder that plytune wrote"):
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


def test_a_sweep_is_a_grid_with_leads_that_allow_for_their_number(cli):
    words = "--vary", "optimizer.mutate=steps,{name='gaussian',sigma=2}", "--vary", "search.depth=1,2", "--games", 480
    code, output, error = cli(
        "compare",
        "kalah",
        *words,
        "--depth",
        1,
        "--trials",
        3,
        "--pairs",
        30,
        "--workers",
        1,
        "--out",
        "out",
        "--plots",
        "svg",
    )
    assert (code, "allow for there being 2" in output, "<svg" in Path("out/elo.svg").read_text()) == (0, True, True), (
        error
    )
    sweep = plytune.load("out")
    assert list(sweep.trials) == [
        "optimizer",
        "optimizer.mutate",
        "search.depth",
        "games",
        "seed",
        "games_spent",
        "elo",
    ]
    elo = sweep.trials.set_index(["optimizer.mutate", "search.depth", "seed"])["elo"]
    leads, last = elo["{gaussian, sigma=2}"][2] - elo["steps"][2], sweep.summary.iloc[-1]
    assert (len(sweep.summary), last["lead"]) == (4, pytest.approx(leads.mean(), abs=0.01))
    assert last["lead_95"] == pytest.approx(6.205 * leads.std() / 3**0.5, rel=0.001)  # Student's t at 1 - 0.025 / 2
    assert student_95(2, comparisons=2) == pytest.approx(6.205, abs=0.001)


def test_the_values_of_a_sweep_may_hold_commas():
    assert parse_sweeps(["a.b = [1, 2], 'x,y', word , 1e-3"]) == {"a.b": [[1, 2], "x,y", "word", 0.001]}


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("optimizer.population", "must be KEY=A,B,C"),
        ("optimizer.population=16,2", "with optimizer.population=2: "),
        ("seed=1,2", "--trials"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_trial(vary, message, cli):
    code, _, error = cli("compare", "kalah", "--vary", vary)
    assert (code, message in error, list(Path().iterdir())) == (2, True, []), error


def test_a_report_has_its_plots_in_another_format(finished_run, cli):
    shutil.copytree(finished_run, "run")
    assert cli("report", "run", "--plots", "PDF")[0] == 0
    assert {file.stem for file in Path("run/plots").glob("*.pdf")} == {
        file.stem for file in Path("run/plots").glob("*.png")
    }
    assert "did you mean 'svg'" in cli("tune", "kalah", "--plots", "svgz")[2]


@pytest.mark.parametrize(("count", "letters"), [(5, 24), (4, 30), (12, 45), (2, 150), (40, 8)])
def test_no_legend_is_clipped(count, letters):
    figure, axes = one_plot("x", "y")
    for number in range(count):
        axes.plot([0, number], label=("spsa, r_end=0.01, Mutation " * 9)[:letters])
    with_legend(figure, axes, columns=5).draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert (box.x0 >= 0, box.x1 <= figure.bbox.x1, box.y1 <= figure.bbox.y1, axes.bbox.height > 150) == (True,) * 4


def test_silent_work_is_named(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONGEST_SILENCE", 0)
    said = ""
    with progress.never_silent(), doing("checking the game"):
        for _ in range(1000):
            time.sleep(0.02)
            if said := capsys.readouterr().err:
                break
    assert re.fullmatch(r"checking the game: \d+ s so far\n?", said)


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


def test_a_sweep_takes_its_operators_from_a_file_and_warns_of_too_few_generations(tmp_path, caplog):
    (file := tmp_path / "ops.py").write_text("def creep(individual):\n    individual[1] += 1\n")
    options = {"games": 480, "depth": 1, "trials": 1, "pairs": 2, "workers": 1, "progress": False}
    options |= {"settings": {"optimizer.file": file}, "out": tmp_path / "sweep"}
    sweep = plytune.compare("kalah", vary={"optimizer.mutate": ["steps", "creep"]}, **options)
    assert list(sweep.summary["optimizer.mutate"]) == ["steps", "creep"]
    assert "only 1 generation" in caplog.text  # so the bundled config's four games a pairing still hold
    with pytest.raises(plytune.InputError, match="must name a function of the file"):
        plytune.compare("kalah", vary={"optimizer.mutate": [print]})
    with pytest.raises(plytune.InputError, match="by its name or its file"):
        plytune.compare("kalah", optimizers=[plytune.Optimizer])
