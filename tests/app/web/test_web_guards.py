"""What the server refuses, and that it says why."""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing
from signal import SIGINT
from urllib.parse import quote

import pytest

from plytune.analysis.archive.folders import built_in_game
from plytune.engines.registry import make_game
from plytune.web.guard import is_our_name
from support import PLYTUNE
from web_support import Site, refusal

TURN = {"game": "kalah", "player": "tuned", "strength": "beginner"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"moves": ["0", "0"]}, "ply 2: '0' is not a legal move"),
        ({"game": "checkers", "moves": ["11-15", "22-18", "9-13"]}, "Legal: 15x22"),
        ({"game": "tridchess", "moves": ["QL1-QL3"]}, "ply 1: 'QL1-QL3' is not a legal move"),
        ({"options": {"pits": 1, "seeds": 1}, "moves": ["0", "2"]}, "ply 2: the game is already over"),
        ({"options": {"pits": 1, "seeds": 1}, "moves": ["0"]}, "the game is over"),
        ({"start": "4 4 4"}, "expected 15 numbers"),
        ({"game": "go"}, "unknown game 'go'"),
        ({"game": "os:system"}, "unknown game"),
        ({"options": {"seeds": 99}}, "game.seeds is 99"),
        ({"options": {"pits": 0}}, "game.pits is 0"),
        ({"options": {"name": "checkers"}}, "unknown kalah option 'name'"),
        ({"options": {"terms_file": "terms.py"}}, "terms_file"),
        ({"moves": "0"}, "moves: Input should be a valid array"),
        ({"moves": [0]}, "moves.0: Input should be a valid string"),
        ({"moves": ["0"] * 20_001}, "at most 20000 items"),
        ({"seed": -1}, "seed: Input should be greater"),
        ({"time_ms": 10**9}, "time_ms: Extra inputs"),
        ({"strength": "endless"}, "unknown strength"),
        ({"player": "small/weights.json"}, "unknown player"),
        ({"player": "run:old/capped"}, "holds weights for checkers, not for kalah"),
    ],
)
def test_a_bad_turn_is_refused_with_its_reason(site, changes, reason):
    assert re.match(f"400 .*{re.escape(reason)}", site.refusal("reply", **TURN | changes))


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff\xfe", b"[" * 50_000, b'{"game": "\\ud800"}', b'{"game": NaN}'], ids=range(7)
)
def test_a_malformed_body_is_refused(site, body):
    assert re.match("400 (the request|game): .+", refusal(site.request("POST", "/api/state", body)))


@pytest.mark.parametrize("in_chunks", [False, True])
def test_an_oversized_body_is_refused(site, in_chunks):
    body = b'{"game": "kalah"}'.ljust(128 * 1024)
    assert site.request("POST", "/api/state", body).status == 200
    response = site.request("POST", "/api/state", iter([body, b" "]) if in_chunks else body + b" ")
    assert refusal(response) == "413 the request is larger than the limit of 128 kB"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "plytune.example"},
        {"Host": "127.0.0.1.plytune.example"},
        {"Host": "["},
        {"Origin": "http://plytune.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(site, headers):
    for method, path in (("GET", "/"), ("GET", "/static/main.js"), ("POST", "/api/folders")):
        assert refusal(site.request(method, path, b"{}", headers)).startswith(f"403 the {next(iter(headers))} ")


def test_other_addresses_are_ours_only_if_we_listen_beyond_loopback():
    names = ["localhost:8000", "[::1]:8000", "192.0.2.7:8000", "plytune.example:8000", ""]
    assert [is_our_name(name, "127.0.0.1") for name in names] == [True, True, False, False, False]
    assert [is_our_name(name, "0.0.0.0") for name in names] == [True, True, True, False, False]
    assert is_our_name("plytune.example:8000", "plytune.example")


def test_nothing_outside_the_runs_folder_is_served(own_site):
    runs = own_site.runs
    outside = shutil.copytree(runs / "small", runs.parent / "runs-private")
    (runs / "link").symlink_to(outside)
    (runs / "loop").symlink_to(runs / "loop")
    for file in ("run.sqlite", "report.html"):
        (shutil.copytree(outside, runs / file) / file).unlink()
        (runs / file / file).symlink_to(outside / file)
    tricks = ["../runs-private", "small/../../runs-private", str(outside), "link", "loop", "run.sqlite", "report.html"]
    for name in [*tricks, "", ".", "small\0", "x" * 400, "..\\runs-private"]:
        assert own_site.refusal("run", folder=name).startswith("404 "), name
        assert own_site.refusal("replay", folder=name, game=1).startswith("404 ")
        assert own_site.refusal("reply", **TURN | {"player": f"run:{name}"}).startswith("404 ")
        assert refusal(own_site.request("GET", f"/report?run={quote(name)}")).startswith("404 ")
    assert {run["name"] for run in own_site.ask("folders")["runs"]} == {"small", "old/capped"}
    for path in ("/static/../server.py", "/static/%2e%2e/server.py", "/static/%00", "/static/", "/small/run.sqlite"):
        assert refusal(own_site.request("GET", path)) == "404 Not Found"


def test_a_runs_report_is_served_without_scripts(site):
    response = site.request("GET", "/report?run=small")
    assert response.content == (site.runs / "small/report.html").read_bytes()
    assert response.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert site.request("GET", "/").headers["Content-Security-Policy"].startswith("default-src 'self'")


def test_only_a_built_in_game_with_its_own_terms_is_ever_made():
    assert built_in_game({"name": "kalah", "seeds": 6}) == make_game("kalah", {"seeds": 6})
    for table in (
        {"name": "nim"},
        {"name": "kalah", "terms_file": "mine.py"},
        {"name": "python", "file": "mine.py"},
        {},
    ):
        assert built_in_game(table) is None


@pytest.mark.parametrize("has_store", [True, False])
def test_a_tournament_that_names_code_is_shown_but_not_replayed(own_site, has_store):
    cup = own_site.runs / "cup"
    with closing(sqlite3.connect(cup / "run.sqlite")) as store, store:
        store.execute("UPDATE run SET value = json_set(value, '$.game.terms_file', 'terms.py') WHERE key = 'config'")
    if not has_store:
        (cup / "run.sqlite").unlink()
    (cup / "terms.py").write_text(f"open({str(cup / 'ran')!r}, 'w')")
    config = (cup / "config.toml").read_text()
    (cup / "config.toml").write_text(config.replace("[game]", '[game]\nterms_file = "terms.py"'))
    assert "never runs their code" in own_site.ask("tournament", folder="cup")["replay_obstacle"]
    assert len(own_site.ask("crosstable", folder="cup")["rows"]) == 3
    assert "never runs their code" in own_site.refusal("replay", folder="cup", game=1)
    assert not (cup / "ran").exists()


def test_the_command_listens_on_loopback_until_interrupted(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PLYTUNE, "serve", "--port", "0"], cwd=tmp_path, **pipes) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            response = Site(address, tmp_path).request("POST", "/api/folders", b"{}")
            assert json.loads(response.content)["runs"] == []
        finally:
            server.send_signal(SIGINT)
        assert (server.communicate()[1], server.returncode) == ("Interrupted.\n", 130)


def test_the_command_names_a_mistake(cli, finished_run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, reason in (
            (["--port", taken.getsockname()[1]], "Choose another --port"),
            (["--port", 70_000], "--port is 70000"),
            (["--host", ""], "--host is empty"),
            (["--runs", "absent"], "there is no such folder"),
            (["--runs", finished_run], "Name the folder that holds it"),
        ):
            code, _, error = cli("serve", *options)
            assert (code, reason in error) == (2, True), error
