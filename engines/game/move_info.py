"""What an agent reports of the search behind a move, and how a game's reports are stored."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES, read_moves, write_moves

NO_INFO, NO_SCORE, WHOLE_SCORE, FINE_SCORE, MATE = range(5)  # the first number of a stored ply


class MoveInfo(NamedTuple):
    """The score and the mate are for the player who moves. A move has at most one of the two."""

    score: float | None = None  # an engine's centipawns, or the units of our search's weights
    mate: int | None = None  # the plies to a certain win, or below 1 to a certain loss
    depth: int = 0  # 0 if it is not reported, like the nodes
    time_ms: int = 0
    nodes: int = 0
    seat: int = 0  # of that player, which the game loop fills in

    @property
    def lead(self) -> float | None:
        """In a game for two, the score for the side that starts. A mate is infinite."""
        score = self.score if self.mate is None else math.inf if self.mate > 0 else -math.inf
        return -score if score and self.seat else score


def packed(infos: Iterable[MoveInfo | None]) -> bytes:
    """The numbers of each ply as LEB128. An engine's move takes about 8 bytes, and a ply with no report takes 1."""
    numbers = [number for info in infos for number in (_numbers(info) if info else (NO_INFO,))]
    data = [0] * len(numbers) * MAX_MOVE_BYTES
    return bytes(data[: write_moves(numbers, len(numbers), data, 0)])


def unpacked(data: bytes) -> list[MoveInfo | None]:
    numbers = iter(read_moves(data))
    infos: list[MoveInfo | None] = []
    for kind in numbers:
        if kind == NO_INFO:
            infos.append(None)
            continue
        seat, folded, depth, time_ms, nodes = (next(numbers, 0) for _ in range(5))
        value = ~(folded >> 1) if folded & 1 else folded >> 1
        score = {WHOLE_SCORE: value, FINE_SCORE: value / SCALE}.get(kind)
        infos.append(MoveInfo(score, value if kind == MATE else None, depth, time_ms, nodes, seat))
    return infos


def _numbers(info: MoveInfo) -> tuple[int, ...]:
    if info.mate is not None:
        kind, value = MATE, info.mate
    elif info.score is None:
        kind, value = NO_SCORE, 0
    elif info.score == int(info.score):
        kind, value = WHOLE_SCORE, int(info.score)
    else:
        kind, value = FINE_SCORE, round(info.score * SCALE)
    folded = 2 * ~value + 1 if value < 0 else 2 * value  # the sign goes to the lowest bit
    return kind, info.seat, folded, info.depth, info.time_ms, info.nodes
