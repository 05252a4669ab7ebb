"""The tuner that a user would write without plytune: DEAP's eaSimple, a process pool, and OpenSpiel's alpha-beta."""

import multiprocessing
import random
from functools import partial

from deap import algorithms, base, creator, tools

from benchmarks.spiel import PEER_GAMES, State, alpha_beta

DEPTH = 4
OPENING_PLIES = 8
START_WEIGHTS = {
    "checkers": {"man": 100, "king": 130, "back_row": 0, "centre": 0, "advancement": 0},
    "kalah": {"store": 100} | {f"pit_{n}": 0 for n in range(1, 7)},
}

creator.create("Strength", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Strength)


def checkers_value(weights: list[float], state: State) -> float:
    """The text has ten characters a rank, rank 8 first. The first player has o and 8, the second + and *."""
    man, king, back_row, centre, advancement = weights
    text: str = state.to_string()
    middle = text[23:27] + text[33:37] + text[43:47] + text[53:57]
    advanced = sum(
        (7 - row) * text.count("o", 10 * row, 10 * row + 9) - row * text.count("+", 10 * row, 10 * row + 9)
        for row in range(1, 7)
    )
    value = man * (text.count("o") - text.count("+")) + king * (text.count("8") - 1 - text.count("*"))
    value += back_row * (text.count("o", 70, 79) - text.count("+", 0, 9))
    return value + centre * (middle.count("o") - middle.count("+")) + advancement * advanced


def kalah_value(weights: list[float], state: State) -> float:
    seeds: list[float] = state.observation_tensor(0)  # the second player's store, then the places in sowing order
    return weights[0] * (seeds[7] - seeds[0]) + sum(weights[n] * (seeds[7 - n] - seeds[14 - n]) for n in range(1, 7))


VALUES = {"checkers": checkers_value, "kalah": kalah_value}


def first_players_result(name: str, players: tuple[list[float], list[float]], opening: int) -> float:
    chance, state = random.Random(opening), PEER_GAMES[name].new_initial_state()
    while not state.is_terminal():
        actions = state.legal_actions()
        if len(actions) == 1 or state.move_number() < OPENING_PLIES:
            state.apply_action(chance.choice(actions))
        else:
            evaluate = partial(VALUES[name], players[state.current_player()])
            state.apply_action(alpha_beta(name, state, DEPTH, evaluate)[1])
    return float(state.player_return(0))


def fitness(name: str, individual: list[float]) -> tuple[float]:
    """A pair of games against the start weights."""
    weights, start = list(individual), [float(weight) for weight in START_WEIGHTS[name].values()]
    opening = hash(tuple(weights))
    return (
        first_players_result(name, (weights, start), opening) - first_players_result(name, (start, weights), opening),
    )


def tune(name: str, population_size: int, generations: int, workers: int) -> int:
    """Returns the number of games played."""
    random.seed(1)
    start = START_WEIGHTS[name].values()
    population = [creator.Individual(random.gauss(weight, 5) for weight in start) for _ in range(population_size)]
    toolbox = base.Toolbox()
    toolbox.register("evaluate", fitness, name)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=5, indpb=0.4)
    toolbox.register("select", tools.selTournament, tournsize=3)
    with multiprocessing.Pool(workers) as pool:
        toolbox.register("map", pool.map)
        _, logbook = algorithms.eaSimple(population, toolbox, cxpb=0.5, mutpb=0.5, ngen=generations, verbose=False)
    return 2 * int(sum(logbook.select("nevals")))
