"""The lines that `positions` makes of stored games."""

import json
from pathlib import Path

import pytest
from scripted_engine import scripted_engine, short_match

import plytune
from plytune.tuner.config.loading import load_config

SCHOLARS_MATE = "e2e4 d7d5 e4d5 e7e5 f1b5 c7c6 d1h5 a7a6 b5c4 a6a5 d5d6 a5a4 h5f7"
SCORES = "cp_30 cp_-25 cp_1 cp_-110 cp_120 cp_2 cp_20000 cp_-300 cp_310 cp_-320 mate_2 mate_-1 mate_1"


def lines(file="lines.txt"):
    return [line.split(" | ") for line in Path(file).read_text().splitlines()]


def positions(cli, folder, *words):
    code, output, error = cli("positions", folder, "--out=lines.txt", "--force", "--workers=1", "--json", *words)
    assert code == 0, error
    return json.loads(output)


def test_chess_gives_quiet_positions_with_whites_score_and_result(cli):
    engine = scripted_engine("engine", SCHOLARS_MATE, SCORES)
    cli("match", "chess", engine, engine, *short_match(20))
    found = positions(cli, "out")
    assert lines()[:2] == [
        ["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "30", "1.0"],
        ["rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1", "25", "1.0"],
    ]
    assert [score for _, score, _ in lines()] == ["30", "25", "110", "120", "300", "310", "320"]
    assert (found["not_quiet"], found["no_score"]) == (3, 3)  # two captures and a check; two mates and a huge score
    assert (found["games"], found["repeated_games"]) == (1, 1)

    other = scripted_engine("other", SCHOLARS_MATE, "cp_7")
    assert "--config chess" in cli("positions", "out", "--out=more.txt", "--player", other)[2]
    positions(cli, "out", "--player", other, "--config=chess")
    assert [score for _, score, _ in lines()][:3] == ["7", "-7", "-7"]


def test_forfeited_games_give_nothing_and_no_file_is_left_or_replaced(cli):
    engine = scripted_engine("engine", "e2e4 e7e5 a1a1")
    cli("match", "chess", engine, engine, *short_match())
    code, _, error = cli("positions", "out", "--out=lines.txt", "--workers=1")
    assert code == 2
    assert "no quiet position with a score, in 2 games" in error
    assert list(Path().glob("*lines.txt*")) == []
    Path("lines.txt").write_text("mine")
    assert "already exists" in cli("positions", "out", "--out=lines.txt")[2]
    assert Path("lines.txt").read_text() == "mine"


@pytest.mark.parametrize("game", ["kalah", "checkers"])
def test_games_with_no_scores_are_searched_by_the_first_player(game, cli):
    cli("match", game, "tuned@2", "start@1", "--pairs=2", "--workers=1", "--out=out")
    found = positions(cli, "out")
    assert (found["searched_games"], found["player"]) == (4, "tuned@2")
    rules, seen = load_config(game).game.rules, set()
    for text, score, _ in lines()[:12]:
        position = rules.parse_position(text)
        seen.add(position.turn)
        value = plytune.analyse(game, player="tuned@2,noise=0", position=text).value
        assert float(score) == pytest.approx(-value if position.turn else value)
    assert seen == {0, 1}


def test_a_learners_own_values_are_taken_and_favour_the_winner(learned_run, cli):
    found = positions(cli, learned_run)
    assert found["games"] > 700
    assert found["searched_games"] == 0
    won, lost = ([float(score) for _, score, result in lines() if result == wanted] for wanted in ("1.0", "0.0"))
    assert sum(won) / len(won) > 0 > sum(lost) / len(lost)


def test_the_number_of_workers_changes_nothing(cli):
    cli("match", "kalah", "tuned@1", "start@1", "--pairs=40", "--workers=1", "--out=out")
    positions(cli, "out")
    assert plytune.positions("out", out="two.txt", workers=2, progress=False).positions == len(lines())
    assert lines("two.txt") == lines()


def test_a_users_rules_run_only_from_a_config_that_is_named(cli):
    cli("init", "python", "mine")
    cli("match", "mine/config.toml", "start@2", "start@1", "--pairs=8", "--workers=1", "--out=out")
    assert "name its config" in cli("positions", "out", "--out=lines.txt")[2]
    assert "but the config's game is kalah" in cli("positions", "out", "--out=lines.txt", "--config=kalah")[2]
    assert positions(cli, "out", "--config=mine/config.toml")["positions"] == len(lines())
    rules = load_config("mine/config.toml").game.rules
    assert [text for text, _, _ in lines() if not rules.moves(rules.parse_position(text))] == []
