"""A user's own terms, match, compiled game or OpenSpiel game, and the starters for them."""

import json
import sys

import pytest

from own_games import EXAMPLES, QUICK
from plytune.engines.game.history import GameHistory
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.starters import KINDS


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.slow] * (kind == "chess")) for kind in KINDS if kind != "uci"]
)
def test_each_starter_tunes_and_repeats(kind, cli):
    assert cli("init", kind, "mine")[0] == 0
    assert cli("tune", "mine/config.toml", *QUICK, "--out", "run")[0] == 0
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    games = json.loads(cli("replay", "run", "verdict", "--json")[1])["games"]
    assert len(games) == 20
    assert all(game["moves"] for game in games)
    assert "already exists" in cli("init", kind, "mine")[2]


def test_own_terms_add_to_the_built_in_evaluation(cli):
    def values(game, *changes):
        words = ("analyse", game, "--player=start", "--depth=1", "--set=weights.noise=0", "--json")
        return json.loads(cli(*words, *changes)[1])["moves"]

    built_in = values("kalah")
    assert values(EXAMPLES / "terms/config.toml") == built_in
    # Pit 5 sends three of its four seeds to the other row, and one to the store.
    assert values(EXAMPLES / "terms/config.toml", "--set=weights.seeds_at_home=10")["5"] == built_in["5"] - 70


def test_the_views_read_as_the_docs_say():
    checkers, kalah, tridchess = (game.rules.view(game.rules.start()) for game in map(make_game, GAMES))
    assert checkers.board[0] == [" ", "b"] * 4
    assert kalah == (([4] * 6, [4] * 6), (0, 0), 0)
    assert (len(tridchess.pieces), tridchess.pieces["b2W"], tridchess.boards["QL1"]) == (32, "P", "w")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import sys; print('broken', file=sys.stderr); sys.exit(4)", "ended with exit code 4\n    broken"),
        ("print('win')", "printed 'win' last, but must print 1 if"),
        ("import time; time.sleep(60)", "did not end in 1 s"),
    ],
)
def test_a_command_that_fails_is_never_a_draw(script, message, cli):
    command = f"--set=game.command={json.dumps([sys.executable, '-c', script])}"
    code, _, error = cli("check", EXAMPLES / "command/config.toml", command, "--set=game.hang_seconds=1")
    assert (code, message in error, "with seed" in error) == (2, True, True), error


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
    assert (code, message in error) == (2, True), error


def test_an_openspiel_game_that_player_1_begins_is_scored_for_player_0_and_says_so(tmp_path):
    (tmp_path / "mover.py").write_text("def features(state): return {'lead': state.move_number()}")
    table = {"name": "openspiel", "game": "chess", "file": tmp_path / "mover.py"}
    config = load_config({"game": table, "weights": {"lead": 7}})
    line = GameHistory(config.game.rules.start())
    for text in ("f3", "e5", "g4", "Qh4#"):
        line.add(config.game.rules.parse_move(line.present, str(line.present.position.string_to_action(text))))
    assert line.result == 1
    said = " ".join(problem.text for problem in config.game.problems(config.search, 4, {}))
    assert ("player 1 moves first" in said, "1 if player 0 has won" in said, "moved first" in said) == (
        True,
        True,
        False,
    )


def test_a_kernel_that_cannot_be_compiled_is_named(tmp_path, cli):
    cli("init", "compiled", "mine")
    source = tmp_path / "mine/connect_four.py"
    source.write_text(
        source.read_text().replace("return -1 if is_lost(position) else 0", "return -{1: is_lost(position)}.pop(*[1])")
    )
    code, _, error = cli("check", "mine/config.toml")
    assert (code, "cannot be compiled" in error, "connect_four.py" in error) == (2, True, True), error
