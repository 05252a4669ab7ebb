"""`plytune.agent` in a user's own program, which has its own copy of the rules."""

import importlib
import random
import sys
import time
from pathlib import Path

import pytest

import plytune
from own_games import EXAMPLES, IN_PLACE, sticks
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.guest_player import _timed_search
from race_game import race
from support import random_tables, random_weights

ENUMS = """
import enum, typing
Take = enum.Enum("Take", {"ONE": 1, "THREE": 3})
class Position(typing.NamedTuple):
    sticks: int
    mover: int
    last: Take
start = lambda: Position(21, 0, Take.ONE)
legal_moves = lambda position: [take for take in Take if take.value <= position.sticks]
def play(position, move):
    assert isinstance(move, Take) and isinstance(position.last, Take)
    return Position(position.sticks - move.value, 1 - position.mover, move)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own_copy(monkeypatch):
    """Imports a game's file as its user would."""
    names = []

    def imported(folder, name):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        names.append(name)
        return importlib.import_module(name)

    yield imported
    for name in names:
        del sys.modules[name]


@pytest.mark.parametrize("kind", ["hex", IN_PLACE, ENUMS], ids=["arrays", "undo", "enums"])
def test_it_plays_the_moves_of_the_player(tmp_path, own_copy, kind):
    path = EXAMPLES / "hex/config.toml" if kind == "hex" else sticks(tmp_path, kind)
    config, rules = load_config(path), own_copy(path.parent, "hex" if kind == "hex" else "sticks")
    game = config.game
    Path("w.json").write_text(WeightsFile(game, random_weights(game, 1), tables=random_tables(game, 1)).json())
    ours, line = load_player("w.json@2", config).agent(Seat(seed=1)), GameHistory(game.rules.start())
    while not line.over:
        line.add(ours.choose(line).move)

    agent = plytune.agent("w.json@2", path)
    for seconds in (None, 600):  # the second game must be seen to be a new one
        position, moves = rules.start(), []
        while rules.result(position) is None:
            moves.append(agent.choose_move(position, seconds))
            position = rules.play(position, moves[-1]) or position
        assert list(map(str, moves)) == game.rules.move_texts(line.variation)
    with pytest.raises(plytune.InputError, match="the game is over"):
        agent.choose_move(position, 1)


@pytest.mark.parametrize("players", [1, 2, 3])
def test_it_follows_a_game_with_chance_from_a_set_up_that_it_was_not_told(tmp_path, own_copy, players):
    config = race(tmp_path, players)
    agent, rules, chance = plytune.agent("start@2", config), own_copy(tmp_path, "race"), random.Random(2)
    position, line = rules.start(random.Random(9)), ["#9"]
    while rules.result(position) is None:
        if rules.turn(position) == 0:
            move, analysis = agent.choose_move(position), plytune.analyse(config, position=" ".join(line), depth=2)
            assert analysis.moves[move] == analysis.value
        else:
            move = chance.choice(rules.legal_moves(position))
        position = rules.play(position, move)
        line.append(str(move))
    with pytest.raises(plytune.InputError, match="chance moves"):
        agent.choose_move(rules.play(rules.start(chance), "leap"))


@pytest.mark.parametrize("in_two_files", [False, True])
def test_it_takes_a_position_that_it_has_not_followed(tmp_path, own_copy, in_two_files):
    definition = 'Take = enum.Enum("Take", {"ONE": 1, "THREE": 3})'
    (tmp_path / "takes.py").write_text(f"import enum\n{definition}")
    config = sticks(tmp_path, ENUMS.replace(definition, "from takes import Take") if in_two_files else ENUMS)
    own_copy(tmp_path, "takes")
    agent, rules = plytune.agent("start", config), own_copy(tmp_path, "sticks")
    assert agent.choose_move(rules.Position(3, 1, rules.Take.THREE), 0.1) is rules.Take.THREE


@pytest.mark.parametrize("player", ["start", "mcts"])
def test_a_time_lifts_the_usual_limit_and_ends_the_search(own_copy, compiling, player):
    agent, rules = plytune.agent(player, EXAMPLES / "hex/config.toml"), own_copy(EXAMPLES / "hex", "hex")
    began = time.perf_counter()
    agent.choose_move(rules.start(), 0.2)
    assert 0.1 < time.perf_counter() - began < 2
    with pytest.raises(plytune.InputError, match="seconds is -1"):
        agent.choose_move(rules.start(), -1)


def test_a_weight_with_a_limit_in_its_name_is_no_limit(tmp_path):
    path = race(tmp_path, 2)
    for file in (path, path.with_suffix(".py")):
        file.write_text(file.read_text().replace("leap", "nodes_ahead"))
    config = load_config(path)
    usual, changed = (_timed_search(load_player(name, config)) for name in ("start", "start@nodes_ahead=3"))
    assert changed == usual


@pytest.mark.parametrize(("player", "seconds"), [("mcts", 0.05), ("mcts@nodes=500", None)])
def test_any_player_can_be_named(tmp_path, player, seconds):
    assert plytune.agent(player, sticks(tmp_path)).choose_move((3, 0, True), seconds) in (2, 3)  # both win


def test_a_run_brings_its_game(tmp_path, caplog):
    run = plytune.tune(sticks(tmp_path / "game"), out="run", workers=1, progress=False)
    assert plytune.agent(run).choose_move((3, 0, True), 0.1) == 3
    assert "this runs the copy in" in caplog.text
    with pytest.raises(plytune.InputError, match="name its config"):
        plytune.agent("run/weights.json")


def test_a_built_in_game_has_text():
    agent, analysis = plytune.agent("tuned@4", "kalah"), plytune.analyse("kalah", player="tuned", depth=4)
    rules = load_config("kalah").game.rules
    assert agent.choose_move(rules.position_text(rules.start())) == analysis.best
    with pytest.raises(plytune.InputError, match="must be text"):
        agent.choose_move([4] * 14)
