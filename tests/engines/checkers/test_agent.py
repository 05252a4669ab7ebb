import copy
import re
from collections import Counter
from dataclasses import replace

import pytest

from plytune.engines.checkers import agent, protocol
from plytune.engines.checkers.commentary import Commentator, kind_of_move
from plytune.engines.checkers.grid import board_from_state, state_from_board
from plytune.engines.checkers.notation import parse_fen
from plytune.engines.checkers.protocol import CheckersAgent, GameMemory, timed_search
from plytune.engines.checkers.remarks import REMARKS
from plytune.engines.checkers.rules import DRAW_PLIES, START
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from plytune.engines.search import alphabeta as search
from plytune.engines.search import engine as engine_module
from plytune.engines.search import root
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import WIN
from plytune.engines.support.errors import InputError
from support import random_line, random_weights

GAME = make_game("checkers")
MATERIAL = {"man": 100, "king": 130}
AMPLE_MS = 600_000
CLAIMS = ("BLACK HAS WON!", "RED HAS WON!", "DRAW!", "RESIGN!")
TWO_KINGS = parse_fen("B:WK32:BK1")
THERE_AND_BACK = ["1-5", "32-28", "5-1", "28-32"]


def new_agent(weights=MATERIAL):
    return CheckersAgent(GAME.new_engine(weights, timed_search(64, 1, {})), seed=1)


def python_agent():
    return CheckersAgent(Engine(GAME.evaluation.scaled(MATERIAL), timed_search(64, 1, {})), seed=1)


def state(fen):
    return state_from_board(parse_fen(fen))


def replies(board):
    return [state_from_board(play(board, move)) for move in GAME.rules.moves(board)]


def after(board, *moves):
    for text in moves:
        board = play(board, GAME.rules.parse_move(board, text))
    return board


def scripted(moves):
    """An agent that plays these moves, whatever it thinks of them."""
    player, script = new_agent(), iter(moves)
    think = player.engine.think
    player.engine.think = lambda board, *earlier, **limits: replace(
        think(board, *earlier, **limits), move=GAME.rules.parse_move(board, next(script))
    )
    return player


def whole_game(player, max_ply=4):
    """The answers of one agent that plays both sides."""
    answers = [player.answer(state_from_board(START), max_ply, AMPLE_MS)]
    while len(answers) < 200 and not answers[-1][1].startswith(CLAIMS):
        answers.append(player.answer(answers[-1][0], max_ply, AMPLE_MS))
    return answers


@pytest.mark.parametrize(("max_ply", "max_time"), [(3, AMPLE_MS), (0, AMPLE_MS), (-1, 5), (20, 0), (2, float("inf"))])
def test_a_move_is_legal_and_leaves_the_state_alone(max_ply, max_time):
    for board in random_line(GAME, seed=3)[:-1:7]:
        given = state_from_board(board)
        original = copy.deepcopy(given)
        answer = agent.makeMove(given, max_ply, max_time)
        assert type(answer) is list
        new_state, comment, stats = answer
        assert given == original
        assert new_state in replies(board)
        assert comment
        assert re.fullmatch(r"\d+ positions evaluated, \d+ alpha cut-offs, \d+ beta cut-offs, \d+ ms", stats)


def test_it_introduces_itself():
    assert agent.NAME in agent.introduce()
    assert agent.AUTHOR in agent.introduce()
    assert agent.NAME.startswith(agent.nickname())


def test_static_value_is_the_value_of_a_leaf_whoever_moves():
    assert agent.staticValue(state("B:W32:B1,2,3,4")[0]) > 0 > agent.staticValue(state("B:W29,30,31,32:B1")[0])
    for board in random_line(GAME, seed=1)[:30]:
        best = max((1 - 2 * board.turn) * agent.staticValue(grid) for grid, _ in replies(board))
        assert agent.ENGINE.think(board, max_ply=1).value == best


@pytest.mark.parametrize("max_ply", [0, 1, 2, 3])
def test_no_line_goes_beyond_max_ply_even_with_captures_pending(monkeypatch, max_ply):
    negamax, plies = search.negamax, {0}

    def watched(searcher, table, position, depth, ply, *rest):
        plies.add(ply)
        return negamax(searcher, table, position, depth, ply, *rest)

    monkeypatch.setattr(search, "negamax", watched)
    monkeypatch.setattr("plytune.engines.search.root.negamax", watched)
    player = python_agent()
    for board in random_line(GAME, seed=2)[8:24]:
        player.answer(state_from_board(board), max_ply, AMPLE_MS)
    assert max(plies) == max_ply


