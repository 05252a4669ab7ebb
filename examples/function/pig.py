"""Pig, a game of dice. This file plays the whole game, so it could be any game with any kind of player."""

import random

GOAL = 100


def holds(weights: dict[str, float], turn_total: int, own: int, other: int) -> bool:
    """Whether to bank the turn's points, rather than risk them on another roll."""
    return own + turn_total >= GOAL or turn_total >= weights["hold_at"] + weights["per_point_behind"] * (other - own)


def play_game(first: dict[str, float], second: dict[str, float], seed: int) -> tuple[int, list[int]]:
    """1 if `first` wins, -1 if `second` does, or 0 for a draw; and, if you like, a record of the game.

    Take all chance from the seed. The two games of a pair have the same one, so luck partly cancels.
    """
    dice, scores, record = random.Random(seed), [0, 0], list[int]()
    while max(scores) < GOAL:
        mover, turn_total = len(record) % 2, 0
        while (roll := dice.randint(1, 6)) != 1:
            turn_total += roll
            if holds((first, second)[mover], turn_total, scores[mover], scores[1 - mover]):
                scores[mover] += turn_total
                break
        record.append(scores[mover])
    return 1 if scores[0] >= GOAL else -1, record
