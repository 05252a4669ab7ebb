import random
from itertools import combinations

import numpy as np
import pytest

from plytune.tuner.config.loading import load_config
from plytune.tuner.support.games import points_by_candidate
from plytune.tuner.support.schedule import Stream, schedule
from plytune.tuner.tuning import Tuning


def make(weights=None, **settings):
    config = load_config({"game": "checkers", "optimizer": settings, "weights": weights or {}})
    return config.optimizer.build(config.space, seed=1), config.space


def step(optimizer, strength, spent=0):
    """One generation in which the stronger set always wins."""
    asked = optimizer.ask(spent, 10_000)
    games = schedule(1, Stream.GENERATION, 1, asked.pairings, np.zeros(len(asked.pairings), int), asked.paired)
    strengths = np.array([strength(genes) for genes in asked.candidates])
    games["points"] = 2 * np.sign(strengths[games["player"]] - strengths[games["opponent"]])
    return asked, games, optimizer.tell(games)


def nearness(space, target):
    return lambda genes: -np.sum(((genes - target) / space.step) ** 2)


def test_it_finds_a_known_optimum_and_keeps_within_bounds():
    optimizer, space = make()
    target = space.start + 5 * space.step
    target[-1] = space.low[-1] - 10  # outside the range, so the bound is best
    for _ in range(120):
        asked, _, _ = step(optimizer, nearness(space, target))
        assert ((space.low <= asked.candidates) & (asked.candidates <= space.high)).all()
        assert (asked.candidates % 1 == 0).all()
    assert (abs(optimizer.result() - space.legal(target)) <= space.step).all()


def test_every_two_sets_meet_and_the_best_survive_unchanged():
    optimizer, space = make(population=8, elites=3)
    asked, games, selection = step(optimizer, nearness(space, space.high))
    assert asked.pairings.tolist() == [list(pair) for pair in combinations(range(8), 2)]
    assert sorted(points_by_candidate(games)[selection.elites]) == sorted(points_by_candidate(games))[-3:]
    following = optimizer.ask(0, 10_000)
    assert following.origins == ["elite"] * 3 + ["child"] * 4 + ["newcomer"]
    assert (following.candidates[:3] == asked.candidates[selection.elites]).all()


def test_each_couple_of_elites_swaps_everything_after_a_pivot():
    optimizer, space = make(population=10, elites=3, mutation_rate=0)
    step(optimizer, nearness(space, space.high))
    sets = optimizer.ask(0, 10_000).candidates.tolist()
    for couple, (mother, father) in enumerate(combinations(sets[:3], 2)):
        swaps = [[mother[:at] + father[at:], father[:at] + mother[at:]] for at in range(1, len(mother))]
        assert sets[3 + 2 * couple : 5 + 2 * couple] in swaps


def test_a_mutation_is_one_step_at_its_rate():
    optimizer, space = make(population=200, elites=1, newcomers=0, spread=0, mutation_rate=0.25)
    step(optimizer, lambda genes: 0)
    steps = (optimizer.ask(0, 10_000).candidates[1:] - space.start) / space.step
    assert set(steps.ravel()) == {-1, 0, 1}
    assert np.mean(steps != 0) == pytest.approx(0.25, abs=0.03)


def test_the_result_is_the_mean_of_the_late_elites_or_the_best_set():
    for result in ("mean", "best"):
        optimizer, space = make(result=result, late_share=0.3)
        generations = [step(optimizer, nearness(space, space.high)) for _ in range(10)]
        elites = [asked.candidates[selection.elites] for asked, _, selection in generations]
        expected = np.mean(elites[-3:], axis=(0, 1)) if result == "mean" else elites[-1][0]
        assert abs(optimizer.result() - expected).max() <= 0.5 * (result == "mean") + 1e-9


def test_convergence_needs_close_elites_for_some_generations():
    optimizer, _ = make(spread=0, mutation_rate=0, convergence_generations=3, stop_on_convergence=True)
    assert [step(optimizer, lambda genes: 0)[2].stop for _ in range(3)] == [False, False, True]


def test_a_single_real_gene_works():
    frozen = {term.name: {"frozen": True} for term in load_config("checkers").game.evaluation.terms}
    optimizer, space = make(frozen | {"king": {"step": 0.5}})
    for _ in range(30):
        step(optimizer, nearness(space, 133.5))
    assert optimizer.result().tolist() == [133.5]


def test_it_neither_uses_nor_disturbs_the_global_generator():
    results = []
    for global_seed in (1, 2):
        random.seed(global_seed)
        before = random.getstate()
        optimizer, space = make()
        for _ in range(3):
            step(optimizer, nearness(space, space.high))
        assert random.getstate() == before
        results.append(optimizer.ask(0, 10_000).candidates.tolist())
    assert results[0] == results[1]


@pytest.mark.parametrize("mirrored", [True, False])
def test_two_children_may_mutate_in_opposite_ways(mirrored):
    optimizer, space = make(population=41, elites=1, newcomers=0, spread=0, mirror_mutations=mirrored)
    step(optimizer, lambda genes: 0)
    changes = optimizer.ask(0, 10_000).candidates[1:] - space.start
    assert changes.any()
    assert (changes[::2] == -changes[1::2]).all() == mirrored


@pytest.mark.parametrize(("spent", "steps"), [(0, 4), (5000, 2), (9900, 1)])
def test_mutations_may_shrink_as_the_budget_is_spent(spent, steps):
    optimizer, space = make(elites=1, newcomers=0, spread=0, first_mutation_scale=4)
    step(optimizer, lambda genes: 0, spent)
    assert (abs(optimizer.ask(0, 10_000).candidates - space.start) / space.step).max() == steps


def test_in_a_large_population_each_set_may_meet_only_a_few():
    optimizer, _ = make(population=48, opponents=4)
    first, second = (step(optimizer, lambda genes: 0)[0].pairings for _ in range(2))
    assert np.bincount(first.ravel()).tolist() == [4] * 48
    assert len({frozenset(pair) for pair in first.tolist()}) == 96
    assert first.tolist() != second.tolist()


def test_each_operator_can_be_replaced_by_a_line(tmp_path):
    def children(**operators):
        file = tmp_path / f"{'_'.join(operators)}_operators.py"
        file.write_text(
            "from deap import tools\n" + "".join(f"def my_{role}{source}\n" for role, source in operators.items())
        )
        mine = {"file": str(file), **{role: f"my_{role}" for role in operators}} if operators else {}
        config = load_config("kalah", {"optimizer": {"name": "ga", "mutation_rate": 0, **mine}})
        tuning = Tuning(config)
        generations = tuning.generations(10_000)
        first, games = next(generations)
        elites = tuning.optimizer.tell(games).elites
        second, _ = next(generations)
        return first.candidates, list(elites), second.candidates[np.array(second.origins) == "child"]

    parents, _, of_the_last = children(select="(population, k): return population[-1:] * k")
    assert (of_the_last == parents[-1]).all()
    parents, elites, uncrossed = children(mate="(one, other): return one, other")
    assert {tuple(child) for child in uncrossed} == {tuple(parents[slot]) for slot in elites}
    assert (children()[2] != uncrossed).any()
    mutated = children(mutate="(one): return tools.mutGaussian(one, mu=0, sigma=20, indpb=1)")[2]
    assert (mutated != children()[2]).mean() > 0.5
