"""A user's game in plain Python: its search, its faults, and its runs."""

import csv
import json
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest

import plytune
from own_games import EXAMPLES, QUICK, STICKS, sticks
from plytune.engines.search.searcher import SearchSettings, is_decided
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.new_run import plan_run
from processes import results

pytestmark = pytest.mark.usefixtures("quick_checks")

LINE_OF_EXTRA = STICKS.count("\n") + 3


@pytest.mark.parametrize("key", ["", "def key(position):\n    return position"])
def test_extra_turns_and_passes_are_searched_to_the_true_result(tmp_path, key):
    game = load_config(sticks(tmp_path, key)).game
    rules = runpy.run_path(str(tmp_path / "sticks.py"))

    @cache
    def truth(position):
        outcomes = (truth(rules["play"](position, move)) for move in rules["legal_moves"](position))
        return rules["result"](position) or (min if position[1] else max)(outcomes)

    for moves in ("3 3 3", "3 3 3 2", "3 3 3 2 pass", "3 3 3 1", "3 3 3 3", "3 3 3 3 1", "3 3 3 3 3 2"):
        node = game.rules.parse_position(moves)
        value = game.new_engine({}, SearchSettings(depth=14)).think(node, every_move=True).value
        assert is_decided(value)
        assert (value > 0) == (truth(node.position) == (-1 if node.turn else 1))


def test_connect_four_keeps_its_rules_and_stays_short(cli):
    assert cli("perft", EXAMPLES / "python/config.toml", 5)[1] == f"{7**5}\n"
    assert cli("perft", EXAMPLES / "python/config.toml", 2, "--position", "0 0 0 0 0")[1] == f"{7 * 7 - 1}\n"
    assert cli("perft", EXAMPLES / "python/config.toml", 1, "--position", "0 1 0 1 0 1 0")[1] == "0\n"
    assert len((EXAMPLES / "python/connect_four.py").read_text().splitlines()) < 80


def test_the_compiled_example_values_positions_as_the_plain_one_does(cli):
    weights = [f"--set=weights.{name}" for name in ("centre=7", "edge=-3", "threats=31", "lasting_threats=53")]
    for position in ("", "3 3 2 4 1 0 6 6 5", "6 6 6 5 5 4 6 6 5 5 0 1 2"):
        python, compiled = (
            json.loads(
                cli(
                    "analyse", EXAMPLES / kind / "config.toml", "--position", position, "--depth=4", "--json", *weights
                )[1]
            )
            for kind in ("python", "compiled")
        )
        assert python["moves"] == compiled["moves"] != {}


