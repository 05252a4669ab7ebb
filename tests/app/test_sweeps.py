"""`compare --vary`."""

from pathlib import Path

import pytest

import plytune
from plytune.tuner.config.sweeps import parse_sweeps
from plytune.tuner.stats.elo import student_95

QUIET = {"workers": 1, "progress": False}


@pytest.mark.usefixtures("real_plots")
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
