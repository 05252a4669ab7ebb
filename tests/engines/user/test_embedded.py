"""Agents of users' own games, run in an interpreter that sees only the standard library."""

import json
import shutil
import subprocess

import pytest

from own_games import EXAMPLES, IN_PLACE, QUICK, STICKS, sticks
from plytune.engines.game.history import GameHistory
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.agents import AgentOptions
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from support import oldest_python, random_line, random_tables, random_weights, run_plytune

# The user's own copy of the rules makes the positions, and the agent plays both sides.
SELF_PLAY = """
import agent, {module} as game
position, moves = game.start(), []
while game.result(position) is None:
    moves.append(agent.choose_move(position, 600))
    position = game.play(position, moves[-1]) or position
answer = list(map(str, moves))
"""
ENUMS = """
import enum, typing
Take = enum.Enum("Take", {"ONE": 1, "THREE": 3})
Position = typing.NamedTuple("Position", [("sticks", int), ("mover", int), ("passed", bool)])
start = lambda: Position(21, 0, True)
legal_moves = lambda position: [take for take in Take if take.value <= position.sticks]
play = lambda position, move: Position(position.sticks - {Take.ONE: 1, Take.THREE: 3}[move], 1 - position.mover, True)
"""
AWKWARD_SOURCE = "TEXT = r'''\\n \"\"\" ''' + \"''''\" + 'Zoë 😀 \x0c'\nassert len(TEXT) == 18\n# \\"


def run_bare(folder, script):
    code = f"import json, sys\nsys.path.insert(0, '.')\n{script}\nprint(json.dumps(answer))"
    done = subprocess.run([oldest_python(), "-I", "-S", "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


def exported(folder, game, depth):
    file = WeightsFile(game, random_weights(game, 1), tables=random_tables(game, 1))
    (folder / "agent.py").write_text(export(file, "agent", AgentOptions(depth=depth, max_size=10**7)))
    return game.new_engine(file.with_tables, SearchSettings(depth))


@pytest.mark.parametrize(
    ("kind", "depth"),
    [("python", 3), ("tables", 2), ("grid", 2), ("", 4), (IN_PLACE, 3), (ENUMS, 2), (AWKWARD_SOURCE, 1)],
    ids=["features", "tables", "grid", "extra turns", "undo", "enums", "awkward text"],
)
def test_the_agent_plays_the_moves_that_we_play(tmp_path, kind, depth):
    folder = tmp_path / "game"
    config = shutil.copytree(EXAMPLES / kind, folder) / "config.toml" if kind.isalpha() else sticks(folder, kind)
    game, module = load_config(config).game, next(folder.glob("*.py")).stem
    engine, line = exported(folder, game, depth), GameHistory(game.rules.start())
    while not line.over:
        line.add(engine.think(line.present, line.earlier).move)
    assert run_bare(folder, SELF_PLAY.format(module=module)) == game.rules.move_texts(line.variation)


def test_the_agent_takes_any_position_and_refuses_a_finished_one(tmp_path):
    exported(tmp_path, load_config(sticks(tmp_path)).game, 9)
    script = """
import agent
answer = [agent.choose_move((sticks, 1, True), 600) for sticks in (3, 1)]
for position, seconds in (((0, 1, True), 1), ((5, 1, True), "soon")):
    try:
        agent.choose_move(position, seconds)
    except ValueError as error:
        answer.append(str(error)[:16])
"""
    assert run_bare(tmp_path, script) == [3, 1, "the game is over", "seconds is 'soon"]


def test_a_run_is_exported_with_its_modules_and_only_an_agent_runs_them(tmp_path, cli):
    config = sticks(tmp_path / "game")
    (tmp_path / "game/parts").mkdir()
    (tmp_path / "game/parts/rules.py").write_text(STICKS)
    marker = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    (tmp_path / "game/sticks.py").write_text(f"from parts.rules import *\n{marker}")
    assert cli("tune", config, *QUICK, "--out", "run")[0] == 0
    (tmp_path / "ran").unlink()
    assert run_plytune("export", "run", "--format", "c").returncode == 0
    assert not (tmp_path / "ran").exists()
    done = run_plytune("export", "run", "--format", "agent", "--out", "agent.py")
    assert done.returncode == 0
    assert "this runs the copy in run" in done.stderr
    assert run_bare(tmp_path, "import agent\nanswer = agent.choose_move(agent.rules.start(), 0.05)") in (1, 2, 3)


def test_what_one_file_cannot_hold_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"cannot hold config\.toml"):
        exported(tmp_path, load_config(sticks(tmp_path), {"game.data": ["config.toml"]}).game, 2)


@pytest.mark.parametrize(
    ("name", "feature", "engine", "position"),
    [
        ("kalah", "max(position.pits[0])", "agent.new_agent(1).engine", "agent.Pits"),
        ("checkers", "position.board[3].count('b')", "agent.ENGINE", "agent.Board"),
    ],
)
def test_own_terms_go_into_the_games_own_agent(tmp_path, name, feature, engine, position):
    source = f"features = lambda position: {{'mine': {feature}}}\ntables = lambda position: {{'own': [{feature} % 3]}}"
    (tmp_path / "terms.py").write_text(source)
    table = {"game": {"name": name, "terms_file": str(tmp_path / "terms.py")}, "weights": {"mine": 9}}
    game = load_config(table | {"tables": {"own": {"shape": [3]}}}).game
    ours, line = exported(tmp_path, game, 2), random_line(game, 1)[:30:3]
    script = f"""
import agent
searcher = {engine}.searcher
answer = [
    [agent.static_value(searcher, {position}(*fields)) / 1000 for fields in {[tuple(one) for one in line]}],
    [agent.choose_move(text, 600) for text in {list(map(game.rules.position_text, line))}],
]
"""
    moves = [game.rules.move_text(one, ours.think(one).move) for one in line]
    assert run_bare(tmp_path, script) == [list(map(ours.static_value, line)), moves]
