"""The player `random` in chess."""

import random

import chess

from plytune.engines.chess.board import move_number
from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.history import GameHistory


class RandomMover(Agent):
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def choose(self, history: GameHistory) -> Reply:
        return Reply(move_number(self._rng.choice(sorted(history.present.board.legal_moves, key=chess.Move.uci))))
