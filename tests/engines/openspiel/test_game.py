"""Which games of OpenSpiel are accepted, and how they are scored."""

import random

import pytest

from own_games import EXAMPLES
from plytune.engines.game.history import GameHistory
from plytune.engines.python.standings import CERTAINTY
from plytune.engines.support.errors import InputError
from plytune.tuner.checks.check import check
from plytune.tuner.config.loading import load_config

pyspiel = pytest.importorskip("pyspiel")

WITH_NO_CODE = """
2048 amazons antichess backgammon banqi breakthrough catch checkers chess chinese_checkers cliff_walking clobber
connect_four crazyhouse cursor_go dots_and_boxes einstein_wurfelt_nicht go gomoku havannah hex lines_of_action maedn
mancala mnk nim nine_mens_morris othello oware pentago pig quoridor shogi tic_tac_toe twixt ultimate_tic_tac_toe
xiangqi y
""".split()  # noqa: SIM905
WITH_PARAMETERS = [
    "add_noise(game=tic_tac_toe(),epsilon=0.1,seed=1)",
    "misere(game=tic_tac_toe())",
    "start_at(game=connect_four(),history=3;3)",
    "zerosum(game=tic_tac_toe())",
    "chess(chess960=true)",
    "chinese_checkers(players=3)",
    "maedn(players=4)",
    "pig(players=3)",
]
REASONS = (
    "hides information|has simultaneous moves|is a mean-field game|draws its own chance|moves or outcomes in one"
    "|only with its parameters|too many for 512 cells|is not given as numbers"
)


def with_no_code(game, settings=None):
    return load_config({"game": {"name": "openspiel", "game": game}, "tables": {"patterns": {}}}, settings or {})


@pytest.mark.slow
@pytest.mark.parametrize("game", [*WITH_NO_CODE, *WITH_PARAMETERS])
def test_a_game_that_hides_nothing_passes_check_with_no_code(game):
    assert check(with_no_code(game, {"search.depth": 1, "match.max_plies": 60})).games > 0


@pytest.mark.slow
def test_every_other_game_is_refused_with_its_reason():
    for game in sorted(set(pyspiel.registered_names()) - set(WITH_NO_CODE)):
        with pytest.raises(InputError, match=REASONS):
            with_no_code(game)


@pytest.mark.parametrize("name", ["2048", "catch", "backgammon", "pig(players=3,winscore=20)"])
def test_turns_probabilities_and_scores_are_those_of_openspiel(name):
    rules, state, rng = with_no_code(name).game.rules, pyspiel.load_game(name).new_initial_state(), random.Random(1)
    node = rules.start()
    assert rules.players == state.num_players()
    assert rules.has_chance()
    while not state.is_terminal():
        if state.is_chance_node():
            chances = {node.users_move(move): node.outcome_weight(move) / CERTAINTY for move in node.legal()}
            assert node.is_chance()
            assert chances == pytest.approx(dict(state.chance_outcomes()), abs=1e-6)
        else:
            assert node.standing == state.current_player()
        action = rng.choice(state.legal_actions())
        state.apply_action(action)
        node = node.play(rules.parse_move(node, str(action)))
        if rules.players == 1:
            assert node.final_score(0) == 1000 * state.returns()[0]
    if rules.players > 1:
        assert [node.final_score(seat) > 0 for seat in range(rules.players)] == [one > 0 for one in state.returns()]


def test_check_says_where_numbers_of_the_observation_are_rounded():
    config = with_no_code("quoridor")
    assert "each is rounded down" in " ".join(problem.text for problem in config.game.problems(config.search, 4, {}))


def test_a_plane_of_numbers_may_be_named_a_grid_but_only_with_its_own_shape():
    def game_with(grid):
        return load_config(
            {"game": {"name": "openspiel", "game": "catch"}, "tables": {"patterns": {"grid": grid}}}
        ).game

    rules = game_with([10, 5]).rules
    assert rules.cells_of(rules.parse_position("3")).index(1) == 3
    with pytest.raises(InputError, match="has cells = 50 and states = 2, unlike"):
        game_with([5, 10]).rules.start()


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("kuhn_poker", "hides information"),
        ("stones_and_gems", "draws its own chance"),
        ("yacht", "has 7,776 moves or outcomes"),
        ("pig(players=9)", "has 9 players"),
        ("misere", "only with its parameters"),
        ("goofspiel", "simultaneous"),
        ("breaktrough", "did you mean 'breakthrough'"),
    ],
)
def test_an_unsuitable_openspiel_game_is_refused(game, message, cli):
    code, _, error = cli("check", EXAMPLES / "openspiel/config.toml", f"--set=game.game={game}")
    assert code == 2, error
    assert message in error


def test_an_openspiel_game_that_player_1_begins_is_scored_for_player_0_and_says_so(tmp_path):
    (tmp_path / "mover.py").write_text("def features(state): return {'lead': state.move_number()}")
    table = {"name": "openspiel", "game": "chess", "file": tmp_path / "mover.py"}
    config = load_config({"game": table, "weights": {"lead": 7}})
    line = GameHistory(config.game.rules.start())
    for text in ("f3", "e5", "g4", "Qh4#"):
        line.add(config.game.rules.parse_move(line.present, str(line.present.position.string_to_action(text))))
    assert line.result == 1
    said = " ".join(problem.text for problem in config.game.problems(config.search, 4, {}))
    assert "player 1 moves first" in said
    assert "1 if player 0 has won" in said
    assert "moved first" not in said


def test_check_repeats_no_warning_of_openspiel(tmp_path, capfd):
    (tmp_path / "moves.py").write_text("def features(state): return {'lead': len(state.legal_actions())}")
    table = {"name": "openspiel", "game": "quoridor(board_size=3)", "file": tmp_path / "moves.py"}
    config = load_config({"game": table, "weights": {"lead": 7}})
    list(config.game.problems(config.search, 20, {}))
    assert capfd.readouterr().err.count("known issues") == 1


def test_an_openspiel_board_may_be_taken_as_cells_with_no_grid():
    game = load_config({"game": {"name": "openspiel", "game": "tic_tac_toe"}, "tables": {"pairs": {"cells": 9}}}).game
    assert game.evaluation.tables[0].shape == (2, 9 * 3 + 36 * 9)
    assert game.rules.cells_of(game.rules.parse_position("4")).count(0) == 8
