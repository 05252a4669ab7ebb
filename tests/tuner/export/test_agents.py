"""The compact agent of a user's game: its size, its libraries, its trial, and UGI."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from own_games import EXAMPLES, IN_PLACE, sticks
from plytune.engines.game.agent import Dice
from plytune.engines.game.history import GameHistory
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.engines.ugi.dialect import position_words
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.agents import AgentOptions
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from race_game import race
from support import oldest_python, random_tables, random_weights

HEX = EXAMPLES / "hex/config.toml"
ALL_PARTS = {"selective": True, "random_cutoff": 0.1}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def talk(commands, python=sys.executable):
    done = subprocess.run([python, "agent.py"], input="\n".join(commands), capture_output=True, text=True, check=True)
    return done.stdout.splitlines(), done.stderr


def start_of(config):
    return load_player("start", load_config(config)).file


@pytest.mark.parametrize(
    ("example", "settings"),
    [("hex", ALL_PARTS), ("network", {}), ("openspiel", {}), ("tables", ALL_PARTS)],
)
def test_the_program_is_small_and_plays_our_moves(example, settings):
    if example == "openspiel":
        pytest.importorskip("pyspiel")
    game = load_config(EXAMPLES / example / "config.toml").game
    file = WeightsFile(game, random_weights(game, 1), tables=random_tables(game, 1))
    text = export(file, "agent", AgentOptions(depth=2, max_size=10**7), settings=settings)
    Path("agent.py").write_text(text)
    ours = text[: text.index("\nWEIGHTS = {")] + text[text.rindex("\n''',\n}") :]
    assert len(ours) <= 35_000

    engine = game.new_engine(file.with_tables, SearchSettings(2, table=False, **settings))
    line, commands = GameHistory(game.rules.start()), []
    with game.running():
        while not line.over and len(line.moves) < 8:
            commands += [f"position startpos moves {' '.join(game.rules.move_texts(line.variation))}", "go depth 2"]
            line.add(engine.think(line.present, line.earlier).move)
        assert talk(commands) == ([f"bestmove {move}" for move in game.rules.move_texts(line.variation)], "")


RARE_DICE = """
def start(): return ()
def legal_moves(position): return [range(100), ["safe", "gamble"], range(10)][len(position)]
def play(position, move): return (*position, move)
def turn(position): return [0, 1, -1][len(position)]
def result(position):
    if len(position) == 3: return -1 if position[2] < {wins} else 1
    return None if position in [(), (7,), (7, "gamble")] else 0