def test_a_lower_max_ply_does_not_use_what_deeper_searches_found():
    player = new_agent()
    given = player.answer(state_from_board(START), 10, AMPLE_MS)[0]
    used, fresh = (one.answer(given, 5, AMPLE_MS) for one in (player, new_agent()))
    assert used[0] == fresh[0]
    assert used[2].split()[0] == fresh[2].split()[0]


def test_the_time_before_the_search_counts_towards_max_time(monkeypatch):
    now = [0]

    def clock():
        now[0] += 100_000
        return now[0]

    def slow_new_game():
        now[0] += 30_000_000

    player = python_agent()
    for module in (protocol, engine_module, root, search):
        monkeypatch.setattr(module, "clock_ns", clock)
    monkeypatch.setattr(player.engine, "new_game", slow_new_game)
    stats = player.answer(state_from_board(START), -1, 50)[2]
    assert 40 <= int(stats.split()[-2]) <= now[0] / 1e6 <= 50


@pytest.mark.parametrize(
    ("fen", "claim"),
    [("B:W14:B9", "BLACK HAS WON!"), ("W:W14:B9", "RED HAS WON!"), ("B:W29:B22,21,1", "BLACK HAS WON!")],
)
def test_the_last_move_claims_the_win(fen, claim):
    new_state, comment, _ = agent.makeMove(state(fen), 2, AMPLE_MS)
    assert comment.startswith(claim)
    assert not GAME.rules.moves(board_from_state(new_state))


@pytest.mark.parametrize(("fen", "claim"), [("B:W14:B", "RED HAS WON!"), ("W:W29:B22,25", "BLACK HAS WON!")])
def test_with_no_move_the_state_comes_back(fen, claim):
    for max_ply in (0, -1):
        new_state, comment, _ = agent.makeMove(state(fen), max_ply, AMPLE_MS)
        assert new_state == state(fen)
        assert comment.startswith(claim)


@pytest.mark.parametrize("fen", ["B:W21,22,23,24,25,26,27,28:B1,2", "B:WK10,K11,K15:B4"])
def test_it_resigns_a_hopeless_game_only_if_allowed(monkeypatch, fen):
    assert not agent.makeMove(state(fen), 8, AMPLE_MS)[1].startswith(CLAIMS)
    monkeypatch.setattr(agent, "RESIGN", True)
    new_state, comment, _ = agent.makeMove(state(fen), 8, AMPLE_MS)
    assert comment.startswith("RESIGN!")
    assert new_state in replies(parse_fen(fen))
    assert not agent.makeMove(state_from_board(START), 8, AMPLE_MS)[1].startswith(CLAIMS)


def test_playing_both_sides_it_claims_the_third_repetition_and_then_starts_afresh():
    player, given, draws = scripted(THERE_AND_BACK * 4), state_from_board(TWO_KINGS), []
    for _ in range(16):
        given, comment, _ = player.answer(given, 2, AMPLE_MS)
        draws.append(comment.startswith("DRAW!"))
    assert draws == ([False] * 7 + [True]) * 2


def test_it_claims_a_third_repetition_that_the_opponent_brings_about():
    player, boards = scripted(["1-5", "5-1"] * 3), [TWO_KINGS, after(TWO_KINGS, "1-5", "32-28")]
    comments = [player.answer(state_from_board(boards[turn % 2]), 2, AMPLE_MS)[1] for turn in range(5)]
    assert [comment.startswith("DRAW!") for comment in comments] == [False] * 4 + [True]


def test_a_state_that_does_not_follow_starts_a_new_game():
    player = new_agent()
    answers = [player.answer(state_from_board(TWO_KINGS), 4, AMPLE_MS) for _ in range(4)]
    assert not any(comment.startswith("DRAW!") for _, comment, _ in answers)
    assert all(new_state == answers[0][0] for new_state, _, _ in answers)


def test_a_second_game_is_played_as_the_first():
    player = new_agent(random_weights(GAME, seed=1))
    first, second = ([(state, stats.split()[0]) for state, _, stats in whole_game(player, 6)] for _ in range(2))
    assert first == second


