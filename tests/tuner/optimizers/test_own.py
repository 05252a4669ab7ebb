"""Users' optimizers and operators, the operators that are built in, and the evolution of tables."""

import json
import random
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import plytune
from own_games import EXAMPLES
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.optimizers.operators import Individual, mutate_self_adaptively
from plytune.tuner.tuning import Tuning
from support import new_run

QUIET = {"workers": 1, "progress": False}
CLIMBER = """
import numpy as np
import plytune

class Climber(plytune.Optimizer):
    def __init__(self, space, seed, reach=2):
        self.space, self.rng, self.centre, self.reach = space, np.random.default_rng(seed), space.start, reach
    def ask(self, count):
        noise = self.rng.normal(size=(count, len(self.centre)))
        return np.clip(self.centre + self.reach * self.space.step * noise, self.space.min, self.space.max)
    def tell(self, candidates, scores):
        self.centre = candidates[scores >= np.median(scores)].mean(axis=0)
    def result(self):
        return self.centre
"""
OPERATORS = """
def up(individual, step, by=1):
    return [gene + by * size for gene, size in zip(individual, step)]
def shorten(individual):
    del individual[0]
def fail(one, other):
    return 1 / 0
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def distance_left(optimizer, generations=40):
    """Tune towards a known best, where the nearer candidate always wins. Returns the share of the way that is left."""
    config = load_config({"game": "kalah", "optimizer": optimizer})
    space, tuning = config.space, Tuning(config)
    best = space.clip(space.start + 5 * space.step)
    for asked, games in tuning.generations(generations * config.optimizer.generation_games):
        distances = np.abs((asked.candidates - best) / space.step).sum(axis=1)
        games["points"] = games["winner"] = np.sign(distances[games["opponent"]] - distances[games["player"]])
        tuning.optimizer.tell(games)
    return (
        np.abs((tuning.optimizer.result() - best) / space.step).sum() / np.abs((space.start - best) / space.step).sum()
    )


@pytest.mark.parametrize(
    "operators",
    [
        {"select": "tournament"},
        {"select": "selRoulette", "mate": {"name": "cxUniform", "indpb": 0.5}},
        {"mate": "uniform", "mutate": {"name": "gaussian", "sigma": 0.7}},
        {"mutate": "self_adaptive", "mate": {"name": "cxESBlend", "alpha": 0.1}},
        {"mutate": {"name": "mutPolynomialBounded", "eta": 20, "indpb": 0.2}},
        {"hall_of_fame": 2},
    ],
    ids=str,
)
def test_every_operator_finds_a_known_best(operators):
    assert distance_left(operators) < 0.5


def test_self_adaptive_mutation_changes_its_own_size():
    random.seed(1)
    mutate_self_adaptively(one := Individual([0, 0], "child", [1, 10]), step=[1, 10], rate=1)
    assert one.strategy[0] != 1
    assert one.strategy[1] / one.strategy[0] == pytest.approx(10)


def test_the_hall_of_fame_holds_past_winners_and_is_never_selected(small_config):
    table = plytune.load(plytune.tune(small_config, settings={"optimizer.hall_of_fame": 2}, **QUIET)).generations
    famous, weights = table["origin"] == "hall of fame", list(table.columns[5:])
    assert not table["elite"][famous].any()
    for _, row in table[famous & (table["generation"] > 1)].iterrows():
        earlier = table[table["elite"] & (table["generation"] < row["generation"])]
        assert (earlier[weights] == row[weights]).all(axis=1).any()


def test_an_operator_comes_from_a_file_with_its_arguments(small_config):
    Path("mine.py").write_text(OPERATORS)
    optimizer = {
        "file": "mine.py",
        "mutate": {"name": "up", "by": 2},
        "population": 3,
        "elites": 1,
        "newcomers": 0,
        "spread": 0,
    }
    run = plytune.load(plytune.tune(small_config | {"optimizer": optimizer}, games=12, **QUIET))
    tempo = run.config["weights"]["tempo"]
    assert run.generations.query("generation == 2")["tempo"].tolist() == [
        tempo["start"] + more * tempo["step"] for more in (0, 2, 2)
    ]


@pytest.mark.parametrize(
    ("operators", "message"),
    [
        ({"mate": "cxUnifrom"}, "did you mean 'cxUniform'"),
        ({"mate": "cxUniform"}, "missing a required argument: 'indpb'"),
        ({"mate": "cxOrdered"}, "cxOrdered failed with"),
        ({"file": "mine.py", "mutate": "shorten"}, "each individual must have"),
        ({"file": "mine.py", "mate": "fail"}, "mine.py, line 7, in fail: ZeroDivisionError"),
        ({"file": "mine.py"}, "must define one class with the methods ask, tell and result"),
    ],
)
def test_a_bad_operator_is_named_before_the_run(operators, message):
    Path("mine.py").write_text(OPERATORS)
    with pytest.raises(plytune.InputError, match=message):
        plytune.tune({"game": "kalah", "optimizer": operators}, out="run", **QUIET)
    assert not Path("run").exists()


@pytest.mark.slow
@pytest.mark.ci
def test_an_own_optimizer_tunes_and_its_copy_resumes_reruns_and_compares(small_config, cli):
    Path("mine.py").write_text(CLIMBER)
    assert distance_left({"file": "mine.py", "options": {"reach": 1.5}}) < 0.5
    result = plytune.tune(small_config, games=320, settings={"optimizer.file": "mine.py"}, out="run", **QUIET)
    plytune.compare(small_config, optimizers="mine.py", games=320, trials=1, pairs=5, out="comparison", **QUIET)
    (trial,) = Path("comparison/trials").iterdir()
    assert json.loads(trial.read_text())["weights"] == result.weights
    Path("mine.py").unlink()
    trial.unlink()
    assert len(plytune.resume("comparison", **QUIET).trials) == 1
    assert plytune.resume(result, games=480, **QUIET).weights != result.weights
    assert plytune.rerun(result, **QUIET).identical
    Path("run/inputs/mine.py").write_text("raise SystemExit")  # reading never runs it
    assert cli("report", "run")[0] == 0
    assert plytune.load("run").config["optimizer"]["name"] == "own"


def test_a_resume_that_meets_other_candidates_suspects_the_own_optimizer(small_config, cli, monkeypatch):
    Path("mine.py").write_text("import os\n" + CLIMBER.replace("(seed)", '(seed + int(os.getenv("VERSION", "0")))'))
    plytune.tune(small_config, games=160, settings={"optimizer.file": "mine.py"}, out="run", **QUIET)
    monkeypatch.setenv("VERSION", "1")
    code, _, error = cli("resume", "run", "--games", 320, "--workers", 1)
    assert code == 1
    assert "the optimizer, or a library that it uses, has changed" in error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("default_rng(seed)", "default_rng()", "other candidates a second time"),
        ("self.space.min, self.space.max", "None, None", "mine.py, line 8: ask left the bounds"),
        ("size=(count,", "size=(3,", "must return 16 rows of"),
        ("return self.centre", "return None", "result returned None"),
        ("space, seed, reach=2", "space", "cannot be made as Climber(space, seed)"),
    ],
)
def test_check_catches_a_faulty_optimizer(old, new, message, cli):
    Path("mine.py").write_text(CLIMBER.replace(old, new))
    code, _, error = cli("check", "kalah", "--set", "optimizer.file=mine.py")
    assert code == 2, error
    assert message in error


@pytest.mark.parametrize("opponents", [0, 3])
@pytest.mark.parametrize("method", [{"file": "mine.py"}, {"name": "cmaes"}, {"elites": 2}], ids=["own", "cmaes", "ga"])
def test_a_method_can_play_a_round_robin(method, opponents, small_config):
    Path("mine.py").write_text(CLIMBER)
    config = load_config(small_config | {"optimizer": method | {"population": 4, "opponents": opponents}}, to_tune=True)
    _, games = next(Tuning(config).generations(config.plan.games))
    assert len(games) == config.optimizer.generation_games
    met = sorted(games[["player", "opponent", "swapped"]].tolist())
    assert met == [(*two, swapped) for two in combinations(range(4), 2) for swapped in (0, 1)]


def test_optuna_drives_a_run_that_repeats(small_config):
    file = EXAMPLES / "optimizers/with_optuna.py"
    assert len(file.read_text().splitlines()) <= 30
    settings = {"optimizer.file": str(file), "optimizer.population": 6, "opponents": ["start"]}
    result = plytune.tune(small_config, games=48, settings=settings, **QUIET)
    assert plytune.load(result).generations["tempo"].nunique() > 10
    assert plytune.rerun(result, **QUIET).identical


@pytest.mark.parametrize("name", ["ga", "auto", "cmaes"])
def test_tables_evolve_with_no_copy_in_the_store_and_resume_exactly(name, small_config):
    config = small_config | {"optimizer": name, "games": 768, "tables": {"pits": {}, "pit_pairs": {"rows": 15}}}
    whole, folder = plytune.tune(config, out="whole", **QUIET), new_run(config, {}, "broken")

    def stop(status):
        if status.done > 500:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_job(folder, workers=1, progress=stop)
    play_job(folder, workers=1)
    assert folder.weights_file.read_text() == Path("whole/weights.json").read_text()
    pairs = plytune.load(whole).tables["pit_pairs"]
    assert np.mean(pairs[:15] != 0) > 0.5
    assert not pairs[15:].any()
    assert folder.store_file.stat().st_size < 600_000  # a copy for each candidate would take megabytes


def test_mirror_images_stay_equal_and_too_many_numbers_are_refused():
    shutil.copytree(EXAMPLES / "tables", "mine")
    config = load_config("mine/config.toml", {"optimizer": "auto"}, to_tune=True)
    asked, _ = next(Tuning(config).generations(100))
    table = next(table for table in config.game.evaluation.tables if table.mirrors)
    values = np.reshape(
        config.game.evaluation.named_tables(asked.tables[0].tobytes())[table.name], (*table.shape, table.phases)
    )
    assert values.any() and (values == np.flip(values, -2)).all()
    with pytest.raises(plytune.InputError, match="34,176 numbers, but ga evolves at most 10,000"):
        load_config("kalah-tables", {"optimizer": "ga"}, to_tune=True)


@pytest.mark.slow
def test_a_neural_network_gets_its_arrays_and_evolves(cli):
    assert cli("init", "network", "mine")[0] == 0
    settings = {"verdict.checkpoints": 0, "verdict.pairs": 200}
    run = plytune.load(plytune.tune("mine/config.toml", games=2560, settings=settings, out="run", **QUIET))
    assert run.verdict == "better"
    arrays, board = run.tables, np.zeros(16)
    board[5] = 1
    value = 100 * arrays["output"] @ np.tanh(arrays["hidden"] @ board + arrays["bias"])
    assert plytune.analyse("mine/config.toml", player=run).moves["5"] == pytest.approx(value, abs=0.001)
    assert "arrays that evaluate reads" in cli("check", "mine/config.toml", "--set", "optimizer=learn")[2]
