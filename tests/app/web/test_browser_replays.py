"""Chess, and games with chance or for one or three players: their pages, and the replays of their games."""

import io
import re

import chess.pgn
import pytest
from playwright.sync_api import expect

import plytune
from own_games import EXAMPLES, debian_engine
from plytune.analysis.replay import replay_games
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.folder import Folder
from plytune.web.server import by_scene_name
from race_game import race
from support import cases, new_run
from web_support import hurried, serving

QUIET = {"workers": 1, "progress": False}
BRIEF = {"verdict.pairs": 2, "verdict.checkpoints": 0, "match.max_plies": 20}
LEARNING = {"games": 8, "optimizer.batch": 4}
STARTERS = {
    "tetris": {"games": 8, "optimizer.population": 4, "optimizer.elites": 2, "optimizer.opponents": 2},
    "2048": LEARNING,
    "hex": LEARNING,
    "dice": {"games": 8, "optimizer.twins": 4},
}
BLACK_MATES = "6k1/8/8/8/8/r7/5PPP/6K1 b - - 0 30\n7k/8/8/8/8/r7/5PPP/6K1 b - - 0 30\n"  # by Ra1
CASTLING_IN_CHESS960 = "fen 1k6/8/8/8/8/8/8/1K5R w H - 0 1"


@pytest.fixture(scope="module")
def three_seats(tmp_path_factory):
    return race(tmp_path_factory.mktemp("race"), 3)


@pytest.fixture(scope="module")
def served(tmp_path_factory, three_seats):
    """A site with the starters and a race for three, to which each test adds its own folder."""
    configs = [*(EXAMPLES / name / "config.toml" for name in STARTERS), three_seats]
    with serving(tmp_path_factory.mktemp("replays"), by_scene_name(list(map(load_config, configs)))) as site:
        yield site


def stockfish_match(out, settings):
    engine = f"uci:{debian_engine('stockfish')}"
    return plytune.match(
        "chess", f"{engine}@nodes=2000", f"{engine}@nodes=1", pairs=1, out=out, settings=settings, **QUIET
    )


def pieces_shown(page):
    labels = page.locator(".chess .square").evaluate_all("all => all.map(one => one.ariaLabel)")
    return {label for label in labels if "," in label}


def pieces_of(board):
    return {
        f"{chess.square_name(square)}, {'White' if piece.color else 'Black'} {chess.piece_name(piece.piece_type)}"
        for square, piece in board.piece_map().items()
    }


def test_a_chess_game_is_replayed_with_its_scores_and_saved_as_pgn(served, page):
    folder = stockfish_match(served.runs / "engines", {"match.max_plies": 40}).folder
    page.goto(served.page("tournament", name="engines"))
    page.locator(".cell").first.click()
    page.get_by_role("link", name="Game 1").click()
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save this game as PGN").click()
    assert saving.value.suggested_filename == "engines-1.pgn"
    plies = list(chess.pgn.read_game(io.StringIO(saving.value.path().read_text())).mainline())
    assert pieces_shown(page) == pieces_of(chess.Board())
    expect(page.locator(".moves .move")).to_have_text([re.compile(f"^{re.escape(ply.san())}( |$)") for ply in plies])

    infos = replay_games(Folder(folder), ["1"]).games[0].record.move_infos
    for index in (20, 21):  # a move of White's, and one of Black's
        info, move = infos[index], page.locator(".moves .move").nth(index)
        score = f"{(-info.score if index % 2 else info.score) / 100:+.2f}".replace("-", "−")
        move.click()
        expect(move.locator("small")).to_have_text(score)
        figures = [score, str(info.depth), f"{info.nodes:,}", f"{info.time_ms} ms"]
        expect(page.get_by_label("The player's search").locator("dd")).to_have_text(figures)
        assert pieces_shown(page) == pieces_of(plies[index].board())
    expect(page.locator(".scores polyline")).to_have_count(2)
    page.get_by_label("Each player's score by the ply").click(position={"x": 1, "y": 50})
    expect(page.locator(".status")).to_contain_text("Ply 0 of")


