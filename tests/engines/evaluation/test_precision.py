"""A number's way from a user's file, through the optimizer and the program, to the exports."""

import ast
import json
import random
import re
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.jobs.new_run import plan_run
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.folder import job_metadata

# It moves a knight out and back, which is legal in every game of eight plies from the start.
ENGINE = """
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word == "uci":
        print(open("options").read() + "uciok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "setoption":
        with open("received", "a") as file:
            file.write(line)
    elif word == "position":
        plies = len(line.partition(" moves")[2].split())
    elif word == "go":
        print("bestmove", ["g1f3", "g8f6", "f3g1", "f6g8"][plies % 4], flush=True)
"""
ENGINE_CONFIG = """
games = 8
parameters = "list.txt"
game = { name = "uci", engine = "./engine" }
search.depth = 1
match = { max_plies = 2, opening_plies = 0 }
optimizer = { name = "spsa", twins = 2 }
verdict = { pairs = 1, checkpoints = 0, opening_plies = 0 }
"""
MATCH = """
import random

def play_game(first, second, seed):
    with open(LOG, "a") as file:
        print(*first.values(), file=file)
    lead = sum(first.values()) - sum(second.values()) + random.Random(seed).gauss(0, 1)
    return 1 if lead > 0 else -1, str(lead)
"""
MATCH_CONFIG = """
games = 8
game = { name = "function", file = "match.py" }
optimizer = { name = "spsa", twins = 2 }
verdict = { pairs = 2, checkpoints = 0 }
[weights]
"""


def engine_with(rows):
    """The config of an engine whose options are these rows of a parameter list."""
    kinds = {"int": "spin default {} min {} max {}", "float": "string default {}"}
    options = [f"option name {name} type {kinds[kind].format(*numbers)}\n" for name, kind, *numbers in rows]
    Path("options").write_text("".join(options))
    Path("list.txt").write_text("".join(f"{', '.join(row)}, 0.002\n" for row in rows))
    Path("engine").write_text(f"#!{sys.executable}\n{ENGINE}")
    Path("engine").chmod(0o755)
    Path("config.toml").write_text(ENGINE_CONFIG)
    return "config.toml"


def match_with(weights):
    Path("match.py").write_text(f"LOG = {str(Path('received').absolute())!r}\n{MATCH}")
    Path("config.toml").write_text(MATCH_CONFIG + weights, "utf-8")
    return "config.toml"


def tuned(config):
    """Play a run in the folder `run`, without the checks and the report, which take longer than its games."""
    config, folder = plan_run(config, {}, "run", None)
    folder.create(config, job_metadata(config, {"kind": "run"}, [[]]))
    play_job(folder, workers=1)
    return folder


def random_rows(seed):
    """Whole parameters of up to 32 bits, whose steps have decimals, and real ones of up to nine decimals."""
    rng, rows = random.Random(seed), []
    for number in range(40):
        decimals = rng.choice([0, rng.randint(1, 9)])
        size = min(10 ** rng.randint(1, 15), (2**31 - 1) * 10**decimals)
        low, start, high = (Decimal(n).scaleb(-decimals) for n in sorted(rng.sample(range(-size, size), 3)))
        step = max(round((high - low) / 7, decimals or 2), Decimal(1).scaleb(-decimals))
        rows.append([f"P{number}", "float" if decimals else "int", *(f"{n:f}" for n in (start, low, high, step))])
    return rows


def settings_in(text):
    """Each option and its value, in order. A number with an exponent does not match."""
    found = [re.fullmatch(r"setoption name (.+) value (-?[0-9.]+)", line) for line in text.splitlines()]
    return [(match[1], Decimal(match[2])) for match in found]


