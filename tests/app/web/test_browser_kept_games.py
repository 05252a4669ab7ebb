"""The games that the play page keeps across reloads and tabs. Any message on the console fails a test."""

import re

from play_page import BOTH, IN_BOTH_BROWSERS, forgive_refusals, moves, play, press
from playwright.sync_api import expect

pytestmark = IN_BOTH_BROWSERS


def test_a_reload_keeps_the_game_and_tabs_are_apart(site, new_page):
    one = new_page()
    one.goto(site.page("play", game="checkers"))
    play(one, "11", "15")
    other = new_page()
    other.goto(site.page("play", game="checkers"))
    play(other, "9", "13")
    played, comment = moves(one).all_inner_texts(), one.locator(".comment").inner_text()
    one.reload()
    expect(moves(one)).to_have_text(played)
    expect(one.locator(".comment")).to_have_text(comment)

    one.get_by_role("button", name="Undo").dispatch_event("click")  # a covered tab is slow to take real input
    expect(moves(one)).to_have_count(0)
    expect(one.locator(".comment")).to_have_count(0)
    other.get_by_role("link", name="Runs").click()
    other.get_by_role("navigation").get_by_role("link", name="Play").click()
    expect(moves(other)).to_have_text(["9-13", re.compile(".")])
    other.get_by_role("button", name="New game").click()
    expect(moves(other)).to_have_count(0)


def test_each_game_is_kept_and_a_new_game_can_be_taken_back(site, page):
    page.goto(site.page("play", moves="11-15 22-18", **BOTH))
    expect(moves(page)).to_have_count(2)
    press(page, "Kalah")
    expect(page.locator(".seed")).to_have_count(48)
    play(page, "1")
    press(page, "Checkers")
    expect(moves(page)).to_have_text(["11-15", "22-18"])
    press(page, "New game")
    expect(moves(page)).to_have_count(0)
    press(page, "Previous game")
    expect(moves(page)).to_have_text(["11-15", "22-18"])
    press(page, "New game")
    expect(moves(page)).to_have_count(0)
    play(page, "9", "13")
    press(page, "Previous game")
    expect(moves(page)).to_have_text(["11-15", "22-18"])
    press(page, "Kalah")
    expect(moves(page)).to_have_text(["1"])


def test_a_game_in_progress_outlives_every_way_of_leaving_it(site, new_page, complaints):
    page, played = new_page(), ["11-15", "22-18"]
    page.goto(site.page("play", moves="11-15", **BOTH))
    play(page, "22", "18")

    page.get_by_role("link", name="Runs").click()
    run = page.get_by_role("row").filter(has_text="old/capped")
    run.wait_for()
    page.reload()
    page.get_by_role("navigation").get_by_role("link", name="Play").click()
    expect(moves(page)).to_have_text(played)

    page.get_by_role("link", name="Runs").click()
    run.get_by_role("link", name="Play").click()
    expect(page.get_by_label("Red is played by")).to_have_value("run:old/capped")
    press(page, "Previous game")
    expect(moves(page)).to_have_text(played)

    press(page, "New game")
    expect(moves(page)).to_have_count(0)
    play(page, "9", "13")
    page.get_by_text("Rules and position").click()
    page.get_by_label("Position", exact=True).fill("nonsense")
    press(page, "Start a game")
    expect(page.get_by_role("alert")).to_contain_text("nonsense")
    forgive_refusals(complaints)
    expect(moves(page)).to_have_text(["9-13"])
    press(page, "Previous game")
    expect(moves(page)).to_have_text(played)

    press(page, "New game")
    expect(moves(page)).to_have_count(0)
    page.get_by_role("button", name="Undo").dblclick(force=True)
    press(page, "Previous game")
    expect(moves(page)).to_have_text(played)

    page.close()
    page = new_page()
    page.goto(site.address)
    expect(moves(page)).to_have_text(played)
    page.get_by_text("Your other games (1)").click()
    page.get_by_role("button", name="Checkers: 1 move").click()
    expect(moves(page)).to_have_text(["9-13"])


def test_two_tabs_that_go_on_with_one_game_keep_both_and_only_delete_removes_one(site, new_page):
    one, other = new_page(), new_page()
    one.goto(site.page("play", moves="11-15", **BOTH))
    expect(moves(one)).to_have_count(1)
    other.goto(site.address)
    expect(moves(other)).to_have_count(1)
    for page, move in ((one, "22-18"), (other, "23-19")):
        page.get_by_label("Type a move").fill(move)  # a click in a covered tab takes seconds
        page.keyboard.press("Enter")
        expect(moves(page)).to_have_text(["11-15", move])
    other.close()
    one.reload()
    expect(moves(one)).to_have_text(["11-15", "22-18"])
    press(one, "Previous game")
    expect(moves(one)).to_have_text(["11-15", "23-19"])

    one.on("dialog", lambda question: question.accept())
    one.get_by_text("Your other games (1)").click()
    press(one, "Delete")
    expect(one.get_by_role("button", name="Previous game")).to_be_disabled()


def test_a_browser_without_storage_says_so_and_still_plays(site, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('full'); }")
    page.goto(site.page("play", **BOTH))
    play(page, "11", "15")
    expect(page.get_by_role("alert")).to_contain_text("only this page's address keeps the game")
    page.reload()
    expect(moves(page)).to_have_text(["11-15"])
