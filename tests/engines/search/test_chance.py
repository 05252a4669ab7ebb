"""Chance, and games for one player or for more than two: in the search, in both game loops, and for `mcts`."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import plytune
from plytune.engines.game.our_search import OurSearch
from plytune.engines.game.player import Seat
from plytune.engines.kernels.interface import WHOLE_SHARE, is_chance
from plytune.engines.search.endings import CAP, FINISHED
from plytune.engines.search.searcher import SearchSettings, is_decided
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.support.games import GAME_ROW
from support import random_line

# A random tree. A position is a hash and its ply, and the hash decides all else.
TREE = """
PLAYERS = {players}
def mixed(number, salt): return ((number + 7919 * salt) % 2147483647 * (number + 104729 * salt + 11) >> 8) % 2147483647
def start({start}): return {first}, 0
def turn(position): return -1 if mixed(position[0], 1) % 3 == 0 else mixed(position[0], 2) % PLAYERS
def legal_moves(position): return list(range(2 + mixed(position[0], 3) % 2))
def probability(position, move):
    count = 2 + mixed(position[0], 3) % 2
    return 0.5 ** min(move + 1, count - 1)
def play(position, move): return mixed(position[0], 4 + move), position[1] + 1
def score(position): return mixed(position[0], 8) % 50
def result(position):
    if position[1] < 4 or mixed(position[0], 9) % 6:
        return None
    return {result}
def features(position, seat): return {{"luck": mixed(position[0], 20 + seat) % 19 - 9}}
"""
RESULTS = {
    1: "mixed(position[0], 10) % 100",
    2: "mixed(position[0], 10) % 3 - 1",
    3: "(mixed(position[0], 10) % 3, mixed(position[0], 11) % 3, mixed(position[0], 12) % 3)",
}
WIN = 10**9


def config_of(folder, source, weight="luck", **more):
    (folder / "game.py").write_text(source)
    weights = {weight: 2} | more.pop("weights", {})
    return load_config({"game": {"name": "python", "file": str(folder / "game.py")}, "weights": weights} | more)


def tree(folder, players, set_up=False, **more):
    start = {"start": "random", "first": "random.randrange(10**9)"} if set_up else {"start": "", "first": 5}
    return config_of(folder, TREE.format(players=players, result=RESULTS[players], **start), **more)


def expectimax(game, position, depth, seat, score_weight, win_value):
    """By the book, for one seat, whom all others oppose. `game` is the user's module."""
    others = [other for other in range(game.PLAYERS) if other != seat]
    result = game.result(position)
    if result is not None and others:
        numbers = result if len(others) > 1 else (result, -result)
        best_other = max(numbers[other] for other in others)
        return WIN * ((numbers[seat] > best_other) - (numbers[seat] < best_other))
    if result is not None and score_weight:
        return score_weight * result
    if result is not None or depth == 0:
        luck = [2 * game.features(position, one)["luck"] for one in range(game.PLAYERS)]
        others_mean = Fraction(sum(luck[other] for other in others), len(others) or 1)
        return luck[seat] - others_mean + score_weight * game.score(position)
    mover, moves = game.turn(position), game.legal_moves(position)
    later = [
        expectimax(game, game.play(position, move), depth - (mover >= 0), seat, score_weight, win_value)
        for move in moves
    ]
    if mover >= 0:
        return max(later) if mover == seat else min(later)
    bounded = [value / WIN * win_value if abs(value) == WIN else value for value in later]
    return sum(game.probability(position, move) * value for move, value in zip(moves, bounded, strict=True))


