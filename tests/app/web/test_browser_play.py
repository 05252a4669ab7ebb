"""The play page in Chromium and in Firefox. Any message on the console fails a test."""

import re
import threading
from itertools import product
from pathlib import Path

import pytest
from play_page import BOTH, IN_BOTH_BROWSERS, SETTLED, click, forgive_refusals, moves, play, press, saved_text, spots
from playwright.sync_api import expect

from plytune.engines.checkers.game import Checkers
from plytune.engines.kalah.endgames import KalahEndgames
from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from plytune.web import playing
from support import read_games
from web_support import hurried

pytestmark = IN_BOTH_BROWSERS


def play_to_the_end(page):
    """Always the first piece that is offered, and its first target."""
    while page.wait_for_selector(SETTLED).get_attribute("data-kind") == "yours":
        made = moves(page).count()
        page.locator(".board .movable").first.click()
        while page.locator(".board .target").count():
            page.locator(".board .target").first.click()
        moves(page).nth(made).wait_for()
    return moves(page).all_inner_texts()


@pytest.mark.slow
def test_checkers_is_played_to_the_end_and_saved(site, page):
    hurried(page)
    page.goto(site.page("play", seed=1))
    played = play_to_the_end(page)
    expect(page.locator(".status")).to_have_text(re.compile("Red wins. Black has no (piece left|legal move)."))
    assert page.locator(".comment").inner_text()
    expect(page.get_by_label("Value of each move").locator(".chosen")).to_contain_text(f"{played[-1]}wins in 1 ply")
    shares = [
        *Checkers.evaluation.terms,
        *(Checkers.evaluation.tables if make_game("checkers").evaluation.shipped_file("learned") else ()),
    ]
    expect(page.get_by_label("What each weight adds").locator("li")).to_have_count(len(shares))

    with page.expect_download() as saving:
        page.get_by_role("button", name="Save").click()
    text = Path(saving.value.path()).read_text()
    (line,) = read_games(make_game("checkers"), text).lines
    assert [make_game("checkers").rules.move_text(line.start, move) for move in line.moves] == played
    assert (saving.value.suggested_filename, '[Result "0-1"]' in text) == ("checkers.pdn", True)


def test_kalah_is_played_to_the_end_from_the_second_side(site, page):
    hurried(page)
    page.goto(site.page("play", seed=1))
    page.get_by_role("button", name="Kalah").click()
    expect(page.locator(".seed")).to_have_count(48)
    page.get_by_role("button", name="Swap sides").click()
    moves(page).first.wait_for()
    play_to_the_end(page)
    winner, loser = (page.locator(f'[data-spot="{store}"] .seed').count() for store in (6, 13))
    assert winner + loser == 48
    expect(page.locator(".status")).to_have_text(
        f"Player 1 wins. A row ran empty, and the stores hold {winner} and {loser} seeds."
    )


def test_tridchess_is_played_through_a_board_move_and_a_promotion(site, page):
    start = "W:4/4/4/2K1,N:4/4/4/4,B:4/1P2/4/4,QL1w:2/1R,QL6b:2/2,KL1w:2/2,KL6b:1k/uu w - - 0 30"
    page.goto(site.page("play", game="tridchess", start=start, second_strength="beginner", seed=1))
    page.hover('[data-spot="b4W"]')
    assert spots(page, "levels .overlap") == ["b4N", "b4W"]
    click(page, "QL1")
    assert spots(page, "target") == ["QL2", "QL3"]
    play(page, "QL3")
    expect(page.get_by_label("a2QL3, White rook")).to_be_visible()
    expect(page.get_by_label("Empty pin QL1")).to_be_visible()

    click(page, "b7B", "b8B")
    assert spots(page, "target") == ["=B", "=N", "=Q", "=R"]
    play(page, "=N")
    expect(page.get_by_label("b8B, White knight")).to_be_visible()
    assert moves(page).all_inner_texts()[::2] == ["QL1-QL3", "b7B-b8B=N"]


def test_a_forced_capture_is_explained_and_entered_hop_by_hop(site, page):
    page.goto(site.page("play", start="B:W6,14,15,32:B1,4", **BOTH))
    expect(page.locator(".status")).to_contain_text("A capture is compulsory, so only the piece on 1 may move.")
    click(page, "4", "8")
    assert (spots(page, "movable"), spots(page, "target")) == (["1"], [])
    click(page, "1", "10")
    assert (spots(page, "target"), page.locator(".hopped").count(), moves(page).count()) == (["17", "19"], 1, 0)
    play(page, "19")
    assert (moves(page).all_inner_texts(), spots(page, "last")) == (["1x10x19"], ["1", "10", "19"])


