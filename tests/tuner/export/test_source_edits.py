"""`export --into`."""

import json
import shutil
from pathlib import Path

import pytest

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.source_edits import edited_source, write_into
from plytune.tuner.formats.weights_file import WeightsFile
from support import ROOT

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

    assert edited_source(marked(before), "c", FILE, {})[0] == marked(after)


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

    assert edited_source(marked(before), "python", FILE, {})[0] == marked(after)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int tempo = 1;", 'needs a comment "plytune begin"'),
        ("// plytune begin\nint tempo = 1;", "its markers are: begin"),
        (
            "// plytune begin\nint rank[3] = {1, 2, 3};\n// plytune end",
            "line 2: rank: it has 3 numbers, but rank has 4",
        ),
        ("// plytune begin tmepo\n1\n// plytune end", "did you mean 'tempo'"),
        ("// plytune begin\nint tempo = 0x10;\n// plytune end", "0x10 is not a decimal number"),
    ],
)
def test_what_cannot_be_placed_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        edited_source(source, "c", FILE, {})


def test_nothing_else_of_the_file_changes(cli, caplog):
    source = b"\xef\xbb\xbf// caf\xe9\r\n// plytune begin\r\nint king =\t1;\r\n// plytune end"
    Path("real.c").write_bytes(source)
    Path("real.c").chmod(0o751)
    Path("eval.c").symlink_to("real.c")
    assert cli("export", "start@king=140.4", "--game", "checkers", "--into", "eval.c")[1] == (
        "eval.c:3: king: 1 -> 140 (rounded from 140.4)\n"
        "Wrote 1 number into eval.c, and 1 changed. The old file is eval.c.1.bak.\n"
    )
    assert Path("eval.c.1.bak").read_bytes() == source
    assert Path("real.c").read_bytes() == source.replace(b"\t1", b"\t140")
    assert Path("real.c").stat().st_mode & 0o777 == 0o751
    assert "are not written" not in caplog.text  # the others have their start values


def test_a_changed_weight_that_the_source_does_not_name_is_reported(cli, caplog):
    Path("eval.c").write_text("// plytune begin\nint king = 1;\n// plytune end")
    assert cli("export", "start@king=140,centre=3", "--game", "checkers", "--into", "eval.c")[0] == 0
    assert "are not written: centre" in caplog.text


def written(code, weights, starts=None, language="c", **content):
    """The code after an export into it. Its first line is line 2 of the file."""
    file = WeightsFile.parse(json.dumps({"game": "python", "options": {"file": "my.py"}, "weights": weights} | content))
    comment = "#" if language == "python" else "//"
    begin, end = f"{comment} plytune begin\n", f"\n{comment} plytune end"
    return edited_source(begin + code + end, language, file, starts or {})[0].removeprefix(begin).removesuffix(end)


KING = {"man": 100, "king": 150, "centre": 7, "edge": -3}


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "king, centre, edge = 130, 0, 0", "king, centre, edge = 150, 7, -3"),
        ("c", "constexpr int KING = 1'300;", "constexpr int KING = 150;"),
        ("python", "VALUES = {chess.KING: 3}", "VALUES = {chess.KING: 150}"),
        ("c", "int edge = - 5;", "int edge = -3;"),
        ("c", "enum { KING = 130 };", "enum { KING = 150 };"),
        ("c", 'Param King("King", 0, 400, 130);', 'Param King("King", 0, 400, 150);'),
        ("c", "TUNE(king, 130, 130, 400)\nTUNE(centre, 2, 0, 9)", "TUNE(king, 150, 130, 400)\nTUNE(centre, 7, 0, 9)"),
        (
            "c",
            "#define ALL(X) \\\n X(king, int16_t, 80, 20, 200, 8)",
            "#define ALL(X) \\\n X(king, int16_t, 150, 20, 200, 8)",
        ),
        ("c", "#define ALL(X) X(int, king, 80, 20, 200, 8)", "#define ALL(X) X(int, king, 150, 20, 200, 8)"),
        ("c", "TUNE(unsigned int, king, 80, 20, 200)", "TUNE(unsigned int, king, 150, 20, 200)"),
        ("c", "TUNE(std::int32_t, king, 80, 20, 200)", "TUNE(std::int32_t, king, 150, 20, 200)"),
        ("c", "TUNE(king, std::int32_t, 80, 20, 200)", "TUNE(king, std::int32_t, 150, 20, 200)"),
        ("c", "TUNE(king, unsigned char, 80, 20, 200)", "TUNE(king, unsigned char, 150, 20, 200)"),
        ("rust", "params! { king: i32 = 80, 20, 200, 8; }", "params! { king: i32 = 150, 20, 200, 8; }"),
        ("rust", "params! { (king, i32, 80, 20, 200), }", "params! { (king, i32, 150, 20, 200), }"),
        ("python", "king = P(min=0, default=9, max=200)", "king = P(min=0, default=150, max=200)"),
    ],
)
def test_only_the_value_is_replaced(language, before, after):
    assert written(before, KING, {"king": 130}, language) == after


