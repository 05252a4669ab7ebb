import json
import re
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

from contest_support import faulty_agent, noted_processes, survivors
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from support import PLYTUNE

PATIENT = ("--time", 120_000, "--start-time", 300_000, "--workers", 1)
QUICK = ("--pairs", 10, "--workers", 1, "--out", "out", "--json")


def answer(result):
    code, stdout, stderr = result
    assert code == 0, stderr
    return json.loads(stdout)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_tournament_goes_on_past_a_fault_and_writes_every_game(cli, tmp_path):
    entrants = faulty_agent(tmp_path, "checkers", "1 / 0"), "start@3", "sample"
    found = answer(cli("tournament", "checkers", *entrants, "--pairs", 2, *PATIENT, "--out", "out", "--json"))
    assert found == json.loads(Path("out/tournament.json").read_text())
    assert [found["standings"][-1][key] for key in ("name", "score", "forfeits")] == ["faulty", 0, 8]
    assert found["crosstable"]["sample"]["faulty"] == 1
    assert len(found["incidents"]) == Path("out/report.md").read_text().count("ZeroDivisionError") == 8
    assert pd.read_csv("out/standings.csv")["elo"].tolist() == [row["elo"] for row in found["standings"]]

    game, table, pdn = make_game("checkers"), pd.read_csv("out/games.csv"), Path("out/games.pdn").read_text()
    assert re.search(r"\d+x\d+x\d+", pdn)
    for row, text in zip(table.itertuples(), pdn.split("[Event")[1:], strict=True):
        tags, moves = text.strip().split("\n\n")
        *moves, result = re.sub(r"\{.*?\}|\d+\. ", "", moves).split()
        position = game.rules.start()
        for move in moves:
            position = play(position, game.rules.parse_move(position, move))
        assert f'[Black "{row.first}"]' in tags and len(moves) == row.plies
        assert result == {row.first: "1-0", row.second: "0-1", "draw": "1/2-1/2"}[row.winner]
        if row.ending == "decisive":
            assert game.rules.moves(position) == [] and (position.turn == 1) == (result == "1-0")


def test_agents_without_chance_give_one_pair_of_evidence(cli, tmp_path):
    agent = faulty_agent(tmp_path, "kalah")
    found = answer(cli("tournament", "kalah", agent, agent, "--pairs", 3, *PATIENT, "--json"))
    assert (found["games"], found["counted_games"]) == (6, 2)
    assert pd.read_csv(Path(found["folder"], "games.csv"))["counted"].tolist() == ["yes"] * 2 + ["no"] * 4


def test_a_folder_is_never_overwritten(cli):
    command = "tournament", "tridchess", "start@1", "random", "--pairs", 1, "--workers", 1, "--out", "out"
    code, stdout, _ = cli(*command)
    assert code == 0 and "95% interval" in stdout and "The game is tridchess, and the seed 1." in stdout
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert Path("out/games.txt") in before
    code, _, stderr = cli(*command, "--seed", 2)
    assert code == 2 and "never overwritten" in stderr
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_watched_game_shows_comments_and_stats_but_no_control_codes(cli, tmp_path):
    agent = faulty_agent(tmp_path, "checkers", "reply[1:] = 'Ha!\\x1b[2J\\udc80', '12 nodes'")
    code, stdout, _ = cli("tournament", "checkers", agent, "start@1", "--watch", *PATIENT)
    assert code == 0
    assert re.search(r"Ply 1: faulty \(Black\) plays \d+-\d+\n  > Ha!\?\[2J\?\n  \[12 nodes\]", stdout)
    assert "positions evaluated" in stdout and "[Result " in stdout
    assert not Path("runs").exists() and survivors(tmp_path) == []


@pytest.mark.parametrize(("entrants", "result"), [(("start@4", "random"), "1-0"), (("random", "start@4"), "0-1")])
def test_a_watched_game_ends_with_its_result(cli, entrants, result):
    last_line = cli("tournament", "kalah", *entrants, "--watch")[1].splitlines()[-1]
    assert last_line == f"{result}, start@4 wins: won by the rules"