def test_each_player_has_a_dark_square_at_the_lower_left(site, page):
    for players, corner in (({}, "4"), ({"first": "tuned", "second": "you"}, "29")):
        page.goto(site.page("play", **players))
        page.wait_for_selector(SETTLED)  # Firefox complains of a reload while it loads a module
        page.reload()
        square, board = (page.locator(part).bounding_box() for part in (f'[data-spot="{corner}"] rect', ".light"))
        assert (
            round(square["x"] - board["x"]) == round(square["y"] + square["height"] - board["y"] - board["height"]) == 0
        )


def test_the_keyboard_enters_moves(site, page, complaints):
    page.goto(site.page("play", **BOTH))
    page.wait_for_selector(SETTLED)
    page.locator(".board").focus()
    for key in ("ArrowRight", "Enter", "Escape", "ArrowRight", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(moves(page)).to_have_text(["11-15"])
    for text in ("22-18", "<b>9-13</b>"):
        page.get_by_label("Type a move").fill(text)
        page.keyboard.press("Enter")
        expect(moves(page)).to_have_text(["11-15", "22-18"])
    expect(page.get_by_role("alert")).to_contain_text("'<b>9-13</b>' is not a legal move")
    if page.context.browser.browser_type.name == "chromium":  # Firefox does not log a refused request
        assert "400" in complaints.pop()
    play(page, "15", "22")


def test_undo_gives_up_a_search_under_way(site, page):
    page.goto(site.page("play", second_strength="expert"))
    with page.expect_request("**/api/reply"):
        click(page, "11", "15")
    page.get_by_role("button", name="Undo").click()
    expect(moves(page)).to_have_count(0)
    play(page, "9", "13")
    expect(moves(page)).to_have_text(["9-13", re.compile(".")])


def test_two_agents_play_each_other(site, page):
    hurried(page)
    page.goto(site.page("play", game="kalah", pits=3, seeds=2, first="start", second="tuned", paused=1))
    expect(page.locator(".status")).to_have_text("Paused.")
    page.get_by_role("button", name="Go on").click()
    expect(page.locator(".status")).to_contain_text("A row ran empty")
    assert page.locator(".store .seed").count() == 12


def test_a_game_that_is_not_served_is_named_and_its_address_stays(site, page):
    page.goto(address := site.page("play", game="own-othello", moves="f5"))
    expect(page.get_by_label("This game is not served")).to_contain_text("“othello”, but this server has only Checkers")
    assert page.url == address


def test_a_failed_reply_is_said_and_can_be_tried_again(site, page, complaints, monkeypatch):
    def fail(*arguments):
        raise InputError("the weights are gone")

    with monkeypatch.context() as broken:
        broken.setattr(playing, "reply_to", fail)
        page.goto(site.page("play", moves="11-15", second="start"))
        expect(page.locator(".status")).to_contain_text("Red could not reply.")
    expect(page.get_by_role("alert")).to_contain_text("the weights are gone")
    forgive_refusals(complaints)
    press(page, "Try again")
    expect(page.locator(".status")).to_contain_text("Your move. Red played")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_page_says_so_while_endgame_tables_are_built(site, page, monkeypatch, tmp_path):
    may_build, fill = threading.Event(), KalahEndgames.fill
    monkeypatch.setattr(KalahEndgames, "usual_size", 4)
    monkeypatch.setattr(KalahEndgames, "cache_file", lambda self, size: tmp_path / "tables.bin")
    monkeypatch.setattr(KalahEndgames, "fill", lambda *arguments: may_build.wait() and fill(*arguments))
    hurried(page)
    try:
        page.goto(site.page("play", game="kalah", start="0 0 0 0 1 1 22 1 0 0 0 1 0 22 2", second_strength="master"))
        expect(page.locator(".status")).to_contain_text("Its endgame tables are being built.")
    finally:
        may_build.set()
    page.wait_for_selector(SETTLED)
    assert site.ask("tables", game="kalah", strength="master") == {"missing": False}


def test_the_agents_comment_sees_a_draw_and_its_panel_is_there_on_coming_back(site, page):
    start = "0 0 0 0 0 1 23 1 0 0 0 0 0 23 1"
    page.goto(site.page("play", game="kalah", start=start, first="start", second="you"))
    comment = "My only move is pit 5, which draws the game: a row ran empty, and the stores hold 24 and 24 seeds."
    expect(page.locator(".comment")).to_have_text(comment)
    page.get_by_role("link", name="Runs").click()
    expect(page.locator(".comment")).to_have_count(0)
    page.get_by_role("navigation").get_by_role("link", name="Play").click()
    expect(page.locator(".comment")).to_have_text(comment)
    press(page, "Checkers")
    expect(page.locator(".comment")).to_have_count(0)
    press(page, "Kalah")
    expect(page.locator(".comment")).to_have_text(comment)


def test_a_press_on_pause_that_spans_a_move_counts(site, page):
    page.goto(site.page("play", game="kalah", first="start", second="tuned", seed=1))
    page.get_by_role("button", name="Pause").hover()
    page.mouse.down()
    moves(page).nth(moves(page).count()).wait_for()
    page.mouse.up()
    expect(page.locator(".status")).to_contain_text("Paused.")


def test_a_lost_game_stays_lost_and_its_record_names_who_played(site, page):
    page.goto(site.page("play", start="B:W18:B9", second="tuned", second_strength="casual"))
    play(page, "9", "14")
    expect(page.locator(".status")).to_contain_text("Red wins.")
    page.get_by_label("Red is played by").select_option("you")
    page.get_by_label("Black is played by").select_option("start")
    expect(page.get_by_label("Black's strength")).to_be_visible()
    expect(page.locator(".status")).to_contain_text("Red wins.")
    assert '[Black "You"]\n[White "tuned (casual)"]\n[Result "0-1"]' in saved_text(page)
    page.reload()
    expect(page.locator(".status")).to_contain_text("Red wins.")
    press(page, "Swap sides")
    expect(page.locator(".status")).to_have_text("Your move.")
    expect(moves(page)).to_have_count(0)


def test_an_arrow_key_does_not_hand_over_the_move(site, page):
    page.goto(site.page("play"))
    page.wait_for_selector(SETTLED)
    page.get_by_label("Black is played by").press("ArrowDown")
    expect(page.locator(".status")).to_have_text("Paused.")
    page.get_by_label("Black is played by").press("ArrowUp")
    expect(page.locator(".status")).to_have_text("Your move.")
    play(page, "11", "15")
    expect(moves(page)).to_have_count(2)


def test_a_saved_game_of_a_variant_is_read_as_a_book(site, page, cli):
    page.goto(site.page("play", game="kalah", **BOTH))
    page.get_by_text("Rules and position").click()
    page.locator("input[name=pits]").fill("4")
    page.locator("select[name=variant]").select_option("empty_capture")
    press(page, "Start a game")
    expect(page.locator(".seed")).to_have_count(32)
    play(page, "1")
    Path("game.txt").write_text(saved_text(page))
    assert "empty_capture" in Path("game.txt").read_text()
    assert cli("book", "kalah", "game.txt")[1].startswith("1 game, 1 ply, 0 rejected")


@pytest.mark.parametrize("sizes", [[(1360, 860), (900, 700)], [(375, 740)]], ids=["slanted", "upright"])
def test_every_square_of_every_pin_takes_its_own_click(sizes, site, page):
    windows = [{"width": width, "height": height} for width, height in sizes]
    page.set_viewport_size(windows[0])
    covered = """spots => spots.filter(spot => {
        scrollBy(0, spot.getBoundingClientRect().y - innerHeight / 2);  // Firefox's scrollIntoView does not centre SVG
        const { x, y, width, height } = spot.querySelector("polygon").getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2).closest("[data-spot]") !== spot;
    }).map(spot => spot.dataset.spot)"""
    seen = set()
    for pins, players in product([(1, 2), (3, 4), (5, 6)], [BOTH, {"first": "start", "second": "you", "paused": 1}]):
        boards = ",".join(f"{wing}L{pin}{owner}:2/2" for wing in "QK" for pin, owner in zip(pins, "wb", strict=True))
        start = f"W:4/4/4/1K2,N:4/4/4/4,B:2k1/4/4/1R2,{boards} w - - 0 1"
        page.goto(site.page("play", game="tridchess", start=start, **players))
        page.wait_for_selector(f'[data-spot$="KL{pins[0]}"].square')
        for window in windows:
            page.set_viewport_size(window)
            assert page.locator(".levels .square").evaluate_all(covered) == []
        seen |= set(spots(page, "levels .square"))
    assert len(seen) == 3 * 16 + 12 * 4


def test_tridchess_says_why_a_piece_stays_and_what_was_taken(site, page):
    page.goto(site.page("play", game="tridchess", **BOTH))
    page.wait_for_selector(SETTLED)
    status = page.locator(".status")
    for spot, reason in (("QL1", "only one piece"), ("z0QL1", "The rook has no move"), ("a7B", "is Black's")):
        click(page, spot)
        expect(status).to_contain_text(reason)
    start = "W:4/4/1p2/N3,N:4/4/4/4,B:1k2/4/4/4,QL1w:2/2,QL6b:2/2,KL1w:2/KR,KL6b:2/2 w K - 0 9"
    page.goto(site.page("play", game="tridchess", start=start.replace("4/4/1p2/N3", "4/1p2/4/N3"), **BOTH))
    expect(page.get_by_label("b3W, Black pawn")).to_be_visible()
    click(page, "d0KL1")
    assert (spots(page, "target.castling"), spots(page, "target.occupied")) == (["e0KL1"], [])
    play(page, "a1W", "b3W")
    expect(status).to_contain_text("White's knight took a pawn on b3W.")


def test_tridchess_says_why_a_destination_is_refused(site, page):
    start = "W:4/4/4/RK2,N:r3/4/4/P3,B:4/4/4/4,QL1w:2/2,QL6b:2/2,KL1w:2/2,KL6b:1k/2 w - - 0 30"
    page.goto(site.page("play", game="tridchess", start=start, **BOTH))
    blocked = "The pawn on a3N is in the way"
    for target, reason in (("a4W", blocked), ("c2W", "The rook cannot reach c2W"), ("a6N", blocked)):
        click(page, "a1W", target)
        expect(page.locator(".status")).to_contain_text(reason)


def test_on_a_phone_the_promotion_picker_and_the_reply_are_in_sight(site, page):
    page.set_viewport_size({"width": 375, "height": 480})
    start = "W:4/4/4/2K1,N:4/4/4/4,B:4/1P2/4/4,QL1w:2/2,QL6b:2/2,KL1w:2/2,KL6b:1k/uu w - - 0 30"
    page.goto(site.page("play", game="tridchess", start=start, second_strength="beginner", seed=1))
    click(page, "b7B")
    page.evaluate("scrollTo(0, 0)")
    page.locator('[data-spot="b8B"]').dispatch_event("click")
    expect(page.locator(".promotions")).to_be_in_viewport(ratio=1)
    page.locator(".board").press("Escape")

    play(page, "c1W", "b1W")  # at the other end from all Black's pieces
    reply = moves(page).last.inner_text()
    expect(page.locator(".status")).to_contain_text(f"Black played {reply}.")
    expect(page.locator(".status")).to_be_in_viewport(ratio=1)
    expect(page.locator(f'[data-spot="{reply.partition("-")[2]}"]')).to_be_in_viewport(ratio=1)


def test_on_a_phone_kalah_numbers_its_pits_and_the_status_is_in_sight(site, page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto(site.page("play", game="kalah", moves="4 7", **BOTH))
    assert page.locator(".number").first.bounding_box()["height"] >= 9
    play(page, "0")
    expect(page.locator(".status")).to_contain_text(
        "Player 1's last seed fell into an empty pit, and captured 6 seeds from pit 8."
    )
    page.goto(site.page("play", game="tridchess"))
    page.wait_for_selector(".levels")
    expect(page.locator(".status")).to_be_in_viewport(ratio=1)


def test_the_agents_panel_explains_its_values_and_colours_the_board(site, page):
    page.goto(site.page("play", start="W:W18,32:B9,10,K1", second="start", seed=1))
    expect(page.get_by_label("Value of each move")).to_contain_text("looking 4 plies ahead")
    expect(page.get_by_label("What each weight adds")).to_contain_text("with no looking ahead")
    page.get_by_label("Show each piece's share on the board").check()
    shares = dict(
        page.locator("[data-share]").evaluate_all("all => all.map(one => [one.dataset.share, one.textContent])")
    )
    assert (shares["9"], shares["1"], list(shares.values()).count("+100")) == ("−100", "−130", 2)
    page.goto(site.page("play", start="W:W18:BK9,K10,K11,K19", second="start", second_strength="strong"))
    expect(page.locator(".amount").first).to_contain_text("loses in")
    assert page.locator(".amount").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
