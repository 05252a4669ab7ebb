"""The starters of `plytune sample`, for each kind of rules."""

import json
import shutil
import subprocess
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

import dice_race
from own_games import EXAMPLES, IN_PLACE, sticks
from plytune.engines.game.player import Seat
from plytune.engines.programs.faults import Limits
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.entrants import load_entrants
from plytune.tuner.play.loop import LiveGame
from race_game import race

METHODS = """
class Game:
    def __init__(self, state): self.state = state
    def legal_moves(self, plain=legal_moves): return plain(self.state)
    def play(self, move, plain=play): return Game(plain(self.state, move))
    def turn(self, plain=turn): return plain(self.state)
    def result(self, plain=result): return plain(self.state)
del legal_moves, play, turn, result
def start(sticks): return Game((sticks, 0, False))
def features(position): return {}
"""


def played_out(config, *texts):
    """A game between two outside agents, with no store and no search of ours."""
    game = config.game
    players = load_entrants(texts, config, Limits(time_ms=60_000))
    with game.running(), closing(players[0].agent(Seat())) as first, closing(players[1].agent(Seat(side=1))) as second:
        live = LiveGame(game.rules, game.rules.new_history(game.rules.start()))
        live.play([first, second])
    assert live.loss is None
    return live.line


def written(cli, config):
    """Write the starters, build them as `sample` says, and return them as entrants."""
    code, output, error = cli("sample", config, "--out=starters")
    assert code == 0, error
    for line in output.splitlines():
        if line.startswith("Build: "):
            subprocess.run(line.removeprefix("Build: "), shell=True, check=True)
    return output.split()[-3:-1]


@pytest.mark.parametrize(
    ("extra", "options"),
    [("", ""), (IN_PLACE, ""), (METHODS, ", options.sticks = 9")],
    ids=["plain", "in place", "methods"],
)
def test_both_starters_play_a_game_in_python(extra, options, tmp_path, cli):
    config = sticks(tmp_path / "game", extra)
    (tmp_path / "game/sticks.py").rename(tmp_path / "game/my-sticks.py")
    config.write_text(config.read_text().replace('"sticks.py"', f'"my-sticks.py"{options}'))
    assert played_out(load_config(config), *written(cli, config)).result


@pytest.mark.parametrize("kind", ["c", "compiled", "openspiel"])
def test_both_starters_play_the_other_kinds(kind, cli):
    if (kind == "c" and not shutil.which("cc")) or (kind == "openspiel" and not find_spec("pyspiel")):
        pytest.skip("needs a C compiler, or OpenSpiel")
    config = EXAMPLES / kind / "config.toml"
    module, program = written(cli, config)
    Path(module).write_text(Path(module).read_text().replace("PLAYOUTS = 20", "PLAYOUTS = 0"))
    line = played_out(load_config(config), module, f"{program}@playouts=10")
    assert line.winner == 1  # since the module now plays at random


def test_a_single_starter_goes_to_a_file_or_to_stdout_and_nothing_is_overwritten(tmp_path, cli):
    config = sticks(tmp_path / "game")
    assert cli("sample", config, "--out=ada.py")[0] == 0
    assert cli("sample", config, "--kind=module")[1] == Path("ada.py").read_text()
    Path("my_engine.py").write_text("mine")
    assert "already exists" in cli("sample", config)[2]
    assert Path("my_engine.py").read_text() == "mine"
    assert not Path("my_agent.py").exists()


@pytest.mark.parametrize("players", [1, 2, 3])
def test_both_starters_are_watched_with_dice_and_a_set_up(players, tmp_path, cli):
    config = race(tmp_path / "game", players)
    assert cli("sample", config, "--out=starters")[0] == 0
    entrants = ["starters/my_agent.py", "ugi:starters/my_engine.py@clock=60"]
    for watched in [entrants[:1], entrants[1:]] if players == 1 else [entrants]:
        code, output, error = cli("tournament", config, *watched, "--watch", "--time", 60_000)
        assert code == 0, error
        assert "chance gives" in output
        assert "forfeit" not in output
        assert output.count("did best") == output.count(" plays ")


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("players", [1, 3])
def test_the_starter_in_c_reaches_the_referees_last_position(players, tmp_path, cli):
    dice_race.race(tmp_path / "race.c", players)
    shutil.copy(EXAMPLES / "c/plytune.h", tmp_path)
    config = tmp_path / "race.toml"
    config.write_text('game = { name = "native", file = "race.c" }')
    written(cli, config)
    watched = ["ugi:starters/my_engine", "starters/my_agent.py"][:players]
    assert "forfeit" not in cli("tournament", config, *watched, "--watch", "--time", 60_000, "--out=game")[1]
    rules = load_config(config).game.rules
    with rules.running():
        set_up, *moves = json.loads(cli("replay", "game", 1, "--json")[1])["games"][0]["moves"]
        scores = rules.functions.result(rules.parse_position(" ".join([set_up, *moves])).position)
    first, rest = f"fen {rules.set_up_for_programs(set_up)} moves {moves[0]}", " ".join(moves[1:])
    commands = f"position {first}\nposition continue moves {rest}\nquery result\n"
    said = subprocess.run("starters/my_engine", input=commands, capture_output=True, text=True, check=True).stdout
    assert list(map(float, said.split()[1:])) == (scores if players > 1 else [scores])


LISTENER = """\
import sys

for line in sys.stdin:
    if line.startswith("position"):
        print("info string", line.strip())
    answers = {"ugi": "OPTION\\nugiok", "isready": "readyok", "go": "bestmove walk"}
    print(answers.get(line.split()[0], ""), flush=True)
"""


@pytest.mark.parametrize("option", ["", "option name continue type button"])
def test_a_program_hears_the_whole_game_unless_it_can_continue(option, tmp_path, cli):
    (tmp_path / "listener.py").write_text(LISTENER.replace("OPTION", option))
    output = cli("tournament", race(tmp_path / "game", 1), "ugi:listener.py", "--watch", "--time", 60_000)[1]
    first, _, third, *_ = (line.partition("position ")[2] for line in output.splitlines() if "> position" in line)
    assert first.startswith("fen #")
    assert third == ("continue moves walk" if option else f"{first} moves walk walk")


def test_a_module_that_changes_its_position_still_gets_the_true_one(tmp_path, cli):
    module = "def choose_move(position, seconds):\n    print('left', position[0])\n    position[0] = 99\n    return 3\n"
    (tmp_path / "careless.py").write_text(module)
    (tmp_path / "other.py").write_text(module)
    output = cli("tournament", sticks(tmp_path / "game", IN_PLACE), "careless.py", "other.py", "--watch")[1]
    assert [int(line.split()[-1]) for line in output.splitlines() if "> left" in line] == list(range(21, 0, -3))


def test_the_seed_of_a_set_up_is_not_that_of_the_dice(tmp_path):
    rules = load_config(race(tmp_path, 1)).game.rules
    with rules.running():
        assert rules.set_up(7) == rules.set_up(7) != "#7"
