"""What a UCI engine is sent, and how its answers are read. The engine is a script that logs its input."""

from contextlib import closing

import pytest

from own_games import fake_engine
from plytune.engines.chess.uci import UCI
from plytune.engines.driver.check import option_problems
from plytune.engines.driver.engine import engine_options, limits_text, started_engine
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.config.loading import load_config

SCRIPT = """\
#!/bin/sh
while read -r line; do
    echo "$line" >> log
    case "$line" in
        {dies_at}*) echo "no network file" >&2; exit 1;;
        uci) cat options; echo uciok;;
        isready) echo readyok;;
        go*) cat info; echo bestmove e2e4;;
    esac
done
"""
SPIN = "type spin default 5 min 0 max 100"
STYLE = "Style type combo default Solid var Solid var Very Wild"


def scripted(folder, options=(), info="", dies_at="quit"):
    (folder / "options").write_text("".join(f"option name {option}\n" for option in options))
    (folder / "info").write_text(f"{info}\n")
    (engine := folder / "engine").write_text(SCRIPT.format(dies_at=dies_at))
    engine.chmod(0o755)
    return [str(engine)]


def sent(folder, fixed, *games):
    """The options that are set for each game, the fixed ones first."""
    command = scripted(folder, [f"Hash {SPIN}", STYLE, *(f"{name} {SPIN}" for name in "ABC")])
    with closing(started_engine(UCI, command, fixed, 10)) as engine:
        for weights in games:
            engine.new_game(weights)
    log = (folder / "log").read_text().replace("setoption name ", "").replace(" value ", "=")
    return [[line for line in part.splitlines() if "=" in line] for part in log.split("isready")[:-1]]


def test_a_change_sends_every_weight_in_the_engines_order(tmp_path):
    first, second = {"c": 3, "A": 1, "B": 2}, {"c": 3, "A": 9, "B": 2}
    assert sent(tmp_path, {"hash": 4}, first, first, second) == [
        ["Hash=4"],
        ["A=1", "B=2", "C=3"],
        [],
        ["A=9", "B=2", "C=3"],
    ]


@pytest.mark.parametrize(("fixed", "last"), [({}, "C=5"), ({"c": 7}, "C=7")])
def test_the_last_option_is_set_though_it_is_no_weight(fixed, last, tmp_path):
    assert sent(tmp_path, fixed, {"A": 1}, {"A": 2})[1:] == [["A=1", last], ["A=2", last]]


def test_a_player_without_weights_does_not_inherit_those_of_the_last(tmp_path):
    games = sent(tmp_path, {}, {"A": 1, "Style": "Very Wild"}, {}, {})
    assert games[1:] == [["Style=Very Wild", "A=1", "C=5"], ["Style=Solid", "A=5", "C=5"], []]


def test_a_very_short_time_is_still_a_limit():
    assert limits_text(SearchSettings(depth=MAX_DEPTH, time_ms=0.3)) == "movetime 1"


def test_a_choice_is_sent_as_the_engine_spells_it(tmp_path):
    assert sent(tmp_path, {"style": "very wild"}) == [["Style=Very Wild"]]


@pytest.mark.parametrize(
    ("option", "fixed", "problems"),
    [
        (STYLE, {"Style": "very wild"}, []),
        (STYLE, {"Style": "Wild"}, ["the engine's option 'Style' takes one of Solid, Very Wild, not Wild"]),
        ("Level  type\tcombo var 1 var 2 default 1", {"Level": 2}, []),
        (f"Number of Threads {SPIN}", {}, []),
        (f"Threads {SPIN}", {"threads": 2}, ["set Threads = 1 in [game.uci_options], or games vary"]),
        ("UCI_Chess960 type check default false", {"UCI_Chess960": True}, []),
        (
            "UCI_Variant type combo default chess var chess var atomic",
            {"UCI_Variant": "atomic"},
            ["UCI_Variant is atomic, but plytune plays only standard chess and Chess960"],
        ),
    ],
)
def test_fixed_options_are_checked(option, fixed, problems, tmp_path):
    options = engine_options(UCI, scripted(tmp_path, [option]))
    assert [problem.text for problem in option_problems(UCI, options, fixed, {})] == problems


@pytest.mark.parametrize(
    "info",
    [
        "info depth 3 multipv 1 score cp 35 nodes 80\ninfo depth 3 multipv 2 score cp -900 nodes 90",
        "info depth 3 score cp 35 multipv 1\ninfo depth 3 score mate -2 multipv 10 nodes 90",
        "info depth 2 score cp 1\ninfo depth 3 nodes 90 score cp 35\ninfo string depth 40 score cp 7 nodes 1",
        "info depth 2 score cp 35\ninfo depth 3 score cp 900 upperbound\ninfo score mate 4 lowerbound nodes 90",
        "info  depth\t3 score cp  +35 nodes 90\r",
    ],
)
def test_the_score_is_that_of_the_best_line(info, tmp_path):
    with closing(started_engine(UCI, scripted(tmp_path, info=info), {}, 10)) as engine:
        assert engine.search("startpos", SearchSettings(depth=3)) == ("e2e4", 35, 90, 3, None)


