"""Matches between different engines: clocks, Chess960, choices, Syzygy tables, and folders that can be resumed."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pytest

import plytune
from own_games import debian_engine
from plytune.engines.chess.board import ChessHistory, ChessPosition, move_number
from plytune.engines.chess.syzygy import syzygy_result
from plytune.engines.driver.clock import Clock, TimeControl
from plytune.engines.game.history import GameHistory
from plytune.engines.search.endings import FORFEIT
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.live_score import LiveScore
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.games import GAME_ROW
from processes import Command
from support import PLYTUNE

pytestmark = pytest.mark.usefixtures("quick_checks")

# It plays the first legal move, writes down all that it is told, and thinks for as long as its option Delay says.
SCRIBE = """
import sys, time, chess
options = {"Delay": "0", "UCI_Chess960": "false"}
for line in sys.stdin:
    print(line, end="", file=open(sys.argv[0] + ".log", "a"))
    word, *rest = line.split()
    if word == "uci":
        print("option name Delay type spin default 0 min 0 max 5000")
        print("option name Threads type spin default 2 min 1 max 4096")
        print("option name Bold type check default false")
        print("option name Style type combo default Normal var Solid var Normal var Very Risky\\nuciok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "setoption":
        options[rest[1]] = rest[-1]
    elif word == "position":
        start, _, moves = line.removeprefix("position").partition(" moves")
        board = chess.Board(chess.STARTING_FEN if "startpos" in start else start.strip().removeprefix("fen "))
        for move in moves.split():
            board.push_uci(move)
    elif word == "go":
        time.sleep(int(options["Delay"]) / 1000 * ("wtime" in rest))
        print("bestmove", min(move.uci() for move in board.legal_moves), flush=True)
"""
SHORT = ("--pairs", 1, "--workers", 1, "--set", "match.max_plies=14")


def scribe(name):
    Path(name).write_text(f"#!{sys.executable}\n{SCRIBE}")
    Path(name).chmod(0o755)
    return f"uci:./{name}"


def told(name, word):
    return [line for line in Path(f"{name}.log").read_text().splitlines() if line.startswith(word)]


def answer(result):
    assert result[0] == 0, result[2]
    return json.loads(result[1])


def pgn_games(file):
    with Path(file).open() as pgn:
        games = list(iter(lambda: chess.pgn.read_game(pgn), None))
    assert [game.errors for game in games] == [[]] * len(games)
    return games


def without_times(file):
    """The words of a PGN file, apart from its date and the time that each move took."""
    return re.sub(r"[0-9.]+s\b|\[Date .*", "", Path(file).read_text()).split()


def case(name, folder):
    shutil.copytree(Path(__file__).parent / "cases" / name, folder, dirs_exist_ok=True)


@pytest.fixture
def engines_on_path(monkeypatch):
    debian_engine("glaurung")
    monkeypatch.setenv("PATH", str(debian_engine("stockfish").parent), prepend=":")


@pytest.mark.parametrize(
    ("text", "control"),
    [
        ("10+0.1", (0, 10_000, 100)),
        ("40/60", (40, 60_000, 0)),
        ("40/1:30 + .5s", (40, 90_000, 500)),
        ("5", (0, 5000, 0)),
        ("0+5", (0, 0, 5000)),
    ],
)
def test_time_controls_are_read(text, control):
    assert TimeControl.parse(text) == control == TimeControl.parse(str(TimeControl.parse(text)))


@pytest.mark.parametrize("text", ["0+0", "10+", "fast", "0/60", "-5", "1e3"])
def test_a_bad_time_control_is_refused(text):
    with pytest.raises(InputError, match="as in 10"):
        TimeControl.parse(text)


def test_a_clock_gets_its_increment_and_its_next_period():
    clock, readings = Clock.started("2/1+0.1"), []
    for taken in (300, 950, 50):
        clock.press(taken)
        readings.append((clock.left_ms, clock.moves_to_go))
    assert readings == [(900, 1), (1100, 2), (1150, 1)]


def test_chess_ends_as_any_line_does_and_as_python_chess_says():
    endings = set()
    for seed, fen in enumerate(
        ["4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", "k7/8/1K6/8/8/8/8/7Q w - - 90 1", "kb6/p7/P7/8/8/8/8/K7 w - - 0 1"] * 8
    ):
        board, rng = chess.Board(fen), random.Random(seed)
        quick, usual = (kind(ChessPosition(board.copy()), 120) for kind in (ChessHistory, GameHistory))
        while not quick.over:
            board.push(move := rng.choice(list(board.legal_moves)[: 2 if seed % 2 else None]))
            quick.add(move_number(move)), usual.add(move_number(move))
            assert quick.ending == usual.ending
            assert quick.result == usual.result
            assert (quick.ending == 1) == board.is_repetition(3)
        endings.add(quick.ending)
    assert {0, 1, 2} <= endings


def test_each_engine_has_its_own_options_and_limits(cli):
    new, old = scribe("new"), scribe("old")
    players = f"{new}@nodes=77,style=very risky", f"{old}@3,Bold=true"
    assert answer(cli("match", "chess", *players, *SHORT, "--set", "game.uci_options.Delay=1", "--json"))["pairs"] == 1
    assert (set(told("new", "go")), set(told("old", "go"))) == ({"go nodes 77"}, {"go depth 3"})
    shared = {"setoption name Threads value 1", "setoption name Delay value 1"}
    assert set(told("new", "setoption")) == {*shared, "setoption name Style value Very Risky"}
    assert set(told("old", "setoption")) == {*shared, "setoption name Bold value true"}


def test_the_clocks_run_and_a_loss_on_time_is_counted_and_named(cli):
    quick, slow = scribe("quick"), scribe("slow") + "@Delay=400"
    found = answer(
        cli("match", "chess", quick, slow, *SHORT, "--set", "search.clock=40/1+0.01", "--out", "out", "--json")
    )
    assert (found["time_losses"], found["forfeits"], found["pentanomial"]) == ([0, 2], [0, 2], [0, 0, 0, 0, 1])
    assert f"The engine of {slow} lost 2 games on time." in found["cautions"][1]
    first, second, *_ = (line.split() for line in told("quick", "go wtime"))
    assert " ".join(first) == "go wtime 1010 btime 1010 winc 10 binc 10 movestogo 40"
    assert int(second[4]) <= 620
    assert second[-1] == "39"
    for game in pgn_games("out/games.pgn"):
        assert game.headers["TimeControl"] == "40/1+0.01"
        assert game.headers["Termination"] == "time forfeit"
        assert f"{slow} forfeits (overtime): it lost on time" in game.end().comments[-1]


def test_a_time_replaces_the_configs_depth_and_never_keeps_it_in_silence(tmp_path, caplog):
    config = tmp_path / "config.toml"
    config.write_text('game = "chess"\nsearch = { depth = 4 }')
    assert [load_config(config, {key: 10}).search.depth for key in ("search.clock", "search.time_ms")] == [64, 64]
    assert caplog.text == ""
    config.write_text('game = "chess"\nsearch = { depth = 4, clock = "10+0.1" }')
    assert load_config(config).search.depth == 4
    assert "every search stops at depth 4" in caplog.text


def test_more_threads_than_cores_get_a_warning(cli, caplog):
    assert cli("match", "chess", scribe("one") + "@Threads=4096", "random", *SHORT)[0] == 0
    assert "1 worker with 4,096 threads each make more engine threads than" in caplog.text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("match chess uci:./one start", "chess has no player of its own"),
        ("match chess uci:./one@Dealy=1 random", "did you mean 'Delay'"),
        ("match chess uci:./one@Delay=9999 random", "runs from 0 to 5000"),
        ("match chess uci:./none random", "no such program"),
        ("match chess ./one random", "write uci:one"),
        ("match kalah uci:./one start", "plays chess, not kalah"),
        ("match kalah start start --set search.clock=10+0.1", "clock is for UCI engines"),
        ("match chess uci:./one random --set game.syzygy=.", "no Syzygy table"),
        ("tune chess", "no weights to tune"),
    ],
)
def test_a_mistake_is_named_before_any_game(words, message, cli):
    scribe("one")
    code, _, error = cli(*words.split(), "--out", "out")
    assert code == 2, error
    assert message in error
    assert not Path("out").exists(), error


def test_a_killed_match_keeps_its_games_and_ends_as_an_unbroken_one(cli, engines_on_path):
    words = "match", "chess", "uci:glaurung@2", "uci:stockfish@nodes=300", "--pairs", 8, "--set", "match.max_plies=40"
    with Command(*PLYTUNE, *words, "--workers", 1, "--out", "killed") as match:

        def stored():
            with Folder(Path("killed")).reading() as store:
                return store.game_count()

        match.wait_until(lambda: Path("killed/run.sqlite").exists() and stored() >= 3)
    assert plytune.load("killed").verdict == "unfinished"
    resumed, whole = (
        answer(cli("resume", "killed", "--workers", 1, "--json")),
        answer(cli(*words, "--workers", 1, "--out", "whole", "--json")),
    )
    assert resumed | {"folder": ""} == whole | {"folder": ""}
    assert without_times("killed/games.pgn") == without_times("whole/games.pgn")
    assert [file.name for file in Path("killed").glob("*.pgn")] == ["games.pgn"]  # none was taken for an edited one
    assert len(pgn_games("killed/games.pgn")) == 16


def test_a_sequential_test_has_the_ratio_that_elo_gives_and_a_live_line(cli, engines_on_path):
    words = "uci:glaurung@3", "random", "--sprt", "0,200", "--set", "match.max_plies=40", "--workers", 1, "--json"
    code, output, error = cli("match", "chess", *words, "--set", "referee.margin=150")  # so that short games are won
    found = json.loads(output)
    assert code == 0
    assert found["sprt"] == "H1"
    assert (
        found["llr_logistic"] == answer(cli("elo", *found["pentanomial"], "--sprt", "0,200", "--json"))["llr_logistic"]
    )
    assert all(words in error for words in ("2 of 2 points, LLR +", "0 forfeits"))


def test_the_live_line_gives_elo_from_ten_pairs_on():
    def note(*pairs):
        live = LiveScore(len(pairs))
        for winners, ending in pairs:
            games = np.zeros(2, GAME_ROW)
            games["winner"], games["ending"][0] = winners, ending
            live.add(games)
        return live.note()

    nine = [((1, 1), 0), ((1, 0), 0), ((1, -1), 0)] * 3
    assert note(*nine) == "13.5 of 18 points, 0 forfeits"
    assert re.fullmatch(r"Elo \+191 ±\d+, 1 forfeit", note(*nine, ((1, 0), FORFEIT)))  # three quarters of the points


def test_engines_run_a_gauntlet(cli, engines_on_path):
    entrants = "new=uci:stockfish@nodes=300", "uci:glaurung@1", "random"
    found = answer(
        cli("tournament", "chess", *entrants, "--gauntlet", "--pairs", 1, "--workers", 1, "--out", "out", "--json")
    )
    assert {row["name"]: row["played"] for row in found["standings"]} == {"new": 4, "uci:glaurung@1": 2, "random": 2}
    assert found["crosstable"]["new"]["random"] == 1
    assert found["crosstable"]["random"]["uci:glaurung@1"] is None
    assert len(pgn_games("out/games.pgn")) == 4


def test_an_engine_is_tuned_against_another(cli, engines_on_path):
    Path("config.toml").write_text(
        'games = 8\ngame = { name = "uci", engine = "glaurung", uci_options = { OwnBook = false, Threads = 1 } }\n'
        'search.depth = 1\nmatch.max_plies = 20\noptimizer = { name = "auto", twins = 4 }\nweights.Space = {}\n'
        'verdict = { pairs = 1, checkpoints = 0, checkpoint_pairs = 1, opponent = "uci:stockfish@nodes=50" }\n'
        'opponents = { fish = "uci:stockfish@1", dice = "random" }'
    )
    found = answer(cli("tune", "config.toml", "--workers", 1, "--out", "run", "--json"))
    assert [(row["opponent"], row["games"], row["pairs"]) for row in found["opponents"]] == [
        ("fish", 4, 1),
        ("dice", 4, 1),
    ]
    assert "against the engine stockfish (with nodes=50)" in Path("run/report.html").read_text()


def test_a_chess960_book_is_played_by_its_rules(cli, tmp_path, engines_on_path):
    case("chess960-pgn", tmp_path)
    config = load_config("config.toml")
    ends = [config.game.rules.parse_position(text) for text in (*config.openings.tuning, *config.openings.measuring)]
    assert "fen qnrkbbnr/pp1pppp1/7p/P1p5/8/8/1PPPPPPP/QNRKBBNR w HChc - 0 3" in [end.text for end in ends]
    assert (
        cli("tune", "config.toml", "--out", "run", "--workers", 1, "--set", "optimizer.twins=4", "--games", 8)[0] == 0
    )
    assert "forfeit" not in set(plytune.load("run").games["ending"])
    assert cli("replay", "run", "all", "--out", "all.pgn")[0] == 0
    assert {game.headers["Variant"].lower() for game in pgn_games("all.pgn")} == {"chess960"}


def test_shredder_castling_is_kept_and_needs_an_engine_that_knows_it(cli, tmp_path, engines_on_path):
    case("shredder-castling", tmp_path)
    assert "4 different openings" in cli("book", "config.toml", "book.epd")[1]
    book = load_config("chess", {"match.book": "book.epd"}).openings
    assert {text.split()[3] for text in (*book.tuning, *book.measuring)} == {"GCgc", "HChc", "GDgd", "GAga"}
    assert (
        "has no option UCI_Chess960"
        in cli("match", "chess", scribe("one"), "random", *SHORT, "--set", "match.book=book.epd")[2]
    )


def test_the_option_alone_gives_random_starts_of_chess960(cli, engines_on_path):
    words = "--pairs", 3, "--depth", 1, "--set", "game.uci_options.UCI_Chess960=true", "--set", "match.max_plies=30"
    found = answer(
        cli("match", "chess", "uci:stockfish", "uci:glaurung", *words, "--workers", 1, "--out", "out", "--json")
    )
    assert found["forfeits"] == [0, 0]
    assert len({game.headers["FEN"] for game in pgn_games("out/games.pgn")}) == 3


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("weather-factory", {"Space": (90, 20, 180, 8), "Cowardice": (110, 0, 200, 12)}),
        ("chess-tuning-tools", {"Space": (100, 20, 180, 8), "Cowardice": (100, 0, 200, 10)}),
    ],
)
def test_other_tuners_configs_give_the_parameters(name, expected, cli, tmp_path, engines_on_path, caplog):
    case(name, tmp_path)
    weights = load_config("config.toml", to_tune=True).weights
    assert {name: (one.start, one.min, one.max, one.step) for name, one in weights.items() if one.integer} == expected
    assert ("engine1_npm, engine2_npm, rounds" in caplog.text) == (name == "chess-tuning-tools")


def test_checks_and_combos_are_tuned_as_choices(cli):
    scribe("one")
    Path("config.toml").write_text(
        'games = 24\ngame = { name = "uci", engine = "./one", uci_options.Threads = 1 }\nmatch.max_plies = 8\n'
        "optimizer = { population = 4, elites = 2 }\nverdict = { pairs = 1, checkpoints = 0 }\n"
        '[weights]\nbold = true\nStyle = { choices = ["very risky", "solid"], start = "Solid" }'
    )
    assert cli("tune", "config.toml", "--workers", 1, "--out", "run")[0] == 0
    sent = {line.removeprefix("setoption name ") for line in told("one", "setoption")}
    assert {"Bold value true", "Bold value false", "Style value Solid", "Style value Very Risky"} <= sent
    assert "Style value Normal" not in sent
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    Path("one").unlink()  # the run knows the names without the engine
    assert cli("export", "run@Bold=false,Style=very risky", "--format", "uci")[1] == (
        "setoption name Bold value false\nsetoption name Style value Very Risky\n"
    )


def test_syzygy_tables_end_a_game_after_a_capture(cli):
    """The table is in Syzygy's format, with one value for each side to move: the queen's side wins."""
    Path("tables").mkdir()
    Path("tables/KQvK.rtbw").write_bytes(bytes.fromhex("71e8235d 01 00 6655ee 00 8004 8000").ljust(80, b"\0"))
    boards = {
        "8/8/8/3k4/8/8/8/KQ6 b - - 0 1": 1,
        "kq6/8/8/8/3K4/8/8/8 w - - 0 1": -1,
        "8/8/8/3k4/8/8/8/KQ6 b - - 5 1": None,
    }
    boards |= {"8/8/8/3k4/4Q3/8/8/K7 b - - 0 1": 0, "8/8/8/3k4/8/8/8/KR6 b - - 0 1": None}
    assert {fen: syzygy_result((str(Path("tables").resolve()),), chess.Board(fen)) for fen in boards} == boards
    Path("book.epd").write_text("7k/8/8/8/8/8/1r6/K1Q5 w - - 0 1\n6k1/8/8/8/8/8/1r6/K1Q5 w - - 0 1")
    words = "--set", "match.book=book.epd", "--set", "game.syzygy=tables", "--json"
    assert answer(cli("match", "chess", scribe("one"), "uci:./one", *SHORT, *words))["outcomes"]["adjudication"] == 2


def test_init_says_when_an_engine_exposes_no_weights(cli):
    code, output, _ = cli("init", "uci", "mine", "--engine", debian_engine("stockfish"))
    assert code == 0
    assert "exposes no weights" in output
    assert "Next:" not in output
    assert "option name KnightValue type spin" in output