@pytest.mark.parametrize(
    ("language", "code", "message"),
    [
        ("python", 'W = {"king": 130}\nLIMITS = {"king": (80, 300)}', 'line 3: "king": it has 2 numbers'),
        ("c", "int king = 130;\nenum Term { MAN = 0, CENTRE = 1 };", 'line 3: MAN: the word "enum"'),
        ("c", "const int MAN = 0, KING = 1, EDGE = 2;", "line 2: MAN: it seems to be an index"),
        ("c", "int man = 9;\nint bonus(int king) { return max(king, 0); }", "line 3: king is named, but"),
        ("c", 'Param King("King", 0, 400, 138);', 'line 2: "King": 138 may be its value'),
        ("c", "int king = 2 * 65;", "line 2: king: its value is an expression"),
        ("c", "int king = S(25, 90);", "line 2: king: it has 2 numbers"),
        ("c", "int king = 130;\nint KING = 130;", "line 3: king has numbers here and on line 2"),
        ("c", "for (int king = 0; king < 2; ++king) {}", "line 2: king: it is changed here by code"),
        ("c", "int *king = 0;", "line 2: king: "),
        ("c", "int king = -130;", "another sign or unit"),
        ("c", "double king = 1.3;", "another sign or unit"),
        ("c", "int king = 0130;", "0130 is not a decimal number"),
        ("c", "int8_t king = 13;", "150 does not fit its type, which holds -128 to 127"),
        ("rust", "const EDGE: u32 = 1;", "-3 does not fit its type"),
        ("c", "TUNE(king, 130, 100, 140)", "its new value 150 lies outside its range, 100 to 140"),
        ("c", "int w[] = {1, 2, 3, 4};", "line 1: no number in the marked part has a weight's name"),
        ("c", "int king = " + "(" * 99, "nested more than"),
    ],
)
def test_an_uncertain_number_is_refused_with_its_line(language, code, message):
    with pytest.raises(InputError, match=message):
        written(code, KING, {"man": 100, "king": 130}, language)


def test_start_values_show_the_order_of_numbers_without_names():
    assert written("int w[] = {1, 2, 3, 4};", KING, dict(zip(KING, range(1, 5), strict=True))) == (
        "int w[] = {100, 150, 7, -3};"
    )


def test_a_marker_cannot_contradict_the_names_in_the_source():
    source = "// plytune begin tempo, king value\ndouble king_value = 1, tempo = 2;\n// plytune end"
    with pytest.raises(InputError, match="line 2: the marker's order puts tempo where the source has king_value"):
        edited_source(source, "c", FILE, {})


def test_early_and_late_weights_fill_their_pairs():
    weights = {"Doubled_early": -10, "Outpost_early": 50, "Doubled_late": -40, "Outpost_late": 5}
    assert written("int Doubled = S(0, 0), Outpost = S(0, 0);", weights) == (
        "int Doubled = S(-10, -40), Outpost = S(50, 5);"
    )


def test_a_table_of_another_shape_is_refused():
    table = {"layouts": {"file": {"shape": [2, 3], "phases": 1}}, "tables": {"file": [1, 2, 3, 4, 5, 6]}}
    with pytest.raises(InputError, match="it is 3 by 2, but file is 2 by 3"):
        written("int file[3][2] = {{0, 0}, {0, 0}, {0, 0}};", {"a": 1}, **table)


def test_decimals_are_kept_where_they_can_be_and_never_lost_where_they_matter():
    assert written("double a = 1;", {"a": 0.4}) == "double a = 0.4;"
    assert written("a = 1", {"a": 0.4}, language="python") == "a = 0.4"
    assert written("int a = 1, b = 1;", {"a": 0.4, "b": 300}) == "int a = 0, b = 300;"
    with pytest.raises(InputError, match=r"line 2: a: 0\.4 would become 0"):
        written("#define A 1", {"a": 0.4})


