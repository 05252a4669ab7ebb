"""The pages of runs and tournaments in Chromium. Any message on the console fails a test."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

import plytune
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.run_folder import RunFolder
from support import ROOT, new_run
from web_support import hurried


def test_a_live_run_advances_on_its_page(own_site, page, small_config, monkeypatch):
    monkeypatch.setattr("plytune.tuner.store.database.COMMIT_SECONDS", 0)  # a run that waits for us commits nothing
    folder = new_run(small_config, {}, own_site.runs / "live", None)
    hurried(page).goto(own_site.page("run", name="live"))
    summary, checkpoints = page.locator(".summary"), page.locator(".chart circle")
    expect(summary).to_contain_text("0 of 600 games")
    stops = {"generation 3": ("60 of 600 games", 1), "generation 19": ("540 of 600 games", 2)}

    def look(status):
        """The run waits while we look."""
        if status.activity in stops:
            progress, measured = stops.pop(status.activity)
            expect(summary).to_contain_text(progress)
            expect(page.locator("h1 .badge")).to_have_text("running")
            expect(checkpoints).to_have_count(measured)

    play_job(folder, workers=1, progress=look)
    score = folder.final_score()
    assert not stops
    expect(summary.locator(".badge")).to_have_text(score.verdict)
    expect(checkpoints).to_have_count(3)
    expect(page.get_by_label("Diagnosis")).to_contain_text(
        own_site.ask("diagnosis", folder="live")["findings"][-1]["problem"]
    )


@pytest.mark.parametrize("folder", ["old/capped", "cup"])
def test_a_game_is_replayed_from_its_crosstable(site, page, folder):
    page.goto(site.page("runs"))
    page.get_by_role("link", name=folder).click()
    page.locator(".cell").first.click()
    page.locator(".pairing a").first.click()
    status, pieces = page.locator(".status"), page.locator(".disc")
    expect(status).to_contain_text("Ply 0 of 30.")
    expect(pieces).to_have_count(24)
    page.get_by_role("button", name="Forward").click()
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(status).to_contain_text("Ply 2 of 30.")
    page.keyboard.press("End")
    stored = site.ask("replay", folder=folder, game=int(re.search(r"game=(\d+)", page.url)[1]))
    expect(pieces).to_have_count(len(stored["frames"][-1]["pieces"]))
    expect(page.get_by_label("The referee's view")).to_contain_text("reached its cap")

    page.get_by_role("link", name="Play on from here").click()
    expect(status).to_contain_text("Your move.")
    expect(page.locator(".move")).to_have_text([move["text"] for move in stored["moves"]])


def test_one_click_plays_a_runs_weights_and_its_name_stays_text(own_site, page):
    name = "<img src=x> & 50% #1?"
    folder = (own_site.runs / "small").rename(own_site.runs / name)
    page.goto(own_site.page("runs"))
    page.get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(f"{name} finished")
    page.get_by_role("link", name="Play against these weights").click()
    page.click('[data-spot="0"]')
    tempo = json.loads((folder / "weights.json").read_text())["weights"]["tempo"]
    expect(page.get_by_title(f"having the move (weight {tempo})".replace("-", "−"))).to_be_attached()
    expect(page.locator(".plate").first).to_contain_text(name)


def test_no_page_is_wider_than_a_phone(site, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for address, last_drawn in (
        *((site.page("play", game=game), f"[data-game={game}]") for game in ("checkers", "kalah", "tridchess")),
        (site.page("runs"), ".listing"),
        (site.page("run", name="small"), ".run .cell"),
        (site.page("tournament", name="cup"), ".tournament .cell"),
        (site.page("replay", folder="cup", game=1), ".replay .disc"),
    ):
        page.goto(address)
        page.wait_for_selector(last_drawn)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_a_learners_page_follows_it_and_replays_its_games_against_itself(own_site, page, learning_config):
    folder = new_run(learning_config | {"games": 192}, {}, own_site.runs / "live", None)
    hurried(page).goto(own_site.page("run", name="live"))
    pits = page.get_by_label("Tables").locator("tbody tr").first.locator("td")
    expect(pits).to_have_text(["pits", "192", "0"])
    play_job(folder, workers=1)
    expect(page.get_by_label("Diagnosis")).to_contain_text("only 3 generations")
    run = own_site.ask("run", folder="live")
    expect(pits).to_have_text(["pits", "192", str(run["tables"][0]["seen"])])
    assert [point["games_spent"] for point in run["losses"]] == [128, 192]
    expect(page.locator(".line.new")).to_have_attribute("points", re.compile(r"^\S+ \S+$"))

    page.get_by_label(re.compile("learner against learner: .* in 64 games")).click()
    page.locator(".pairing a").first.click()
    expect(page.get_by_label("Result")).to_contain_text("a few moves are random")


def test_a_lone_players_verdict_is_drawn_with_the_opponents_score_on_its_seeds(own_site, page):
    shutil.copytree(ROOT / "tests/stored/format-3/finished/solo", own_site.runs / "solo")
    page.goto(own_site.page("run", name="solo"))
    expect(page.locator(".chart .opponent")).to_have_text("the start weights, on the verdict's seeds: 89.7")


def test_an_extension_calls_the_old_verdict_what_it_is(own_site, page):
    def stop(status):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_job(RunFolder(own_site.runs / "small"), workers=1, budget=6000, progress=stop)
    page.goto(own_site.page("run", name="small"))
    expect(page.locator(".summary")).to_contain_text("in the earlier verdict, after 600 games.")
    expect(page.locator(".summary")).not_to_contain_text("checkpoint")


def test_a_crosstable_against_a_pool_shows_the_stored_points_and_who_was_chosen(own_site, page, small_config):
    config = small_config | {
        "games": 30,
        "opponents": {"dice": "random"},
        "verdict": {"pairs": 1, "checkpoint_pairs": 1},
    }
    play_job(new_run(config, {}, own_site.runs / "pool"), workers=1)
    stored = plytune.load(own_site.runs / "pool").generations["points"].sort_values(ascending=False)
    page.goto(own_site.page("run", name="pool"))
    games = page.get_by_label("Games", exact=True)
    expect(games).to_contain_text("The 3 candidates with the most points were chosen.")
    shown = games.locator("tbody strong").all_inner_texts()
    assert [float(text.replace("\N{MINUS SIGN}", "-")) for text in shown] == stored.tolist()
    games.locator(".cell").first.click()
    expect(page.locator(".pairing tbody tr")).to_contain_text(["dice", "dice"])