def test_the_search_is_told_the_earlier_positions():
    """Two kings down, black goes back to a position already met, which counts as a draw."""
    start = parse_fen("B:WK29,K30,K32:BK1")
    for away in ("1-5", "1-6"):
        player = new_agent()
        player.memory = GameMemory(start)
        for text in (away, "32-28", "-".join(reversed(away.split("-")))):
            assert player.memory.follow(after(player.memory.present, text))
        assert player.answer(state_from_board(start), 2, AMPLE_MS)[0] == state_from_board(after(start, away))


def test_the_draw_clock_runs_with_the_kings_and_starts_again_if_the_referee_plays_on():
    memory = GameMemory(parse_fen("B:WK32:BK1,2"))
    for plies, text in enumerate(THERE_AND_BACK * 22, start=1):
        memory.add_move(GAME.rules.parse_move(memory.present, text))
        assert memory.present.quiet_plies == len(memory.earlier) == plies % DRAW_PLIES
    memory.add_move(GAME.rules.parse_move(memory.present, "2-7"))
    assert memory.present.quiet_plies == 0
    assert memory.earlier == []


def test_when_ahead_it_moves_a_man_before_the_clock_runs_out():
    board = parse_fen("B:WK32:BK1,K2,4")
    player = new_agent({**MATERIAL, "back_row": 20})
    assert board_from_state(player.answer(state_from_board(board), 2, AMPLE_MS)[0]).kings != board.kings
    player.memory = GameMemory(board._replace(quiet_plies=DRAW_PLIES - 1))
    assert player.answer(state_from_board(board), 2, AMPLE_MS)[0] == state_from_board(after(board, "4-8"))


@pytest.mark.parametrize(
    ("max_ply", "max_time", "message"),
    [
        (21, 100, "maxPly is 21, but must be a whole number from -1"),
        (-2, 100, "maxPly is -2"),
        ("3", 100, "maxPly is '3'"),
        (3, -1, "maxTime is -1, but must be a number of milliseconds"),
        (3, None, "maxTime is None"),
        (3, float("nan"), "maxTime is nan"),
    ],
)
def test_bad_limits_are_refused(max_ply, max_time, message):
    with pytest.raises(InputError, match=message):
        agent.makeMove(state_from_board(START), max_ply, max_time)


def test_a_malformed_state_or_board_is_refused():
    with pytest.raises(InputError, match="must be 'black' or 'red'"):
        agent.makeMove([state_from_board(START)[0], "white"], 2, 100)
    with pytest.raises(InputError, match="must be a list of 8 rows"):
        agent.staticValue(state_from_board(START))


def test_comments_seldom_repeat():
    player = new_agent(random_weights(GAME, seed=2) | MATERIAL)
    comments = Counter(comment for _ in range(2) for _, comment, _ in whole_game(player))
    assert len(comments) >= 0.95 * comments.total() >= 60


def test_the_mood_follows_the_value_of_each_side():
    commentator, black, red = Commentator(1, man_value=100), after(START, "9-13", "24-20"), after(START, "9-13")
    for board, value, mood in [
        (black, 0, "level"),
        (red, -90, "worried"),
        (black, 90, "delighted"),
        (red, -300, "shocked"),
        (black, 100, "pleased"),
        (red, -310, "gloomy"),
        (black, WIN / SCALE - 9, "winning"),
        (red, 8 - WIN / SCALE, "losing"),
        (black, None, "guessing"),
    ]:
        assert commentator.comment(board, GAME.rules.moves(board)[0], value).startswith(tuple(REMARKS[mood])), mood
    commentator.forget_game()
    assert commentator.comment(black, GAME.rules.moves(black)[0], 300).startswith(tuple(REMARKS["gleeful"]))


@pytest.mark.parametrize(
    ("fen", "move", "kind"),
    [
        ("B:W32:B9", "9-13", "step"),
        ("B:W32:BK9", "9-13", "king step"),
        ("B:W18:B9", "9-14", "offer"),
        ("B:W32:B4", "4-8", "only move"),
        ("B:W14,32:B9", "9x18", "capture"),
        ("B:WK14,32:B9", "9x18", "king capture"),
        ("B:W14,23,32:B9", "9x18x27", "multiple jump"),
        ("B:W32:B25", "25-29", "crowning"),
    ],
)
def test_the_comment_knows_what_the_move_does(fen, move, kind):
    board = parse_fen(fen)
    assert kind_of_move(board, GAME.rules.parse_move(board, move), forced=len(GAME.rules.moves(board)) == 1) == kind
    assert all(re.search("[0-9]", remark.format(move=move, square=1, count=2)) for remark in REMARKS[kind])
