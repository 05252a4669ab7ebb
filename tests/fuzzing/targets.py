"""Each parser with what must hold for any text: a clean error, or a result that is right. And samples to mutate."""

import io
import json
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache, partial
from threading import Event
from typing import NamedTuple
from unittest.mock import patch

from fuzzing import engine_authors, ugi
from plytune.engines.checkers.entrant import CheckersModule, pieces
from plytune.engines.checkers.grid import board_from_state, state_from_board
from plytune.engines.checkers.host import move_answer
from plytune.engines.checkers.protocol import CheckersAgent, timed_search
from plytune.engines.game.history import GameHistory
from plytune.engines.kalah.entrant import KalahCommand
from plytune.engines.kalah.protocol import KalahAgent, agent_search
from plytune.engines.kernels.interface import evaluate, play
from plytune.engines.programs.faults import Forfeit, Limits, Resignation
from plytune.engines.registry import make_game
from plytune.engines.search.engine import Engine
from plytune.engines.support.errors import InputError
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.record import GameRecord
from support import read_games

CHECKERS, KALAH, TRID = make_game("checkers"), make_game("kalah"), make_game("tridchess")
TRID_START = TRID.rules.position_text(TRID.rules.start())
TRID_LATER = "W:p3/P1P1/B2U/RQB1,N:3b/P3/4/P2N,B:q1b1/2n1/3p/pp2,QL1w:U1/2,QL6b:1r/u1,KL1w:UU/KR,KL6b:rk/uu b K - 1 17"


class Target(NamedTuple):
    check: Callable[[str], None]
    samples: list[str]


def check_position(game, text):
    """A position, and perhaps a move on a second line. Whatever is accepted must be safe to play from."""
    position_text, _, move_text = text.partition("\n")
    try:
        position = game.rules.parse_position(position_text)
    except InputError:
        return
    assert game.rules.parse_position(game.rules.position_text(position)) == position
    assert game.rules.diagram(position)
    moves = game.rules.moves(position)
    with suppress(InputError):
        assert game.rules.parse_move(position, move_text) in moves
    for move in moves[len(text) % 5 :: 5]:
        assert game.rules.parse_move(position, game.rules.move_text(position, move)) == move
        after = play(position, move)
        assert all(-(2**63) <= number < 2**63 for number in after)
        evaluate(after, game.evaluation.scaled(game.evaluation.start_weights()).row())


def check_games(game, text):
    """Each game is accepted or reported. An accepted one is legal, and reads the same when we have written it."""
    contents = read_games(game, text)
    assert contents.games == len(contents.lines) + len(contents.problems)
    assert all(1 <= problem.line <= text.count("\n") + 1 for problem in contents.problems)
    for line in contents.lines[:3]:
        assert all(move in game.rules.moves(at) for at, move in zip(line.positions, line.moves, strict=False))
        assert read_games(game, game.rules.transcript(line, 1, GameRecord(("a", "b"), 0, "tie").tags(game))).lines == [
            line
        ]


def check_any_games(text):
    check_games({"K": KALAH, "T": TRID}.get(text[:1], CHECKERS), text[1:])


def check_weights(text):
    with suppress(InputError):
        found = WeightsFile.parse(text, game=KALAH)
        assert WeightsFile.parse(found.json()).weights == found.weights


@cache
def _engine(game, settings):
    return Engine(game.evaluation.scaled(game.evaluation.start_weights()), settings)


def check_kalah_agent(text):
    """Whatever it is told, it prints nothing on stdout but pits of its own."""
    stdin, stdout = io.TextIOWrapper(io.BytesIO(text.encode())), io.StringIO()
    with patch("sys.stdin", stdin), redirect_stdout(stdout), redirect_stderr(io.StringIO()):
        KalahAgent(KALAH.rules, _engine(KALAH, agent_search(1)), player=1).run("agent")
    assert set(stdout.getvalue().split()) <= set("012345")


def check_checkers_agent(request):
    """It refuses the arguments of makeMove, or makes a legal move."""
    try:
        state, _, _ = CheckersAgent(_engine(CHECKERS, timed_search(1, 1, {})), 1).answer(*request)
    except InputError:
        return
    board = board_from_state(request[0])
    legal = [play(board, move) for move in CHECKERS.rules.moves(board)] or [board]
    assert state in map(state_from_board, legal)


def check_agents(text):
    request = _json_or_none(text)
    check_checkers_agent(request) if isinstance(request, list) and len(request) == 3 else check_kalah_agent(text)


@cache
def _referees():
    """Their processes are closed at once. The text stands in for what those would print."""
    kalah = KalahCommand(KALAH.rules, ["true"], 0, Limits(), 1, Event())
    checkers = CheckersModule("unused.py", Limits(), 1, Event())
    kalah.close()
    checkers.close()
    return kalah, checkers


