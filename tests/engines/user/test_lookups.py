"""Tables in a user's game, and what the learner refuses."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import plytune
from own_games import EXAMPLES, QUICK, STICKS, fake_engine, sticks
from plytune.engines.kernels.interface import play
from plytune.engines.search.batch import is_random_ply
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.tuner.checks.check import check
from plytune.tuner.config.loading import load_config
from plytune.tuner.play.matches import match_schedule
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.schedule import Stream, opening_seeds

pytestmark = pytest.mark.usefixtures("quick_checks")

LINE_OF_EXTRA = STICKS.count("\n") + 3
LEARN = ["--set", "optimizer=learn", "--set", "games=128"]
SMALL = {"games": 128, "optimizer": {"name": "learn", "batch": 16}, "verdict": {"pairs": 40, "checkpoints": 0}}
COMPILED_TABLES = """

@implements(rules.table_entries, Position)
def table_entries(position: Position, entries: list[int]) -> int:
    count = 0
    for bit in range(48):
        if (position.first | position.second) >> bit & 1:
            entry = bit % 7 * 7 + bit // 7
            entries[count] = entry if position.second >> bit & 1 == position.turn else ~entry
            count += 1
    return count


@implements(rules.phase, Position)
def phase(position: Position) -> int:
    return 256 - 6 * count_bits(position.first | position.second)
