"""Contests are stored as runs are: live, marked when unfinished, and resumed to the same end."""

import json
import random
import signal
import time
from pathlib import Path

import pytest

import plytune
from contest_support import faulty_agent
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.store import Store
from processes import Command
from support import PLYTUNE

CONTESTS = {
    "match": "match kalah tuned start --pairs 60",
    "sequential": "match kalah tuned start --sprt 0,30",
    "tournament": "tournament kalah tuned@2 start@3 random --pairs 12",
    "depth": "study depth tridchess --depths 1,2 --pairs 10 --set match.max_plies=8",  # its sample needs no process
}


def interrupt_after(monkeypatch, batches):
    """Ctrl-C comes once, after that many batches of games are stored."""
    add_games, left = Store.add_games, iter(range(batches - 1, -(10**9), -1))

    def adding(*arguments, **options):
        add_games(*arguments, **options)
        if not next(left):
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "add_games", adding)


def stored_count(folder):
    with Folder(Path(folder)).reading() as store:
        return store.game_count()


@pytest.mark.parametrize("kind", CONTESTS)
def test_a_stopped_contest_goes_on_to_the_same_end(kind, cli, monkeypatch):
    words = [*CONTESTS[kind].split(), "--workers", 1, "--json", "--out"]
    whole = json.loads(cli(*words, "whole")[1])
    interrupt_after(monkeypatch, 2)
    code, _, error = cli(*words, "stopped")
    assert (code, "plytune resume stopped" in error) == (130, True)
    # A study is continued by its own command again, as well as by resume.
    again = [*words, "stopped"] if kind == "depth" else ["resume", "stopped", "--workers", 1, "--json"]
    assert json.loads(cli(*again)[1]) == whole | {"folder": "stopped"}
    assert Path("stopped/games.csv").read_text() == Path("whole/games.csv").read_text()
    assert "never overwritten" in cli(*words, "stopped")[2]


def test_an_outside_agents_games_are_not_played_again(cli, tmp_path, monkeypatch):
    agent = faulty_agent(tmp_path, "kalah", f"exit(7) if os.path.exists({str(tmp_path / 'later')!r}) else 1 / 0")
    monkeypatch.setattr("plytune.tuner.play.pool.batch_size", lambda *_: 1)
    interrupt_after(monkeypatch, 3)
    assert cli("tournament", "kalah", agent, "start", "--pairs", 2, "--time", 120_000, "--out", "out")[0] == 130
    assert "Unfinished: 3 of 4 games" in plytune.load("out").cautions[0]
    (tmp_path / "later").touch()
    notes = [row["note"] for row in json.loads(cli("resume", "out", "--json")[1])["incidents"]]
    assert ["ZeroDivisionError" in note for note in notes] == [True, True, True, False]


def test_a_contest_keeps_its_players_whatever_becomes_of_their_files(cli, monkeypatch):
    Path("mine.json").write_text('{"game": "kalah", "weights": {"store": -100}}')
    interrupt_after(monkeypatch, 1)
    assert cli("match", "kalah", "mine.json", "start", "--pairs", 40, "--workers", 1, "--out", "out")[0] == 130
    Path("mine.json").unlink()
    assert plytune.resume("out", workers=1, progress=False).verdict == "worse"


def test_a_stopped_extension_leaves_no_verdict_in_the_report(small_config, tmp_path, monkeypatch):
    result = plytune.tune(small_config, out=tmp_path / "run", workers=1, progress=False)
    assert " Elo (95% interval" in result.report.read_text()
    monkeypatch.setattr(
        "plytune.tuner.jobs.run.Run._probe", lambda _, stage: stage > 1 and signal.raise_signal(signal.SIGINT)
    )
    with pytest.raises(KeyboardInterrupt):
        plytune.resume(result, games=900, workers=1, progress=False)
    page = result.report.read_text()
    assert ("Elo" in page, "no verdict yet" in page) == (False, True)


@pytest.mark.slow
def test_a_tournament_killed_at_twenty_random_moments_has_the_standings_of_an_unbroken_one(cli):
    words = ["tournament", "kalah", "tuned@7", "start@8", "tuned@6", "random", "--pairs", 2500, "--out"]
    rng, counts = random.Random(1), [0]
    for _ in range(20):
        with Command(*PLYTUNE, *(["resume"] if counts[1:] else words), "killed") as tournament:
            tournament.wait_until(lambda: Path("killed/run.sqlite").exists() and stored_count("killed") > counts[-1])
            time.sleep(rng.uniform(0, 0.3))
            assert tournament.running
        counts.append(stored_count("killed"))
    resumed, whole = (json.loads(cli(*command, "--json")[1]) for command in (("resume", "killed"), (*words, "whole")))
    assert (resumed["standings"], counts[-1] < whole["games"]) == (whole["standings"], True)
    assert Path("killed/games.csv").read_text() == Path("whole/games.csv").read_text()


def test_a_tournament_does_not_go_on_with_another_version_of_an_entrant(cli, monkeypatch):
    cli("sample", "checkers", "--out", "ada.py")
    interrupt_after(monkeypatch, 1)
    words = "tournament checkers ada.py random --pairs 1 --time 120000 --set match.max_plies=10 --out out"
    assert cli(*words.split())[0] == 130
    Path("ada.py").write_text((original := Path("ada.py").read_text()) + "# version 2\n")
    code, _, error = cli("resume", "out")
    assert code == 1
    assert "ada.py has changed since the tournament began" in error
    assert stored_count("out") == 1
    Path("ada.py").write_text(original)
    assert cli("resume", "out")[0] == 0


def test_a_sequential_test_that_reached_its_cap_is_extended_to_the_end_of_a_longer_one(cli):
    words = ["match", "kalah", "start@2", "tuned@1", "--sprt", "0,5", "--workers", 1, "--json", "--out"]
    assert "plytune resume short --games" in cli(*words, "short", "--pairs", 40)[1]
    whole = json.loads(cli(*words, "whole", "--pairs", 70)[1])
    extended = json.loads(cli("resume", "short", "--games", 140, "--workers", 1, "--json")[1])
    assert (extended["pentanomial"], extended["llr_logistic"]) == (whole["pentanomial"], whole["llr_logistic"])
    assert (stored_count("short"), cli("resume", "short", "--games", 80)[0]) == (140, 2)
    cli("match", "kalah", "start", "tuned", "--pairs", 2, "--workers", 1, "--out", "fixed")
    assert "holds neither" in cli("resume", "fixed", "--games", 80)[2]


def test_ctrl_c_leaves_the_games_of_a_match_in_a_file(tmp_path):
    words = "match kalah tuned start --pairs 100000 --depth 6 --workers 1 --out"
    with Command(*PLYTUNE, *words.split(), tmp_path / "out") as command:
        command.wait_until(lambda: "games;" in command.output)
        command.process.send_signal(signal.SIGINT)
        assert command.process.wait() == 130
    assert "1. " in (tmp_path / "out/games.txt").read_text()


def test_a_kalah_program_that_is_not_told_the_rules_is_warned_of(cli, caplog):
    cli("sample", "kalah", "--out", "ada.py")
    cli("tournament", "kalah", "ada.py", "start", "--set", "game.seeds=6", "--pairs", 0)
    assert "ada.py is not told that game.seeds is 6" in caplog.text