FAULTS = {
    "an exception": (
        "def features(position):\n    return 1 / 0",
        f"sticks.py, line {LINE_OF_EXTRA + 1}, in features: ZeroDivisionError",
    ),
    "NaN": (
        "def features(position):\n    return {'fours': float('nan')}",
        f"line {LINE_OF_EXTRA}: features returned nan for 'fours'",
    ),
    "an unlisted feature": (
        "def features(position):\n    return {'five': 1}",
        "'five', which is not one of your own",
    ),
    "a syntax error": ("def features(", "SyntaxError"),
    "two evaluations": ("def evaluate(position, weights):\n    return 0", "defines both features and evaluate"),
    "an unlisted file": ("open('table.bin')", 'list each other file as data = ["NAME"]'),
    "a run that it starts itself": ("import plytune\nplytune.tune('kalah')", "calls plytune as it is loaded"),
    "a missing function": ("del turn", "must define turn(position)"),
    "no new position": ("def play(position, move):\n    pass", "play returned None"),
    "a result of 2": ("def result(position):\n    return None if position[0] else 2", "result returned 2"),
    "players 1 and 2": ("def turn(position):\n    return position[1] + 1", "turn returned 2"),
    "no move": ("def legal_moves(position):\n    return []", "returned no move, but result says that play goes on"),
    "an exit": ("import sys\nsys.exit(0)", "SystemExit"),
    "a change in place": (
        "pure = play\nstart = lambda: [21, 0, False]\ndef play(position, move):\n"
        "    position[:] = pure(position, move)\n    return position",
        "play changed the position in place",
    ),
    "a key from hash()": (
        "def key(position):\n    return hash(f'{position}')\nfeatures = lambda position: {'fours': 0}",
        "went differently a second time",
    ),
    "unseeded randomness": (
        "import random\ndef features(position):\n    return {'fours': random.random()}",
        "went differently a second time",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_before_a_run_folder_is_made(fault, tmp_path, cli):
    code, message = FAULTS[fault]
    config = sticks(tmp_path / "game", code)
    status, _, error = cli("tune", config)
    assert status == 2, error
    assert message in error
    assert not (tmp_path / "runs").exists()


AS_A_SET = """
listed, pure = legal_moves, play
legal_moves = lambda position: {{{0} for move in listed(position)}}
play = lambda position, made: pure(position, next(move for move in listed(position) if {0} == made))
"""
NO_UNDO = FAULTS["a change in place"][0] + "\nundo = lambda position, move: None"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        FAULTS["a change in place"],
        (NO_UNDO, "did not restore the position"),
        (AS_A_SET.format("str(move)"), "returned a set, whose order differs"),
        (AS_A_SET.format("('take', move)"), "returned a set, whose order differs"),
        ("legal_moves = lambda position: [1, ' ']", "returned a move that prints as nothing"),
    ],
)
def test_a_match_refuses_rules_that_would_spoil_its_games(code, message, tmp_path, cli):
    status, _, error = cli("match", sticks(tmp_path / "game", code), "start", "start@1", "--out", "match")
    assert status == 2, error
    assert message in error
    assert not (tmp_path / "match").exists()


def test_a_set_of_numbers_has_the_same_order_everywhere_and_is_accepted(tmp_path):
    game = load_config(sticks(tmp_path, AS_A_SET.format("(0 if move == 'pass' else move, 0)"))).game
    game.check_ready()
    assert len(game.rules.moves(game.rules.start())) == 3


def test_an_evaluation_too_small_for_the_search_is_named(tmp_path, cli):
    tiny = "del features\ndef evaluate(position, weights):\n    return weights['Odd'] * position[0] / 1e6"
    assert "the search counts in thousandths" in cli("check", sticks(tmp_path, tiny))[1]


@pytest.mark.parametrize("weight", ["0.0004", "{start=5, min=1, max=100, unit=0.0001}"])
def test_a_weight_too_small_for_the_search_is_refused(weight, tmp_path, cli):
    code, _, error = cli("check", sticks(tmp_path), f"--set=weights.rate={weight}")
    assert code == 2, error
    assert "weights count in thousandths" in error


def test_data_is_read_from_the_runs_copy(tmp_path, cli):
    config = sticks(tmp_path / "game", "assert open('table.txt').read() == 'first'")
    config.write_text(config.read_text().replace('"sticks.py"', '"sticks.py", data = ["table.txt"]'))
    (tmp_path / "game/table.txt").write_text("first")
    assert cli("tune", config, "--workers", 1, "--out", "run")[0] == 0
    (tmp_path / "game/table.txt").write_text("second")
    assert cli("rerun", "run", "--workers", 2)[0] == 0


def test_a_weight_with_no_effect_is_named(tmp_path, cli):
    code, output, _ = cli("check", sticks(tmp_path), "--set", "weights.unused=0", "--json")
    [warning] = json.loads(output)["warnings"]
    assert code == 0
    assert warning.startswith("the weight 'unused' changed nothing")


