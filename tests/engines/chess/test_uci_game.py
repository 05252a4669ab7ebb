"""Debian's glaurung and toga2, and an engine of ours that fails on purpose."""

import io
import json

import chess.pgn
import psutil
import pytest

from own_games import EXAMPLES, debian_engine, fake_engine
from plytune.tuner.config.loading import load_config

pytestmark = pytest.mark.usefixtures("quick_checks")

GLAURUNG = EXAMPLES / "uci/config.toml"
FEW_GAMES = ["--games=32", "--set=verdict.pairs=2", "--set=verdict.checkpoints=0", "--set=match.max_plies=30"]


def engines_left():
    return [
        child for child in psutil.Process().children(recursive=True) if "supervisor.py" in " ".join(child.cmdline())
    ]


@pytest.mark.slow
@pytest.mark.ci
def test_glaurung_is_tuned_repeated_and_exported(cli):
    debian_engine("glaurung")
    code, output, error = cli("tune", GLAURUNG, *FEW_GAMES, "--workers", 1, "--out", "run", "--json")
    assert code == 0, error
    weights = json.loads(output)["weights"]
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    assert cli("export", "run", "--format", "uci")[1].splitlines()[0] == (
        f"setoption name Mobility (Middle Game) value {weights['Mobility (Middle Game)']}"
    )
    game = chess.pgn.read_game(io.StringIO(cli("replay", "run", "verdict")[1]))
    assert game.errors == []
    assert game.headers["White"] == "result"
    assert game.end().ply() > 6
    assert engines_left() == []


def test_init_lists_the_options_with_their_ranges(cli, tmp_path):
    assert cli("init", "uci", "mine", "--engine", debian_engine("glaurung"))[0] == 0
    config = load_config(tmp_path / "mine/config.toml", to_tune=True)
    weight = config.weights["Passed Pawns (Endgame)"]
    assert weight.start == 100
    assert weight.min == 0
    assert weight.max == 200
    assert config.optimizer.name == "auto"
    assert config.game.source.uci_options == {"OwnBook": False, "Threads": 1, "Hash": 4}
    assert config.weights["Razoring Margin"].start == 300
    assert '# "Minimum Split Depth" = { start = 4, min = 4, max = 7 }' in (tmp_path / "mine/config.toml").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("weights.Spaec.start=100", "did you mean 'Space'"),
        ("weights.Space.max=300", "'Space' runs from 0 to 200, but is given 0 to 300"),
        ("game.uci_options.Ponderr=false", "did you mean 'Ponder'"),
        ("game.uci_options.OwnBook=3", "takes true or false"),
        ("game.engine=/bin/true", "not a working UCI engine"),
    ],
)
def test_a_bad_option_is_named(change, message, cli):
    debian_engine("glaurung")
    code, _, error = cli("check", GLAURUNG, "--set", change)
    assert code == 2, error
    assert message in error


@pytest.mark.parametrize(("value", "message"), [(900, "runs from 0 to 100"), (50.5, "takes whole numbers")])
def test_a_player_with_a_value_that_the_engine_would_not_take_is_refused(value, message, tmp_path, cli):
    (tmp_path / "other.csv").write_text(f"style */,{value}")
    code, _, error = cli("match", fake_engine(tmp_path), "other.csv", "start", "--pairs=1", "--workers=1")
    assert code == 2, error
    assert message in error


def test_check_reports_a_forfeit(tmp_path, cli):
    config = fake_engine(tmp_path)
    (tmp_path / "fault").write_text("illegal 2")
    assert "the engine forfeited 1 of" in cli("check", config)[1]


def test_an_ignored_limit_is_noticed(cli):
    cli("init", "uci", "mine", "--engine", debian_engine("toga2"))
    code, _, error = cli("check", "mine/config.toml", "--set=search.nodes=1000", "--set=search.depth=64")
    assert code == 2, error
    assert "ignores `go nodes 1000`" in error


