"""`risk` points of 100 are staked on a chance of 1 in 4 that pays 10 for 1. The best mean has a median of 0."""

from random import Random

PLAYERS = 1


def play_game(weights, seed):
    won = Random(seed).random() < 0.25
    return 100 - weights["risk"] + (10 * weights["risk"] if won else 0)