@pytest.mark.parametrize(("players", "score_weight"), [(1, 0), (1, 3), (2, 0), (3, 0)])
def test_the_search_agrees_with_plain_expectimax(players, score_weight, tmp_path):
    config = tree(tmp_path, players, weights={"score_so_far": score_weight} if players == 1 else {})
    game, weights = config.game, config.start_player.weights
    choosers = game.chooser, OurSearch(game.label, game.rules, game.evaluation)  # compiled, and plain
    positions = [one for seed in range(12) for one in random_line(game, seed)[:-1] if not is_chance(one)]
    assert len(positions) > 40
    for number, position in enumerate(positions):
        depth = 1 + number % 5
        engines = [one.new_engine(weights, SearchSettings(depth=depth, table_cutoffs=False)) for one in choosers]
        found = [engine.think(position).value for engine in engines]
        [win_value] = {engine.searcher.win_value / 1000 for engine in engines}
        wanted = expectimax(game.rules.code.module, position.position, depth, position.seat, score_weight, win_value)
        values = [np.sign(value) * WIN if is_decided(value) else value for value in found]
        assert values == pytest.approx([float(wanted)] * 2, abs=0.02)


def test_a_win_counts_for_more_than_any_evaluation_but_does_not_swamp_them(tmp_path):
    game = tree(tmp_path, 2).game
    engine = game.new_engine({"luck": 2}, SearchSettings(depth=4))
    engine.think(next(one for one in random_line(game, 1) if not is_chance(one)))
    largest = 2 * 18
    assert largest < engine.searcher.win_value / 1000 <= 2 * largest


def scheduled(count, players):
    games = np.zeros(count, GAME_ROW)
    games["opponent"], games["seed"] = 1, np.arange(count)
    games["opening"], games["swapped"] = np.arange(count) // players, np.arange(count) % players
    return games


@pytest.mark.parametrize("set_up", [False, True], ids=["fixed", "random start"])
@pytest.mark.parametrize("players", [1, 2, 3])
def test_both_loops_play_the_same_games_and_they_replay(players, set_up, tmp_path):
    config = tree(tmp_path, players, set_up, match={"max_plies": 12})
    arena, rules = replace(config.tuning_arena, exploring=True, random_percent=10), config.game.rules
    two = [load_player(name, config) for name in ("start@3", "start@depth=2,luck=-1")]
    batch, single = scheduled(60, players), scheduled(60, players)
    logs = arena.play(two, batch)
    assert [arena.play_live(two, row) for row in single.view(np.recarray)] == logs
    columns = ["ending", "result", "view", "tiebreak", "plies", "nodes", "fingerprint"]
    assert single[columns].tolist() == batch[columns].tolist()
    assert set(batch["ending"]) == {FINISHED, CAP}
    for game, log in zip(batch, logs, strict=True):
        last = rules.read_log(log._replace(from_book=False)).end
        result = rules.code.module.result(last.position)
        assert last.ply == game["plies"]
        if players == 1:
            assert game["view"] == 1000 * (rules.code.module.score(last.position) if result is None else result)
        if players == 3:
            winners = [seat for seat in range(3) if result is None or result[seat] == max(result)]
            assert game["view"] == (game["swapped"] in winners) * WHOLE_SHARE / len(winners)


@pytest.mark.parametrize("players", [1, 3])
def test_compiled_rules_play_the_same_games_as_plain_ones(players, tmp_path, compiling):
    config = tree(tmp_path, players, set_up=True, weights={"score_so_far": 1} if players == 1 else {})
    played = []
    for compiles in (True, False):
        compiling(compiles)
        games = scheduled(30, players)
        logs = config.tuning_arena.play([load_player("start@3", config)] * 2, games)
        assert config.game.chooser.way().is_compiled == compiles, config.game.chooser.way().text
        played.append((logs, games[["view", "nodes"]].tolist()))
    assert played[0] == played[1]


# Stake a point on a loaded die, or keep it. The game is as long as its option says.
STAKES = """
PLAYERS = 1
def start(rounds=1): return rounds, 0, -1
def turn(position): return 0 if position[2] < 0 else -1
def legal_moves(position): return [0, 1] if position[2] < 0 else [10, 20, 30]
def probability(position, face): return 0.7 if face == 10 else 0.3 if face == 20 else 0
def play(position, move):
    rounds, points, stake = position
    if stake < 0:
        return rounds, points, move
    return rounds - 1, points + (5 * (move == 20) if stake else 1), -1
def result(position): return None if position[0] else position[1]
def features(position): return {"bold": position[2]}
"""


