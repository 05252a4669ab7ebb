"""Pig, a game of dice for two. Roll as often as you dare, and then hold to bank the points. A 1 loses the turn's."""

from typing import NamedTuple

GOAL = 100
HOLD, ROLL = 0, 1


class Position(NamedTuple):
    scores: tuple[int, int]
    player: int  # whose turn it is
    at_stake: int  # the points of this turn
    is_rolling: bool


def start() -> Position:
    return Position((0, 0), 0, 0, False)


def turn(position: Position) -> int:
    """-1 where chance moves, and else the seat that is to move."""
    return -1 if position.is_rolling else position.player


def legal_moves(position: Position) -> list[int]:
    """Where chance moves, these are the faces of the die. Without a function `probability`, they are equally likely."""
    if position.is_rolling:
        return [1, 2, 3, 4, 5, 6]
    return [HOLD, ROLL] if position.at_stake else [ROLL]


def play(position: Position, move: int) -> Position:
    (first, second), player, at_stake, is_rolling = position
    if is_rolling and move == 1:
        return Position(position.scores, 1 - player, 0, False)
    if is_rolling:
        return Position(position.scores, player, at_stake + move, False)
    if move == ROLL:
        return Position(position.scores, player, at_stake, True)
    return Position((first, second + at_stake) if player else (first + at_stake, second), 1 - player, 0, False)


def result(position: Position) -> int | None:
    """1 if the player who moved first has won, -1 if the other has, and None while play goes on."""
    if position.scores[position.player] + position.at_stake < GOAL:
        return None
    return -1 if position.player else 1


def features(position: Position, seat: int) -> dict[str, float]:
    """What speaks for one seat. The search values a position after a player's move, and before the die."""
    own, other = position.scores[seat], position.scores[1 - seat]
    rolling = 1 if position.is_rolling and position.player == seat else 0
    return {
        "score": own,
        "roll": rolling,
        "at_stake": rolling * position.at_stake,
        "behind": rolling * (other - own),
        "own_near_goal": rolling * max(0, own + position.at_stake - 80),
        "other_near_goal": rolling * max(0, other - 60),
    }


def name_of_move(position: Position, move: int) -> str:
    """Optional: what a person who plays sees and types."""
    return f"a {move}" if position.is_rolling else ("hold", "roll")[move]


def diagram(position: Position) -> str:
    first, second = position.scores
    return f"First    {first:>3}\nSecond   {second:>3}\nAt stake {position.at_stake:>3}\nGoal     {GOAL:>3}"