def test_a_mate_from_a_books_position_has_its_number_and_its_sign(served, page, tmp_path):
    (book := tmp_path / "book.fen").write_text(BLACK_MATES)
    stockfish_match(served.runs / "mate", {"match.book": str(book)})
    page.goto(served.page("replay", folder="mate", game=2, ply=1))
    expect(page.locator(".moves li > span")).to_have_text(["", "Ra1# −M1"])
    expect(page.locator(".moves")).to_have_css("counter-increment", "turn 29")
    expect(page.locator(".square.check")).to_have_attribute("aria-label", "g1, White king")
    expect(page.locator(".status")).to_contain_text("Checkmate.")
    expect(page.get_by_label("Result")).to_contain_text(re.compile("A win for .*nodes=2000, as Black"))
    assert "r . . . . . K .\n}" in replay_games(Folder(served.runs / "mate"), ["2"], boards=True).text()


def test_a_king_that_castles_in_chess960_is_shown_going_to_its_own_square():
    rules = load_config("chess").game.rules
    position = rules.parse_position(CASTLING_IN_CHESS960)
    assert rules.replay_scene().path(position, rules.parse_move(position, "b1h1")) == ["b1", "g1"]


@pytest.mark.parametrize("name", cases(STARTERS, long=["2048", "hex"]))
def test_a_starters_run_is_watched_and_replayed(name, served, page):
    page, is_alone = hurried(page), name in ("tetris", "2048")
    folder = new_run(EXAMPLES / name / "config.toml", BRIEF | STARTERS[name], served.runs / name, None)
    page.goto(served.page("run", name=name))
    expect(page.locator(".summary")).to_contain_text(f"0 of {STARTERS[name]['games']} games")
    play_job(folder, workers=1)
    generations = "2 generations" if STARTERS[name] is LEARNING else "1 generation"
    expect(page.locator(".summary")).to_contain_text(f"games, in {generations}.")
    expect(page.locator("h1 .badge")).to_have_text("finished")
    expect(page.locator(".elo")).to_contain_text("Mean score" if is_alone else "Elo")
    assert ("Elo" in page.locator("main").inner_text()) != is_alone

    page.locator(".cell").first.click()
    listed_result = page.locator(".pairing tbody td").nth(2 if is_alone else 3).inner_text()
    page.locator(".pairing a").first.click()
    expect(page.locator(".status")).to_contain_text("Ply 0 of")
    first_board = page.locator(".board").inner_html()
    page.keyboard.press("End")
    expect(page.locator(".status")).to_contain_text("Game over")
    assert page.locator(".board").inner_html() != first_board
    expect(page.get_by_label("Result")).to_contain_text(listed_result)
    expect(page.locator(".plate")).to_contain_text([f"Score {listed_result}"] if is_alone else ["Second", "First"])

    if is_alone:
        page.go_back()
        page.get_by_role("link", name="Watch these weights play").click()
        expect(page.locator(".plate")).to_contain_text(name)


def test_three_seats_are_shown_in_a_run_and_in_a_balance(served, three_seats, page):
    settings = BRIEF | {"optimizer": {"name": "auto", "twins": 2}, "match.max_plies": 100}
    run = plytune.tune(three_seats, games=12, settings=settings, out=served.runs / "race", **QUIET)
    page.goto(served.page("run", name="race"))
    expect(page.locator(".elo")).to_contain_text(f"{round(100 * run.share, 1):g}% of the points")
    page.locator(".cell").first.click()
    expect(page.locator(".pairing tbody td:nth-child(4)")).to_contain_text([f"in seat {seat}" for seat in "123"])
    page.locator(".pairing a").nth(2).click()
    expect(page.locator(".plate")).to_have_count(3)
    expect(page.get_by_label("Result")).to_contain_text("in Seat 3, takes")

    balance = plytune.balance(three_seats, player="random", games=12, out=served.runs / "seats", **QUIET)
    page.goto(served.page("tournament", name="seats"))
    for seat in balance.seats:
        expect(page.get_by_label("Findings")).to_contain_text(f"{seat['name']} takes {seat['share']:.1%}")
    page.locator(".cell").first.click()
    expect(page.locator(".pairing a")).to_have_count(12)


def test_a_game_that_is_not_served_says_what_to_do_and_gives_its_moves(served, page, tmp_path):
    plytune.match(race(tmp_path, 4), "start", "random", pairs=1, out=served.runs / "four", **QUIET)
    page.goto(served.page("tournament", name="four"))
    page.locator(".cell").first.click()
    expect(page.locator(".pairing code")).to_have_text("plytune serve CONFIG")
    with page.expect_download() as saving:
        page.get_by_role("link", name="Game 2").click()
    assert saving.value.path().read_text() == replay_games(Folder(served.runs / "four"), ["2"]).text()
