"""Each diagnosis has a real run that earns it, and healthy runs earn none."""

from dataclasses import replace

import pytest

import plytune
from plytune.analysis.runs.diagnosis import diagnose
from plytune.analysis.runs.history import read_run
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.parsing import merged
from plytune.tuner.play.probe import Effect
from plytune.tuner.store.run_folder import RunFolder

HEALTHY = {
    "game": {"name": "kalah"},
    "games": 12_000,
    "search": {"depth": 2},
    "verdict": {"pairs": 300, "checkpoints": 4, "checkpoint_pairs": 100},
    "weights": {"store": {"frozen": True}},
}
STUCK = """
class Stuck:
    def __init__(self, space, seed):
        self.space = space

    def ask(self, count):
        return [self.space.start] * count

    def tell(self, candidates, scores):
        pass

    def result(self):
        return self.space.min
"""


def only(game, **weights):
    return {term.name: {"frozen": term.name not in weights} | weights.get(term.name, {}) for term in terms(game)}


def terms(game):
    return load_config(game).game.evaluation.terms


@pytest.fixture
def findings(tmp_path):
    def run(changes):
        result = plytune.tune(merged(HEALTHY, changes), out=tmp_path / "run", workers=1, progress=False)
        page = (result.folder / "report.html").read_text()
        assert page.count('class="finding"') == len(result.diagnosis)
        assert all(finding["remedy"] for finding in result.diagnosis)
        return {finding["kind"]: f"{finding['problem']} {finding['remedy']}" for finding in result.diagnosis}

    return run


@pytest.mark.parametrize("optimizer", ["ga", "auto"])
def test_a_healthy_run_has_no_finding(findings, optimizer):
    assert findings({"optimizer": {"name": optimizer}}) == {}


def test_a_weight_that_never_changes_a_move(findings):
    found = findings({"game": {"pits": 4, "seeds": 6}, "games": 2400})
    assert found["idle_weight"].startswith("The weights 'pit_5' and 'pit_6' never changed a move")


def test_a_weight_pinned_at_its_bound(findings):
    found = findings({"weights": only("kalah", capture={"max": 20, "step": 5}), "games": 4800})
    assert found["pinned_weight"].startswith("The weight 'capture' ended at")
    assert "against its max of 20" in found["pinned_weight"]


def test_steps_too_small_to_matter(findings):
    found = findings({"weights": only("kalah", capture={"step": 0.001}, extra_turns={}), "games": 2400})
    assert found["small_steps"].startswith("The weight 'capture' can change the play")
    assert found["small_steps"].endswith("weights.capture.step = 15.")


def test_the_advised_step_is_larger_than_the_present_one(finished_run):
    history = replace(read_run(RunFolder(finished_run)), effects={"noise": Effect(games=40, changed=40, nudged=0)})
    assert history.state.settings.weights["noise"].step == 2  # a twentieth of its range already
    assert diagnose(history)[0].remedy == "Raise the step, as with weights.noise.step = 6."


def test_duplicate_games(findings):
    found = findings({"match": {"opening_plies": 0}, "weights": {"noise": {"start": 0, "frozen": True}}, "games": 4800})
    assert "of the tuning games repeat another" in found["duplicate_games"]


def test_a_budget_too_small(findings):
    assert "only 16 for each tuned weight" in findings({"games": 240})["small_budget"]


def test_a_result_that_loses_to_its_start_is_not_blamed_on_a_small_gain(findings, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK)
    found = findings({"optimizer": {"file": str(tmp_path / "stuck.py")}, "games": 2400})
    assert "try a few other values of --seed" in found["weak_result"]
    assert "small_budget" not in found


def test_too_few_generations(findings):
    assert "only 8 generations" in findings({"games": 1920})["small_budget"]


def test_a_verdict_too_short(findings):
    assert "only 10 different pairs" in findings({"games": 2400, "verdict": {"pairs": 10}})["short_verdict"]


def test_a_population_that_collapses(findings):
    found = findings({"optimizer": {"mutation_rate": 0, "newcomers": 0}, "games": 7200})
    assert found["collapse"].startswith("The population collapsed in generation")


def test_a_run_that_goes_in_circles(findings):
    wild = {"optimizer": {"name": "spsa", "r_end": 2}, "verdict": {"checkpoints": 10, "checkpoint_pairs": 200}}
    assert findings(wild | {"games": 3200})["cycling"].startswith("The run lost ground")


def test_results_that_rest_on_the_referee(findings):
    assert "of the wins in tuning" in findings({"match": {"max_plies": 20}, "games": 2400})["referee"]
