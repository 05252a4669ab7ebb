"""A user's game in Chromium, from its cells or its diagram."""

import pytest
from playwright.sync_api import expect

import plytune
from own_games import EXAMPLES, sticks
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.web.server import by_scene_name
from race_game import race
from web_support import serving

OTHELLO = EXAMPLES / "grid/config.toml"
BREAKTHROUGH = {"game": {"name": "openspiel", "game": "breakthrough(rows=6,columns=4)"}, "tables": {"patterns": {}}}
TETRIS = EXAMPLES / "tetris/config.toml"
PUBLISHED = [-12.63, 6.6, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04]  # the other two weights are 0
BOTH = {"first": "you", "second": "you"}


@pytest.fixture(scope="module")
def grids(tmp_path_factory):
    runs, small = tmp_path_factory.mktemp("grids"), {"verdict.pairs": 2, "verdict.checkpoints": 0}
    plytune.tune(OTHELLO, games=64, settings=small, out=runs / "mine", workers=1, progress=False)
    with serving(runs, by_scene_name([load_config(OTHELLO), load_config(BREAKTHROUGH)])) as site:
        yield site


def movable(page):
    return sorted(page.locator(".board .movable").evaluate_all("all => all.map(one => one.dataset.spot)"))


def test_a_move_is_a_click_on_its_cell_and_a_run_replies(grids, page):
    page.goto(grids.page("play", second="run:mine"))
    expect(page.locator(".counter")).to_have_count(4)
    assert movable(page) == ["19", "26", "37", "44"]  # d3, c4, f5 and e6
    page.click('[data-spot="37"]')
    expect(page.locator(".moves .move")).to_have_count(2)
    expect(page.locator(".moves .move").first).to_have_text("f5")
    expect(page.locator(".counter.side-0")).to_have_count(3)


def test_a_pass_is_a_button_and_the_last_board_keeps_its_colours(grids, page):
    page.goto(grids.page("play", **BOTH, moves="d3 c3 b3 b2 f5 a3 a1 c1"))
    page.click('[data-spot="move:pass"]')
    expect(page.locator(".moves .move").last).to_have_text("pass")
    page.goto(grids.page("play", **BOTH, moves="e6 f4 e3 f6 g5 d6 e7 f5 c5"))  # the shortest game
    expect(page.locator(".status")).to_contain_text("First wins")
    expect(page.locator(".counter.side-0")).to_have_count(13)


def test_a_piece_moves_by_two_clicks(grids, page):
    page.goto(grids.page("play", game="own-breakthrough", **BOTH))
    expect(page.locator(".counter.side-0")).to_have_count(8)
    assert movable(page) == ["4", "5", "6", "7"]
    page.click('[data-spot="5"]')
    page.click('[data-spot="9"]')
    expect(page.locator('[data-spot="9"] .counter.side-0')).to_have_count(1)


def test_a_runs_game_is_replayed_and_played_on(grids, page):
    page.goto(grids.page("replay", folder="mine", game=1, ply=10))
    expect(page.locator(".counter")).to_have_count(14)
    page.get_by_text("Play on from here").click()
    expect(page.locator(".moves .move")).to_have_count(10)


def test_the_code_of_a_game_that_is_not_named_never_runs(grids):
    with serving(grids.runs) as plain:
        assert "never runs their code" in plain.refusal("replay", folder="mine", game=1)
        assert "unknown game" in plain.refusal("state", game="own-othello")
        assert [run["playable"] for site in (plain, grids) for run in site.ask("folders")["runs"]] == [False, True]


def test_serving_says_that_it_runs_code(tmp_path, caplog):
    assert list(by_scene_name([load_config(sticks(tmp_path))])) == ["own-sticks"]
    assert "This runs the code of your game sticks" in caplog.text


@pytest.fixture(scope="module")
def lucky(tmp_path_factory):
    """A site with Tetris and a race for three. Its folder `long` has games of 1,200 plies, and `race` a block."""
    runs, three = tmp_path_factory.mktemp("lucky"), race(tmp_path_factory.mktemp("race"), 3)
    tetris, weights = load_config(TETRIS), runs / "weights.json"
    weights.write_text(WeightsFile(tetris.game, dict(zip(tetris.weights, [*PUBLISHED, 0, 0], strict=True))).json())
    quiet = {"pairs": 1, "workers": 1, "progress": False}
    plytune.match(TETRIS, weights, "start", out=runs / "long", settings={"match.max_plies": 1200}, **quiet)
    plytune.match(three, "start", "random", out=runs / "race", **quiet)
    with serving(runs, by_scene_name([tetris, load_config(three)])) as site:
        yield site


def test_a_lone_game_is_played_from_its_diagram_with_the_dice_rolled(lucky, page):
    page.goto(lucky.page("play", game="own-tetris", seed=4))
    board, move = page.locator(".diagram pre"), page.locator(".other-moves .button").first
    expect(page.locator(".status")).to_contain_text("Chance gives")
    expect(page.locator(".plate")).to_contain_text("Score 0")
    assert "#" not in board.inner_text().partition("lines")[0]
    move.hover()
    assert board.inner_text().partition("lines")[0].count("#") == 4
    move.click()
    expect(page.locator(".moves .move")).to_have_count(3)
    played = page.locator(".moves .move").all_inner_texts()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".moves .move")).to_have_count(1)
    move.click()
    expect(page.locator(".moves .move")).to_have_text(played)


def test_three_seats_play_to_the_end_and_are_replayed(lucky, page):
    page.goto(lucky.page("play", game="own-race", start="#5", moves=" ".join(["walk"] * 24), seed=1))
    expect(page.locator(".plate")).to_have_count(3)
    page.get_by_label("Seat 1 is played by").select_option("start")
    page.get_by_role("button", name="Go on").click()
    expect(page.locator(".status")).to_contain_text("wins.")
    page.goto(lucky.page("replay", folder="race", game=2))
    expect(page.locator(".comment")).to_contain_text("start, in Seat 2, takes")


def test_a_long_game_is_replayed_in_stretches_and_played_on(lucky, page):
    middle = lucky.ask("replay", folder="long", game=1, ply=700)
    assert (middle["plies"], middle["first"], len(middle["frames"])) == (1200, 500, 501)
    page.goto(lucky.page("replay", folder="long", game=1, ply=500))
    page.get_by_label("Forward").click()
    expect(page.locator(".diagram pre")).to_have_text(middle["frames"][1]["pieces"]["diagram"])
    page.get_by_text("Play on from here").click()
    expect(page.locator(".status")).to_contain_text("Your move")
    expect(page.locator(".diagram pre")).to_have_text(middle["frames"][1]["pieces"]["diagram"])


def test_the_kept_game_gives_the_same_state_as_a_fresh_one(lucky):
    def state(moves, dice=2):
        return lucky.ask("state", game="own-race", moves=moves, dice=dice)

    moves = []
    for _ in range(4):
        grown = state([*moves, "leap"])
        moves = [move["text"] for move in grown["moves"]]
    assert len(moves) == 8
    assert "not a legal move" in lucky.refusal("state", game="own-race", moves=[*moves, "walk", "fly"], dice=2)
    assert state(moves[:-1]) == grown
    assert state([], dice=3)["frame"] != state([])["frame"]
