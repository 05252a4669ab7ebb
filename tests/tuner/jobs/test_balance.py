"""Games whose balance is known, as `balance` measures them."""

import json
from pathlib import Path

import pandas as pd
import pytest

import plytune
from own_games import EXAMPLES
from plytune import InputError

# Take 1 to 3 sticks, and who takes the last wins. The starter can force a win unless they are a multiple of 4.
NIM = """
def start(sticks): return sticks, 0
def legal_moves(position): return [take for take in (1, 2, 3) if take <= position[0]]
def play(position, take): return position[0] - take, 1 - position[1]
def turn(position): return position[1]
def result(position): return None if position[0] else 1 if position[1] else -1
def features(position): return {"lead": (position[0] % 4 == 0) * (1 if position[1] else -1)}
"""
# A hash of four numbers says who may then choose to win, draw or lose. Random playouts favour neither at first.
FAIR = """
from zlib import crc32
def start(): return ()
def legal_moves(position): return list(range(60))
def play(position, number): return (*position, number)
def turn(position): return len(position) % 2 if len(position) < 4 else crc32(bytes(position[:4])) % 2
def result(position): return None if len(position) < 5 else (position[4] % 3 - 1) * (1 - 2 * turn(position))
def features(position): return {"lead": 0}
"""
TIC_TAC_TOE = """
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
def start(): return (0,) * 9
def legal_moves(board): return [cell for cell in range(9) if not board[cell]]
def play(board, cell): return (*board[:cell], 1 - 2 * turn(board), *board[cell + 1 :])
def turn(board): return sum(board)
def result(board):
    won = [board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != 0]
    return won[0] if won else None if 0 in board else 0
def features(board): return {"lead": board[4]}
"""


@pytest.fixture
def balance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def measure(rules, player, games, **options):
        Path("game.py").write_text(rules)
        config = {"game": {"name": "python", "file": "game.py", "options": options}, "weights": {"lead": 1}}
        return plytune.balance(config, player, games=games, workers=1, progress=False)

    return measure


def test_a_game_that_its_starter_wins_gives_it_all_the_points(balance):
    found = balance(NIM, None, 30, sticks=6)
    assert [level["player"] for level in found.levels] == ["random", *(f"mcts@nodes={n}" for n in (250, 1000, 4000))]
    assert [seat["share"] for seat in found.seats] == [1, 0]
    assert found.levels[0]["seats"][0]["share"] < 0.8
    assert found.plies == {"mean": 3, "median": 3, "min": 3, "max": 3}
    # Perfect play has three lines at most, however often they are played.
    assert found.different_games <= 3
    assert found.seats[0]["low"] == pytest.approx(0.025 ** (1 / found.different_games), abs=1e-4)
    assert "which widens its interval" in found.cautions[0]


@pytest.mark.parametrize(("sticks", "winner"), [(21, 0), (20, 1)])
def test_the_noise_that_varies_games_spoils_no_won_one(balance, sticks, winner):
    found = balance(NIM, "start@1", 60, sticks=sticks)
    assert found.player == "start@depth=1,noise=0.1"
    assert found.seats[winner]["share"] == 1
    assert found.seats[winner]["low"] > 0.85
    assert found.findings[0].startswith(f"{('First', 'Second')[winner]} has the advantage")
    assert ("rises", "falls")[winner] in found.findings[2]


def test_a_fair_game_gives_an_interval_around_a_half(balance):
    found = balance(FAIR, ["random", "mcts@nodes=40"], 150)
    assert all(0.35 < seat["low"] < 0.5 < seat["high"] < 0.65 for seat in found.seats)
    assert found.draw_share < 0.1 < 0.2 < found.levels[0]["draw_share"]
    assert found.findings[0].startswith("Neither seat")
    assert found.cautions == []


def test_tic_tac_toe_has_its_known_odds_at_random_and_is_drawn_by_perfect_play(balance):
    (at_random,) = balance(TIC_TAC_TOE, "random", 1500).levels
    first = at_random["seats"][0]
    assert first["low"] < 737 / 1260 + 8 / 63 / 2 < first["high"]
    assert at_random["draw_share"] == pytest.approx(8 / 63, abs=0.025)
    assert at_random["plies"]["mean"] == pytest.approx(7.626, abs=0.1)
    perfect = balance(TIC_TAC_TOE, ["random", "start@9"], 4)
    assert len(perfect.levels) == 2
    assert perfect.draw_share == 1


def test_a_player_with_weights_gets_noise_unless_its_name_sets_it(tmp_path):
    players = ["tuned@2,noise=0", "tuned@2"]
    plain, varied = plytune.balance("kalah", players, games=40, out=tmp_path / "out", workers=1, progress=False).levels
    assert plain["different_games"] < 10
    assert varied["different_games"] > 30


def test_a_match_of_your_own_gets_new_dice_for_each_game(tmp_path):
    found = plytune.balance(
        EXAMPLES / "function/config.toml", games=40, out=tmp_path / "out", workers=1, progress=False
    )
    assert [level["player"] for level in found.levels] == ["start"]
    assert found.different_games == 40


@pytest.mark.usefixtures("real_plots")
def test_the_command_begins_every_game_at_the_start_and_writes_its_figures(cli):
    words = "balance kalah --player tuned@2 --games 19 --workers 1 --out out --json"
    code, out, error = cli(*words.split())
    assert code == 0, error
    first, second = json.loads(out)["seats"]
    assert (first["low"], first["high"]) == pytest.approx((1 - second["high"], 1 - second["low"]))
    games = pd.read_csv("out/games.csv")
    assert len(games) == 3 * 20
    assert games["points"][-20:].mean() == first["share"] == pd.read_csv("out/balance.csv")["share"].iloc[-1]
    assert {game.log.opening_plies for contest in plytune.load("out").contests() for game in contest.games} == {0}
    assert Path("out/balance.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 0}, "the number of games"),
        ({"player": ["random", "random"]}, "named twice"),
        ({"settings": {"match.opening_plies": 4}}, "begin at the start position"),
        ({"settings": {"search.depth": 4}}, "only mcts plays"),
    ],
)
def test_bad_requests_leave_no_folder(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        plytune.balance("kalah", out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()
