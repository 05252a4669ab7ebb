"""Lists of labelled positions as people have them, and games that must be left out."""

import math
from pathlib import Path

import pytest

import plytune
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config

from .data import chess_config, chess_rows, entries_of, fitted, save_lines


@pytest.mark.parametrize(
    ("tag", "comment", "is_kept"),
    [
        ("time forfeit", "", False),
        ("abandoned", "", False),
        ("Crash won on time", "", False),
        ("rules infraction", "", False),
        ("stalled connection", "", False),
        ("lost on time", "", False),
        ("", "{Black loses on time}", False),
        ("Crash won by resignation", "", True),
        ("adjudication", "", True),
        ("Game drawn by stalemate", "", True),
        ("", "{White mates}", True),
    ],
)
def test_forfeited_games_are_left_out(tag, comment, is_kept):
    game = ['[White "Crash"]', f'[Termination "{tag}"]', "", f"1. e4 {{book}} e5 {{book}} 2. d4 {comment} 1-0", ""]
    found, notes = entries_of("chess", [*game, '[White "B"]', "", "1. d4 0-1"])
    assert [one.first_ply for one in found] == ([2, 0] if is_kept else [0])
    assert notes == ([] if is_kept else ["Left out: 1 game lost on time or otherwise forfeited."])


ROOK = "4k3/8/8/8/8/8/8/R3K3 b Q -"


@pytest.mark.parametrize(
    ("label", "result", "score"),
    [
        ('c9 "1-0";', 1, None),
        ("0 1 [0.5]", 0.5, None),
        ("0 1 [0.5] -35", 0.5, -35),
        ("3 9 | 35 | 0.0", 0, 35),
        ("3 9|+0.355|1", 1, 0.355),
        ("3 9 | #-2 | 0.0", 0, -math.inf),
        ("3 9 | e8d8 | 0.0", 0, None),
        ("3 9 | 1,200 | 1.0", 1, None),
        ('bm e4; c9 "1/2-1/2"; id "x";', 0.5, None),
        ('ce -20; c9 "0-1";', 0, -20),
        ("0 1 0-1", 0, None),
        ("0 1,1.0", 1, None),
        ("0 1,0", 0, None),
        ("0 1,0,1", 1, 0),
        ("0 1,-300,2,,", 2, -300),
        ("0 1;1,5;0,5", 0.5, 1.5),
        ('0 1,"35","0,5"', 0.5, 35),
        ("0 1\t\N{MINUS SIGN}35\t5.0e-01", 0.5, -35),
    ],
)
def test_labelled_positions_are_read(label, result, score):
    (found,), notes = entries_of("chess", ["Positions", f"{ROOK} {label}", f"{ROOK} 0 1"])
    assert found.result == result
    assert found.score == score or (score is None and math.isnan(found.score))
    assert found.variation.start.board.epd() == ROOK
    assert notes[0].startswith("Left out: 1 of 2 entries, the first at line 3")


@pytest.mark.parametrize("game", ["kalah", "checkers", "tridchess"])
@pytest.mark.parametrize("form", ["{} | -12.5 | 1.0", '"{}",-12.5,1', "{}\t-12.5\t1-0"])
def test_every_game_has_lines_with_a_score(game, form):
    rules = load_config(game).game.rules
    position = play(rules.start(), rules.moves(rules.start())[0])
    (found,), _ = entries_of(game, [form.format(rules.position_text(position))])
    assert found.variation.end == position
    assert (found.score, found.result) == (-12.5, 1)


def test_the_last_pieces_of_a_checkers_position_are_not_taken_for_its_labels():
    (found,), notes = entries_of("checkers", ["B:W21:B5,10,1.0", "B:W21:B5,10,1"])
    assert found.variation.end == make_game("checkers").rules.parse_position("B:W21:B5,10")
    assert "the first at line 2" in notes[0]


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("fen,result\n", lambda fen, sign, score, result: f"{fen},{result:g}"),
        ("Games of 2024\n\nFEN | Score | Result\n", lambda fen, sign, score, result: f"{fen} | {score} | {result}"),
        (",label,depth,eval,fen\n", lambda fen, sign, score, result: f'7,{result},1,{score},"{fen}"'),
    ],
)
def test_a_header_names_the_columns_of_positions(head, line):
    save_lines()
    plain = fitted(config=chess_config())
    save_lines(line, head)
    found = fitted(config=chess_config())
    assert found.positions == 400
    assert found.weights == plain.weights
    assert found.cautions == plain.cautions


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (["{} | 5 | 1.0", "{} | 5 | 1.0", "{} | 0 |"], "lacks its score or its result"),
        (["{},5,1", "{},5,1", "{},0"], "lacks its score or its result"),
        (["fen,score,result", "{},5,1", "{},1,000,1"], "it has 4 cells, but the header has 3"),
    ],
)
def test_a_score_is_never_taken_for_a_result(lines, fault):
    found, notes = entries_of("chess", [line.format(ROOK) for line in lines])
    assert {one.result for one in found} == {1}
    assert fault in notes[0]


def test_a_column_of_games_says_what_is_held_out():
    save_lines(lambda fen, sign, score, result: f"{fen},{result},game {score}", "fen,result,game\n")
    assert not any("does not say which positions" in note for note in fitted(config=chess_config()).cautions)


def test_a_file_of_which_most_is_faulty_is_refused():
    """Its scores come last, and the few that are 0 would pass for losses."""
    save_lines(lambda fen, sign, score, result: f"{fen} | {result} | {score}", rows=chess_rows()[:100])
    with pytest.raises(plytune.InputError, match="of its 100 entries are faulty"):
        fitted(config=chess_config())


@pytest.mark.parametrize("game", ["chess", "kalah"])
@pytest.mark.parametrize(
    ("value", "weights", "message"),
    [
        ("weights['out'].sum()", {"out": {"shape": [8]}}, r"cannot train an evaluate\(\) that is not a sum of weights"),
        ("weights['a'] * weights['b']", {"a": 5, "b": 5}, "fit needs an evaluation that is linear in the weights"),
    ],
)
def test_an_evaluation_that_is_no_sum_is_refused_plainly(game, value, weights, message):
    Path("net.py").write_text(f"def evaluate(position, weights):\n    return {value}\n")
    save_lines()
    with pytest.raises(plytune.InputError, match=message):
        fitted(config={"game": {"name": game, "terms_file": "net.py"}, "weights": weights})
