import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import plytune
from plytune.cli.application import app
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.play.explanation import prepare
from web_support import serving

PATIENCE_MS = 60_000  # only so that a failing test ends
CAPPED_RUN = {
    "game": "checkers",
    "games": 60,
    "search": {"depth": 2},
    "match": {"max_plies": 30},
    "optimizer": {"population": 6, "elites": 3},
    "verdict": {"pairs": 10, "checkpoints": 0},
}
PROGRAMS = {
    # The headless shell is Chromium without its window and toolbars, and so the quickest.
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
# The whole Chromium would load two pages of its own for each window's address bar. Our list replaces Playwright's,
# so it also names those of Playwright's that use the network or delay a page.
UNWANTED_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AimEnabled,DialMediaRouteProvider,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,Translate"
)


@pytest.fixture(scope="session")
def site(finished_run, tmp_path_factory):
    """Its runs are `small` (Kalah) and `old/capped` (checkers), and `cup` is a tournament. Do not change them."""
    runs = tmp_path_factory.mktemp("served")
    shutil.copytree(finished_run, runs / "small")
    plytune.tune(CAPPED_RUN, out=runs / "old/capped", workers=1, progress=False)
    cup = "tournament checkers tuned@2 start@2 random --pairs 2 --workers 1 --set match.max_plies=30 --out"
    app([*cup.split(), str(runs / "cup")], standalone_mode=False)
    with serving(runs) as site:
        yield site


@pytest.fixture
def own_site(site, tmp_path):
    """The same, with folders that a test may change."""
    with serving(shutil.copytree(site.runs, tmp_path / "runs")) as own:
        yield own


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, or Firefox for a test that names it. Debian's Firefox is driven through WebDriver BiDi."""
    kind = getattr(request, "param", "chromium")
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[kind])), None)):
        pytest.skip(f"these browser tests need {kind} on the PATH")
    for name in GAMES:
        prepare(make_game(name))
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        options = {"args": [*OFFLINE, UNWANTED_FEATURES]} if kind == "chromium" else {"channel": "moz-firefox"}
        yield getattr(playwright, kind).launch(executable_path=program, **options)


@pytest.fixture
def complaints():
    """What the console said, and requests to other hosts. A test fails if it leaves any."""
    said = []
    yield said
    assert said == []


@pytest.fixture
def new_page(browser, complaints):
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    context.set_default_timeout(PATIENCE_MS)
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(error.error.stack))
    context.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or complaints.append(sent.url))
    yield context.new_page
    context.close()


@pytest.fixture
def page(new_page):
    return new_page()
