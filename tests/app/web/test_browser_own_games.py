"""A user's game in Chromium, from its cells or its diagram."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import plytune
from own_games import EXAMPLES, sticks
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.web.server import by_scene_name
from race_game import race
from web_support import hurried, serving

OTHELLO = EXAMPLES / "grid/config.toml"
BREAKTHROUGH = {"game": {"name": "openspiel", "game": "breakthrough(rows=6,columns=4)"}, "tables": {"patterns": {}}}
HEX, TETRIS, TILES, PIG = (EXAMPLES / kind / "config.toml" for kind in ("hex", "tetris", "2048", "dice"))
PUBLISHED = [-12.63, 6.6, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04]  # the other two weights are 0
BOTH = {"first": "you", "second": "you"}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A site with all the games. `mine` is the newest run of Othello, and `long` has games of 1,200 plies."""
    runs, three = tmp_path_factory.mktemp("own"), race(tmp_path_factory.mktemp("race"), 3)
    quiet, small = {"workers": 1, "progress": False}, {"verdict.pairs": 2, "verdict.checkpoints": 0}
    plytune.tune(OTHELLO, games=128, settings=small | {"verdict.mcts_pairs": 0}, out=runs / "older", **quiet)
    shutil.copytree(runs / "older", runs / "mine", copy_function=shutil.copy)

    tetris, weights = load_config(TETRIS), runs / "weights.json"
    weights.write_text(WeightsFile(tetris.game, dict(zip(tetris.weights, [*PUBLISHED, 0, 0], strict=True))).json())
    plytune.match(TETRIS, weights, "start", out=runs / "long", settings={"match.max_plies": 1200}, pairs=1, **quiet)
    for name, config in {"race": three, "hex": HEX, "tiles": TILES, "pig": PIG}.items():
        plytune.match(config, "start", "random", out=runs / name, pairs=1, **quiet)
    configs = map(load_config, (OTHELLO, BREAKTHROUGH, HEX, TILES, PIG, three))
    with serving(runs, by_scene_name([*configs, tetris])) as site:
        yield site


def moves(page):
    return page.locator(".moves .move")


def numbers(page):
    """Those on the tiles of a diagram's board."""
    return page.locator(".main .tile").all_inner_texts()


def movable(page):
    return sorted(page.locator(".board .movable").evaluate_all("all => all.map(one => one.dataset.spot)"))


def test_a_move_is_a_click_on_its_cell_and_the_newest_run_replies(own, page):
    page.goto(own.address)
    expect(page.get_by_label("Second is played by")).to_have_value("run:mine")
    expect(page.locator(".coordinate")).to_have_text([*"abcdefgh12345678"])
    expect(page.locator(".counter")).to_have_count(4)
    assert movable(page) == ["19", "26", "37", "44"]  # d3, c4, f5 and e6
    page.click('[data-spot="37"]')
    expect(moves(page)).to_have_count(2)
    expect(moves(page).first).to_have_text("f5")
    expect(page.locator(".counter.side-0")).to_have_count(3)
    expect(page.get_by_label("Legend")).to_contain_text("First: 3Second: 3last move")


def test_a_pass_is_a_button_and_the_last_board_keeps_its_colours(own, page):
    page.goto(own.page("play", **BOTH, moves="d3 c3 b3 b2 f5 a3 a1 c1"))
    page.click('[data-spot="move:pass"]')
    expect(moves(page).last).to_have_text("pass")
    page.goto(own.page("play", **BOTH, moves="e6 f4 e3 f6 g5 d6 e7 f5 c5"))  # the shortest game
    expect(page.locator(".status")).to_contain_text("First wins")
    expect(page.locator(".status")).to_contain_text("Pieces on the board: First 13, Second 0.")
    expect(page.locator(".counter.side-0")).to_have_count(13)


def test_a_piece_moves_by_two_clicks(own, page):
    page.goto(own.page("play", game="own-breakthrough", **BOTH))
    expect(page.locator(".counter.side-0")).to_have_count(8)
    expect(page.locator(".coordinate")).to_have_text([*"abcd654321"])  # as its moves name them
    assert movable(page) == ["4", "5", "6", "7"]
    page.click('[data-spot="5"]')
    page.click('[data-spot="9"]')
    expect(page.locator('[data-spot="9"] .counter.side-0')).to_have_count(1)


def test_a_runs_game_is_replayed_and_played_on(own, page):
    page.goto(own.page("replay", folder="mine", game=1, ply=10))
    expect(page.locator(".counter")).to_have_count(14)
    page.get_by_text("Play on from here").click()
    expect(moves(page)).to_have_count(10)


def test_the_code_of_a_game_that_is_not_named_never_runs(own):
    with serving(own.runs) as plain:
        assert "never runs their code" in plain.refusal("replay", folder="mine", game=1)
        assert "unknown game" in plain.refusal("state", game="own-othello")
        assert [site.ask("folders")["runs"][0]["playable"] for site in (plain, own)] == [False, True]


def test_serving_says_that_it_runs_code(tmp_path, caplog):
    assert list(by_scene_name([load_config(sticks(tmp_path))])) == ["own-sticks"]
    assert "This runs the code of your game sticks" in caplog.text


def test_tetris_is_played_on_tiles_with_the_pieces_drawn_by_lot(own, page):
    page.goto(own.page("play", game="own-tetris", seed=4))
    filled, move = page.locator(".main .solid"), page.locator(".other-moves .button").first
    expect(page.locator(".status")).to_have_text(re.compile(r"Your move\. Chance gives [IOSZTJL]\."))
    expect(page.locator(".plate")).to_contain_text("Score 0")
    expect(page.locator(".main .tile.empty")).to_have_count(100)
    expect(page.locator("aside .solid")).to_have_count(4 * page.locator(".other-moves.headed").count())
    move.hover()
    expect(page.locator(".main .new")).to_have_count(4)
    move.click()
    expect(moves(page)).to_have_text([re.compile("^.$"), re.compile("^.1-a$"), re.compile("^.$")])
    expect(filled).to_have_count(4)
    played = moves(page).all_inner_texts()
    page.get_by_role("button", name="Undo").click()
    expect(moves(page)).to_have_count(1)
    move.click()
    expect(moves(page)).to_have_text(played)


