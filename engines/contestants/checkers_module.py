"""The referee's side of the checkers protocol: a Python file with makeMove(state, maxPly, maxTime)."""

import json
import sys
from pathlib import Path
from threading import Event
from typing import Any

from plytune.engines.checkers.game import Checkers
from plytune.engines.checkers.grid import COLOURS, board_from_state, state_from_board
from plytune.engines.checkers.rules import Board
from plytune.engines.contestants.contestant import RESIGN, Claim, Contestant, Fault, Forfeit, Limits, Reply, Resignation
from plytune.engines.contestants.process import AgentProcess
from plytune.engines.errors import InputError, shorten
from plytune.engines.interface import play
from plytune.engines.line import Line

HOST = Path(__file__).with_name("checkers_host.py")
CLAIMS = (Claim("BLACK HAS WON!", 1), Claim("RED HAS WON!", -1), Claim("DRAW!", 0))


class CheckersModule(Contestant[Board]):
    def __init__(self, game: Checkers, file: str, limits: Limits, seed: int, stop: Event) -> None:
        self._game, self._limits = game, limits
        self._process = AgentProcess([sys.executable, "-P", str(HOST), file], rb"answer \{.*\}", limits, seed, stop)

    def introduce(self) -> str:
        return ": ".join(filter(None, self._ask("load", self._limits.start_ms)))

    def choose(self, line: Line) -> Reply:
        position, limits = line.present, self._limits
        reply = self._ask([state_from_board(position), limits.max_ply, limits.time_ms], limits.time_ms)
        state, comment, stats = reply or (None, "", "")
        if comment.lstrip().startswith(RESIGN):
            raise Resignation(comment)
        claim = next((claim for claim in CLAIMS if comment.lstrip().startswith(claim.text)), None)
        try:
            return Reply(self._move_to(state, position), comment, stats, claim)
        except Forfeit as forfeit:
            if claim and forfeit.fault == Fault.NO_MOVE:
                raise Forfeit(Fault.FALSE_CLAIM, f"claimed {claim.text} instead of moving") from None
            raise

    def close(self) -> None:
        self._process.close()

    def _ask(self, question: object, allowed_ms: int) -> Any:
        answer = json.loads(self._process.ask(json.dumps(question), allowed_ms).removeprefix("answer"))
        if "crash" in answer:
            raise Forfeit(Fault.CRASH, f"raised {answer['crash']}")
        if "unreadable" in answer:
            raise Forfeit(Fault.ILLEGAL, f"returned {shorten(answer['unreadable'])}, not [newState, comment, stats]")
        return answer["value"]

    def _move_to(self, state: object, position: Board) -> int:
        if state is None:
            raise Forfeit(Fault.NO_MOVE, "returned None")
        try:
            board = board_from_state(state)
        except InputError as error:
            raise Forfeit(Fault.ILLEGAL, f"returned a bad state: {error}") from None
        if pieces(board) == pieces(position):
            raise Forfeit(Fault.NO_MOVE, "returned the board unchanged, though it has a legal move")
        moves = {pieces(play(position, move)): move for move in self._game.moves(position)}
        if pieces(board) not in moves:
            legal = ", ".join(self._game.move_text(position, move) for move in moves.values())
            found = self._game.position_text(board)
            raise Forfeit(Fault.ILLEGAL, f"returned {found}, which no legal move gives. Legal: {legal}")
        if board.turn == position.turn:
            raise Forfeit(Fault.ILLEGAL, f"moved, but left {COLOURS[board.turn]!r} as the colour to move")
        return moves[pieces(board)]


def pieces(board: Board) -> tuple[int, int, int]:
    return board.black, board.white, board.kings