"""


def tuned(config, out):
    """The verdict of a run, and the tables of its weights file."""
    result = plytune.tune(config, out=out, workers=1, progress=False)
    return result.verdict, json.loads((out / "weights.json").read_text()).get("tables", {})


def compiled_config(folder, kernels=COMPILED_TABLES):
    """The compiled Connect Four with a table in place of its terms."""
    rules = (EXAMPLES / "compiled/connect_four.py").read_text().partition("@implements(rules.evaluate")[0]
    (folder / "cells.py").write_text(re.sub("TERMS = .*", "", rules) + kernels)
    game = {"name": "compiled", "file": folder / "cells.py"}
    tables = {"cells": {"shape": [6, 7], "phases": 2}}
    return SMALL | {"games": 512, "game": game, "search": {"depth": 2}, "tables": tables}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """The folder of a run of the example, which has tables and no terms."""
    config = load_config(EXAMPLES / "tables/config.toml").table() | SMALL
    config["game"]["file"] = EXAMPLES / "tables/connect_four.py"
    out = tmp_path_factory.mktemp("tables") / "run"
    return config, out, *tuned(config, out)


def test_a_game_with_only_tables_learns_to_beat_its_start(learned):
    _, _, verdict, tables = learned
    cells = np.reshape(tables["cells"], (2, 6, 7))
    assert verdict == "better"
    assert (cells == cells[..., ::-1]).all()
    assert cells[0, :, 3].sum() > cells[0, :, 0].sum()  # the centre is worth more than the edge


def test_a_table_of_one_phase_is_played_as_it_is_exported(learned):
    config, folder, _, tables = learned
    with RunFolder(folder).writing() as store:
        assert store.latest_snapshot().entries.tobytes() == load_config(config).game.evaluation.scaled(tables).entries


def test_a_frozen_table_stays_and_the_other_moves(learned, tmp_path):
    config, folder, _, before = learned
    start = {"start": folder / "weights.json"}
    tables = {name: table | start | {"frozen": name == "cells"} for name, table in config["tables"].items()}
    _, after = tuned(
        config | {"games": 48, "tables": tables, "verdict": {"pairs": 1, "checkpoints": 0}}, tmp_path / "run"
    )
    assert after["cells"] == before["cells"]
    assert after["lines"] != before["lines"]


@pytest.mark.slow
@pytest.mark.ci
def test_every_command_works_with_no_term(tmp_path, cli):
    config = sticks(tmp_path, "del features\ndef tables(position):\n    return {'Left': [position[0]]}")
    config.write_text(config.read_text().replace("weights = { fours = 0, Odd = 0 }", "tables.Left.shape = [22]"))
    assert cli("tune", config, *QUICK)[0] == 0
    config.write_text(config.read_text().replace('"auto"', '{ name = "learn", batch = 16 }'))
    for command in (
        ("check", config),
        ("tune", config, "--dry-run"),
        ("tune", config, *QUICK, "--out", "run"),
        ("resume", "run", "--games", 96, "--workers", 1),
        ("rerun", "run", "--workers", 1),
        ("credit", "run", "--game", config, "--workers", 1),
        ("compare", config, "--optimizer", "learn", "--games", 128, "--trials", 1, "--pairs", 4, "--workers", 1),
    ):
        code, _, error = cli(*command)
        assert code == 0, (command, error)
    left = json.loads((tmp_path / "run/weights.json").read_text())["tables"]["Left"]
    assert len(left) == 22
    assert left[0] == 0
    assert any(left)


def test_own_tables_follow_the_built_in_ones_and_take_their_phase(tmp_path):
    (tmp_path / "lead.py").write_text("def tables(view):\n    return {'last_pit': [min(view.pits[view.turn][5], 9)]}")
    tables = {"pits": {}, "last_pit": {"shape": [10], "phases": 2}}
    config = SMALL | {"game": {"name": "kalah", "terms_file": tmp_path / "lead.py"}, "tables": tables}
    game, pits, search = load_config(config).game, {"pits": list(range(12 * 16 * 2))}, SearchSettings()
    position = game.rules.start()
    position = play(position, game.rules.parse_move(position, "2"))  # a seed stored, 5 in the last pit, a new turn
    built_in = Engine(game.rules.evaluation.scaled(pits), search).static_value(position)
    both = game.new_engine(pits | {"last_pit": [0] * 10 + [256, 0] + [0] * 8}, search).static_value(position)
    assert both - built_in == pytest.approx(256 * 47 // 48)

    small = {"games": 32, "search": {"depth": 1}, "verdict": {"pairs": 1, "checkpoints": 0}}
    assert list(tuned(config | small, tmp_path / "run")[1]) == ["pits", "last_pit"]


def test_a_compiled_game_learns_its_table(tmp_path):
    no_mcts = {"verdict": SMALL["verdict"] | {"mcts_pairs": 0}}  # which would be compiled for this game alone
    verdict, tables = tuned(compiled_config(tmp_path) | no_mcts, tmp_path / "run")
    early = np.reshape(tables["cells"], (6, 7, 2))[..., 0]
    assert verdict == "better"
    assert early.sum(axis=0).argmax() == 3


def test_both_loops_play_the_same_exploring_games_with_the_same_values():
    config = load_config("kalah-tables", {"search.depth": 2})
    arena, space = config.tuning_arena, config.space
    players = config.players(np.array([space.start] * 2), space.tables.near_start(np.random.default_rng(1)))
    games = match_schedule(1, Stream.MATCH, 0, opening_seeds(1, Stream.MATCH, 0, 3))
    stepwise = games.copy()
    logs = arena.play(players, games)
    assert [arena.play_live(players, row) for row in stepwise.view(np.recarray)] == logs
    assert stepwise["nodes"].tolist() == games["nodes"].tolist()
    assert any(
        is_random_ply(int(game["seed"]), ply, arena.random_percent) for game in games for ply in range(7, game["plies"])
    )
    replace(arena, exploring=False).play(players, stepwise)
    assert stepwise["fingerprint"].tolist() != games["fingerprint"].tolist()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("{'grid': [(1, 3)]}", "the index (1, 3) for the table 'grid', but it must be a tuple from (0, 0) to (1, 2)"),
        ("{'grid': [4]}", "the index 4 for the table 'grid', but it must be a tuple"),
        ("{'grid': [[0, 0]]}", "the index [0, 0] for the table 'grid'"),
        ("{'row': [-1]}", "the index -1 for the table 'row', but it must be an int from 0 to 4"),
        ("{'row': [0.5]}", "the index 0.5 for the table 'row'"),
        ("{'row': 1}", "1 for the table 'row', but must give a list"),
        ("{'Row': [1]}", "'Row', which is not one of your own [tables]: grid, row"),
        ("[1]", "[1], but must return a dict"),
        ("{'row': [1] * 513}", "513 indexes, but this position may have 512"),
    ],
)
def test_a_bad_answer_of_tables_names_the_line(tmp_path, answer, message):
    extra, tables = f"def tables(position):\n    return {answer}", "tables = {grid.shape = [2, 3], row.shape = [5]}"
    with pytest.raises(InputError, match=re.escape(f"sticks.py, line {LINE_OF_EXTRA}: tables returned {message}")):
        check(load_config(sticks(tmp_path, extra, tables)))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("", "sticks.py must define tables(position)"),
        ("tables = lambda position: {}", "must define phase(position), since a table has phases = 2"),
        ("tables = lambda position: {}\ndef phase(position): return 21", "phase returned 21, but must return a number"),
        ("def tables(position): return 1 / 0\nphase = len", f"line {LINE_OF_EXTRA}, in tables: ZeroDivisionError"),
    ],
)
def test_a_missing_or_failing_function_is_named(tmp_path, extra, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check(load_config(sticks(tmp_path, extra, "tables.row = { shape = [5], phases = 2 }")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("entry = bit", "entry = 42 + bit", r"line \d+: table_entries wrote the entry -?\d+, but 'cells' has 0 to 41"),
        ("return 256", "return 300", "phase returned 300, but must return from 256"),
        ("@implements(rules.phase, Position)", "", r"must define, .*\['phase'\]"),
    ],
)
def test_a_compiled_game_s_tables_are_checked_as_python(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        check(load_config(compiled_config(tmp_path, COMPILED_TABLES.replace(old, new))))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("a = {}", "tables.a.shape is missing"),
        ("a.shape = []", "shape has 0 sizes"),
        ("a.shape = [3, 0]", "tables.a.shape is 0, but must be greater than or equal to 1"),
        ("a = { shape = [3], phases = 3 }", "tables.a.phases is 3"),
        ("a = { shape = [3], mirrors = ['sideways'] }", "unknown mirror 'sideways'"),
        ("a = { shape = [3], mirrors = ['up-down'] }", "'up-down' needs rows and columns"),
        ("a = { shape = [6, 7], mirrors = ['diagonal'] }", "needs as many rows as columns, but the shape is [6, 7]"),
        ("a.shape = [2048, 2048]\nb.shape = [1]", "4,194,305 entries in all, but may have at most 4,194,304"),
        ("odd.shape = [3]", "'odd' is the name of both a table and a weight"),
        ("Noise.shape = [3]", "'Noise' is the name of both a table and a weight"),
    ],
)
def test_a_bad_declaration_is_refused(tmp_path, tables, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_config(sticks(tmp_path, config=f"[tables]\n{tables}"))


@pytest.mark.parametrize(
    ("source", "key", "message"),
    [
        ("kalah", "mine", "A table of your own needs game.terms_file"),
        ("kalah", "pits", "tables.pits.shape cannot be set"),
        (EXAMPLES / "function/config.toml", "mine", "[tables] is for a game that plytune searches"),
    ],
)
def test_a_shape_is_refused_where_no_code_could_use_it(source, key, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_config(source, {f"tables.{key}.shape": [3]})


@pytest.mark.parametrize("kind", ["function", "command", "uci", "squared"])
def test_learn_is_refused_before_any_game(tmp_path, cli, kind):
    config, message = EXAMPLES / kind / "config.toml", f"does not play a game of the kind {kind!r}"
    if kind == "uci":
        config = fake_engine(tmp_path)
    elif kind == "squared":
        config = sticks(tmp_path, "del features\nevaluate = lambda position, w: w['fours'] * w['Odd'] * position[0]")
        message = "learn needs an evaluation that is linear in the weights"
    for words in (["check", *LEARN], ["tune", *LEARN], ["tune", "--dry-run", *LEARN], ["compare", "--optimizer=learn"]):
        code, _, error = cli(*words, config)
        assert code == 2, error
        assert message in error
    assert not (tmp_path / "runs").exists()


def test_a_kernel_that_divides_by_a_weight_is_named(tmp_path):
    rules = (EXAMPLES / "compiled/connect_four.py").read_text()
    (tmp_path / "ratio.py").write_text(rules.replace("weights[0] * (", "1000 // weights[0] * ("))
    changes = {"game.file": tmp_path / "ratio.py", "optimizer": "learn", "weights.centre": {"start": 5, "min": 1}}
    with pytest.raises(InputError, match=r"weight at 0 and 100, and then: ratio.py, line \d+, in evaluate: ZeroDiv"):
        check(load_config(EXAMPLES / "compiled/config.toml", changes))


def test_learn_is_refused_if_a_batch_could_overflow_its_buffer(tmp_path):
    changes = {f"weights.w{number}": 0 for number in range(200)} | {"optimizer": "learn", "games": 200}
    load_config(sticks(tmp_path), changes, to_tune=True)
    with pytest.raises(InputError, match="with 202 terms the learner holds 60,494 positions, but a batch can have 80,"):
        load_config(sticks(tmp_path), changes | {"optimizer.batch": 200}, to_tune=True)


def test_check_warns_of_what_would_stay_at_its_start(tmp_path):
    extra = "del features\nevaluate = lambda position, w: w['Odd'] * position[0] / 7\ntables = lambda _: {'used': [0]}"
    config = sticks(tmp_path, extra, "tables = { used.shape = [1], unused = { shape = [1], frozen = true } }")
    learning = "\n".join(check(load_config(config, {"optimizer": "learn"})).warnings)
    assert re.findall(r"the (\w+ '\w+') .* in none of", learning) == ["weight 'fours'", "table 'unused'"]
