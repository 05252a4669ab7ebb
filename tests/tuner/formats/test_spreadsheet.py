"""Weights that come as a flat JSON object or a table."""

import pytest

from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player


@pytest.mark.parametrize(
    "text",
    [
        '{"man": 1000, "King": -2.5}',
        '{"game": "checkers", "man": 1000, "king": -2.5}',
        '{"weights": {"man": 1e3, "king": -2.5}}',
        "man,1000\nking,-2.5",
        'My weights\n\n"Name","Value"\n"MAN","1000"\n,\n king , -2.50 ,\n',
        "sep=;\n;name;value;note\n;man;1000;\n;king;-2,5;a note, with a comma\n",
        'man,1E+03\nking,"\N{MINUS SIGN}2,5"',
        "value\tname\n1000\tman\n-2.5\tking",
        ",name,value\n0,man,1000.0\n1,king,-2.5",
        "# from an engine\nman = +1000\nking = -2.5",
        "man    1000\nking   -2.5",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_one_set_of_weights_in_many_hands(tmp_path, text, encoding):
    (tmp_path / "w.csv").write_text(text, encoding=encoding, newline="\r\n")
    player = load_player(str(tmp_path / "w.csv"), None)
    assert player.file.game == make_game("checkers")
    assert player.file.with_tables == make_game("checkers").evaluation.start_weights() | {"man": 1000, "king": -2.5}


@pytest.mark.parametrize(
    ("text", "king"), [("king,1.234", 1.234), ("man;0,5\nking;1,234", 1.234), ("king;0,234", 0.234)]
)
def test_three_decimals_are_read_where_the_file_shows_its_custom(text, king):
    assert WeightsFile.parse(text).weights["king"] == king


def test_a_repeated_row_and_a_rounded_weight_get_one_note_each(tmp_path, caplog):
    (path := tmp_path / "w.csv").write_text("king,130.12345\nman,100\nman,100")
    assert load_player(str(path), load_config("checkers")).file.weights["king"] == 130.123
    assert caplog.text.count("Line 3 gives 'man' again") == 1
    assert caplog.text.count(f"which rounds king in {path} from 130.12345 to 130.123.") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('king,"1,234"', "line 1: 'king' is 1,234, which may be in thousands"),
        ("king;1.234", "may be in thousands"),
        ("man\t0,5\nking\t1.234", "line 2.*may be in thousands"),
        ("king;1.234,5", "may be in thousands"),
        ("man,100\nking,1,5", "line 2: 'king' must have one number, but has 1 and 5"),
        ("man,100\nking,", "line 2: 'king' must have one number, but has none"),
        ("man,1OO\nking,130", "line 1: 'man' must have one number"),
        ("man,100\nMan,90", "given twice"),
        ("man 100\nking,130\ncentre,5", "line 1: 'man 100' must have one number"),
        ("man,100\n,130", "line 2: '130' has no name"),
        ('WEIGHTS = {"man": 100, "king": 1, "King": 2}', "'king' is given twice"),
        ("man,0.1\nking,0.0013", "weight 'king' gives 0.0013, but weights count in thousandths"),
        ("man,100\nkng,130", "did you mean 'king'"),
        ("man,1e999", "must be from"),
        ("man,king\n100,130", "a name and a number in each row"),
        ("", "a name and a number in each row"),
        ("{}", "no weights"),
        ('// mine\n{\n"man": 100,\n"king": 130\n}', "not valid JSON.*line 1"),
        ('```json\n{\n"man": 100,\n"king": 130\n}\n```', "not valid JSON.*line 1"),
        ("noise,1", "Say which, with --game"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        WeightsFile.parse(text)
