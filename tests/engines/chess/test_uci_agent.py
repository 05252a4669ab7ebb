"""The limits that a UCI engine is given and held to, and how its games end."""

import json
from pathlib import Path

import chess
import pytest

from mock_engine import mock_engine, told
from own_games import debian_engine
from plytune.engines.chess.syzygy import syzygy_result
from plytune.tuner.config.loading import load_config

ONE_MOVE_EACH = "--set=match.max_plies=8"


@pytest.fixture
def match(cli):
    def play(*words):
        code, output, error = cli("match", "chess", *words, "--pairs=1", "--workers=1", "--json")
        assert code == 0, error
        return json.loads(output)

    return play


def test_the_default_limit_is_on_nodes_and_a_players_depth_replaces_it(match):
    match(mock_engine("plain"), mock_engine("deep") + "@12", ONE_MOVE_EACH)
    assert told("plain", "go") == {"go nodes 5000"}
    assert told("deep", "go") == {"go depth 12"}


@pytest.mark.parametrize(("name", "reason"), [("glaurung", "may give no move"), ("toga2", "ignores")])
def test_init_gives_a_time_to_an_engine_that_cannot_play_by_nodes(name, reason, cli):
    assert cli("init", "uci", name, "--engine", debian_engine(name))[0] == 0
    search = load_config(f"{name}/config.toml").search
    assert (search.depth, search.nodes, search.time_ms) == (64, 0, 20)
    assert reason in Path(name, "config.toml").read_text()


def test_init_gives_any_other_engine_nodes(cli):
    mock_engine("one")
    assert cli("init", "uci", "mine", "--engine", "./one")[0] == 0
    search = load_config("mine/config.toml").search
    assert (search.depth, search.nodes, search.time_ms) == (64, 5000, 0)


def test_a_configs_own_engine_has_one_thread(cli):
    mock_engine("one")
    Path("config.toml").write_text('game = { name = "uci", engine = "./one" }\nweights.Style = {}')
    assert cli("match", "config.toml", "start", "random", ONE_MOVE_EACH, "--pairs=1", "--workers=1")[0] == 0
    assert told("one", "setoption name Threads") == {"setoption name Threads value 1"}


@pytest.mark.parametrize("limit", ["time_ms=10", "time_ms=10,clock=60"])
def test_an_engine_that_oversteps_its_time_for_a_move_loses(limit, match):
    engine = mock_engine("one")
    found = match(f"{engine}@Sleep=400,{limit}", engine, ONE_MOVE_EACH)
    assert found["time_losses"] == [2, 0]


@pytest.mark.parametrize(("option", "forfeits"), [("Talk=800", 0), ("Sleep=800", 2)])
def test_only_a_silent_engine_has_hung(option, forfeits, match):
    engine = mock_engine("one")
    found = match(f"{engine}@{option}", engine, ONE_MOVE_EACH, "--set=game.hang_seconds=0.5")
    assert found["forfeits"] == [forfeits, 0]


def test_an_engine_that_prints_for_ever_has_hung_too(match, monkeypatch, caplog):
    monkeypatch.setattr("plytune.engines.driver.engine.LONGEST_THOUGHT", 2)
    engine = mock_engine("one")
    found = match(f"{engine}@Talk=100000", engine, ONE_MOVE_EACH, "--set=game.hang_seconds=0.4")
    assert found["forfeits"] == [2, 0]
    assert "gave no answer in 800 ms" in caplog.text


def test_a_game_at_the_move_cap_is_drawn_whatever_the_material(match):
    Path("book.epd").write_text("7k/7p/8/8/8/8/8/RRB1K3 w - - 0 60\n6k1/7p/8/8/8/8/8/RRB1K3 w - - 0 60")
    engine = mock_engine("one")
    words = engine, engine, "--set=match.book=book.epd", "--set=match.max_plies=2"
    assert match(*words)["outcomes"]["tie"] == 2
    assert match(*words, "--set=referee.margin=150")["outcomes"]["referee"] == 2


def test_syzygy_tables_end_a_game_before_its_first_move(match):
    """The table is in Syzygy's format, with one value for each side to move: a draw."""
    Path("tables").mkdir()
    Path("tables/KNNvK.rtbw").write_bytes(bytes.fromhex("71e8235d 01 00 662222ee 8002 8002").ljust(80, b"\0"))
    assert syzygy_result((str(Path("tables").resolve()),), chess.Board("8/8/8/4k3/8/8/8/KNN5 w - - 17 60")) == 0
    Path("book.epd").write_text("8/8/8/4k3/8/8/8/KNN5 w - - 0 60\n8/8/8/3k4/8/8/8/KNN5 w - - 0 60")
    engine = mock_engine("one")
    found = match(engine, engine, "--set=match.book=book.epd", "--set=game.syzygy=tables")
    assert found["outcomes"]["adjudication"] == 2
    assert not told("one", "position fen")


def test_init_takes_an_engine_with_arguments(cli):
    mock_engine("one")
    assert cli("init", "uci", "mine", "--engine", "./one --uci 'two words'")[0] == 0
    assert load_config("mine/config.toml").game.source.engine == (str(Path("one").absolute()), "--uci", "two words")
