"""The PGN that we write, as other programs read it."""

import re
import subprocess
from datetime import date
from pathlib import Path

import chess.pgn
import pytest
from scripted_engine import scripted_engine, short_match

from own_games import debian_engine

FOOLS_MATE = "f2f3 e7e5 g2g4 d8h4"


def played(cli, *words):
    """The games of a chess match, which both python-chess and pgn-extract must read with no complaint."""
    code, _, error = cli("match", "chess", *words)
    assert code == 0, error
    with Path("out/games.pgn").open() as pgn:
        games = list(iter(lambda: chess.pgn.read_game(pgn), None))
    assert [game.errors for game in games] == [[]] * len(games)
    extracted = subprocess.run(
        [debian_engine("pgn-extract"), "--quiet", "out/games.pgn"], capture_output=True, text=True
    )
    assert extracted.stderr == ""
    assert extracted.stdout.count("[Event ") == len(games)
    return games


def comments_of(game):
    return [" ".join(node.comments) for node in game.mainline()]


def test_a_game_has_the_standard_tags_and_each_move_its_figures(cli):
    engine, before = scripted_engine("engine", FOOLS_MATE, "cp_-31 cp_0 mate_-1 mate_1"), date.today()
    game, _ = played(cli, f"new={engine}@tc=60+1", f'my "old"\\={engine}@tc=60+1', *short_match())
    tags = dict(game.headers)
    assert tags.pop("Date") in {f"{day:%Y.%m.%d}" for day in (before, date.today())}
    assert tags == {
        **{"Event": "plytune chess", "Site": "?", "Round": "1", "White": "new", "Black": "my 'old'/", "Result": "0-1"},
        **{"Termination": "normal", "TimeControl": "60+1", "PlyCount": "4"},
    }
    assert [re.sub(r"\d+\.\d{3}s", "TIME", comment) for comment in comments_of(game)] == [
        "-0.31/1 TIME, n=70",
        "0.00/2 TIME, n=70",
        "-M2/3 TIME, n=70",
        "+M1/4 TIME, n=70, Black mates",
    ]


def test_time_odds_give_each_side_its_clock_and_its_tag(cli):
    engine = scripted_engine("engine")
    first, second = played(cli, f"{engine}@clock=60+1", f"{engine}@tc=0+5", *short_match())
    assert [first.headers[f"{side}TimeControl"] for side in ("White", "Black")] == ["60+1", "0+5"]
    assert second.headers["WhiteTimeControl"] == "0+5"
    assert "TimeControl" not in first.headers
    assert "go wtime 61000 btime 5000 winc 1000 binc 5000\n" in Path("engine.log").read_text()


@pytest.mark.parametrize(
    ("script", "termination", "reason"),
    [
        ({}, "adjudication", "tied by the referee"),
        ({"moves": "g1f3 g8f6 f3g1 f6g8"}, "normal", "Draw by 3-fold repetition"),
        ({"moves": "e2e4 e7e5 }1-0{"}, "illegal move", "it played the illegal move ')1-0('"),
        ({"each_move": "[ $ply = 1 ] && printf %0200d 0 && exit"}, "abandoned", "its last output was '000"),
        ({"each_move": "[ $ply = 2 ] && exit 3"}, "abandoned", "forfeits (crash): it ended with exit code 3"),
    ],
)
def test_the_ending_has_a_standard_name_and_its_reason_in_the_last_comment(script, termination, reason, cli):
    engine = scripted_engine("engine", **script)
    game, _ = played(cli, engine, engine, *short_match(plies=10))
    assert game.headers["Termination"] == termination
    assert game.headers["TimeControl"] == "-"
    assert reason in comments_of(game)[-1]


def test_a_promotion_may_be_a_capital_and_black_may_begin(cli):
    Path("book.epd").write_text("7k/8/8/8/8/8/p7/7K b - - 0 30\n6k1/8/8/8/8/8/p7/7K b - - 0 30\n")
    engine = scripted_engine("engine", "a2a1Q h1h2")
    played(cli, engine, engine, "--set=match.book=book.epd", "--set=match.max_plies=2", *short_match()[2:])
    assert re.search(r"\n30\.\.\. a1=Q\+ \{[^}]*\}\s31\. Kh2", Path("out/games.pgn").read_text())


@pytest.mark.parametrize("chess960", ["false", "true"])
def test_real_engines_games_have_their_openings_marked(chess960, cli):
    engines = f"uci:{debian_engine('stockfish')}@nodes=100", f"uci:{debian_engine('glaurung')}@1"
    variant = f"--set=game.uci_options.UCI_Chess960={chess960}"
    for game in played(cli, *engines, variant, *short_match()[2:]):
        comments = comments_of(game)
        assert comments[:6] == ["book"] * 6
        assert re.fullmatch(r"[-+]?\d+\.\d\d/\d+ \d+\.\d{3}s, n=\d+", comments[6])
        assert game.board().chess960 == (chess960 == "true")
