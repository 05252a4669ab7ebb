"""SPSA parameter lists."""

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config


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
    ],
)
def test_a_bad_list_is_refused(loaded, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)
