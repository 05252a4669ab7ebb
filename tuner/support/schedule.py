"""Which games to play. Every seed follows from the run's seed and the game's place in the schedule."""

from enum import IntEnum

import numpy as np

from plytune.tuner.support.games import GAME_ROW, Games, Integers
from plytune.tuner.support.seating import TWO, Seating


class Stream(IntEnum):
    """What a round of games is for. Each purpose draws its own seeds."""

    GENERATION = 0
    CHECKPOINT = 1
    VERDICT = 2
    MATCH = 3
    OPPONENT = 4  # the result against one of a fixed pool
    MCTS = 5
    BALANCE = 6
    # These choose a winner, which a match must then be able to measure on other games.
    SEQUENTIAL_TEST = 10
    ROUND_ROBIN = 11
    COMPARISON = 12
    CREDIT = 13


def draw_seeds(seed: int, stream: Stream, number: int, count: int, purpose: int) -> Integers:
    state = np.random.SeedSequence(seed, spawn_key=(stream, number, purpose)).generate_state(count, np.uint64)
    return (state >> np.uint64(1)).astype(np.int64)


def opening_seeds(seed: int, stream: Stream, number: int, count: int) -> Integers:
    """Seeds for openings: even for tuning and odd for measuring, so that the two never share an opening."""
    seeds = draw_seeds(seed, stream, number, count, purpose=0)
    return seeds & ~1 if stream == Stream.GENERATION else seeds | 1


def schedule(
    seed: int, stream: Stream, number: int, pairings: Integers, openings: Integers, paired: bool, seating: Seating = TWO
) -> Games:
    """For each pairing and its opening, a pair of games, or one game with the player's seat drawn at random."""
    each = seating.pair_games if paired else 1
    games = np.zeros(len(pairings) * each, GAME_ROW)
    games["player"], games["opponent"] = np.repeat(pairings, each, axis=0).T
    games["opening"] = np.repeat(openings, each)
    games["seed"] = draw_seeds(seed, stream, number, len(games), purpose=1)
    seating.seat(games, paired)
    return games


def against_pool(games: Games, first_slot: int, opponents: int, turn: int, seating: Seating = TWO) -> None:
    """Change each pair of games so that its two candidates each meet one fixed opponent, in the same seats.

    Neighbouring pairs share their opponent, so that a worker seldom changes engines. `turn` rotates the opponents.
    """
    first, second = _halves(games, seating)
    second["player"], second["seed"] = first["opponent"], first["seed"]
    if seating.players == 2:  # half a pair is then too short to take each seat
        first["swapped"] = second["swapped"] = first["seed"] & 1
    in_pool = (np.arange(len(first)) * opponents // len(first) + turn) % opponents
    first["opponent"] = second["opponent"] = first_slot + in_pool[:, np.newaxis]


def head_to_head(games: Games, seating: Seating = TWO) -> Games:
    """Games against a pool, rewritten as if each pair's two candidates had met: what one scored, the other loses."""
    met = games.copy()
    first, second = _halves(met, seating)
    first["opponent"] = second["opponent"] = second["player"]
    second["player"] = first["player"]
    seating.reverse(second)
    return met


def _halves(games: Games, seating: Seating) -> list[Games]:
    """Two views, with a row for the first and for the second half of each pair."""
    return np.hsplit(seating.pairs(games), 2)