def test_a_choice_is_written_as_its_value_and_not_as_its_place_in_the_list():
    options = {"engine": ["./mine"], "choices": {"Hash": ["16", "64"], "Style": ["Solid", "Risky"]}}
    weights = {"Hash": 1, "Style": 1}
    assert written("int Hash = 16;", weights, game="uci", options=options) == "int Hash = 64;"
    with pytest.raises(InputError, match="the choice 'Risky', which is no number"):
        written("int Style = 0;", weights, game="uci", options=options)


def test_each_export_keeps_its_own_copy_and_a_run_gives_the_start_values(finished_run, tmp_path):
    run, path = plytune.load(shutil.copytree(finished_run, tmp_path / "run")), tmp_path / "params.h"
    start = run.config["weights"]["tempo"]["start"]
    path.write_text(original := f'// plytune begin\nParam tempo("tempo", -999, 999, {start});\n// plytune end\n')
    for tempo in (21, 22):
        assert f"-> {tempo}\n" in plytune.export(f"{run.folder}@tempo={tempo}", into=path)
    assert "already has these weights" in plytune.export(f"{run.folder}@tempo=22", into=path)
    assert {file.name: file.read_text() for file in tmp_path.glob("params.h*")} == {
        "params.h.1.bak": original,
        "params.h.2.bak": original.replace(f" {start})", " 21)"),
        "params.h": original.replace(f" {start})", " 22)"),
    }


def test_a_value_that_reached_the_end_of_its_range_is_written_again(tmp_path):
    path, source = tmp_path / "params.h", "// plytune begin\nTUNE(king, {}, 80, 300)\n// plytune end\n"
    path.write_text(source.format(130))
    for king in (80, 95):
        plytune.export(f"start@king={king}", game="checkers", into=path)
        assert path.read_text() == source.format(king)


def test_markers_within_a_line_settle_any_doubt():
    source = "enum {{ TEMPO = 0, KING = /* plytune begin king value */ {} /* plytune end */ }};"
    assert edited_source(source.format(1), "c", FILE, {})[0] == source.format(130)


def test_the_chess_example_is_written_again_and_again(tmp_path):
    path = Path(shutil.copy(ROOT / "examples/chess/tables.c", tmp_path))
    config = load_config(ROOT / "examples/chess/config.toml", {})
    for offset in (1, -700):
        tables = {table.name: list(range(offset, offset + 128)) for table in config.game.evaluation.tables}
        weights = {name: start + offset for name, start in config.start_weights.items()}
        report = write_into(path, WeightsFile(config.game, weights, tables=tables), config.start.with_tables)
        assert "Wrote 775 numbers" in report
        assert f"KNIGHT = {300 + offset}," in path.read_text()
        assert f"king_squares_late[64] = {{\n    {offset + 1}, {offset + 3}," in path.read_text()


@pytest.mark.parametrize(("old", "value", "new"), [("true", 0, "false"), ("False", 1, "True"), ("false", 0, "false")])
def test_a_truth_value_is_replaced_by_one(old, value, new):
    file = WeightsFile.parse(json.dumps({"game": "python", "options": {"file": "my.py"}, "weights": {"prune": value}}))
    source = "// plytune begin\nconst PRUNE: bool = {};\n// plytune end\n"
    assert edited_source(source.format(old), "rust", file, {})[0] == source.format(new)
    with pytest.raises(InputError, match="neither 0 nor 1"):
        edited_source(source.format(old).replace("PRUNE", "TEMPO"), "rust", FILE, {})


def test_only_the_values_of_a_typed_macro_list_change():
    weights = {"futility_step": 93, "null_depth": 4}
    file = WeightsFile.parse(json.dumps({"game": "data", "weights": weights}))
    source = (
        "// plytune begin\n#define SEARCH_PARAMS(X) \\\n"
        "    X(futility_step, int16_t, {}, 20, 200, 8) \\\n    X(null_depth, uint8_t, {}, 1, 6, 1)\n// plytune end\n"
    )
    assert edited_source(source.format(80, 3), "c", file, {})[0] == source.format(93, 4)
