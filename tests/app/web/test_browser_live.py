"""Pages that follow a job while it is played, stopped and extended. The job waits while a test looks at its page."""

import re
from threading import Event

import pytest
from playwright.sync_api import expect

import plytune
from plytune.analysis.archive import contests
from plytune.tuner.store.store import Store
from web_support import hurried, serving

QUIET = {"workers": 1, "progress": False}
# Notes each state that the page shows, with what it says of being unfinished.
NOTE_STATES = """
window.states = new Set();
new MutationObserver(() => {
  const [badge, text] = [document.querySelector("h1 .badge"), document.querySelector("main")?.textContent];
  if (badge) states.add(`${badge.textContent}: ${text.match(/Still running|Unfinished/) ?? "no caution"}`);
}).observe(document, { childList: true, subtree: true });
"""


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """A site to which each test adds its own folder."""
    with serving(tmp_path_factory.mktemp("live")) as site:
        yield site


@pytest.fixture
def page(page):
    return hurried(page)


@pytest.fixture
def stops(monkeypatch):
    """By a number of stored games, a function that the job calls when it has so many. All must be reached."""
    looks, add_games = {}, Store.add_games

    def adding(store, round_, places, games, logs, commit):
        for index in range(len(places)):
            one, look = slice(index, index + 1), looks.pop(store.game_count() + 1, None)
            add_games(store, round_, places[one], games[one], logs[one], bool(look) or index + 1 == len(places))
            if look:
                look()

    monkeypatch.setattr(Store, "add_games", adding)
    yield looks
    assert not looks


def expect_state(page, state):
    expect(page.locator("h1 .badge")).to_have_text(state)


def test_a_tournament_is_followed_keeps_its_scroll_and_is_marked_when_it_stops(live, page, stops):
    so_far, standings = page.get_by_label("So far"), page.get_by_label("Standings").locator(".scrolls")

    def scroll_sideways():
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(live.page("tournament", name="cup"))
        expect(so_far).to_contain_text("Still running: 14 of 30 games are played")
        expect(page.locator("main")).not_to_contain_text("resume")
        standings.evaluate("table => table.scrollLeft = 70")

    def interrupt():
        expect(so_far).to_contain_text("Still running: 20 of 30")
        expect_state(page, "running")
        assert standings.evaluate("table => table.scrollLeft") == 70
        raise KeyboardInterrupt

    stops |= {14: scroll_sideways, 20: interrupt}
    with pytest.raises(KeyboardInterrupt):
        plytune.tournament("kalah", ["tuned", "start", "random"], pairs=5, out=live.runs / "cup", **QUIET)
    expect_state(page, "stopped")
    expect(so_far).to_contain_text(re.compile("Unfinished: 20 of 30 games are played.*plytune resume"))
    plytune.resume(live.runs / "cup", **QUIET)
    expect_state(page, "finished")
    expect(standings.locator("tbody td:nth-child(6)")).to_have_text(["20"] * 3)


@pytest.mark.parametrize("step", ["report_type_of", "contest_summary"])  # before the store is opened, and within
def test_a_match_that_ends_during_a_request_is_never_both_finished_and_unfinished(step, live, page, stops, monkeypatch):
    is_reading, has_ended, do_step = Event(), Event(), getattr(contests, step)

    def wait_for_the_end(*arguments):
        found = do_step(*arguments)
        is_reading.set()
        has_ended.wait(60)
        return found

    def open_page():
        page.add_init_script(NOTE_STATES)
        page.goto(live.page("tournament", name=step))
        expect(page.get_by_label("So far")).to_contain_text("4 of 12 games")
        monkeypatch.setattr(contests, step, wait_for_the_end)

    stops |= {4: open_page, 8: lambda: is_reading.wait(60)}
    match = plytune.match("kalah", "tuned@1", "start@1", pairs=6, out=live.runs / step, **QUIET)
    assert is_reading.is_set()
    has_ended.set()
    expect_state(page, "finished")
    expect(page.get_by_label("Findings")).to_contain_text(f"{match.elo:+.0f} Elo")
    assert page.evaluate("[...states]") == ["running: Still running", "finished: no caution"]


def test_a_sequential_test_moves_its_bar_and_is_followed_when_its_cap_is_raised(live, page, stops, monkeypatch):
    folder, bar, text = live.runs / "sprt", page.get_by_role("meter"), page.locator("main")
    widths, cut = [], Store.cut

    def look():
        """The bar has the folder's ratio, and its width is noted."""
        report = plytune.load(folder)
        expect(text).to_contain_text(f"{report.pairs} pairs")
        expect_state(page, "running")
        expect(text).to_contain_text("Sequential test: undecided.")
        expect(text).not_to_contain_text("accept")
        assert float(bar.get_attribute("aria-valuenow")) == pytest.approx(min(report.llr, 2.944), abs=1e-3)
        widths.append(bar.evaluate("bar => parseFloat(getComputedStyle(bar, '::before').width)"))

    def look_before_deciding(store, *arguments):
        look()
        assert plytune.load(folder).llr > 2.944  # on all the games so far, of which some will not count
        cut(store, *arguments)

    plytune.match("kalah", "tuned@2", "random", sprt="0,50", pairs=4, out=folder, **QUIET)
    page.goto(live.page("tournament", name="sprt"))
    expect(text).to_contain_text("The test reached its cap of 4 pairs")
    stops |= {12: look, 24: look}
    monkeypatch.setattr(Store, "cut", look_before_deciding)
    plytune.resume(folder, games=200, **QUIET)
    expect_state(page, "finished")
    expect(text).to_contain_text("accept H1")
    assert 0 < widths[0] < widths[1] < widths[2]


@pytest.mark.usefixtures("real_plots")
def test_a_comparison_is_running_stopped_or_finished_and_is_followed_when_it_grows(live, page, stops):
    folder, trials = live.runs / "sweep", page.get_by_label("Crosstable to show").locator("option")
    plan = {"optimizers": ["auto"], "vary": {"optimizer.twins": [4, 8]}, "games": 32, "pairs": 2, "depth": 1}

    def interrupt():
        page.goto(live.page("tournament", name="sweep"))
        expect(page.locator(".heading")).to_contain_text(re.compile("sweep running.*1 of 4 trials"))
        expect(page.get_by_label("So far")).to_contain_text("Still running: 3 trials")
        expect(page.locator("main")).not_to_contain_text("resume")
        raise KeyboardInterrupt

    stops[5] = interrupt
    with pytest.raises(KeyboardInterrupt):
        plytune.compare("kalah", **plan, trials=2, out=folder, **QUIET)
    expect_state(page, "stopped")
    expect(page.get_by_label("So far")).to_contain_text("plytune resume")
    plytune.resume(folder, **QUIET)
    expect(page.locator(".heading")).to_contain_text(re.compile("sweep finished.* 4 trials"))
    first_plot = page.locator("img.plot").get_attribute("src")

    stops[17] = lambda: expect(page.locator(".heading")).to_contain_text(re.compile("running.*4 of 6 trials"))
    plytune.compare("kalah", **plan, trials=3, out=folder, **QUIET)
    expect_state(page, "finished")
    expect(page.locator("img.plot")).not_to_have_attribute("src", first_plot)
    expect(trials).to_have_text([re.compile(f"seed {seed}.*twins = {twins}") for seed in "123" for twins in "48"])
