"""Three players, who do better as their `risk` nears 80. The first seat has a head start."""

from random import Random

PLAYERS = 3


def play_game(first, second, third, seed):
    dice = Random(seed)
    luck = [dice.gauss(head_start, 3) for head_start in (2, 0, 0)]
    numbers = [round(own - abs(seat["risk"] - 80) / 10) for own, seat in zip(luck, (first, second, third), strict=True)]
    return numbers, luck