@pytest.mark.parametrize("workers", [1, 2])
def test_a_late_exception_names_the_line_and_the_game_and_is_no_draw(tmp_path, cli, workers):
    rare = "def evaluate(position, weights):\n    assert abs(weights['fours']) != 25\n    return weights['Odd']"
    rare += "\ndel features"
    code, _, error = cli("tune", sticks(tmp_path, rare), "--workers", workers, "--out", "run")
    assert code == 2
    assert f"sticks.py, line {LINE_OF_EXTRA + 1}, in evaluate: AssertionError" in error
    assert all(words in error for words in ("After the moves:", "with opening", "and seed", "between the weights {"))
    assert not (tmp_path / "run/verdict.json").exists()


def test_a_run_keeps_its_own_copy_of_the_code_and_notices_changes(tmp_path, cli, caplog):
    config = sticks(tmp_path / "game", "from helper import ONE")
    (tmp_path / "game/helper.py").write_text("ONE = 1\n")
    assert cli("tune", config, "--workers", 2, "--out", "first")[0] == 0
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    (tmp_path / "game/helper.py").write_text("raise SystemExit\n")

    assert cli("rerun", moved, "--workers", 1, "--out", "again")[0] == 0
    assert results(tmp_path / "again") == results(moved)
    assert f"This runs the code that the run names: {moved / 'inputs/helper.py'}" in caplog.text
    assert "helper.py has changed since the run began. The run keeps to its own copy" in caplog.text

    (moved / "inputs/helper.py").write_text("ONE = 2\n")
    code, _, error = cli("resume", moved, "--games", 128)
    assert code == 1
    assert "inputs/helper.py has changed since the run began" in error


def test_reading_a_run_never_runs_its_code(tmp_path, cli):
    config = sticks(tmp_path / "game")
    assert cli("tune", config, "--workers", 1, "--out", "run")[0] == 0
    (tmp_path / "run/inputs/sticks.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for command in (
        ("report", "run"),
        ("export", "run"),
        ("export", "run/weights.json", "--format", "c"),
        ("replay", "run", "all"),
        ("match", config, "run", "start", "--pairs", 5, "--workers", 1),
        ("credit", "run", "--game", config, "--pairs", 5, "--workers", 1),
    ):
        assert cli(*command)[0] == 0, command
    assert "name its config: --game CONFIG" in cli("credit", "run")[2]
    assert not (tmp_path / "ran").exists()


def test_the_other_commands_take_its_config(tmp_path, cli):
    config = sticks(tmp_path / "game", "print('loading')")
    assert json.loads(cli("analyse", config, "--position", "3 3 3 2", "--json")[1])["best"] == "pass"
    for command in (
        ("tournament", config, "start", "random", "sample", "--pairs", 3, "--workers", 1),
        ("study", "depth", config, "start", "--depths", "1,2", "--pairs", 10, "--workers", 1),
        ("compare", config, "--optimizer", "auto", "--games", 64, "--trials", 2, "--pairs", 5, "--workers", 1),
        ("tune", config, "--dry-run"),
    ):
        code, output, error = cli(*command, "--json")
        assert code == 0, error
        assert bool(output and json.loads(output)), error


