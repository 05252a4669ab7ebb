"""The host's side of the checkers protocol: a Python file with makeMove(state, maxPly, maxTime)."""

import json
import sys
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from plytune.engines.checkers.grid import COLOURS, board_from_state, state_from_board
from plytune.engines.checkers.notation import fen, move_text
from plytune.engines.checkers.rules import Board
from plytune.engines.game.agent import Agent, Claim, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.player import Seat
from plytune.engines.game.protocol import AgentProtocol, OutsideProgram
from plytune.engines.kernels.interface import list_moves, play
from plytune.engines.programs.commands import SAMPLE, python_file, split_depth, unknown_entrant
from plytune.engines.programs.conversation import Said
from plytune.engines.programs.faults import HIGHEST_MAX_PLY, NO_PLY_LIMIT, RESIGN, Fault, Forfeit, Limits, Resignation
from plytune.engines.programs.process import EntrantProcess
from plytune.engines.programs.workspace import NO_HOME, Home
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, check_range, shorten

HOST = Path(__file__).with_name("host.py")
CLAIMS = (Claim("BLACK HAS WON!", 1), Claim("RED HAS WON!", -1), Claim("DRAW!", 0))


class CheckersProtocol(AgentProtocol):
    sample = Path(__file__).with_name("checkers_sample.py")
    module = "plytune.engines.checkers.agent"
    trial = "ENGINE.think(START, depth=2)"
    can_resign = has_max_ply = True
    # Plain Python fills a table slowly, and a large one takes too long to clear on the host's clock.
    exported_values: ClassVar = {
        "TABLE_MB": "1",
        "ENGINE": "Engine(Checkers.evaluation.scaled(WEIGHTS), timed_search(DEPTH, TABLE_MB, SEARCH), SEED)",
    }

    def program(self, text: str) -> tuple[tuple[str, ...], int | None]:
        file, max_ply = split_depth(text)
        if max_ply is not None:
            check_range(f"the maxPly of {file!r}", max_ply, NO_PLY_LIMIT, HIGHEST_MAX_PLY)
        file = {SAMPLE: str(self.sample), self.module: str(HOST.with_name("agent.py"))}.get(file, file)
        if not file.endswith(".py"):
            raise unknown_entrant(file, "a weights file, a run folder or a checkers module's .py file")
        return (python_file(file),), max_ply

    def new_agent(self, entrant: OutsideProgram, search: SearchSettings, seat: Seat) -> Agent:
        return CheckersModule(entrant.program[0], entrant.allowed, seat.seed, seat.stop, entrant.home)


class CheckersModule(Agent):
    """An entrant's checkers module, loaded in a process of its own."""

    def __init__(self, file: str, limits: Limits, seed: int, stop: Event, home: Home = NO_HOME) -> None:
        self._limits = limits
        command = [sys.executable, "-P", str(HOST), file]
        self._process = EntrantProcess(command, rb"answer \{.*\}", limits, seed, stop, home)

    def introduce(self) -> str:
        return ": ".join(filter(None, self._ask("load", self._limits.start_ms)))

    def choose(self, history: GameHistory) -> Reply:
        position, limits = history.present, self._limits
        reply = self._ask([state_from_board(position), limits.max_ply, limits.time_ms], limits.time_ms)
        state, comment, stats = reply or (None, "", "")
        if comment.lstrip().startswith(RESIGN):
            raise Resignation(comment)
        claim = next((claim for claim in CLAIMS if comment.lstrip().startswith(claim.text)), None)
        info = MoveInfo(time_ms=round(self._process.elapsed_ms))
        try:
            return Reply(self._move_to(state, position), comment, stats, claim, info)
        except Forfeit as forfeit:
            if claim and forfeit.fault == Fault.NO_MOVE:
                raise Forfeit(Fault.FALSE_CLAIM, f"claimed {claim.text} instead of moving") from None
            raise

    def printed(self) -> str:
        return self._process.output

    def conversation(self) -> list[Said]:
        return self._process.conversation.take()

    def close(self) -> None:
        self._process.close()

    def _ask(self, question: object, allowed_ms: int) -> Any:
        answer = json.loads(self._process.ask(json.dumps(question), allowed_ms).removeprefix("answer"))
        if "crash" in answer:
            raise Forfeit(Fault.CRASH, answer["crash"])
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
        moves = {pieces(play(position, move)): move for move in list_moves(position)}
        if pieces(board) not in moves:
            legal = ", ".join(map(move_text, moves.values()))
            raise Forfeit(Fault.ILLEGAL, f"returned {fen(board)}, which no legal move gives. Legal: {legal}")
        if board.turn == position.turn:
            raise Forfeit(Fault.ILLEGAL, f"moved, but left {COLOURS[board.turn]!r} as the colour to move")
        return moves[pieces(board)]


def pieces(board: Board) -> tuple[int, int, int]:
    return board.black, board.white, board.kings