def check_referee(text):
    """An agent's answer is a legal move, a forfeit or a resignation."""
    kalah, checkers = _referees()
    reply = _json_or_none(text)
    hosted = f"\nanswer {json.dumps(move_answer(reply))}\n"
    for game, referee, output in ((KALAH, kalah, text), (CHECKERS, checkers, hosted)):
        process, data = referee._process, output.encode()
        process._answer, process._part_line = None, b""
        for begin in range(0, len(data), 37):
            process._scan_stdout(data[begin : begin + 37])
        assert process._answer or game is KALAH
        if process._answer:
            process.ask = lambda *_, answer=process._answer: answer.decode(errors="replace")
            with suppress(Forfeit, Resignation):
                move = referee.choose(GameHistory(game.rules.start())).move
                assert move in game.rules.moves(game.rules.start())
                assert game is KALAH or pieces(play(game.rules.start(), move)) == pieces(board_from_state(reply[0]))


def _json_or_none(text):
    with suppress(ValueError, RecursionError):
        return json.loads(text)


def _compact(*items):
    return json.dumps(items, separators=(",", ":"))


AFTER_A_MOVE = state_from_board(play(CHECKERS.rules.start(), CHECKERS.rules.moves(CHECKERS.rules.start())[0]))
TARGETS = {
    "pdn": Target(
        partial(check_games, CHECKERS),
        [
            '[A "\\"b"]\n[GameType "21"]\n1. 11-15 {c} 22-18 (1... 23-19 $1) 2. 15x22! 25x18 1-0\n% d\n1. 9-13 *',
            '[FEN "B:W14,15,22,23,32:B10"]\n1. 10x26 32-27 2. 26-31 0-1\n\n[FEN "W:W18,K15,1:BK30,K26,2."]\n1... 1-6',
            '[Variant "English"]\n1. c3-d4 b6-c5 2. d4xb6 a7xc5 1/2-1/2',
            '[FEN "B:W14,15,22,23,32:BK10"]\n1. 10x17 17x26 26x19 2. 19x10 32-28won',
        ],
    ),
    "lists": Target(
        check_any_games,
        [
            'Cmoves\tclass\n9-13 21-17 5-9\t1\tstandard\n"W:W21,K14:B1,5";x # y\nfen B:W32:B1 moves 1-5\n11-15,23-19',
            "K2 5 8\tlabel\n4 4 4 4 4 4 0 4 4 4 4 4 4 0 1\nposition: 1 0 0 0 0 2 20 0 0 3 0 0 1 21 2 moves 9\n0,7",
            'K[Seeds "4"]\n1. 2 5 8 2. 0 1-0',
            f"Tmoves: b2W-b4N b7B-b5B\nfinal: {TRID_START}\n{TRID_LATER}\tO-O\nstartpos moves a1W-b3N",
        ],
    ),
    "fen": Target(
        partial(check_position, CHECKERS),
        ["B:W21-32:B1-12\n11-15", "w : bK9, 1 : W14,K22.", "B:W14,15,22,23:BK10\n10x17x26x19x10"],
    ),
    "kalah": Target(
        partial(check_position, KALAH),
        ["4 4 4 4 4 4 0 4 4 4 4 4 4 0 1\n2", "0,0,0,0,0,200,20, 1,0,0,0,0,13,21, 2\n12"],
    ),
    "tridchess": Target(partial(check_position, TRID), [f"{TRID_START}\nb2W-b4N", TRID_LATER]),
    "agents": Target(
        check_agents,
        [
            "move\nopponent 7\nMOVE\r\nmove\nopponent 12\nopponent 8\nmove\nquit\n",
            _compact(AFTER_A_MOVE, 2, 1000),
            _compact(state_from_board(CHECKERS.rules.parse_position("B:W14,K15:BK10,1")), -1, 0.5e3),
        ],
    ),
    "referee": Target(
        check_referee,
        ["thinking\n 3\r\n", "None\n", "RESIGN! bye\n-1\n", _compact(AFTER_A_MOVE, "DRAW! a", None)],
    ),
    "weights": Target(
        check_weights,
        [
            'Weights\nname,value\n"store",100\ntempo,-2.5,note\n',
            "sep=;\n;store;1e2\n;tempo;2,5\n",
            '{"store": 100, "tempo": -2.5}',
            '{"format": 1, "game": "kalah", "options": {"pits": 4}, "weights": {"store": 1}, "source": {"a": 1}}',
            '{"game": "python", "options": {"file": "a.py"}, "weights": {}, "tables": {"t": [[1, 2], [3, 4]]}, '
            '"layouts": {"t": {"shape": [2], "phases": 2}}}',
        ],
    ),
} | {name: Target(*check) for name, check in (engine_authors.CHECKS | ugi.CHECKS).items()}