def test_a_copy_of_the_sample_can_enter(cli):
    assert cli("sample", "kalah", "--out", "mine.py")[0] == 0
    found = answer(cli("tournament", "kalah", "mine.py", "sample", "--watch", *PATIENT, "--json"))
    assert found["ending"] in ("decisive", "draw") and found["moves"][0] in "012345"


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_referee_leaves_no_process(tmp_path, sent):
    agent = faulty_agent(tmp_path, "kalah", "time.sleep(600)")
    command = [*PLYTUNE, "tournament", "kalah", "start", "random", agent, *PATIENT, "--out", tmp_path / "out"]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as referee:
        try:
            wait_until(lambda: len(noted_processes(tmp_path)) == 3)
            referee.send_signal(sent)
            stderr = referee.communicate(timeout=300)[1]
        finally:
            referee.kill()
    if sent == signal.SIGINT:
        assert referee.returncode == 130 and "Traceback" not in stderr
        assert len(pd.read_csv(tmp_path / "out/games.csv")) == 20
        assert survivors(tmp_path) == []
    wait_until(lambda: not survivors(tmp_path))


@pytest.mark.usefixtures("real_plots")
def test_the_depth_study(cli):
    found = answer(cli("study", "depth", "kalah", "mine=start", "--depths", "1,5", *QUICK))
    shallow, deep = (row["nodes"] for row in found["cost"])
    assert 1 <= shallow <= 6 < deep <= sum(6**depth for depth in range(6))
    standings = {row["name"]: row for row in found["standings"]}
    assert standings["mine@1"]["elo"] == 0 < standings["mine@5"]["elo_low"]
    games = pd.read_csv("out/games.csv")
    assert games.groupby(["first", "second"]).size().tolist() == [10] * 6
    assert set(games["first_depth"].dropna()) == {1, 5}
    assert ((games["final_margin"] > 0) == (games["winner"] == games["first"])).all()
    assert len(Path("out/games.md").read_text().splitlines()) == 2 + len(games)
    assert [path.read_bytes()[1:4] for path in Path("out").glob("*.png")] == [b"PNG"] * 2


@pytest.mark.usefixtures("real_plots")
def test_the_evaluation_study(cli):
    name = "_$bad$^.json"  # awkward in a plot
    Path(name).write_text('{"game": "kalah", "weights": {"store": -100}}')
    found = answer(cli("study", "evaluation", "kalah", name, "--depths", 2, *QUICK))
    assert [row["name"] for row in found["standings"]] == ["start", name, "sample"]
    assert found["standings"][1]["elo_high"] < 0
    assert [row["agrees"] for row in found["agreement"]] == [1, 0]
    assert [row["phase"] for row in found["prediction"]] == ["opening", "middle", "end"] * 2
    assert all(Path("out", plot).exists() for plot in re.findall(r"\((\w+\.png)\)", Path("out/report.md").read_text()))


def test_a_study_in_which_no_game_finishes_says_so(cli):
    Path("other.json").write_text('{"game": "tridchess", "weights": {"pawn": 90}}')
    short = "--depths", 1, "--set", "match.max_plies=8"
    found = answer(cli("study", "evaluation", "tridchess", "start", "other.json", *short, *QUICK))
    assert found["prediction"] == [] and any("nothing to predict" in finding for finding in found["findings"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tournament kalah start", "number of entrants is 1"),
        ("tournament kalah " + "start " * 65, "from 2 to 64"),
        ("tournament kalah start nobody-at-all", "unknown entrant"),
        ("tournament kalah start random --pairs 0", "number of pairs is 0"),
        ("tournament kalah start random tuned --pairs 90000", "limit is 200,000"),
        ("tournament kalah start sample --time 0", "time for a move"),
        ("tournament kalah start sample --workers 0", "number of workers"),
        ("tournament checkers start sample --max-ply 21", "from -1 to 20"),
        ("tournament kalah start random sample --watch", "takes 2 entrants"),
        ("tournament kalah start random --pause 5", "--watch"),
        ("study deph kalah", "did you mean 'depth'"),
        ("study depth kalah --depths 3,3", "different depths is 1"),
        ("study depth kalah --depths 1,two", "whole numbers"),
        ("study depth kalah --depths 0,1", "a depth is 0"),
        ("study depth kalah --pairs 9", "from 10 to"),
        ("study depth kalah start tuned", "one player"),
        ("study evaluation kalah start", "number of evaluations is 1"),
        ("study evaluation kalah start start", "different names"),
        ("study evaluation kalah start tuned@3", "depth of its own"),
        ("sample tridchess", "Allowed: checkers, kalah"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, command, message):
    code, stdout, stderr = cli(*command.split())
    assert (code, stdout) == (2, "") and message in stderr
    assert list(Path().iterdir()) == []


def test_watching_shows_what_a_checkers_module_prints(cli):
    Path("ada.py").write_text("def makeMove(state, maxPly, maxTime):\n    print('I am', state[1], end='')\n")
    code, output, error = cli("tournament", "checkers", "ada.py", "start", "--watch", "--time=60000")
    assert code == 0, error
    assert "The last output of ada.py (Black):\n  > I am black\n" in output
