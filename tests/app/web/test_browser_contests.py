"""Every kind of folder has a page, whose figures are those of its command."""

import json
import re
import shutil
from contextlib import nullcontext, redirect_stdout
from io import StringIO

import pandas as pd
import pytest
from playwright.sync_api import expect

import plytune
from contest_support import faulty_agent
from drawing import drawing_plots
from plytune.cli.application import app
from support import ROOT
from web_support import serving

SMALL_STUDY = "--depths 1,3 --pairs 10 --set match.max_plies=14"
PLOTS_SHOWN = {"depth": 2, "evaluation": 2, "comparison": 1, "balance": 1}


def run_command(words, *more):
    with redirect_stdout(printed := StringIO()):
        app([*words.split(), *map(str, more), "--workers", "1", "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())


@pytest.fixture(scope="module")
def folders(tmp_path_factory, finished_run, learned_run):
    """A site with a folder of each kind, and the JSON that each command printed."""
    runs, agents = tmp_path_factory.mktemp("kinds"), tmp_path_factory.mktemp("agents")
    shutil.copytree(learned_run, runs / "learned")
    commands = {
        "run": "tune kalah --games 500 --depth 2 --set game.pits=4 --set verdict.opponent=tuned --set verdict.pairs=40 "
        "--set verdict.checkpoints=0 --set opponents.dice=random --set verdict.checkpoint_pairs=5",
        "match": "match kalah tuned start --sprt 0,50",
        "tournament": f"tournament kalah tuned@2 random {faulty_agent(agents, 'kalah', '1 / 0')} "
        "--pairs 3 --time 120000",
        "depth": f"study depth kalah {SMALL_STUDY}",
        "evaluation": f"study evaluation kalah {SMALL_STUDY.replace('1,3', '2')}",
        "comparison": "compare kalah --vary optimizer.twins=4,8 --optimizer auto "
        "--games 64 --trials 2 --pairs 20 --depth 1",
        "balance": "balance kalah --player tuned@1 --games 10",
        "fit": f"fit {finished_run}",
    }
    printed = {}
    for name, words in commands.items():
        with drawing_plots() if name in PLOTS_SHOWN else nullcontext():
            printed[name] = run_command(words, "--out", runs / name)
    with serving(runs) as site:
        yield site, printed


def rows(page, title):
    card = page.get_by_label(title, exact=True)
    headings = card.locator("th").all_inner_texts()
    return [
        dict(zip(headings, line.locator("td").all_inner_texts(), strict=True))
        for line in card.locator("tbody tr").all()
    ]


def elo(value):
    return f"{round(value):+}"


def standings(found):
    return [
        {
            "name": row["name"],
            "Elo": elo(row["elo"]),
            **{key: str(row[key]) for key in ("games", "wins", "draws", "losses")},
        }
        | {"95% interval": f"{elo(row['elo_low'])} to {elo(row['elo_high'])}" * (row["elo_low"] < row["elo_high"])}
        for row in found
    ]


def has_all(shown, expected):
    return len(shown) == len(expected) and all(
        one.items() >= other.items() for one, other in zip(shown, expected, strict=True)
    )


@pytest.mark.parametrize("kind", ["run", "match", "tournament", "depth", "evaluation", "comparison", "balance", "fit"])
def test_each_figure_on_a_page_is_the_commands_own(kind, folders, page):
    site, found = folders[0], folders[1][kind]
    page.goto(site.page("runs"))
    page.get_by_role("link", name=kind, exact=True).click()
    expect(page.locator("h1")).to_have_text(f"{kind} finished")
    text = page.locator("main").inner_text().replace("−", "-")
    assert all(remark in text for remark in [*found.get("findings", []), *found.get("cautions", [])])
    assert all(title in text for title in page.locator("h2:visible").all_text_contents())  # a name keeps its case
    if kind in ("run", "match", "fit"):
        figures = [elo(found[key]) for key in ("elo", "elo_low", "elo_high")]
        assert re.search(r"{} Elo.*?{} to {}".format(*map(re.escape, figures)), text, re.DOTALL)
        assert f"{found['pairs']:,} pairs" in text
    if kind == "run":
        expect(page.get_by_label("Opponents")).to_contain_text(elo(found["opponents"][0]["elo"]))
        del found["weights"]["store"]  # it is frozen, and so has no path
        for name, value in found["weights"].items():
            expect(page.locator(".paths li").filter(has=page.get_by_text(name, exact=True))).to_contain_text(
                str(value).replace("-", "−")
            )
    if kind == "match":
        assert list(rows(page, "Pairs")[0].values()) == list(map(str, found["pentanomial"]))
        assert [row["wins"] for row in rows(page, "Sides")] == [str(side["wins"]) for side in found["sides"]]
        assert f"LLR {found['llr']:.3f}" in text
    if kind in ("tournament", "depth", "evaluation"):
        assert has_all(rows(page, "Standings" if kind == "tournament" else "Ratings"), standings(found["standings"]))
    if kind == "depth":
        assert [row["positions searched"] for row in rows(page, "Cost")] == [str(row["nodes"]) for row in found["cost"]]
    if kind == "comparison":
        shown = rows(page, "Elo over the start weights")
        assert [row["Elo over the start"] for row in shown] == [
            f"{elo(row['elo'])} ±{row['elo_95']:.0f}" for row in found["summary"]
        ]
        assert shown[1]["lead over 4"].startswith(elo(found["summary"][1]["lead"]))
    if kind == "balance":
        shares = [f"{level['seats'][0]['share']:.1%}" for level in found["levels"]]
        assert [row["Player 1"] for row in rows(page, "Each player against itself")] == shares
    if kind == "fit":
        assert {row["weight"]: float(row["fitted"]) for row in rows(page, "Weights")} == found["weights"]
        assert f"{found['loss_before']:.5f} before and {found['loss_after']:.5f} after" in text
    expect(page.locator("img.plot")).to_have_count(PLOTS_SHOWN.get(kind, 0))
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")


def test_an_evaluation_study_keeps_its_round_robins_apart(folders, page):
    page.goto(folders[0].page("tournament", name="evaluation"))
    expect(page.get_by_label("Crosstable to show").locator("option")).to_have_text(
        ["At depth 2", "Self-play: start", "Self-play: tuned"]
    )
    expect(page.locator(".crosstable tbody tr")).to_have_count(3)
    assert "#2" not in page.locator("main").inner_text()


def test_every_forfeit_counts_in_the_crosstable_as_in_the_standings(folders, page):
    page.goto(folders[0].page("tournament", name="tournament"))
    page.wait_for_selector(".cell")
    last, found = rows(page, "Standings")[-1], folders[1]["tournament"]["standings"][-1]
    assert (last["name"], last["games"], last["forfeits"]) == ("faulty", "12", "12")
    assert found["games"] == 12
    expect(page.locator(".crosstable tbody tr").last.locator("strong")).to_have_text(f"−{found['games']}")
    page.get_by_label("faulty against tuned@2").click()
    expect(page.locator(".pairing tbody tr")).to_have_count(6)
    expect(page.locator(".pairing tbody tr").filter(has_text="not counted")).to_have_count(0)


def test_many_forfeits_are_folded_and_leave_the_games_within_reach_of_a_phone(folders, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(folders[0].page("tournament", name="tournament"))
    forfeits = page.get_by_label("Forfeits, resignations and false claims", exact=True)
    expect(forfeits.locator("tbody tr")).to_have_count(4)
    assert page.get_by_label("Games", exact=True).bounding_box()["y"] < 2000
    forfeits.get_by_text("Show all 12 rows").click()
    expect(forfeits.locator("tbody tr")).to_have_count(12)


def test_losses_on_time_are_called_so_and_a_name_keeps_its_case(folders, page, tmp_path):
    site, late = folders[0], faulty_agent(tmp_path, "kalah", "time.sleep(0.2)")
    run_command("tournament kalah random --pairs 1 --time 1 --grace 0", late, "--out", site.runs / "late")
    page.goto(site.page("tournament", name="late"))
    page.locator(".cell").first.click()
    assert {row["name"]: row["lost on time"] for row in rows(page, "Standings")} == {"random": "0", "faulty": "2"}
    page.locator(".pairing a").first.click()
    page.get_by_label("Last").click()
    expect(page.locator(".status")).to_contain_text("faulty forfeits")
    assert "Faulty" not in page.locator("main").inner_text()


def test_one_game_and_a_fit_without_games_are_counted_rightly(folders, page, tmp_path, cli):
    site, data = folders[0], tmp_path / "data.csv"
    data.write_text("lead,result\n" + "".join(f"{n % 7 - 3},{int(n % 7 + n % 5 > 5)}\n" for n in range(300)))
    plytune.fit(data, out=site.runs / "labelled", workers=1, progress=False)
    cli("tournament", "kalah", "random", "start@1", "--watch", "--out", site.runs / "watched")
    for name, extent in (("labelled", "Fit to labelled positions · 300 positions"), ("watched", " · 1 game")):
        page.goto(site.page("tournament", name=name))
        expect(page.locator(".heading")).to_have_text(re.compile(f"^{name}.*{extent}$"))
    page.goto(site.page("runs"))
    expect(page.locator("tr", has_text="watched").locator("td").last).to_have_text("1 game")


def test_back_from_a_replay_has_the_same_page_of_games(folders, page):
    page.goto(folders[0].page("tournament", name="fit"))
    page.locator(".cell").first.click()
    page.get_by_role("button", name="Next").click()
    for go_back in (page.go_back, page.locator(".replay .games a").click):
        page.get_by_role("link", name="Game 150").click()
        page.wait_for_selector(".replay .board svg")
        go_back()
        expect(page.locator(".pairing")).to_contain_text("Page 2 of 2")


def test_a_link_that_is_not_followed_is_listed_with_the_reason(tmp_path, finished_run, page):
    (tmp_path / "linked").symlink_to(finished_run)
    with serving(tmp_path) as site:
        page.goto(site.page("runs"))
        expect(page.get_by_label("Folders that are not shown")).to_contain_text("linked is a link")


@pytest.mark.parametrize("is_old", [False, True])
def test_sorting_the_table_of_games_changes_no_replay_and_the_opening_is_marked(is_old, site, tmp_path, page):
    folder = shutil.copytree(
        ROOT / "tests/stored/format-1/tournament" if is_old else site.runs / "cup", tmp_path / "cup"
    )
    with serving(tmp_path) as own:
        before = own.ask("replay", folder="cup", game=1)
        pd.read_csv(folder / "games.csv")[::-1].to_csv(folder / "games.csv", index=False)
        assert own.ask("replay", folder="cup", game=1) == before
        page.goto(own.page("replay", folder="cup", game=1, ply=1))
        expect(page.locator(".status")).to_contain_text("Part of the set opening.")
        expect(page.locator(".move.opening")).to_have_count(before["opening_plies"])


def test_the_referee_shows_the_position_that_it_judged_and_what_it_counted(site, page):
    games = [site.ask("replay", folder="old/capped", game=number)["referee"] for number in range(1, 61)]
    for referee in filter(None, games):
        assert sum(term["value"] for term in referee["counted"]) == referee["view"]
    number, referee = next((number, one) for number, one in enumerate(games, start=1) if one and one["judged"]["moves"])
    page.goto(site.page("replay", folder="old/capped", game=number))
    card = page.get_by_label("The referee's view")
    expect(card).to_contain_text(f"played out {referee['judged']['moves'][0]}")
    expect(card.locator(".disc")).to_have_count(len(referee["judged"]["frame"]["pieces"]))
    expect(card.locator(".counted").first).to_contain_text("man")


@pytest.mark.parametrize(("kind", "name"), [("run", "small"), ("tournament", "cup")])
def test_a_cell_is_one_tab_from_its_games_and_stays_chosen_after_a_replay(kind, name, site, page):
    page.goto(site.page(kind, name=name))
    page.locator(".cell").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".pairing h3")).to_be_focused()
    chosen = page.locator(".cell.chosen").get_attribute("aria-label")
    assert page.locator(".cell[tabindex='0']").count() == 1
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".replay .board svg")
    page.go_back()
    expect(page.locator(".cell.chosen")).to_have_attribute("aria-label", chosen)
    page.locator(".pairing a").first.click()
    page.locator(".replay .games a").click()
    expect(page.locator(".cell.chosen")).to_have_attribute("aria-label", chosen)


def test_a_run_is_described_as_it_is(folders, page):
    site = folders[0]
    page.goto(site.page("runs"))
    line = page.locator("tr").filter(has=page.get_by_role("link", name="run", exact=True))
    expect(line).to_contain_text(re.compile("kalah .pits 4.*against the shipped weights"))
    page.goto(site.page("run", name="run"))
    expect(page.get_by_label("Diagnosis").locator("code")).to_contain_text(
        f"plytune resume {site.runs / 'run'} --games"
    )
    assert page.get_by_label("Progress").evaluate("bar => bar.position") == 1
    assert "`" not in page.locator("main").inner_text() + (site.runs / "run/report.html").read_text()


@pytest.mark.usefixtures("real_plots")
def test_tables_get_heat_maps_on_the_page_and_in_the_report(folders, page):
    page.goto(folders[0].page("run", name="learned"))
    expect(page.get_by_label("What the tables hold").locator("img")).to_have_count(2)
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
    assert 'alt="The values of pit_pairs"' in (folders[0].runs / "learned/report.html").read_text()
