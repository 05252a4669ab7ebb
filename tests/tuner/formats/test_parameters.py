"""The parameter lists that come from other tuners, and go back to them."""

import json
import shutil

import pytest

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.parameters import read_parameters


@pytest.fixture
def loaded(tmp_path):
    def load(text, **changes):
        (tmp_path / "list.txt").write_text(text)
        (tmp_path / "match.py").write_text("")
        game = {"name": "function", "file": tmp_path / "match.py"}
        return load_config({"game": game, "optimizer": "spsa", "parameters": tmp_path / "list.txt"} | changes)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "KnightValue,300,200,400,10,0.002\nMargin,50,0,100,2.5,0.0040\n",
        "KnightValue, int, 300.0, 200.0, 400.0, 10.0, 0.002\nMargin, int, 50.2, 0.0, 100.0, 2.5, 0.004\n",
        "\ufeffsep=;\r\nMy tune\r\nname;start;min;max;c_end;r_end\r\n\r\n"
        "KnightValue;300;200;400;10;0,002\r\nMargin;50;0;100;2,5;0,004\r\n",
    ],
    ids=["Fishtest", "OpenBench", "a spreadsheet"],
)
def test_a_list_gives_the_weights_and_their_rates(loaded, text):
    config = loaded(text)
    weights = {name: (one.start, one.min, one.max, one.step, one.integer) for name, one in config.weights.items()}
    assert weights == {"KnightValue": (300, 200, 400, 10, True), "Margin": (50, 0, 100, 2.5, True)}
    assert config.optimizer.r_ends == {"KnightValue": 0.002, "Margin": 0.004}


def test_the_configs_own_weights_come_first(loaded):
    weight = loaded("Scale, float, 1.5, 1, 2, 0.1, 0.002", weights={"scale": {"max": 3}}).weights["Scale"]
    assert (weight.start, weight.max, weight.integer) == (1.5, 3, False)


@pytest.mark.parametrize(
    ("row", "numbers", "note"),
    [
        ("a,0.85,0.35,1.25,0.04,0.002", (0.85, 0.35, 1.25, 0.04, False), ""),
        ("a,float,0.61803,0,1,0.00025,0.002", (0.61803, 0, 1, 0.00025, False), ""),
        ("[Tune]\na,4,0,9,1,0.002", (4, 0, 9, 1, True), ""),
        ("a,500000,0,2147483647,2.5,0.002", (500_000, 0, 2**31 - 1, 2.5, True), ""),
        ("a,41.7,0,90,4.5,0.002", (42, 0, 90, 4.5, True), "its start 41.7 becomes 42. For real values"),
        ("a,int,2.4,2.2,9.5,1,0.002", (3, 3, 9, 1, True), "min 2.2 becomes 3 and its max 9.5 becomes 9"),
        ("a,4,0,9,1,0.002\nA,4.0,0,9,1,0.002", (4, 0, 9, 1, True), "Line 2 gives 'A' again"),
        ("Knight,300\na,4,0,9,1,0.002", (4, 0, 9, 1, True), "Line 1 is taken for a title, and skipped: 'Knight 300'"),
    ],
)
def test_a_row_is_kept_as_it_is_or_gets_a_note(loaded, row, numbers, note, caplog):
    (one,) = loaded(row).weights.values()
    assert (one.start, one.min, one.max, one.step, one.integer) == numbers
    assert note in caplog.text
    assert bool(caplog.text) == bool(note)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,0,2,1", "line 1"),
        ("a,1,0,2,1,1\nTotal,1,0,2,1,1", "spreadsheet's sum"),
        ('a,"3,000",0,9000,1,0.002', "may be in thousands"),
        ("a,1,0,2,1,nan", "line 1"),
        ("a,1,0,2,1,1\nA,2,0,2,1,1", "line 2: 'A' is given twice"),
        ("a,1,0,2,1,1\na,1,0,2,1,2", "given twice"),
        ("a 1 0 2 1 1\nb,1,0,2,1,1", "line 1.*same delimiter"),
        ("a;1;0;2;1;1\nb,1,0,2,1,1\nc,1,0,2,1,1", "line 1.*same delimiter"),
        ("a,1,0,2,1,1\n,1,0,2,1,1", "line 2: '1 0 2 1 1' has no name"),
        (",1,0,2,1,1\na,1,0,2,1,1", "line 1: '1 0 2 1 1' has no name"),
        ("a,1,0,4e9,1,1", "must be from -3,000,000,000 to 3,000,000,000"),
        ("a,float,1,0,2,1e-10,1", "step gives 1e-10, but weights count in billionths"),
        ("", "no param"),
        ("Name,Start,Min,Max,R_end,C_end\na,50,0,100,0.002,5", "line 1: the columns must be in the order"),
        ('// mine\n{"a": {"value": 2, "min_value": 1, "max_value": 5, "step": 1}}', "not valid JSON.*line 1"),
    ],
)
def test_a_bad_list_is_refused(loaded, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)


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