@pytest.mark.parametrize(("moves", "plies"), [(3, 5), (-2, -4), (0, 0)])
def test_a_mate_is_counted_in_plies(moves, plies, tmp_path):
    with closing(started_engine(UCI, scripted(tmp_path, info=f"info depth 3 score mate {moves}"), {}, 10)) as engine:
        found = engine.search("startpos", SearchSettings(depth=3))
    assert (found.score, found.mate) == (None, plies)


def test_a_bound_alone_is_no_score(tmp_path):
    with closing(
        started_engine(UCI, scripted(tmp_path, info="info depth 3 score cp 900 upperbound"), {}, 10)
    ) as engine:
        assert engine.search("startpos", SearchSettings(depth=3)).score is None


def test_init_tells_weights_from_what_sets_the_engine_up(tmp_path, cli):
    tuned = ["Development", "SideToMoveBonus", "Split Pawns", "LMRBase", "nmp_max_depth", "Extension (PV nodes)"]
    set_up = ["UCI_Elo", "Move Overhead", "Slow Mover", "MaxPly", "Skill Level", "Search Depth", "NodeTmBase"]
    [engine] = scripted(tmp_path, [f"{name} {SPIN}" for name in (*tuned, *set_up, "Number of Threads")])
    assert cli("init", "uci", "mine", "--engine", engine)[0] == 0
    config = load_config(tmp_path / "mine/config.toml")
    assert list(config.weights) == tuned
    assert config.game.source.uci_options == {"Number of Threads": 1}


def test_init_lists_real_numbers_that_go_as_strings(tmp_path, cli):
    defaults = {"CPuct": "1.745000", "Fpu": "-.5", "Bias": "0.0", "Rate": "2e-05", "Decay": "0.7699999809265137"}
    defaults |= {"Whole": "2", "Tiny": "1e-30", "Huge": "1e30", "SoftTimeScale": "0.6", "Net": "1.nnue", "Log": ""}
    [engine] = scripted(tmp_path, [f"{name} type string default {value}" for name, value in defaults.items()])
    assert cli("init", "uci", "mine", "--engine", engine)[0] == 0
    config = load_config(tmp_path / "mine/config.toml", to_tune=True)
    assert {name: (one.start, one.min, one.max) for name, one in config.weights.items()} == {
        "CPuct": (1.745, 0.8725, 3.49),
        "Fpu": (-0.5, -1, -0.25),
        "Bias": (0, -1, 1),
        "Rate": (2e-5, 1e-5, 4e-5),
        "Decay": (0.769999981, 0.384999991, 1.539999962),
    }
    assert not any(one.is_whole for one in config.weights.values())
    assert config.search.nodes == 5000
    assert "# Whole = { start = 2.0, min = 1.0, max = 4.0 }" in (tmp_path / "mine/config.toml").read_text()


@pytest.mark.parametrize("dies_at", ["uci", "isready", "go"])
@pytest.mark.parametrize("command", ["match start start", "tournament start random", "tournament start random --watch"])
def test_an_engine_that_does_not_start_is_an_error_before_any_game(command, dies_at, tmp_path, cli, caplog):
    config = fake_engine(tmp_path)
    scripted(tmp_path, [f"style */ {SPIN}"], dies_at=dies_at)
    name, *players = command.split()
    code, output, error = cli(name, config, *players, '--set=weights."style */"={start=5,min=0,max=9}', "--workers=1")
    assert code == 2, error
    assert output == "", error
    assert "does not start" in error
    assert "no network file" in error
    assert "forfeited" not in caplog.text
    assert not (tmp_path / "runs").exists()


def test_an_engine_that_no_longer_starts_loses_no_game_of_a_run(tmp_path, cli, caplog):
    config = fake_engine(tmp_path)
    whole = '--set=weights."style */"={start=5,min=0,max=100}'
    assert cli("tune", config, whole, "--workers=1", "--out=run")[0] == 0
    (tmp_path / "starts").unlink()
    (tmp_path / "starts").mkdir()  # which the engine fails to open
    code, _, error = cli("resume", "run", "--games=64", "--workers=1")
    assert code == 2, error
    assert "does not start" in error
    assert "forfeited" not in caplog.text, error
