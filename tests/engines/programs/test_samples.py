"""The samples have their own rules, for a student to read. These must be the engines' rules."""

import subprocess
import sys

import pytest

from plytune.engines.checkers import checkers_sample
from plytune.engines.checkers.grid import state_from_board
from plytune.engines.game.game import BuiltIn
from plytune.engines.kalah import kalah_sample
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.rules import seed_counts
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from support import random_line


def test_the_checkers_sample_finds_the_legal_moves():
    game = make_game("checkers")
    for position in (position for seed in range(20) for position in random_line(game, seed)):
        legal = [state_from_board(play(position, move))[0] for move in game.rules.moves(position)]
        assert sorted(checkers_sample.successors(*state_from_board(position))) == sorted(legal)


@pytest.mark.parametrize("options", [(6, 4, "standard"), (6, 6, "empty_capture"), (3, 9, "standard")])
def test_the_kalah_sample_sows_by_the_rules(options):
    game, rules = BuiltIn(Kalah(*options)).composed(), kalah_sample.Kalah(*map(str, options))
    for position in (position for seed in range(30) for position in random_line(game, seed)):
        board, player = seed_counts(position), position.turn + 1
        legal = {int(game.rules.move_text(position, move)): play(position, move) for move in game.rules.moves(position)}
        found = {pit: rules.sow(board, player, pit) for pit in rules.moves(board, player)}
        assert found == {pit: (seed_counts(after), after.turn + 1) for pit, after in legal.items()}


def test_the_samples_need_only_the_standard_library():
    def run(*arguments):
        command = [sys.executable, "-I", "-S", *arguments]
        return subprocess.run(command, input="nonsense\nmove\nquit\n", capture_output=True, text=True, check=True)

    assert run(make_game("checkers").rules.protocol().sample).stderr == ""
    assert int(run(make_game("kalah").rules.protocol().sample, "1").stdout) in range(6)