@pytest.mark.slow
@pytest.mark.ci
def test_it_works_from_a_script_without_a_main_guard_under_spawn(tmp_path):
    sticks(tmp_path)
    (tmp_path / "script.py").write_text(
        "import multiprocessing, plytune\nmultiprocessing.set_start_method('spawn', force=True)\n"
        "config = {'game': {'name': 'python', 'file': 'sticks.py'}, 'weights': {'fours': 0, 'Odd': 0}}\n"
        "settings = {'verdict.pairs': 5, 'verdict.checkpoints': 0, 'search.depth': 1}\n"
        "print(*plytune.tune(config, games=240, workers=2, settings=settings).weights)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.stdout == "fours Odd noise\n", done.stderr


@pytest.mark.usefixtures("real_plots")
def test_odd_names_stay_text_in_every_output(tmp_path, cli):
    names = ["=1+1", 'a "b", c', "<script>*/ $\\frac$", "x.y \N{GRINNING FACE}", "1 + 1"]
    (tmp_path / "match.py").write_text("def play_game(first, second, seed):\n    return seed % 3 - 1\n")
    config = {"game": {"name": "function", "file": tmp_path / "match.py"}, "optimizer": "auto", "games": 64}
    config |= {"verdict": {"pairs": 5, "checkpoints": 0}, "weights": dict.fromkeys(names, 1)}
    result = plytune.tune(config, out=tmp_path / "run", workers=1, progress=False)
    assert list(result.weights) == names
    assert "<script>" not in (result.folder / "report.html").read_text()
    with (result.folder / "generations.csv").open(encoding="utf-8") as table:
        assert next(csv.reader(table))[5:] == ["'=1+1", *names[1:]]

    exported = {}
    exec(cli("export", result.folder / "weights.json", "--format", "python")[1], exported)
    assert exported["WEIGHTS"] == result.weights
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    (tmp_path / "use.c").write_text(cli("export", result.folder, "--format", "c")[1] + "int w = MATCH_1_1_2;\n")
    subprocess.run(["cc", "-Wall", "-Werror", "-c", "use.c"], cwd=tmp_path, check=True)
    assert cli("tune", result.folder / "config.toml", "--start-from", result.folder, *QUICK)[0] == 0


def test_starting_from_a_run_changes_only_the_starts(tmp_path):
    config = sticks(tmp_path)
    (tmp_path / "w.json").write_text('{"fours": -3, "Odd": 8}')
    before, (after, _) = load_config(config), plan_run(config, {}, None, tmp_path / "w.json")
    moved = {"fours": replace(before.weights["fours"], start=-3), "Odd": replace(before.weights["Odd"], start=8)}
    assert (after.weights, after.referee) == (before.weights | moved, before.referee)


def protocol_warnings(config, settings=None):
    loaded = load_config(config, settings or {})
    return " ".join(problem.text for problem in loaded.game.problems(loaded.search, loaded.match.max_plies, {}))


def test_features_for_the_player_to_move_get_a_warning(tmp_path):
    config = shutil.copytree(EXAMPLES / "python", tmp_path / "game") / "config.toml"
    assert protocol_warnings(config) == ""
    with config.with_name("connect_four.py").open("a") as code:
        code.write("right = features\n")
        code.write("features = lambda p: {name: (-1) ** turn(p) * amount for name, amount in right(p).items()}\n")
    assert "as if it were for the player to move" in protocol_warnings(config)


def test_a_missing_ending_gets_a_warning(tmp_path):
    stuck = "moves = legal_moves\nlegal_moves = lambda p: ['wait'] if p[0] == 5 else moves(p)\n"
    stuck += "step = play\nplay = lambda p, move: (5, 1 - p[1], p[2]) if move == 'wait' else step(p, move)"
    assert "result misses an ending" in protocol_warnings(sticks(tmp_path, stuck))


def test_a_low_move_cap_is_named_and_result_is_not_blamed(tmp_path):
    warning = protocol_warnings(sticks(tmp_path), {"match.max_plies": 5})
    assert warning.startswith("match.max_plies is 5, but the shortest of 30 random games took ")
    assert "result" not in warning
    assert protocol_warnings(sticks(tmp_path), {"match.max_plies": 11}) == ""


def test_a_one_sided_result_is_named_despite_a_low_move_cap(tmp_path):
    config = sticks(tmp_path, "def result(position):\n    return None if position[0] else 1")
    assert "in 30 random games, result gave 1 in 30" in protocol_warnings(config, {"match.max_plies": 5})


def test_exports_bear_the_games_name_and_none_of_our_noise(tmp_path, cli):
    config = sticks(tmp_path)
    header = cli("export", "start", "--game", config, "--format", "c")[1]
    assert "Weights for sticks" in header
    assert "STICKS_ODD" in header
    assert "NOISE" not in header
