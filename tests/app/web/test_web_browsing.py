"""The endpoints that show runs and tournaments, against the files that the commands wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from plytune.analysis.archive import crosstable, overview
from plytune.analysis.runs.diagnosis import diagnose
from plytune.analysis.runs.history import read_run
from plytune.engines.kernels.interface import evaluate
from plytune.engines.registry import make_game
from plytune.tuner.store.run_folder import RunFolder
from support import new_run
from web_support import refusal


def change_store(folder, statement):
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        database.execute(statement)


def test_the_list_has_each_runs_state_and_verdict(own_site, small_config):
    def states():
        return {run["name"]: run["state"] for run in own_site.ask("folders")["runs"]}

    folder = new_run(small_config, {}, own_site.runs / "new", None)
    with folder.writing():
        assert states() == {"new": "running", "small": "finished", "old/capped": "finished"}
    assert states()["new"] == "stopped"
    assert own_site.ask("run", folder="new")["activity"] == "starting"
    assert own_site.ask("diagnosis", folder="new")["findings"] == []
    listed = own_site.ask("folders")
    assert [run["name"] for run in listed["runs"]] == ["new", "old/capped", "small"]
    assert listed["runs"][2]["verdict"] == json.loads((own_site.runs / "small/verdict.json").read_text())
    assert [(cup["name"], cup["games"]) for cup in listed["tournaments"]] == [("cup", 12)]


def test_a_damaged_folder_is_named_and_hides_no_other(own_site):
    (own_site.runs / "small/run.sqlite").write_bytes(b"not a database" * 100)
    shutil.copytree(own_site.runs / "cup", own_site.runs / "new cup")
    (own_site.runs / "new cup/run.sqlite").write_bytes(b"not a database" * 100)
    (own_site.runs / "cup/run.sqlite").unlink()
    (own_site.runs / "cup/games.csv").write_text("some,other\ntable,1\n")
    listed = own_site.ask("folders")
    assert [run["name"] for run in listed["runs"]] == ["old/capped"]
    problems = {folder["name"]: folder["problem"] for folder in listed["unreadable"]}
    assert "damaged" in problems["small"]
    assert "damaged" in problems["new cup"]
    assert "games.csv is damaged" in problems["cup"]
    change_store(own_site.runs / "old/capped", "UPDATE games SET moves = x'7f7f' WHERE id = 1")
    assert "ply 1 of game 1 is not a legal move" in own_site.refusal("replay", folder="old/capped", game=1)


@pytest.mark.parametrize(("points", "generations"), [(150, range(1, 21)), (7, range(2, 21, 3))])
def test_a_runs_page_agrees_with_its_report(site, monkeypatch, points, generations):
    monkeypatch.setattr(overview, "PATH_POINTS", points)
    history, run = read_run(RunFolder(site.runs / "small")), site.ask("run", folder="small")
    assert run["path_games"] == [0, *history.generations["games_spent"][list(generations)]]
    for weight in run["weights"]:
        assert weight["path"][1:] == history.results[weight["name"]][list(generations)].tolist()
    assert run["strength"] == history.progress.to_dict("records")
    assert run["rounds"] == {"generation": 20, "checkpoint": 2, "verdict": 1}
    assert site.ask("diagnosis", folder="small")["findings"] == [finding._asdict() for finding in diagnose(history)]


def test_a_crosstable_adds_up_to_the_stored_points_page_by_page(site, monkeypatch):
    monkeypatch.setattr(crosstable, "ROWS_PER_PAGE", 4)
    pages = [site.ask("crosstable", folder="small", number=7, page=page) for page in range(3)]
    rows = [row for page in pages for row in page["rows"]]
    stored = pd.read_csv(site.runs / "small/generations.csv").query("generation == 7")
    assert {row["slot"]: row["points"] for row in rows} == dict(zip(stored["candidate"], stored["points"], strict=True))
    assert [row["points"] for row in rows] == sorted(stored["points"], reverse=True)
    assert (pages[0]["pages"], len(rows[0]["cells"])) == (2, 5)
    assert site.refusal("crosstable", folder="small", number=21) == "404 the run has no generation 21"


def test_every_game_of_a_verdict_is_listed_and_replays_to_its_result(site):
    pages = [site.ask("pairing", folder="small", kind="verdict", slots=[0, 1], page=page) for page in range(2)]
    games = [game for page in pages for game in page["games"]]
    assert len({game["game"] for game in games}) == 200
    for game in games[::9]:
        replay = site.ask("replay", folder="small", game=game["game"])
        stores = replay["frames"][-1]["pieces"]
        assert (stores["6"] > stores["13"]) - (stores["6"] < stores["13"]) == replay["winner"] == game["winner"]
        assert (len(replay["moves"]), replay["referee"]) == (game["plies"], None)
        assert replay["names"][0] == ["result", "start"][game["first"]]
    assert "small has no game" in site.refusal("replay", folder="small", game=10**6)


@pytest.mark.parametrize("folder", ["old/capped", "cup"])
def test_the_referees_view_explains_a_capped_games_result(site, folder):
    game, winners = make_game("checkers"), set()
    for number in range(1, 13):
        replay = site.ask("replay", folder=folder, game=number)
        view, last = replay["referee"], game.rules.parse_position(replay["frames"][-1]["text"])
        assert (len(replay["moves"]), view["cause"]) == (30, "The game reached its cap of plies")
        assert view["tiebreak"] == evaluate(last, game.evaluation.scaled(game.defaults.tiebreak_weights).row()) / 1000
        clear = [view[key] for key, margin in (("view", 50), ("tiebreak", 100)) if abs(view[key]) > margin]
        assert replay["winner"] == (0 if not clear else 1 if clear[0] > 0 else -1)
        winners.add(replay["winner"])
    assert {1, -1} <= winners


def test_a_tournaments_crosstable_agrees_with_its_standings(site):
    standings = json.loads((site.runs / "cup/tournament.json").read_text())["standings"]
    rows = site.ask("crosstable", folder="cup")["rows"]
    assert {row["name"]: row["points"] for row in rows} == {
        one["name"]: one["wins"] - one["losses"] for one in standings
    }
    assert site.refusal("replay", folder="cup", game=13).startswith("404 cup has no game 13")


def test_games_are_saved_as_replay_prints_them_and_only_from_the_runs_folder(site, cli):
    response = site.request("GET", "/games?folder=cup&game=all")
    assert response.content.decode().strip() == cli("replay", site.runs / "cup", "all")[1].strip()
    assert response.headers["Content-Disposition"] == "attachment; filename*=utf-8''cup-all.pdn"
    for query, reason in (
        ("folder=cup&game=13", "400 the tournament has no game 13"),
        ("folder=cup&game=1%0D%0AX", "is not a game's number"),
        ("folder=..&game=1", "404 there is no run or tournament"),
    ):
        assert reason in refusal(site.request("GET", f"/games?{query}"))