@pytest.mark.parametrize(("fault", "words"), [("die", "exit code 3"), ("hang", "white's engine"), ("illegal", "a1a1")])
def test_an_engine_that_fails_loses_that_game_and_is_restarted(fault, words, tmp_path, cli, caplog):
    config = fake_engine(tmp_path)
    (tmp_path / "fault").write_text(f"{fault} 3")
    score = json.loads(cli("match", config, "start", "start", "--pairs=2", "--workers=1", "--json")[1])
    assert score["outcomes"]["forfeit"] == 1  # the third game, in which the first player has White
    assert score["pentanomial"][3:] == [0, 0]
    assert words in caplog.text
    assert (tmp_path / "starts").read_text() == "." * 5  # to list the options, a trial, two to play, and one restart
    assert engines_left() == []


def test_a_run_stops_if_that_keeps_happening_and_notices_a_new_engine(tmp_path, cli):
    config, engine = fake_engine(tmp_path), tmp_path / "engine"
    assert cli("tune", config, "--workers=1", "--out=run")[0] == 0
    (tmp_path / "fault").write_text("illegal always")
    code, _, error = cli("resume", "run", "--games=64", "--workers=1")
    assert code == 1
    assert "has forfeited 5 of the last 5 games" in error
    assert "plytune resume run" in error
    (tmp_path / "fault").unlink()
    assert cli("resume", "run", "--workers=1")[0] == 0

    engine.write_text(engine.read_text() + "# another build\n")
    assert f"{engine} has changed since the run began" in cli("resume", "run", "--games=96")[2]
    assert f"{engine} has changed since the run began" in cli("rerun", "run", "--workers=1")[2]


@pytest.mark.parametrize(
    "book",
    [
        '[Event "a"]\n\n1. e4 e5 *\n\n[Event "b"]\n\n1. d4 d5 *\n',
        'rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - id "a";\r\n\r\n'
        "rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 2\r\n",
    ],
    ids=["PGN", "EPD"],
)
def test_tuning_and_the_verdict_each_keep_to_their_half_of_a_book(book, tmp_path, cli):
    (tmp_path / "book").write_text(book)
    assert cli("tune", fake_engine(tmp_path), "--set=match.book=book", "--workers=1", "--out=run")[0] == 0

    def second_positions(games):
        pgn = io.StringIO(cli("replay", "run", games)[1])
        read = list(iter(lambda: chess.pgn.read_game(pgn), None))
        return {(game if "FEN" in game.headers else game.next().next()).board().board_fen() for game in read}

    [tuned_on], [measured_on] = second_positions("1-32"), second_positions("verdict")
    assert {tuned_on.split("/")[3], measured_on.split("/")[3]} == {"4p3", "3p4"}


def test_an_option_with_a_narrow_range_stays_whole(tmp_path):
    weight = load_config(fake_engine(tmp_path), {'weights."style */"': {"start": 2, "min": 0, "max": 4}}).weights
    assert weight["style */"].integer is True
    assert weight["style */"].step == 1


def test_an_engine_enters_a_tournament_and_can_be_watched(cli, tmp_path):
    debian_engine("glaurung")
    words = "tournament", GLAURUNG, "start@3", "random", "--json"
    table = json.loads(cli(*words, "--pairs=2", "--workers=1", "--out=contest")[1])
    assert [(row["name"], row["wins"]) for row in table["standings"]] == [("start@3", 4), ("random", 0)]
    with (tmp_path / "contest/games.pgn").open() as pgn:
        assert [game.errors for game in iter(lambda: chess.pgn.read_game(pgn), None)] == [[]] * 4
    assert json.loads(cli(*words, "--watch")[1])["winner"] == "start@3"
    assert engines_left() == []


def test_the_chess_rules_give_the_published_perft_counts(cli):
    kiwipete = "fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
    debian_engine("glaurung")
    assert cli("perft", GLAURUNG, 3)[1] == "8902\n"
    assert cli("perft", GLAURUNG, 2, "--position", kiwipete)[1] == "2039\n"
