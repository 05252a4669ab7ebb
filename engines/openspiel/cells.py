"""The cells of an OpenSpiel game, from its observation tensor: a plane of the board for each kind of piece."""

import random
import struct
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from plytune.engines.support.errors import InputError
from plytune.engines.user.fixed_board import OWNERS_SHARE

SAMPLE_GAMES, SAMPLE_PLIES = 10, 200


class Planes(NamedTuple):
    rows: int
    columns: int
    used: list[int]  # the planes of the states from 1 up. A cell that is in none of them has the state 0

    @property
    def states(self) -> int:
        return len(self.used) + 1

    def cells_function(self, each_side: bool) -> Callable[[Any, int], bytes]:
        """With entries for each side, the view stays that of player 0, since few games turn it to the mover."""
        size = self.rows * self.columns
        length = size * (max(self.used) + 1)
        flags = struct.Struct(f"{length}?")
        planes = [(state, slice(size * plane, size * (plane + 1))) for state, plane in enumerate(self.used, start=1)]

        def cells(state: Any, seat: int = 0) -> bytes:
            tensor = flags.pack(*state.observation_tensor(0 if each_side else seat)[:length])
            board = sum([number * int.from_bytes(tensor[plane], "big") for number, plane in planes])
            return board.to_bytes(size, "big")

        return cells


def refusal(game: Any, problem: str) -> InputError:
    advice = "Define cells(state) in game.file, and give the table its grid or cells, and its states."
    return InputError(f"the observation of {game.get_type().short_name} {problem}. {advice}")


def planes_of(game: Any) -> Planes:
    """The first planes that never share a cell in some random games. Later ones hold such things as the turn."""
    if not game.get_type().provides_observation_tensor or len(game.observation_tensor_shape()) != 3:
        raise refusal(game, "is not a stack of boards")
    if game.num_players() != 2:
        raise refusal(game, "is read as a grid only where there are two players")
    count, rows, columns = game.observation_tensor_shape()
    sample = _Sample(game)
    apart, fill_the_board = sample.planes_apart()
    used = list(range(apart))
    if fill_the_board:  # so one plane can be left out, and the commonest is that of the state 0
        used.remove(max(used, key=sample.cells_in))
    if not used:
        raise refusal(game, "has no planes of pieces")
    if any(map(sample.holds_pieces, range(apart, count))) or not sample.shows_both_players(used):
        raise refusal(game, "has pieces that share a cell, so a grid with one state for each cell would lose some")
    if sample.hides_first_moves():
        raise refusal(game, "does not show on its board what most moves do")
    return Planes(rows, columns, used)


class _Sample:
    """The observations of some random games. Each plane is an integer with a bit for each cell that is not 0."""

    def __init__(self, game: Any) -> None:
        self._game = game
        self._count, rows, columns = game.observation_tensor_shape()
        self._size = rows * columns
        self._whole_board = int.from_bytes(bytes([1] * self._size))
        self._not_binary: set[int] = set()
        self._positions: list[list[int]] = []
        self._moves: list[tuple[int, list[int], list[int]]] = []  # the mover, and the planes before and after
        chance = random.Random(1)
        for _ in range(SAMPLE_GAMES):
            state, line, movers = game.new_initial_state(), [], []
            while not state.is_terminal() and state.move_number() < SAMPLE_PLIES:
                line.append(self._observed(state))
                movers.append(state.current_player())
                state.apply_action(chance.choice(state.legal_actions()))
            self._positions += line
            self._moves += [(mover, *step) for mover, step in zip(movers, pairwise(line), strict=False)]

    def planes_apart(self) -> tuple[int, bool]:
        """How many of the first planes never share a cell, and whether they always fill the board."""
        taken = [0] * len(self._positions)
        for plane in range(self._count):
            pairs = [(cells, position[plane]) for cells, position in zip(taken, self._positions, strict=True)]
            if plane in self._not_binary or any(cells & more for cells, more in pairs):
                return plane, False
            taken = [cells | more for cells, more in pairs]
            if set(taken) == {self._whole_board}:
                return plane + 1, True
        return self._count, False

    def cells_in(self, plane: int) -> int:
        return sum(position[plane].bit_count() for position in self._positions)

    def holds_pieces(self, plane: int) -> bool:
        """Whether a plane is a board on which nearly all that appears follows one player's moves."""
        gainers = [mover for mover, before, after in self._moves if after[plane] & ~before[plane]]
        return self._is_board(plane) and max(map(gainers.count, (0, 1))) > OWNERS_SHARE * len(gainers)

    def shows_both_players(self, planes: list[int]) -> bool:
        return {mover for mover, before, after in self._moves if _differ(before, after, planes)} >= {0, 1}

    def hides_first_moves(self) -> bool:
        """Whether most first moves leave every board as it is, as Quoridor's walls do."""
        start, boards = self._game.new_initial_state(), list(filter(self._is_board, range(self._count)))
        children = [self._observed(start.child(action)) for action in start.legal_actions()]
        unchanged = sum(not _differ(self._positions[0], child, boards) for child in children)
        return unchanged > max(1, len(children) / 2)  # one may be a pass

    def _is_board(self, plane: int) -> bool:
        """Whether a plane shows a board. One for the turn or a count is uniform, or has values beyond 0 and 1."""
        is_uniform = all(position[plane] in (0, self._whole_board) for position in self._positions)
        return not is_uniform and plane not in self._not_binary

    def _observed(self, state: Any) -> list[int]:
        """A state's planes. Those with other values than 0 and 1 are noted."""
        tensor, planes = state.observation_tensor(0), []
        for plane in range(self._count):
            values = tensor[plane * self._size : (plane + 1) * self._size]
            if not set(values) <= {0, 1}:
                self._not_binary.add(plane)
            planes.append(int.from_bytes(bytes(map(bool, values))))
        return planes


def _differ(before: list[int], after: list[int], planes: list[int]) -> bool:
    return any(before[plane] != after[plane] for plane in planes)