def stakes(folder, rounds, **more):
    return config_of(folder, STAKES.replace("rounds=1", f"rounds={rounds}"), "bold", **more)


def test_dice_follow_their_probabilities_and_are_the_same_for_all_candidates(tmp_path):
    config = stakes(tmp_path, 10_000, match={"max_plies": 30_000})
    games = np.zeros(3, GAME_ROW)
    games["player"], games["seed"], games["opening"] = [0, 1, 1], [1, 2, 2], [7, 7, 8]
    logs = config.tuning_arena.play([load_player(name, config) for name in ("start", "start@bold=-1")], games)
    bold, careful, other = (log.text.split() for log in logs)
    assert (set(bold[::2]), set(careful[::2])) == ({"1"}, {"0"})
    assert bold[1::2] == careful[1::2] != other[1::2]
    faces = Counter(bold[1::2])
    assert faces.keys() == {"10", "20"}
    assert faces["20"] == pytest.approx(3000, abs=150)
    assert games["view"].tolist() == [5000 * faces["20"], 10_000_000, 10_000_000]


@pytest.mark.parametrize("rave", ["false", "true"])
def test_mcts_seeks_the_mean_score_and_not_the_likeliest(rave, tmp_path):
    config = stakes(tmp_path, 1)
    player, history = (
        load_player(f"mcts@nodes=10000,rave={rave}", config),
        config.game.rules.new_history(config.game.rules.start()),
    )
    moves = [player.agent(Seat(seed)).choose(history).move for seed in range(10)]
    assert [config.game.rules.move_text(history.present, move) for move in moves] == ["1"] * 10


@pytest.mark.parametrize("players", [2, 3])
def test_mcts_beats_random_players_despite_the_dice(players, tmp_path):
    config = tree(tmp_path, players, set_up=True, match={"opening_plies": 0})
    games = scheduled(150, players)
    config.tuning_arena.play([load_player(name, config) for name in ("mcts@nodes=300", "random")], games)
    lead = games["result"] / 2 if players == 2 else games["view"] / WHOLE_SHARE - 1 / 3
    assert lead.mean() > 3 * lead.std() / np.sqrt(len(games))


@pytest.mark.parametrize(
    ("players", "old", "new", "message"),
    [
        (3, "% PLAYERS", "% PLAYERS + 3", "must return a seat from 0 to 2, or -1 where chance moves"),
        (3, RESULTS[3], "(1, 2)", "a number for each of the 3 seats"),
        (1, RESULTS[1], "'won'", "must return a score"),
        (1, RESULTS[1], "float('nan')", "must return a score"),
        (2, "return 0.5 **", "return 50 + 0 *", "must return from 0 to 1"),
        (3, "PLAYERS = 3", "PLAYERS = 1 + 2", "computes PLAYERS = 3. Write that as a number, or set game.players"),
        (2, "PLAYERS = 2", "PLAYERS = 9", "PLAYERS is 9, but must be a whole number from 1 to 8"),
    ],
)
def test_a_wrong_answer_names_its_function(players, old, new, message, tmp_path):
    source = TREE.format(players=players, result=RESULTS[players], start="", first=5).replace(old, new)
    with pytest.raises(InputError, match=message):
        config = config_of(tmp_path, source)
        config.tuning_arena.play([config.start_player] * 2, scheduled(9, players))


def test_a_capped_game_with_no_score_is_never_counted_as_0(tmp_path, cli):
    (tmp_path / "game.py").write_text(
        STAKES.replace("position[0] else", "position[0] > 0 else").replace("rounds - 1", "rounds - 1 + stake")
    )
    config = {"game": {"name": "python", "file": "game.py"}, "weights": {"bold": 1}, "match": {"max_plies": 200}}
    with pytest.raises(InputError, match="had not ended after 200 plies, and would count as 0"):
        plytune.match(config, "start", "random", pairs=2, workers=1, progress=False)
