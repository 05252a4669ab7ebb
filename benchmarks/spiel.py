"""OpenSpiel's checkers and mancala, kept in step with ours, and its Python alpha-beta."""

import random
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pyspiel
from open_spiel.python.algorithms import minimax

from plytune.engines.checkers.notation import path
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import play
from plytune.engines.support.errors import Failure

State = Any  # OpenSpiel's
PEER_GAMES = {"checkers": pyspiel.load_game("checkers"), "kalah": pyspiel.load_game("mancala")}
WIN = 1 << 20  # OpenSpiel's search counts a win as 1, so evaluations are divided by this

_hop_by_hop = minimax._alpha_beta


def _jump_by_jump(
    state: State, depth: int, alpha: float, beta: float, value_function: object, maximizing_player_id: int
) -> Any:
    """The root's player moves at even depths and the other at odd ones. Else a jump goes on, and gets its ply back."""
    jumping_on = state.current_player() != maximizing_player_id ^ (depth & 1)
    return _hop_by_hop(state, depth + jumping_on, alpha, beta, value_function, maximizing_player_id)


def alpha_beta(name: str, state: State, depth: int, evaluate: Callable[[State], float]) -> tuple[float, int]:
    """The value for the mover and the best action. `depth` is even, and `evaluate` is for the first player.

    The search is OpenSpiel's own. In checkers its recursion passes through one more small function, which costs it
    less than a wrapper round the state would.
    """
    minimax._alpha_beta = _jump_by_jump if name == "checkers" else _hop_by_hop
    scale = (1 - 2 * state.current_player()) / WIN
    value, action = minimax.alpha_beta_search(PEER_GAMES[name], state, lambda leaf: evaluate(leaf) * scale, depth)
    return value * WIN, action


class Twins:
    """One game, on our board and on OpenSpiel's."""

    def __init__(self, game: Rules[Any]) -> None:
        self.game = game
        self.position = game.rules.start()
        self.earlier: list[Any] = []
        self.state = PEER_GAMES[game.name].new_initial_state()

    def play(self, move: int) -> None:
        for action in self._actions(move):
            self.state.apply_action(self.state.string_to_action(action))
        self._advance(move)

    def let_peer_play(self, choose: Callable[[State], int]) -> None:
        """One of our plies, which in checkers may take several actions."""
        moves = {self._actions(move): move for move in self.game.rules.moves(self.position)}
        actions: tuple[str, ...] = ()
        while actions not in moves:
            if self.state.current_player() != self.position.turn:
                raise Failure(
                    f"OpenSpiel plays {actions} in {self.game.rules.position_text(self.position)}, and we cannot"
                )
            action = choose(self.state)
            actions += (self.state.action_to_string(action),)
            self.state.apply_action(action)
        self._advance(moves[actions])

    def _advance(self, move: int) -> None:
        self.earlier.append(self.position)
        self.position = play(self.position, move)
        in_step = self.state.current_player() == self.position.turn and self.game.rules.moves(self.position)
        if not (in_step or self.state.is_terminal()):
            raise Failure(f"OpenSpiel's rules differ from ours in {self.game.rules.position_text(self.position)}")

    def _actions(self, move: int) -> tuple[str, ...]:
        if self.game.name == "kalah":
            return (str(int(self.game.rules.move_text(self.position, move)) + 1),)
        return tuple(square_name(start) + square_name(end) for start, end in pairwise(path(move)))


def square_name(square: int) -> str:
    """OpenSpiel's first player starts on ranks 1-3, with our square 1 on g1."""
    row, place = divmod(square - 1, 4)
    return f"{'geca'[place] if row % 2 == 0 else 'hfdb'[place]}{row + 1}"


def random_position(game: Rules[Any], plies: int, seed: int) -> Twins:
    """After that many random moves, and with a choice of moves."""
    chance = random.Random(seed)
    while True:
        twins = Twins(game)
        while len(twins.earlier) < plies and not twins.state.is_terminal():
            twins.play(chance.choice(game.rules.moves(twins.position)))
        if not twins.state.is_terminal() and len(game.rules.moves(twins.position)) > 1:
            return twins
