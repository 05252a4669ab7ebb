"""Which games of OpenSpiel are accepted, and how they are scored."""

import pytest

from own_games import EXAMPLES
from plytune.engines.game.history import GameHistory
from plytune.tuner.config.loading import load_config


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("backgammon", "has chance"),
        ("chess(chess960=true)", "chess(chess960=true) begins with chance"),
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
