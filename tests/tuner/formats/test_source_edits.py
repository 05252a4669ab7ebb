"""`export --into`, and the parameter lists that go to and come from other tuners."""

import json
import shutil
from pathlib import Path

import pytest

import plytune
from plytune.engines.core.errors import InputError
from plytune.tuner.formats.parameters import read_parameters
from plytune.tuner.formats.source_edits import edited_source
from plytune.tuner.formats.weights_file import WeightsFile

CONTENT = {"game": "python", "options": {"file": "my.py"}, "weights": {"King Value": 130, "tempo": -2.5}}
CONTENT |= {"layouts": {"rank": {"shape": [2], "phases": 2}}, "tables": {"rank": [1, -2, 3, 4]}}
FILE = WeightsFile.parse(json.dumps(CONTENT))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#define KING_VALUE (100) // was 90", "#define KING_VALUE (130) // was 90"),
        (
            "int king_value = -1, other = 7; float Tempo = 0.5f;",
            "int king_value = 130, other = 7; float Tempo = -2.5f;",
        ),
        ("TUNE_INT(KingValue, 90, 20, 180);", "TUNE_INT(KingValue, 130, 20, 180);"),
        ("double tempo = 1.0, twice = tempo * 2;", "double tempo = -2.5, twice = tempo * 2;"),
        ("const Score rank[2] = {S(0, 0), /* 5 */ S(-9, 0)};", "const Score rank[2] = {S(1, -2), /* 5 */ S(3, 4)};"),
        (
            "const RANK_MG: [i32; 2] = [0, 0i32];\nconst TEMPO: f64 = 1_000.0;",
            "const RANK_MG: [i32; 2] = [1, 3i32];\nconst TEMPO: f64 = -2.5;",
        ),
        ("pub const KING_VALUE: Score = Score(7);", "pub const KING_VALUE: Score = Score(130);"),
        ("std::array<int, 2> rank_late{0, 0};", "std::array<int, 2> rank_late{-2, 4};"),
    ],
)
def test_a_name_in_the_source_gets_its_numbers(before, after):
    def marked(code):
        return f"int tempo = 1;\n// plytune begin\n{code}\n/* PLYTUNE: END */\nint king_value = 2;"

    assert edited_source(marked(before), FILE, is_python=False)[0] == marked(after)


@pytest.mark.parametrize(
    ("names", "before", "after"),
    [
        ("", 'W = {"King Value": 1, "tempo": 0.0}  # 3 // 2', 'W = {"King Value": 130, "tempo": -2.5}  # 3 // 2'),
        ("tempo, king value", "W: tuple[float, int] = (0.0, 0)", "W: tuple[float, int] = (-2.5, 130)"),
        ("king_value..tempo", "W = [0, 0.0]", "W = [130, -2.5]"),
        ("rank early", "A[0] = [9, 9]", "A[0] = [1, 3]"),
    ],
)
def test_in_python_and_with_names_in_the_marker(names, before, after):
    def marked(code):
        return f'"""# plytune end"""\n# plytune begin {names}\n{code}\n# plytune end\n'

    assert edited_source(marked(before), FILE, is_python=True)[0] == marked(after)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int tempo = 1;", 'needs a comment "plytune begin"'),
        ("// plytune begin\nint tempo = 1;", "its markers are: begin"),
        ("// plytune begin\nint rank[3] = {1, 2, 3};\n// plytune end", "line 1: rank has 3 numbers, but there are 4"),
        ("// plytune begin tmepo\n1\n// plytune end", "did you mean 'tempo'"),
        ("// plytune begin\nint tempo = 0x10;\n// plytune end", "0x10 is not a decimal number"),
    ],
)
def test_what_cannot_be_placed_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        edited_source(source, FILE, is_python=False)


def test_nothing_else_of_the_file_changes(cli, caplog):
    source = b"\xef\xbb\xbf// caf\xe9\r\n// plytune begin\r\nint king =\t1;\r\n// plytune end"
    Path("real.c").write_bytes(source)
    Path("real.c").chmod(0o751)
    Path("eval.c").symlink_to("real.c")
    assert cli("export", "start@king=140.4", "--game", "checkers", "--into", "eval.c")[0] == 0
    assert (Path("real.c").read_bytes(), Path("real.c").stat().st_mode & 0o777) == (
        source.replace(b"\t1", b"\t140"),
        0o751,
    )
    assert "1 of the values are rounded" in caplog.text and "are not written: man, " in caplog.text


@pytest.mark.parametrize(
    ("name", "line"), [("spsa", "tempo, int, {}, -{}, {}, {}, 0.002"), ("fishtest", "tempo,{},-{},{},{},0.002")]
)
def test_a_parameter_list_is_written_back(name, line, finished_run, tmp_path):
    run = plytune.load(shutil.copytree(finished_run, tmp_path / "run"))
    text, tempo = plytune.export(run, format=name), run.config["weights"]["tempo"]
    assert line.format(run.weights["tempo"], -tempo["min"], tempo["max"], tempo["step"]) in text.splitlines()
    assert {name: weight["start"] for name, weight in read_parameters(text).items()} == run.weights
    with pytest.raises(InputError, match="export a run folder, or name a config"):
        plytune.export(run.folder / "weights.json", format=name)


def test_the_ranges_of_chess_tuning_tools():
    ranges = {"a": "Real(0, 1, prior='log-uniform')", "b": "(1, 5)", "c": "(1.0, 5)", "d": "Categorical(['x', 'y'])"}
    assert read_parameters(json.dumps({"parameter_ranges": ranges})) == {
        "a": {"min": 0, "max": 1, "integer": False},
        "b": {"min": 1, "max": 5, "integer": True},
        "c": {"min": 1, "max": 5, "integer": False},
        "d": {"choices": ["x", "y"]},
    }
    for bad in ("Integer(open('x'), 2)", "Integer(1)", "(1, 2, 3)", 5):
        with pytest.raises(InputError, match="must be a range"):
            read_parameters(json.dumps({"parameter_ranges": {"a": bad}}))


@pytest.mark.parametrize(
    "config", [{"parameter_ranges": {"": "(1, 5)"}}, {" ": {"value": 2, "min_value": 1, "max_value": 5, "step": 1}}]
)
def test_a_parameter_with_no_name_is_refused(config):
    with pytest.raises(InputError, match="a parameter with no name"):
        read_parameters(json.dumps(config))


@pytest.mark.parametrize(("old", "value", "new"), [("true", 0, "false"), ("False", 1, "True"), ("false", 0, "false")])
def test_a_truth_value_is_replaced_by_one(old, value, new):
    file = WeightsFile.parse(json.dumps({"game": "python", "options": {"file": "my.py"}, "weights": {"prune": value}}))
    source = "// plytune begin\nconst PRUNE: bool = {};\n// plytune end\n"
    assert edited_source(source.format(old), file, is_python=False) == (source.format(new), 1)
    with pytest.raises(InputError, match="neither 0 nor 1"):
        edited_source(source.format(old).replace("PRUNE", "TEMPO"), FILE, is_python=False)
