"""Pig to 100, solved by value iteration. A policy says whether to roll, by the two scores and the points at stake."""

import numpy as np

GOAL = 100


def solved(policies=(None, None)):
    """Each seat's chance to win with its turn beginning, by its score and the other's; and the policies that give it.

    A seat whose policy is None plays its best.
    """
    wins, rolls = np.zeros((2, GOAL, GOAL)), np.zeros((2, GOAL, GOAL, GOAL), bool)
    for total in range(2 * GOAL - 2, -1, -1):  # holding raises the total, so only a 1 leads in a circle
        own = np.arange(max(0, total - GOAL + 1), min(total, GOAL - 1) + 1)
        change = 1
        while change > 1e-6:
            before = wins[:, own, total - own]
            for seat, policy in enumerate(policies):
                wins[seat, own, total - own] = _turn(wins[1 - seat], own, total - own, policy, rolls[seat])
            change = abs(wins[:, own, total - own] - before).max()
    return wins, rolls


def _turn(others_wins, own, other, policy, rolls):
    values = np.ones((GOAL + 7, len(own)))  # by the points at stake
    after_a_one = 1 - others_wins[other, own]
    for stake in range(GOAL - 1 - own.min(), -1, -1):
        roll = (after_a_one + values[stake + 2 : stake + 7].sum(axis=0)) / 6
        hold = 1 - others_wins[other, np.minimum(own + stake, GOAL - 1)]
        rolling = (roll > hold if policy is None else policy[own, other, stake]) | (stake == 0)
        rolls[own, other, stake] = rolling
        values[stake] = np.where(own + stake >= GOAL, 1, np.where(rolling, roll, hold))
    return values[0]


def share(policy, against):
    """The share of the games that a policy wins, when each side starts half of them."""
    wins, _ = solved((policy, against))
    return (wins[0, 0, 0] + 1 - wins[1, 0, 0]) / 2
