"""Working the play page in a browser."""

import pytest

IN_BOTH_BROWSERS = pytest.mark.parametrize(
    "browser", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)
SETTLED = ".status:is([data-kind=yours], [data-kind=over])"
BOTH = {"first": "you", "second": "you"}


def click(page, *spots):
    for spot in spots:
        page.click(f'[data-spot="{spot}"]')


def spots(page, kind):
    return sorted(page.locator(f".board .{kind}").evaluate_all("all => all.map(one => one.dataset.spot)"))


def moves(page):
    return page.locator(".moves .move")


def play(page, *path):
    """Enter a move, and wait until it is a person's turn again."""
    made = moves(page).count()
    click(page, *path)
    moves(page).nth(made).wait_for()
    page.wait_for_selector(SETTLED)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def forgive_refusals(complaints):
    """Chromium logs each request that the server refuses."""
    complaints[:] = [text for text in complaints if "400 (Bad Request)" not in text]


def saved_text(page):
    with page.expect_response("**/api/save") as saving:
        press(page, "Save")
    return saving.value.json()["text"]
