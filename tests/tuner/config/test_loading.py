import re
import tomllib

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import bundled_configs, change_table, config_text, load_config, parse_changes
from plytune.tuner.config.parsing import parse_config

TYPED = '[game]\nname = "kalah"\nvariant = "empty_capture"\n\n[weights]\nhoard = { start = 6, step = 3 }\n'


@pytest.mark.parametrize("name", bundled_configs())
def test_a_bundled_config_can_be_tuned_and_survives_saving(name):
    config = load_config(name, to_tune=True)
    assert parse_config(tomllib.loads(config_text(config)), config.inputs) == config


def test_a_config_that_names_only_its_game_is_complete():
    config = load_config({"game": {"name": "checkers"}}, to_tune=True)
    assert {name: weight for name, weight in config.start_weights.items() if weight} == {
        "man": 100,
        "king": 130,
        "noise": 4,
    }
    assert (config.optimizer.name, config.search.depth, config.verdict.pairs) == ("ga", 4, 2000)


@pytest.mark.parametrize(
    "saved",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.replace("\n", "\r\n\r\n").encode(),
        TYPED.replace("\n", "\r").encode(),
        TYPED.upper().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "config.toml").write_bytes(saved)
    assert load_config(tmp_path / "config.toml") == load_config(tomllib.loads(TYPED))


def test_single_settings_change_only_themselves():
    assignments = [
        "game.variant=empty_capture",
        "search.quiescence=False",
        "weights.store=90",
        "weights.hoard.step=0.5",
    ]
    config = load_config("kalah", parse_changes(assignments))
    assert (config.game.rules.variant, config.search.quiescence) == ("empty_capture", False)
    assert (config.weights["store"].start, config.weights["store"].frozen) == (90, True)
    assert (config.weights["hoard"].integer, config.weights["tempo"].integer) == (False, True)


def test_the_paths_of_a_change_start_from_the_present_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").touch()
    mine, other = str(tmp_path / "mine"), str(tmp_path / "other")
    given = {"engine": ["python3", "mine", "-q"], "engine_dir": "other", "data": ["mine"], "syzygy": "mine:other"}
    meant = {"engine": ["python3", mine, "-q"], "engine_dir": other, "data": [mine], "syzygy": f"{mine}:{other}"}
    assert change_table({f"game.{key}": value for key, value in given.items()}) == {"game": meant}
    assert change_table({"game.engine": "./mine"}) == {"game": {"engine": mine}}


def test_a_parameter_list_has_a_limit(tmp_path):
    (tmp_path / "list.txt").write_text("king,130,100,200,5,0.002" + "\n" * 2**20)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        load_config("checkers", {"parameters": tmp_path / "list.txt"})


def test_a_frozen_weight_may_lie_outside_the_games_range():
    assert load_config("checkers", {"weights.man": 1}).start_weights["man"] == 1


def test_a_unit_scales_what_the_engine_sees():
    assert load_config("checkers", {"weights.noise.unit": 0.05}).start_weights["noise"] == 0.2


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("gmaes=5", "unknown key 'gmaes'; did you mean 'games'?"),
        ("search.dept=5", "'dept'; did you mean 'depth'?"),
        ("weights.kign.start=5", "unknown checkers weight 'kign'; did you mean 'king'?"),
        ("weights.king.strat=5", "'strat'; did you mean 'start'?"),
        ("referee.weights.kign=5", "referee.weights: unknown checkers weight 'kign'"),
        ("game.name=chekers", "did you mean 'checkers'?"),
        ("game.pits=4", "unknown checkers option 'pits'"),
        ("optimizer.name=gaa", "did you mean 'ga'?"),
        ("weights.king.start=999", "weights.king: start 999 is outside its range, from min 80 to max 300"),
        ("weights.king.min=400", "min 400 is above max 300"),
        ("weights.king.step=0", "weights.king.step is 0, but must be greater than 0"),
        ("weights.king.step=0.0009", "weights.king: step gives 0.0009, but weights count in thousandths"),
        ("weights.king.start=nan", "weights.king.start is NaN, but must be a finite number"),
        ("weights.king.max=1e9", "must be from -100,000 to 100,000"),
        ("optimizer.elites=17", "elites (17) and newcomers (1) are more than the population of 16 sets"),
        ("optimizer.games_per_pairing=3", "must be 1 or an even number"),
        ("optimizer.population=100000", "less than or equal to 1000"),
        ("games=239", "games is 239, but one generation takes 240"),
        ("search.depth=true", "search.depth is true, but must be of type integer"),
        ("search.depth=2.5", "search.depth is 2.5"),
        ("search.depth=0", "search.depth is 0, but must be from 1 to 64"),
        ("search.time_ms=10", "impossible to repeat"),
        ("search=4", "search is 4, but must be a table"),
        ("match.max_plies=8", "must be more than the opening's 8 plies"),
        ('referee.judges=["repetition"]', 'must include "cap"'),
        ("seed=-1", "seed is -1"),
        ("seed", "must be KEY=VALUE"),
        ("a." * 20 + "a=1", "nests deeper"),
    ],
)
def test_a_mistake_is_named(assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_config("checkers", parse_changes([assignment]), to_tune=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the game is not named"),
        (b"[game]\nname = checkers\n", "not valid TOML.*line 2"),
        (b"\n# caf\xe9\n", "line 2: this is not UTF-8"),
        (b'game = "kalah"\nseed = 1\nSeed = 2', "seed is given twice"),
        (b"x = " + b"[" * 5000 + b"]" * 5000, "nests deeper"),
        (b"#" * (33 << 20), "larger than the limit"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        load_config(tmp_path / "mine.toml")


def test_a_key_without_its_section_is_placed():
    with pytest.raises(InputError, match=r"did you mean search\.depth or verdict\.depth"):
        load_config("kalah", {"depth": 2})


@pytest.mark.parametrize(("tuning", "measuring"), [(3, 3), (0, 7)])
def test_measuring_takes_the_openings_of_tuning_if_there_are_any(tuning, measuring):
    assert load_config("kalah", {"match.opening_plies": tuning}).verdict.opening_plies == measuring
