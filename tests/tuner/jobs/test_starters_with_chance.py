"""The starters `dice`, `tetris` and `2048` against outside truth, and learning with chance and with three players."""

from itertools import product

import numpy as np
import pytest

import pig
import plytune
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.support.games import GAME_ROW
from support import ROOT

pytestmark = pytest.mark.usefixtures("quick_checks")
DICE, TETRIS, TILES = (ROOT / "examples" / kind / "config.toml" for kind in ("dice", "tetris", "2048"))
QUIET = {"workers": 1, "progress": False}

# Each may add 1, 2 or 3 to a count, or pass it to a die. Who reaches 20 wins, and who passes it loses.
RACE = """
PLAYERS = {players}
def start(): return 0, 0, False
def turn(position): return -1 if position[2] else position[1]
def legal_moves(position): return [1, 2, 3] if position[2] else [0, 1, 2, 3]
def play(position, move):
    count, seat, _ = position
    return (count + move, (seat + 1) % PLAYERS, False) if move else (count, seat, True)
def result(position):
    if position[0] < 20:
        return None
    mover, sign = (position[1] - 1) % PLAYERS, 1 if position[0] == 20 else -1
    return [sign * (seat == mover) for seat in range(PLAYERS)] if PLAYERS > 2 else sign * (-1) ** mover
def tables(position, seat):
    return {{"count": [(min(position[0], 20), int(position[2]), (position[1] - seat) % PLAYERS)]}}
"""


def policy_of(weights):
    """Whether the starter's search rolls, at depth 1. Its evaluation is a seat's features less the other's."""
    own, other, stake = np.indices((pig.GOAL,) * 3)
    rolling = weights["roll"] + weights["at_stake"] * stake + weights["behind"] * (other - own)
    rolling += weights["own_near_goal"] * np.maximum(0, own + stake - 80)
    rolling += weights["other_near_goal"] * np.maximum(0, other - 60)
    return rolling > weights["score"] * stake


@pytest.mark.slow
@pytest.mark.ci
def test_tuned_pig_takes_48_percent_from_perfect_play(tmp_path, compiling):
    wins, rolls = pig.solved()
    assert wins[0, 0, 0] == pytest.approx(0.5306, abs=5e-5)  # as Neller and Presser found
    run = plytune.tune(DICE, games=40_000, out=tmp_path / "run", settings={"verdict.checkpoints": 0}, **QUIET)
    assert run.verdict == "better"

    config, policy = load_config(DICE), policy_of(run.weights | {"roll": run.weights["roll"] + 1e-6})
    game, module = config.game, config.game.rules.code.module
    agent, ties = plytune.agent(str(run.folder), DICE), policy != policy_of(run.weights)
    for own, other, stake in product(range(0, 70, 9), range(0, 100, 11), range(2, 30, 3)):
        move = agent.choose_move(module.Position((own, other), 0, stake, False))
        assert ties[own, other, stake] or move == policy[own, other, stake]
    assert game.rules.has_chance()
    assert pig.share(policy, against=rolls[0]) >= 0.48


@pytest.mark.slow
@pytest.mark.ci
def test_tetris_clears_the_published_lines_with_dellacheries_weights(compiling):
    config = load_config(TETRIS)
    player = "start@landing_height=-1,eroded_cells=1,row_transitions=-1,column_transitions=-1,holes=-4,wells=-1"
    games = np.zeros(200, GAME_ROW)
    games["opening"] = np.arange(len(games))
    config.measuring_arena.play([load_player(player, config)], games)
    assert config.game.chooser.way().is_compiled
    assert games["view"].mean() / 1000 == pytest.approx(2090, rel=0.2)


def test_2048_slides_and_merges_by_the_rules():
    game = load_config(TILES).game.rules.code.module
    board = np.array([1, 1, 1, 1, 0, 2, 0, 2, 2, 1, 1, 0, 3, 0, 0, 0], np.int8)
    after = game.play(game.Position(board, 0, 0), game.LEFT)
    assert after.board.tolist() == [2, 2, 0, 0, 3, 0, 0, 0, 2, 2, 0, 0, 3, 0, 0, 0]
    assert after.score == 4 + 4 + 8 + 4
    assert sum(game.probability(after, outcome) for outcome in game.legal_moves(after)) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.ci
def test_2048_is_learned_from_its_rules_and_resumes_to_the_same_end(tmp_path, compiling):
    settings = {"verdict.pairs": 100, "verdict.checkpoints": 0, "verdict.mcts_pairs": 0}
    run = plytune.tune(TILES, games=640, out=tmp_path / "run", settings=settings, **QUIET)
    assert run.table()["mean_score_low"] > 8000
    assert not {"divergence", "overfitting"} & {finding["kind"] for finding in run.diagnosis}
    plytune.resume(run.folder, games=768, **QUIET)
    assert plytune.rerun(run.folder, out=tmp_path / "again", **QUIET).identical


@pytest.mark.parametrize("players", [2, 3])
def test_tables_are_learned_for_each_seat_before_the_dice(players, tmp_path):
    (tmp_path / "race.py").write_text(RACE.format(players=players))
    config = {"game": {"name": "python", "file": str(tmp_path / "race.py")}, "search": {"depth": 1}}
    config |= {"tables": {"count": {"shape": [21, 2, players]}}, "verdict": {"pairs": 200, "checkpoints": 0}}
    run = plytune.tune(config, games=1920, out=tmp_path / "run", settings={"verdict.mcts_pairs": 0}, **QUIET)
    assert run.verdict == "better"
    gives_the_next_a_win = run.tables["count"][17:20, 0, 1 if players > 2 else 0]
    assert (gives_the_next_a_win < 0).all() if players > 2 else (gives_the_next_a_win > 0).all()
