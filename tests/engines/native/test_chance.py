"""Rules in C, C++ and Rust with chance, a random set-up, and one to three players."""

import shutil

import numpy as np
import pytest

import plytune
from dice_race import race
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.play.matches import fresh_match

COMPILERS = {"race.c": "cc", "race.cpp": "c++", "race.rs": "rustc"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLYTUNE_COMPILE", "0")  # the rules in Python are the yardstick, as they are written


@pytest.mark.parametrize(("file", "players"), [("race.c", 1), ("race.cpp", 2), ("race.c", 3), ("race.rs", 4)])
def test_each_language_plays_the_games_of_python(tmp_path, file, players):
    if not shutil.which(COMPILERS[file]):
        pytest.skip(f"{COMPILERS[file]} is not installed")
    played = []
    for name in (file, "race.py"):
        config, rng = load_config(race(tmp_path / name, players)), np.random.default_rng(1)
        two = config.players(config.space.near_start(2, rng), config.space.tables.near_start(rng))
        played.append(fresh_match(config.tuning_arena, 1, 0, pairs=40))
        config.tuning_arena.play(two, played[-1])
        assert config.game.chooser.way().is_compiled == (name == file)
    native, python = played
    assert native.tolist() == python.tolist()
    assert len(set(native["fingerprint"])) > 20


@pytest.mark.parametrize(
    ("players", "old", "new", "message"),
    [
        (3, "double plytune_score", "double points", "must define plytune_score"),
        (3, "PLYTUNE_PLAYERS SEATS", "PLYTUNE_PLAYERS (1 + 2)", "defines plytune_score, which a game for two"),
        (9, "", "", "PLYTUNE_PLAYERS is 9, but must be a whole number from 1 to 8"),
        (1, "places) { return 0; }", "places) { return 7; }", "plytune_result returned 7, but must return .* or 0"),
        (1, "{ return at->places[seat]; }", "{ return 1e12; }", "plytune_score returned 1000000000000.0"),
        (2, "0.3 : 0.2", "0.3 : 0.3", "plytune_probability sums to 1.1 over the 3 outcomes"),
        (2, "0.3 : 0.2", "0.3 : -0.2", "plytune_probability returned -0.2 for 4"),
        (2, "= (bits >> 8 * seat) % 3;", "= ({ static int calls; calls++ % 3; });", "set-up in plytune_set_up"),
        (
            3,
            "plytune_cells_for(const Position *at, uint8_t *cells, int seat) {",
            "plytune_cells(const Position *at, uint8_t *cells) { int seat = 0;",
            "plytune_cells takes no seat, .* Define plytune_cells_for in its place",
        ),
        (
            3,
            "int outcome(const int *places) { return 0; }",
            "#define outcome(_) 0\nvoid plytune_cells(const Position *at, uint8_t *cells) {}",
            "both",
        ),
    ],
)
def test_a_mistake_is_named(tmp_path, players, old, new, message):
    with pytest.raises(InputError, match=message):
        plytune.match(
            race(tmp_path / "race.c", players, old, new), "start", "random", pairs=1, workers=1, progress=False
        )


def test_the_config_gives_the_players_where_the_text_does_not(tmp_path):
    config = race(tmp_path / "race.c", 3, "PLYTUNE_PLAYERS SEATS", "PLYTUNE_PLAYERS (1 + 2)")
    rules = load_config(config, {"game.players": 3}).game.rules
    assert rules.parse_position("#5 1 1").seat == 2
