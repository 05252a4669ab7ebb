"""Exported agents, run as a referee runs them: in another interpreter, which sees only the standard library."""

import ast
import json
import re
import subprocess
import sys
from itertools import count, islice

import pytest

from plytune.engines.checkers.grid import state_from_board
from plytune.engines.checkers.protocol import CheckersAgent, timed_search
from plytune.engines.checkers.rules import START
from plytune.engines.game.game import BuiltIn
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.protocol import agent_search
from plytune.engines.registry import make_game
from plytune.tuner.export.agents import AgentOptions
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from support import oldest_python, random_line, random_weights

BARE_PYTHON = [oldest_python(), "-I", "-S"]
# The module is not put in sys.modules, as with many a course's referee.
LOADER = """
import importlib.util, json, sys
spec = importlib.util.spec_from_file_location("entry", sys.argv[1])
agent = importlib.util.module_from_spec(spec)
spec.loader.exec_module(agent)
given = json.load(sys.stdin)
"""
AWKWARD = 'Zoë "Q" O\'Hara \\ {x} \'\'\' """\nraise SystemExit(7) # coding: utf-16'
SEED = 7


def weights_for(game):
    return {name: weight + 0.125 for name, weight in random_weights(game, seed=1).items()}


def exported(folder, game, **options):
    file = WeightsFile(game, weights_for(game), {"note": AWKWARD})
    path = folder / "entry.py"
    path.write_text(export(file, "agent", AgentOptions(**options)), "utf-8")
    return path


