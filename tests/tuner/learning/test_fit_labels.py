"""Whose results and scores the labels are, and how the two are blended."""

from pathlib import Path

import numpy as np
import pytest

import plytune
from plytune.tuner.config.loading import load_config

from .data import KALAH, chess_config, chess_rows, entries_of, fitted, made_up, made_up_games, save_lines


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("tempo", [False, True])
def test_a_table_with_results_for_the_mover_needs_features_for_the_mover(shuffle, tempo):
    table = made_up_games(100, games=300, plies=20, columns=5)[0].drop(columns="game")
    sign = 1 - 2 * (table.index % 2)
    wrong = table.assign(result=np.where(sign > 0, table["result"], 1 - table["result"]))
    right = wrong.drop(columns="result").mul(sign, axis=0).assign(result=wrong["result"])
    for name, saved in (("first.csv", table), ("wrong.csv", wrong), ("right.csv", right)):
        saved = saved.assign(tempo=1 if saved is right else sign) if tempo else saved
        (saved.sample(frac=1, random_state=1) if shuffle else saved).to_csv(name, index=False)
    with pytest.raises(plytune.InputError, match="seem to be for the side to move"):
        fitted("wrong.csv")
    assert fitted("right.csv").weights == pytest.approx(fitted("first.csv").weights, abs=15)


def test_inverted_results_are_refused_unless_the_labels_are_vouched_for():
    table = made_up()
    table.assign(result=1 - table["result"]).to_csv("data.csv", index=False)
    config = {"weights": {"pawn": 100, "knight": 300, "tempo": 10}}
    with pytest.raises(plytune.InputError, match="seem to be inverted"):
        fitted(config=config)
    assert fitted(config=config, labels="first").weights["knight"] == pytest.approx(-310, abs=1)
    with pytest.raises(plytune.InputError, match="only for a list of positions"):
        fitted(labels="mover")


def test_positions_with_results_for_the_mover_are_read_rightly(kalah_match):
    rules = load_config("kalah").game.rules
    games, _ = entries_of("kalah", (kalah_match / "games.txt").read_text().split("\n"))
    labelled = [(position, game.result) for game in games for position in game.variation.positions]
    for name, flipped_turns in (("first.txt", ()), ("mover.txt", (1,)), ("inverted.txt", (0, 1))):
        lines = (
            f"{rules.position_text(position)} [{1 - result if position.turn in flipped_turns else result}]"
            for position, result in labelled
        )
        Path(name).write_text("\n".join(lines))
    weights = fitted("first.txt", **KALAH).weights
    assert fitted("mover.txt", **KALAH).weights == weights
    assert fitted("mover.txt", labels="mover", **KALAH).weights == weights
    with pytest.raises(plytune.InputError, match="seem to be inverted"):
        fitted("inverted.txt", **KALAH)


def for_mover(sign, result):
    return 0.5 + sign * (result - 0.5)


@pytest.mark.parametrize(
    "line",
    [
        lambda fen, sign, score, result: f"{fen} | {score} | {result}",
        lambda fen, sign, score, result: f"{fen} | {sign * score / 100} | {result}",
        lambda fen, sign, score, result: f"{fen} | {sign * score} | {for_mover(sign, result)}",
        lambda fen, sign, score, result: f"{fen},{sign * score},{2 * for_mover(sign, result):g}",
        lambda fen, sign, score, result: f"{fen},{score},{2 * result:g}",
        lambda fen, sign, score, result: f"{fen};{score};{2 * result - 1:g}",
    ],
    ids=["bullet", "the mover's pawns", "all the mover's", "c-chess-cli", "White's points", "from -1"],
)
def test_scores_alone_give_the_weights_that_they_were_made_with(line):
    save_lines(line)
    found = fitted(config=chess_config(), blend=1, l2=0)
    assert found.positions == 400
    assert [found.weights["knight"], found.weights["rook"]] == [300, 500]
    assert found.scale == pytest.approx(1, abs=0.15)


def test_a_blend_lies_between_the_results_and_the_scores():
    """The scores know nothing of rooks, and the results do."""
    save_lines(lambda fen, sign, score, result: f"{fen} | {score - 500 * (fen.count('R') - fen.count('r'))} | {result}")
    rooks = [fitted(config=chess_config(), blend=blend, l2=0).weights["rook"] for blend in (0, 0.5, 1)]
    assert rooks[0] == pytest.approx(500, abs=120)
    assert rooks[0] - 100 > rooks[1] > 100
    assert rooks[2] == 0


def test_mates_and_missing_scores_do_not_spoil_a_blend():
    fen = chess_rows()[0][0]
    save_lines(head=f"{fen} | #3 | 0.0\n{fen} | -M2 | 1.0\n{fen} [0.5]\n")
    found = fitted(config=chess_config(), blend=1, l2=0)
    assert found.weights["rook"] == pytest.approx(500, abs=25)
    assert "no clear score for 1 of 403 positions" in found.cautions[0]


@pytest.mark.parametrize(
    ("line", "blend", "message"),
    [
        (lambda fen, sign, score, result: f"{fen} [{result}]", 0.5, "needs positions with scores"),
        (lambda fen, sign, score, result: f"{fen} | {-score} | {result}", 0.5, "scores do not rise with its results"),
        (lambda fen, sign, score, result: f"{fen} | 0 | {result}", 0.5, "scores do not rise with its results"),
        (lambda fen, sign, score, result: f"{fen} | {score} | {result}", 1.5, "the share of the score"),
    ],
)
def test_a_blend_that_would_be_wrong_is_refused(line, blend, message):
    save_lines(line)
    with pytest.raises(plytune.InputError, match=message):
        fitted(config=chess_config(), blend=blend)