def features(position): return {{"moves": len(position)}}
"""


@pytest.mark.parametrize(("wins", "best"), [(1, "safe"), (9, "gamble")])
def test_it_averages_over_dice_that_few_games_come_to(wins, best):
    Path("rare.py").write_text(RARE_DICE.format(wins=wins))
    config = {"game": {"name": "python", "file": "rare.py"}, "weights": {"moves": 1}}
    Path("agent.py").write_text(export(start_of(config), "agent", AgentOptions(depth=2)))
    assert talk(["position startpos moves 7", "go depth 2"]) == ([f"bestmove {best}"], "")


@pytest.mark.parametrize(("example", "depth"), [("dice", 3), ("tetris", 1), ("2048", 1), (1, 3), (2, 3), (3, 4)])
def test_it_plays_our_moves_with_chance_and_in_every_seat(example, depth, tmp_path):
    config = race(tmp_path, example) if isinstance(example, int) else EXAMPLES / example / "config.toml"
    game = load_config(config).game
    weights = random_weights(game, 1) | {"noise": 0}
    file = WeightsFile(game, weights, tables=random_tables(game, 1))
    Path("agent.py").write_text(export(file, "agent", AgentOptions(depth=depth, max_size=10**8)))

    rules, dice = game.rules, Dice(5)
    with game.running():
        line = GameHistory(rules.parse_position(rules.set_up(5) or ""), max_plies=30)
        while not line.over:
            position = line.present
            line.add(dice.choose(line).move if position.is_chance() else rules.moves(position)[-1])
        commands, best_moves = [], []
        for position in line.positions[:-1]:
            if not position.is_chance():
                commands += ["position " + position_words(position.line().split(), bool(rules.set_up(5))), "go depth 9"]
                engine = game.new_engine(file.with_tables, SearchSettings(depth, table=False))
                found = engine.think(position, every_move=True)
                best = [move for move, value in found.values.items() if value == found.value]
                best_moves.append({f"bestmove {rules.move_text(position, move)}" for move in best})
    answers, _ = talk(commands)
    assert sum(len(best) == 1 for best in best_moves) >= 3
    assert [answer for answer, best in zip(answers, best_moves, strict=True) if answer not in best] == []


def test_a_dialogue_in_ugi_while_the_game_prints(tmp_path):
    config = sticks(tmp_path, IN_PLACE + "\nprint('loaded')\nturn = lambda position: print('asked') or position[1]")
    Path("agent.py").write_text(export(start_of(config), "agent", AgentOptions(name="Two\nLines", author="Ann")))
    three_left = "position startpos moves 3 3 3 3 3 3"
    dialogue = [
        ("ugi", "id name Two Lines", "id author Ann", "option name continue type button", "ugiok"),
        ("isready", "readyok"),
        ("query p1turn", "response true"),
        (three_left,),
        ("go movetime 20", "bestmove 3"),
        ("go p1time 400 p2time 400 p1inc 1 p2inc 1", "bestmove 3"),
        ("go nodes 1", "bestmove 3"),
        ("query result", "response none"),
        ("go infinite", "info string this engine keeps no such limit, and thinks for 1 s"),
        ("isready", "readyok"),
        ("stop", "bestmove 3"),
        ("position continue moves 3",),
        ("query gameover", "response true"),
        ("query result", "response p1win"),
        ("go depth 1", "info string the game is over", "bestmove 0000"),
        ("position startpos moves 7",),
        ("go depth 1", "info string 7 is not a legal move", "bestmove 0000"),
        ("uginewgame",),
        ("query gameover", "response false"),
        ("quit",),
        ("isready",),
    ]
    answers, printed = talk([command for command, *_ in dialogue], oldest_python())
    assert answers == [answer for _, *due in dialogue for answer in due]
    assert set(printed.split()) == {"loaded", "asked"}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("features = lambda position: {'fours': len(open('book.txt').read())}", "FileNotFoundError.*book.txt"),
        ("features = lambda position: {'fives': 1}", r"sticks.py, line \d+: <lambda> gave a wrong answer"),
        ("features = lambda position: __import__('os')._exit(0)", "answered '' where a legal move was due"),
    ],
)
def test_an_agent_that_would_not_work_is_not_written(tmp_path, cli, fault, reason):
    Path("book.txt").write_text("only here")
    config = sticks(tmp_path, fault)
    code, _, error = cli("export", "start", "--game", config, "--format", "agent", "--out", "agent.py")
    assert code == 2
    assert re.search(reason, error)
    assert not Path("agent.py").exists()


def test_a_setting_whose_code_is_left_out_cannot_be_edited_in(tmp_path):
    text = export(start_of(sticks(tmp_path)), "agent")
    assert "probcut" not in text
    assert "math.log" not in text  # of the reductions
    Path("agent.py").write_text(text.replace("SEARCH = {}", "SEARCH = {'selective': True}"))
    with pytest.raises(ValueError, match="export the player again"):
        runpy.run_path("agent.py")


def test_tables_are_rounded_only_as_far_as_the_size_needs(caplog):
    config = load_config(HEX)
    values = np.random.default_rng(1).normal(0, 2, (len(config.space.tables.start), 2))
    tables = config.game.evaluation.named_tables(config.space.tables.packed(values, 1).tobytes())
    file = WeightsFile(config.game, {"noise": 0}, tables=tables)
    text = export(file, "agent")
    assert 97_000 < len(text) <= 100_000
    assert "the tables are rounded" in caplog.text
    errors = np.subtract(WeightsFile.parse(text, config.game).tables["patterns"], tables["patterns"])
    assert 0 < np.abs(errors).max() < 0.05
    with pytest.raises(InputError, match="would pass --max-size 40,000"):
        export(file, "agent", AgentOptions(max_size=40_000))
