"""Each fault, from a real agent in its own process, which also starts processes that try to stay."""

import pytest

from contest_support import faulty_agent, played_games, round_robin, survivors

NEVER_ANSWERS = {"time_ms": 1, "grace_ms": 0, "patience_ms": 200}
ANSWERS_LATE = {"time_ms": 20, "grace_ms": 0}
FLOOD = "while True: os.write(1, b'x' * 9999 + b'\\n'); os.write(2, b'y' * 9999)"

FAULTS = [
    ("checkers", "return None", {}, "no_move", "returned None"),
    ("checkers", "reply[0] = None", {}, "no_move", "returned None"),
    ("checkers", "reply[0] = state", {}, "no_move", "unchanged"),
    ("checkers", "reply[0][0].pop()", {}, "illegal", "8 rows"),
    ("checkers", "reply[0][0][3][0] = 'x'", {}, "illegal", "board[3][0] is 'x'"),
    ("checkers", "reply[0][0] = [[piece.upper() for piece in row] for row in reply[0][0]]", {}, "illegal", "Legal: "),
    ("checkers", "reply[0][1] = state[1]", {}, "illegal", "colour to move"),
    ("checkers", "return reply[0]", {}, "illegal", "not [newState, comment, stats]"),
    ("checkers", "reply[0] = object()", {}, "illegal", "not [newState, comment, stats]"),
    ("checkers", "reply[0] = [0] * 10**6", {}, "illegal", "not [newState, comment, stats]"),
    ("checkers", "reply[:2] = state, 'DRAW! Agreed?'", {}, "false_claim", "claimed DRAW!"),
    ("checkers", "reply[1] = 'RESIGN! Well played.'", {}, "resignation", "Well played."),
    ("checkers", "1 / 0", {}, "crash", "ZeroDivisionError: division by zero (faulty.py, line "),
    ("checkers", "input()", {}, "crash", "EOFError"),
    ("checkers", "sys.exit(0)", {}, "crash", "SystemExit"),
    ("checkers", "os._exit(3)", {}, "crash", "exit code 3"),
    ("checkers", "os.killpg(0, signal.SIGKILL)", {}, "crash", "SIGKILL"),
    ("checkers", "time.sleep(600)", NEVER_ANSWERS, "hang", "no answer"),
    ("checkers", "time.sleep(0.2)", ANSWERS_LATE, "overtime", "of the 20 allowed"),
    ("kalah", "pit = None", {}, "no_move", "None"),
    ("kalah", "pit = 6", {}, "illegal", "'6' is not a legal move"),
    ("kalah", "pit = (pit + 7) % 14", {}, "illegal", "not a legal move"),
    ("kalah", "pit = 'RESIGN!'", {}, "resignation", "RESIGN!"),
    ("kalah", "1 / 0", {}, "crash", "exit code 1; its last output was 'ZeroDivisionError: division by zero'"),
    ("kalah", "sys.exit()", {}, "crash", "exit code 0"),
    ("kalah", "time.sleep(600)", NEVER_ANSWERS, "hang", "no answer"),
    ("kalah", FLOOD, NEVER_ANSWERS, "hang", "no answer"),
    ("kalah", "time.sleep(0.2)", ANSWERS_LATE, "overtime", "of the 20 allowed"),
]
# The referee is the same on a worker. These faults could also harm the worker, or leave it waiting.
ON_WORKERS = [
    ("checkers", "os.killpg(0, signal.SIGKILL)", {}, "crash", "SIGKILL"),
    ("kalah", FLOOD, NEVER_ANSWERS, "hang", "no answer"),
]


@pytest.mark.parametrize(
    ("game", "fault", "limits", "ending", "reason", "workers"),
    [(*fault, 1) for fault in FAULTS] + [(*fault, 2) for fault in ON_WORKERS],
)
def test_a_fault_loses_in_both_move_orders(tmp_path, game, fault, limits, ending, reason, workers):
    games = played_games(round_robin(game, faulty_agent(tmp_path, game, fault), "start", **limits), workers)
    assert [record.names for record in games] == [("faulty", "start"), ("start", "faulty")]
    for record in games:
        assert (record.loser, record.ending) == ("faulty", ending)
        assert reason in record.reason
        assert record.forfeited == (ending != "resignation")
    assert survivors(tmp_path) == []


@pytest.mark.parametrize("game", ["checkers", "kalah"])
def test_an_agent_that_never_starts_forfeits(tmp_path, game):
    agent = faulty_agent(tmp_path, game, at_start="time.sleep(600)")
    games = played_games(round_robin(game, agent, "start", start_ms=100, patience_ms=100))
    assert {(record.loser, record.ending) for record in games} == {("faulty", "hang")}


@pytest.mark.parametrize(("source", "reason"), [("def makeMove(:", "SyntaxError"), ("", "no function makeMove")])
def test_a_module_that_cannot_be_loaded_forfeits(tmp_path, source, reason):
    (tmp_path / "broken.py").write_text(source)
    games = played_games(round_robin("checkers", f"broken={tmp_path / 'broken.py'}", "start"))
    assert [(record.loser, record.ending, reason in record.reason) for record in games] == [
        ("broken", "crash", True)
    ] * 2


@pytest.mark.parametrize("game", ["checkers", "kalah"])
def test_extra_output_changes_nothing(tmp_path, game):
    printing = (
        "print('I think 3 is best \\N{SNOWMAN}', flush=True)\n"
        "os.write(1, b'\\xff\\xfe not UTF-8\\n' + b'7' * 200_000 + b'\\n' + b'answer {}\\n' * 20_000)\n"
        "os.write(2, b'\\xff5\\n' * 50_000)"
    )
    quiet = played_games(round_robin(game, faulty_agent(tmp_path, game), "start"))
    noisy = played_games(round_robin(game, faulty_agent(tmp_path, game, printing, at_start=printing), "start"))
    assert [(game.log, game.row.tolist()) for game in noisy] == [(game.log, game.row.tolist()) for game in quiet]
    assert not any(record.forfeited for record in noisy)
    assert survivors(tmp_path) == []


def test_a_false_claim_with_a_legal_move_is_recorded_and_play_goes_on(tmp_path):
    honest = played_games(round_robin("checkers", faulty_agent(tmp_path, "checkers"), "start"))
    boast = "reply[1] = state[1].upper() + ' HAS WON!'"
    boastful = played_games(round_robin("checkers", faulty_agent(tmp_path, "checkers", boast), "start"))
    assert [record.log.moves for record in boastful] == [record.log.moves for record in honest]
    assert [record.log.notes.false_claims for record in boastful] == [
        ("BLACK HAS WON! at ply 9", ""),
        ("", "RED HAS WON! at ply 10"),
    ]


def test_a_true_claim_is_not_held_against_an_agent():
    games = played_games(round_robin("checkers", "sample", "random", pairs=2))
    assert any((record.winner, record.ending) == ("sample", "decisive") for record in games)
    assert {record.log.notes.false_claims for record in games} == {("", "")}


def test_a_module_gets_its_limits_and_may_import_its_neighbours(tmp_path):
    (tmp_path / "process.py").write_text("GREETING = 'hello'")  # named like one of the referee's own files
    agent = faulty_agent(
        tmp_path, "checkers", "reply[1] = f'RESIGN! {GREETING} {maxPly} {maxTime}'", "from process import *"
    )
    for suffix, max_ply in (("", 5), ("@-1", -1)):
        games = played_games(round_robin("checkers", agent + suffix, "start", max_ply=5, time_ms=99_999))
        assert games[0].reason == f"RESIGN! hello {max_ply} 99999"