def ask(path, expression, given=None, before=""):
    script = f"{LOADER}{before}\nprint(json.dumps({expression}))"
    done = subprocess.run([*BARE_PYTHON, "-c", script, path], input=json.dumps(given), capture_output=True, text=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


def constants_at_the_top(text):
    found = {}
    for node in ast.parse(text).body[1:]:
        if not isinstance(node, ast.Assign):
            return found
        found[node.targets[0].id] = ast.literal_eval(node.value)


@pytest.mark.slow
@pytest.mark.ci
@pytest.mark.parametrize(
    ("game", "settings", "their_engine", "position_type"),
    [
        (make_game("checkers"), timed_search(3, 1, {}), "agent.ENGINE", "Board"),
        (make_game("kalah"), agent_search(5), "agent.new_agent(1).engine", "Pits"),
    ],
    ids=["checkers", "kalah"],
)
def test_the_file_gives_the_compiled_engines_values(tmp_path, game, settings, their_engine, position_type):
    unfinished = (position for seed in count() for position in random_line(game, seed)[:-1])
    positions = list(islice(dict.fromkeys(islice(unfinished, 1500)), 0, 1000, 2))
    assert len(positions) == 500
    engine = game.new_engine(weights_for(game), settings, SEED)
    thoughts = [engine.think(position, every_move=True) for position in positions]
    ours = [[t.move, t.values, t.nodes] for t in thoughts], [engine.static_value(p) for p in positions]

    script = f"""
engine, positions = {their_engine}, [agent.{position_type}(*fields) for fields in given]
thoughts = [engine.think(position, every_move=True) for position in positions]
leaves = [agent.static_value(engine.searcher, position) / agent.SCALE for position in positions]
"""
    path = exported(tmp_path, game, depth=settings.depth, seed=SEED)
    theirs = ask(path, "[[[t.move, t.values, t.nodes] for t in thoughts], leaves]", positions, before=script)
    assert theirs == json.loads(json.dumps(ours))


def test_the_checkers_file_plays_and_talks_like_the_built_in_agent(tmp_path):
    game = make_game("checkers")
    built_in = CheckersAgent(game.new_engine(weights_for(game), timed_search(3, 1, {}), SEED), SEED)
    states, answers = [state_from_board(START)], []
    for _ in range(60):
        answers.append(built_in.answer(states[-1], 5, 600_000)[:2])
        states.append(answers[-1][0])
    path = exported(tmp_path, game, depth=3, seed=SEED)
    assert ask(path, "[agent.makeMove(state, 5, 600_000)[:2] for state in given]", states[:-1]) == answers


@pytest.mark.parametrize("flags", [[], ["--stdout"]])
def test_the_kalah_file_plays_and_talks_like_the_command(tmp_path, cli, monkeypatch, flags):
    game = BuiltIn(Kalah(4, 3, "empty_capture")).composed()
    (tmp_path / "w.json").write_text(WeightsFile(game, weights_for(game)).json())
    lines = tmp_path / "lines"
    lines.write_text("nonsense\n" + "opponent 0\nopponent 1\nopponent 2\nopponent 3\nmove\n" * 40)
    options = [part for key, value in game.options().items() for part in ("--set", f"game.{key}={value}")]
    with lines.open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        _, out, err = cli("agent", "kalah", 2, "--player", "w.json", "--seed", SEED, *options, *flags)
    command = [*BARE_PYTHON, exported(tmp_path, game, seed=SEED), "2", *flags]
    done = subprocess.run(command, input=lines.read_text(), capture_output=True, text=True, check=True)

    def comparable(text):
        return re.sub(r"\d+ ms|.* is Player 2\.", "", text)

    assert "Game over" in out + err
    assert (comparable(done.stdout), comparable(done.stderr)) == (comparable(out), comparable(err))


@pytest.mark.parametrize("arguments", [[], ["3"], ["one"]])
def test_the_kalah_file_wants_its_player(tmp_path, arguments):
    done = subprocess.run(
        [*BARE_PYTHON, exported(tmp_path, make_game("kalah")), *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stdout == ""
    assert done.stderr.startswith("usage:")


@pytest.mark.parametrize(
    ("game", "other"), [(make_game("checkers"), "kalah"), (make_game("kalah"), "checkers")], ids=["checkers", "kalah"]
)
def test_the_file_has_its_constants_on_top_and_nothing_foreign(tmp_path, game, other):
    text = exported(tmp_path, game, name=AWKWARD, author="A. Student", depth=5, seed=0).read_text("utf-8")
    wanted = {"NAME": AWKWARD, "AUTHOR": "A. Student", "DEPTH": 5, "SEED": 0, "WEIGHTS": weights_for(game)}
    assert wanted.items() <= constants_at_the_top(text).items()
    imported = re.findall(r"^ *(?:from (\w+)\S* import |import (\w+))", text, re.MULTILINE)
    assert {"".join(names) for names in imported} <= sys.stdlib_module_names
    assert f"engines.{other}" not in text
    assert "CompiledEngine(" not in text
    assert "def parse_position" not in text


def test_a_name_and_author_stay_text(tmp_path):
    path = exported(tmp_path, make_game("checkers"), name=AWKWARD, author=AWKWARD[::-1])
    introduction, nickname = ask(path, "[agent.introduce(), agent.nickname()]")
    assert AWKWARD in introduction
    assert AWKWARD[::-1] in introduction
    assert nickname == "Zoë"


@pytest.mark.parametrize(
    ("arguments", "constants"),
    [
        (["tuned", "--game", "checkers"], {"DEPTH": 64, "SEED": 1, "RESIGN": False}),
        (["start@3", "--game", "checkers", "--resign", "--seed", 9], {"DEPTH": 3, "SEED": 9, "RESIGN": True}),
        (["tuned", "--game", "kalah", "--name", "Ann", "--author", "Bo"], {"DEPTH": 8, "NAME": "Ann", "AUTHOR": "Bo"}),
        (["start", "--game", "kalah", "--set", "game.seeds=6", "--depth", 4], {"DEPTH": 4, "SEEDS_PER_PIT": 6}),
    ],
)
def test_the_commands_options_become_constants(cli, arguments, constants):
    code, out, _ = cli("export", *arguments, "--format", "agent")
    assert code == 0
    assert constants.items() <= constants_at_the_top(out).items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["start", "--game", "tridchess"],
            "no agent protocol for tridchess. Agents are made for checkers, kalah",
        ),
        (["tuned", "--game", "kalah", "--resign"], "the Kalah protocol has no way to resign"),
        (["tuned", "--game", "kalah", "--depth", 65], "--depth is 65, but must be from 1 to 64"),
        (["tuned", "--game", "checkers", "--name", " "], "--name is blank"),
        (["tuned", "--game", "checkers", "--format", "c", "--seed", 0], "--seed only goes with --format agent"),
        (["tuned", "--set", "game.seeds=6"], "say which, with --game"),
        (["random", "--game", "kalah"], "has no weights to export"),
    ],
)
def test_mistakes(cli, arguments, message):
    code, out, err = cli("export", "--format", "agent", *arguments)
    assert code == 2
    assert out == ""
    assert message in err