def in_every_export(player):
    """The values in each format, read without our own readers."""
    file = load_player(player, load_config("config.toml")).file
    header = re.findall(r"#define ENGINE_(\w+) \((.+)\)", export(file, "c"))
    python = ast.literal_eval(export(file, "python").partition("WEIGHTS = ")[2])
    return [
        json.loads(export(file, "json"), parse_float=Decimal)["weights"],
        {name: Decimal(repr(value)) for name, value in python.items()},
        {name: Decimal(value) for name, value in header},
        dict(settings_in(export(file, "uci"))),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_random_lists_reach_an_engine_and_every_export_intact(seed, cli):
    rows = random_rows(seed)
    assert tuned(engine_with(rows)).state().games_spent == 8
    received = settings_in(Path("received").read_text())
    for name, kind, _, low, high, _ in rows:
        values = [value for option, value in received if option == name]
        assert Decimal(low) <= min(values) < max(values) <= Decimal(high)
        assert kind == "float" or all(value.as_tuple().exponent == 0 for value in values)

    # Every game is drawn, so the result is the start.
    starts = {name: Decimal(start) for name, _, start, *_ in rows}
    assert set(starts.items()) <= set(received)
    for suffix, format_name in (("json", "json"), ("py", "python")):
        assert cli("export", "run", "--format", format_name, "--out", f"back.{suffix}")[0] == 0
    Path("ends.csv").write_text("".join(f"{name},{low}\n" for name, _, _, low, *_ in rows))
    for player in ("start", "run", "back.json", "back.py"):
        assert in_every_export(player) == [starts] * 4
    lows = {name: Decimal(low) for name, _, _, low, *_ in rows}
    assert in_every_export("ends.csv") == [lows] * 4
    restarted, _ = plan_run("config.toml", {}, "again", "ends.csv")
    assert {name: Decimal(repr(value)) for name, value in restarted.start_weights.items()} == lows


def test_a_unit_that_would_give_a_spin_option_fractions_fails_in_check(cli):
    config = engine_with([["Space", "int", "20", "0", "40", "2"]])
    code, _, error = cli("check", config, "--set=weights.Space.unit=0.5")
    assert code == 2, error
    assert "takes whole numbers, not 0.0 to 20.0" in error


def test_a_string_option_starts_at_the_engines_default(cli):
    engine_with([["Base", "float", "0.61803", "0", "1", "0.1"]])
    config = {"game": {"name": "uci", "engine": "./engine"}, "weights": {"Base": {"min": 0.5, "max": 1.5}}}
    assert load_config(config).start_weights == {"Base": 0.61803}


def test_a_command_gets_small_numbers_without_an_exponent(tmp_path):
    game = {"name": "command", "command": ["sh", "-c", "read seed; read line; echo 0 $line"], "folder": tmp_path}
    config = load_config({"game": game, "weights": {"rate": 0.00002}})
    assert config.game.rules.play([config.start_weights, {"rate": 3}], 1) == ([0, 0], "0.00002 3 rate")


def test_a_small_step_is_divided_finely_and_the_report_keeps_the_decimals(cli):
    config = match_with("rate = { start = 0.00025, min = 0.0, max = 0.001, step = 0.0001 }")
    assert load_config(config).space.legal(np.array([0.00012345678])).tolist() == [0.000123]
    assert cli("tune", config, "--out=run", "--workers=1")[0] == 0
    assert "<td>0.00025</td>" in Path("run/report.html").read_text("utf-8")


def test_our_search_warns_of_the_settings_that_it_rounds(caplog):
    config = load_config("checkers", {"weights.king.start": 130.12345, "referee.weights.man": 99.9999})
    assert config.start_weights["king"] == 130.123
    assert caplog.messages == [
        "Weights count in thousandths, which rounds weights.king.start from 130.12345 to 130.123, "
        "referee.weights.man from 99.9999 to 100."
    ]


def test_a_start_from_a_file_survives_a_unit(cli):
    Path("w.csv").write_text("king,130.25")
    Path("config.toml").write_text(
        'game = "checkers"\nweights.king = { start = 1.3, min = 1, max = 2, step = 0.1, unit = 100 }'
    )
    assert plan_run("config.toml", {}, "run", "w.csv")[0].start_weights["king"] == 130.25


def test_names_in_any_script_give_macros_of_their_own(cli):
    config = load_config(match_with('"中心" = 1\n"王" = 2\n"+" = 3\n"Mobilité */" = 4'))
    assert export(config.start, "c").splitlines()[4:8] == [
        "#define MATCH_U4E2D_U5FC3 (1) /* 中心 */",
        "#define MATCH_U738B (2) /* 王 */",
        "#define MATCH_U002B (3) /* + */",
        "#define MATCH_MOBILIT_U00E9 (4) /* Mobilité __ */",
    ]