def test_a_finger_sees_a_move_with_its_first_tap_and_plays_it_with_the_second(own, browser):
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 800}) as phone:
        page = phone.new_page()
        page.goto(own.page("play", game="own-tetris", seed=4))
        move = page.locator(".other-moves .button").first
        move.tap()
        expect(page.locator(".main .new")).to_have_count(4)
        expect(moves(page)).to_have_count(1)
        move.tap()
        expect(moves(page)).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_2048_is_played_with_the_arrow_keys_and_replayed_on_tiles(own, page):
    page.goto(own.page("play", game="own-game2048", moves="200 203"))
    expect(page).to_have_title("2048 · plytune")
    expect(page.locator(".other-moves .button")).to_have_text(["left", "right", "up", "down"])
    assert numbers(page) == ["2", "", "", "2", *[""] * 12]
    page.keyboard.press("ArrowUp")  # which moves no tile
    page.keyboard.press("ArrowRight")
    expect(moves(page)).to_have_text(["a 2", "a 2", "right", re.compile("a [24]")])
    expect(page.locator(".plate")).to_contain_text("Score 4")
    assert numbers(page)[3] == "4"

    page.goto(own.page("replay", folder="tiles", game=1, ply=9999))
    expect(page.locator(".main .tile:not(.empty)")).to_have_count(16)
    expect(page.locator(".other-moves .button")).to_have_count(0)


def test_a_lone_players_run_is_watched_from_its_play_button(own, page):
    page.goto(own.page("play", game="own-game2048", second="start"))
    expect(page.locator(".comment")).to_have_text(re.compile("I play (left|right|up|down)"))


def test_pig_is_played_and_replayed_by_the_names_of_its_moves(own, page):
    hurried(page)
    page.goto(own.page("play", game="own-pig", moves="1 6", seed=1))
    expect(page.locator(".status")).to_have_text("Your move. Chance gives a 6.")
    page.get_by_label("Type a move").fill("Hold")
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_contain_text("Your move. Second played")
    assert moves(page).all_inner_texts()[:4] == ["roll", "a 6", "hold", "roll"]
    expect(page.locator(".diagram pre")).to_contain_text("First 6")
    expect(page.locator(".other-moves .idle")).to_have_text("hold")
    page.goto(own.page("replay", folder="pig", game=1, ply=1))
    expect(page.locator(".moves .current")).to_have_text("roll")
    expect(page.locator(".diagram pre")).to_contain_text("At stake 0")


def test_hex_has_hexagons_and_coloured_edges(own, page):
    page.goto(own.page("play", game="own-hex", moves="2 0 9 7 16 14 23 21 30 28 37 35", **BOTH))
    expect(page.locator(".square > polygon")).to_have_count(49)
    expect(page.get_by_label("Legend")).to_contain_text("First: top to bottomSecond: left to right")
    first, beside, below = (page.locator(f'[data-spot="{cell}"] polygon').bounding_box() for cell in (0, 1, 7))
    assert below["x"] == pytest.approx((first["x"] + beside["x"]) / 2, abs=1)
    page.get_by_label("Row 7, column c, empty").click()
    expect(page.locator(".status")).to_have_text("First wins. A chain of stones joins the top to the bottom.")
    expect(moves(page).last).to_have_text("c7")
    page.goto(own.page("replay", folder="hex", game=1, ply=8))
    expect(page.locator(".hexagons .counter")).to_have_count(8)


def test_three_seats_play_to_the_end_and_are_replayed(own, page):
    hurried(page)
    page.goto(own.page("play", game="own-race", start="#5", moves=" ".join(["walk"] * 24), seed=1))
    expect(page.locator(".plate")).to_have_count(3)
    page.get_by_label("Seat 1 is played by").select_option("start")
    page.get_by_role("button", name="Go on").click()
    expect(page.locator(".status")).to_contain_text("wins.")
    page.goto(own.page("replay", folder="race", game=2))
    expect(page.locator(".comment")).to_contain_text("start, in Seat 2, takes")


def test_a_long_game_is_replayed_in_stretches_and_played_on(own, page):
    middle = own.ask("replay", folder="long", game=1, ply=700)
    assert (middle["plies"], middle["first"], len(middle["frames"])) == (1200, 500, 501)
    page.goto(own.page("replay", folder="long", game=1, ply=500))
    page.get_by_label("Forward").click()
    expect(page.locator(".picture")).to_have_attribute("aria-label", middle["frames"][1]["pieces"]["diagram"])
    page.get_by_text("Play on from here").click()
    expect(page.locator(".status")).to_contain_text("Your move")
    expect(page.locator(".picture")).to_have_attribute("aria-label", middle["frames"][1]["pieces"]["diagram"])


def test_the_kept_game_gives_the_same_state_as_a_fresh_one(own):
    def state(moves, dice=2):
        return own.ask("state", game="own-race", moves=moves, dice=dice)

    moves = []
    for _ in range(4):
        grown = state([*moves, "leap"])
        moves = [move["text"] for move in grown["moves"]]
    assert len(moves) == 8
    assert "not a legal move" in own.refusal("state", game="own-race", moves=[*moves, "walk", "fly"], dice=2)
    assert state(moves[:-1]) == grown
    assert state([], dice=3)["frame"] != state([])["frame"]
