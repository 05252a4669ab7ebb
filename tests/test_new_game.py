"""A fourth built-in game, from one folder and a line in the registry."""

import json

import pytest

from plytune.engines.registry import GAMES

NIM = """
from dataclasses import dataclass
from typing import NamedTuple

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.game.rules import BuiltInRules, MatchDefaults
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import board_key, evaluate, final_margin, is_calm, legal_moves, play
from plytune.engines.kernels.marks import implements
from plytune.engines.evaluation.terms import NOISE, Term


class Heaps(NamedTuple):
    left: int
    right: int
    turn: int


@implements(legal_moves, Heaps)
def nim_moves(heaps, moves, end):
    for move in range(6):
        if 1 + move % 3 <= (heaps.left if move < 3 else heaps.right):
            moves[end] = move
            end += 1
    return end


@implements(play, Heaps)
def nim_play(heaps, move):
    taken = 1 + move % 3
    return Heaps(heaps.left - taken * (move < 3), heaps.right - taken * (move >= 3), 1 - heaps.turn)


@implements(final_margin, Heaps)
def nim_margin(heaps):
    return -1


@implements(board_key, Heaps)
def nim_key(heaps):
    return combine(heaps.left, heaps.right)


@implements(is_calm, Heaps)
def nim_is_calm(heaps):
    return heaps.left + heaps.right > 0


@implements(evaluate, Heaps)
def nim_evaluate(heaps, weights):
    return weights[0] * (heaps.left % 4 != heaps.right % 4) * (1 - 2 * heaps.turn)


@dataclass(frozen=True)
class Nim(BuiltInRules):
    name = "nim"
    evaluation = Evaluation(name, (Term("unbalanced", 0, -100, 100, 10, "heaps that differ modulo 4"), NOISE))
    defaults = MatchDefaults(2, 100, 8, 10**6, {}, 0, {}, 0)

    def start(self):
        return Heaps(40, 37, 0)

    def parse_position(self, text):
        return Heaps(*map(int, text.split()))

    def position_text(self, position):
        return " ".join(map(str, position))

    def move_text(self, position, move):
        return f"{'LR'[move // 3]}{1 + move % 3}"

    def diagram(self, position):
        return f"{'|' * position.left}  {'|' * position.right}"
"""


@pytest.mark.slow
@pytest.mark.ci
def test_it_is_tuned_replayed_and_entered_in_a_tournament(cli, tmp_path, monkeypatch):
    (tmp_path / "nim").mkdir()
    (tmp_path / "nim/game.py").write_text(NIM)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(GAMES, "nim", "nim.game:Nim")

    code, output, error = cli(
        "tune", "nim", "--games=1200", "--set=verdict.pairs=60", "--workers=2", "--out=run", "--json"
    )
    assert code == 0, error
    assert (json.loads(output)["verdict"], json.loads(output)["weights"]["unbalanced"] > 0) == ("better", True)

    [game] = json.loads(cli("replay", "run", 7, "--json")[1])["games"]
    assert (game["start"], sum(int(move[1]) for move in game["moves"])) == ("40 37 0", 77)
    assert f"1. {game['moves'][0]} {game['moves'][1]}" in cli("replay", "run", 7)[1]

    table = json.loads(cli("tournament", "nim", "run", "start", "sample", "--workers=1", "--json")[1])
    assert table["standings"][0]["name"] == "run"
