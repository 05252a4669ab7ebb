"""The endpoints of the play page."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import pairwise

import pytest

import plytune
from plytune.engines.game.history import GameHistory
from plytune.engines.kernels.interface import play
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play import explanation as replies
from plytune.tuner.play.loop import read_line
from plytune.web import endpoints, playing, server
from support import random_line, random_tables, random_weights
from web_support import refusal

BARE_LEVELS = "N:4/4/4/4,B:4/4/4/4,QL1w:2/2,QL6b:2/2,KL1w:2/2,KL6b:2/2"


@pytest.mark.parametrize("name", GAMES)
def test_every_legal_move_has_clicks_of_its_own(name):
    game = make_game(name)
    scene = game.rules.scene()
    for position in (position for seed in range(4) for position in random_line(game, seed, plies=120)):
        paths = sorted(scene.path(position, move) for move in game.rules.moves(position))
        assert not any(longer[: len(path)] == path for path, longer in pairwise(paths))
        assert all(scene.pieces(position)[path[0]] for path in paths)


@pytest.mark.parametrize("with_tables", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_the_weights_shares_add_up_to_the_value(name, with_tables):
    game = make_game(name)
    weights, settings = random_weights(game, 1), SearchSettings(depth=1)
    weights |= random_tables(game, 1) if with_tables else {}
    for position in random_line(game, seed=2, plies=24)[10:-1]:
        reply = replies.reply_to(game, GameHistory(position), weights, settings, seed=5)
        whole = Engine(game.evaluation.scaled(weights), settings, seed=5).static_value(play(position, reply.move))
        assert sum(share.value for share in reply.shares) == pytest.approx(-whole if position.turn else whole, abs=0.03)


def test_a_reply_uses_the_players_weights_and_values_every_move(site):
    turn = {"game": "kalah", "moves": ["0"], "strength": "club"}
    reply = site.ask("reply", **turn, player="run:small")
    weights = json.loads((site.runs / "small/weights.json").read_text())["weights"]
    assert {share["name"]: share["weight"] for share in reply["shares"]} == weights
    assert sorted(int(row["move"]) for row in reply["values"]) == [7, 8, 9, 10, 11, 12]
    assert (reply["values"][0]["move"], reply["search"]["depth"]) == (reply["move"], 4)
    assert f"I play pit {reply['move']}" in reply["comment"]
    assert site.ask("reply", **turn, player="start")["values"] != reply["values"]


def test_learned_is_the_first_player_and_each_table_has_its_share(site, shipped_folder):
    def players():
        return next(game["players"] for game in site.ask("catalogue")["games"] if game["name"] == "kalah")

    game, turn = make_game("kalah"), {"game": "kalah", "strength": "beginner", "player": "learned"}
    assert players() == ["tuned", "start"]
    assert "ships no player 'learned'" in site.refusal("reply", **turn)
    tables = {
        table.name: [number + 1] * table.size * table.phases for number, table in enumerate(game.evaluation.tables)
    }
    (shipped_folder / "learned.json").write_text(
        WeightsFile(game, game.evaluation.start_weights(), tables=tables).json()
    )
    assert players() == ["learned", "tuned", "start"]
    shares = {
        share["name"]: abs(share["value"]) for share in site.ask("reply", **turn)["shares"] if share["weight"] is None
    }
    assert list(shares) == list(tables)
    assert shares["pits"] == 12 * tables["pits"][0]  # one entry for each pit


def test_a_runs_player_brings_its_tables(own_site):
    settings = {"game": "kalah", "games": 128, "search": {"depth": 1}, "optimizer": {"name": "learn"}}
    settings |= {"tables": {"pits": {}}, "verdict": {"pairs": 2, "checkpoints": 0}}
    plytune.tune(settings, out=own_site.runs / "tables", workers=1, progress=False)
    last = own_site.ask("reply", game="kalah", strength="beginner", player="run:tables")["shares"][-1]
    assert (last["name"], last["weight"], last["value"] != 0) == ("pits", None, True)


def test_the_checkers_agent_does_not_repeat_its_mood(site):
    turn = {"game": "checkers", "moves": ["11-15"], "player": "start", "strength": "beginner"}
    first = site.ask("reply", **turn)
    assert site.ask("reply", **turn)["comment"] == first["comment"]
    again = site.ask("reply", **turn, before=[first["comment"], first["value"]])
    assert again["comment"][:12] != first["comment"][:12]


@pytest.mark.parametrize(
    ("game", "start", "moves", "winner", "reason"),
    [
        ("checkers", "B:W14:B9", "9x18", 0, "Red has no piece left"),
        ("checkers", "W:W9,14,K29:B5", "29-25", 1, "Black has no legal move"),
        ("checkers", "B:WK32:BK1", "1-5 32-28 5-1 28-32 " * 2, None, "the same position arose for the third time"),
        ("kalah", "0 0 0 0 0 1 20 1 0 0 0 0 0 26 1", "5", 1, "the stores hold 27 and 21 seeds"),
        ("kalah", "0 0 0 0 0 1 23 1 0 0 0 0 0 23 1", "5", None, "the stores hold 24 and 24 seeds"),
        ("tridchess", f"W:3k/4/n3/K3,{BARE_LEVELS} w - - 0 9", "a1W-a2W", None, "only the kings remain"),
        ("tridchess", f"W:3k/4/n3/K3,{BARE_LEVELS} w - - 99 90", "a1W-b1W", None, "50 moves each passed"),
    ],
)
def test_a_result_comes_with_its_reason(site, game, start, moves, winner, reason):
    state = site.ask("state", game=game, start=start, moves=moves.split())
    assert (state["outcome"]["winner"], state["choices"]) == (winner, [])
    assert reason in state["outcome"]["reason"]


@pytest.mark.parametrize(
    ("game", "start", "moves", "reason"),
    [
        ("tridchess", f"W:3k/4/n3/K3,{BARE_LEVELS} w - - 0 9", "a1W-a2W", "only the kings remain"),
        ("checkers", "B:WK32:BK1", "1-5 32-28 5-1 28-32 " * 2, "the same position arose for the third time"),
        ("checkers", "B:WK32:BK1", "1-5 32-28 5-1 28-32 1-5 32-28 5-1", None),
    ],
)
def test_a_comment_sees_that_its_move_draws(game, start, moves, reason):
    rules, (*before, last) = make_game(game).rules, moves.split()
    line = read_line(rules, start, before)
    comment = rules.scene().comment(line, rules.parse_move(line.present, last), 0, 100, 1, None)
    assert comment.partition(", which draws the game: ")[2] == (f"{reason}." if reason else "")
    assert len(line.moves) == len(before)


def test_twenty_games_at_once(site):
    def play_through(number):
        game, chance, moves = list(GAMES)[number % 3], random.Random(number), []
        while len(moves) < 16 and (choices := site.ask("state", game=game, moves=moves)["choices"]):
            if len(moves) % 2:
                moves.append(site.ask("reply", game=game, moves=moves, player="tuned", strength="casual")["move"])
            else:
                moves.append(chance.choice(choices)["text"])
        return moves

    with ThreadPoolExecutor(20) as players:
        together = list(players.map(play_through, range(20)))
    assert [play_through(number) for number in range(3)] == together[:3]


def test_searches_are_capped_and_hold_up_nothing_else(site, monkeypatch):
    searches, waiting = server.QUEUE_WORKERS["search"], 2
    entered, release = threading.Semaphore(0), threading.Event()

    def long_search(*arguments):
        entered.release()
        release.wait()
        return replies.reply_to(*arguments)

    monkeypatch.setattr(playing, "reply_to", long_search)
    monkeypatch.setattr(endpoints, "MAX_WAITING", waiting)
    turn = json.dumps({"game": "kalah", "player": "start", "strength": "beginner"})
    with ThreadPoolExecutor(searches + waiting + 1) as tabs:
        try:
            asked = [tabs.submit(site.request, "POST", "/api/reply", turn) for _ in range(searches + waiting + 1)]
            assert refusal(next(as_completed(asked, timeout=120)).result()).startswith("429 ")
            assert all(entered.acquire(timeout=120) for _ in range(searches))
            assert len(site.ask("state", game="checkers")["choices"]) == 7
            assert not entered.acquire(blocking=False)
        finally:
            release.set()
    assert sorted(answer.result().status for answer in asked) == [200] * (searches + waiting) + [429]
