"""Tuning games a second, beside DEAP with a process pool over OpenSpiel (deap_tuner.py).

Both sides run a genetic algorithm on two worker processes, at depth 4 with no capture extension and no noise, from
openings of 8 random plies, and neither searches a forced move. They tune the same terms, five in checkers and seven in
Kalah, and a check first shows that the two evaluations agree. Each side ends games by its own rules: OpenSpiel draws
checkers after 40 plies without a capture, sooner than we do. The figure is games for each CPU second of all processes.
Ours includes starting the workers and storing every game, but no report. Three repeats.
"""

from collections.abc import Iterator

from benchmarks import deap_tuner
from benchmarks.measuring import Row, cpu_clock, scratch_run, side_by_side, timed
from benchmarks.spiel import random_position
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import Failure
from plytune.tuner.jobs.playing import play_job

TARGET = 50
WORKERS = 2
OUR_GAMES = {"checkers": 4800, "kalah": 72_000}
THEIR_POPULATION = {"checkers": 12, "kalah": 60}
THEIR_GENERATIONS = 2


def compare(quick: bool) -> Iterator[Row]:
    for name in OUR_GAMES:
        check_equal_terms(name)
        yield compare_game(name, quick)


def compare_game(name: str, quick: bool) -> Row:
    games, population = (480, 2) if quick else (OUR_GAMES[name], THEIR_POPULATION[name])
    ours, theirs = side_by_side(1 if quick else 3, lambda: our_rate(name, games), lambda: their_rate(name, population))
    speed = ours / theirs
    heading = f"{name}: tuning games a CPU second", "DEAP with a process pool over OpenSpiel", f"{TARGET}×"
    return Row(*heading, f"{speed:×}", speed.median >= TARGET, f"{ours} against {theirs}")


def our_rate(name: str, games: int) -> float:
    unused = [term.name for term in make_game(name).evaluation.terms if term.name not in deap_tuner.START_WEIGHTS[name]]
    changes = {
        "games": games,
        "search.depth": deap_tuner.DEPTH,
        "search.quiescence": False,
        "match.opening_plies": deap_tuner.OPENING_PLIES,
        "verdict.pairs": 1,
        "verdict.checkpoints": 0,
        "weights": {term: {"start": 0, "frozen": True} for term in unused},
    }
    with scratch_run(name, changes) as run:
        seconds = timed(lambda: play_job(run, WORKERS))
        return run.state().games_spent / seconds


def their_rate(name: str, population: int) -> float:
    started = cpu_clock()
    games = deap_tuner.tune(name, population, THEIR_GENERATIONS, WORKERS)
    return games / (cpu_clock() - started)


def check_equal_terms(name: str) -> None:
    game = make_game(name)
    weights = {term: 3.0**power for power, term in enumerate(deap_tuner.START_WEIGHTS[name])}
    engine = game.new_engine(weights, SearchSettings())
    for plies in range(60 if name == "checkers" else 30):
        twins = random_position(game, plies, seed=plies)
        if deap_tuner.VALUES[name](list(weights.values()), twins.state) != engine.static_value(twins.position):
            raise Failure(f"the two evaluations differ in {game.rules.position_text(twins.position)}")