@pytest.mark.parametrize(
    ("numbers", "is_whole"),
    [
        ((300.0, 200.0, 400.0, 10.0), True),
        ((3, 1, 5, 0.5), True),
        ((1.0, 0.0, 2.0, 0.1), False),
        ((10, 0.5, 40, 2), False),
    ],
)
def test_a_point_alone_does_not_make_a_parameter_of_weather_factory_real(loaded, numbers, is_whole):
    given = dict(zip(["value", "min_value", "max_value", "step"], numbers, strict=True))
    weight = loaded(json.dumps({"a": given})).weights["a"]
    assert (weight.start, weight.min, weight.max, weight.step, weight.integer) == (*numbers, is_whole)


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


@pytest.fixture
def exported(tmp_path):
    def export(text, format_name, player="start"):
        (tmp_path / "list.txt").write_text(text)
        (tmp_path / "match.py").write_text("")
        config = 'parameters = "list.txt"\noptimizer = "spsa"\ngame = { name = "function", file = "match.py" }'
        (tmp_path / "config.toml").write_text(config)
        return plytune.export(player, game=tmp_path / "config.toml", format=format_name)

    return export


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spsa", "K, int, 50, 0, 100, 5, 0.002\nR, float, 0.5, 0, 1, 0.00005, 0.0004"),  # with no empty line after it
        ("fishtest", "K,50,0,100,5,0.002\nKing Safety,-3,-9,2147483647,0.25,0.0004\n"),
    ],
)
def test_a_list_goes_back_as_it_came(name, text, exported, caplog):
    assert exported(text, name) == text
    assert caplog.text == ""


def test_the_command_adds_no_line_end_to_a_list_for_openbench(exported, cli):
    text = exported("K, int, 50, 0, 100, 5, 0.002", "spsa")
    assert cli("export", "start", "--game", "config.toml", "--format", "spsa")[1] == text


@pytest.mark.parametrize(
    ("name", "warning"), [("fishtest", "will round these: R."), ("spsa", "rename these in the engine first: My K")]
)
def test_what_the_other_tuner_would_get_wrong_has_a_warning(name, warning, exported, caplog):
    exported("My K, int, 50, 0, 100, 5, 0.002\nR, float, 0.5, 0, 1, 0.05, 0.002", name)
    assert warning in caplog.text


def test_a_range_is_widened_to_hold_the_value(exported, caplog):
    assert exported("K,50,0,100,5,0.002", "fishtest", "start@K=120") == "K,120,0,120,5,0.002\n"
    assert "The range of K is widened" in caplog.text


@pytest.mark.parametrize("optimizer", ["auto", {"name": "spsa", "r_end": 0.01}])
def test_rates_that_are_not_kept_get_a_note(optimizer, loaded, caplog):
    loaded("K,50,0,100,5,0.004", optimizer=optimizer)
    assert "r_end in" in caplog.text


def test_an_export_gives_a_note_once(exported, caplog):
    exported("K,50.2,0,100,5,0.002", "spsa")
    assert caplog.text.count("becomes 50") == 1


@pytest.mark.parametrize(
    ("given", "note"),
    [
        ("Real(0.001, 10.0, prior='log-uniform')", "prior='log-uniform' of 'R' is not used. Its steps are equal"),
        ("(0.001, 10.0, 'log-uniform')", "'log-uniform' of 'R' is not used"),
        ([0.001, 10.0, "log-uniform"], "'log-uniform' of 'R' is not used"),
        ("Categorical(['x', 'y'], prior=[0.9, 0.1])", "prior=[0.9, 0.1] of 'R' is not used"),
        ("Categorical(['x', 'y'], [0.9, 0.1])", "[0.9, 0.1] of 'R' is not used"),
        ("Real(low=0, high=1, prior='uniform')", ""),
        ({"value": 2, "min_value": 1, "max_value": 5, "step": 1, "rate": 3}, "rate of 'R' is not used"),
    ],
)
def test_what_is_not_used_of_another_tuners_config_gets_a_note(given, note, caplog):
    read_parameters(json.dumps({"R": given} if isinstance(given, dict) else {"parameter_ranges": {"R": given}}))
    assert note in caplog.text
    assert bool(caplog.text) == bool(note)
