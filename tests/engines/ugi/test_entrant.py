"""Modules and UGI programs as the entrants and players of a user's game. All are real processes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from contest_support import played_games, round_robin
from own_games import EXAMPLES, QUICK, sticks
from plytune.engines.programs.faults import Limits
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.entrants import load_entrants, load_players

pytestmark = pytest.mark.usefixtures("quick_checks")

PATIENT = ["--time", 60_000, "--workers", 1]
FIRST_MOVE = (
    "import sticks\n\ndef choose_move(position, seconds):\n    {}\n    return sticks.legal_moves(position)[0]\n"
)
# Positions and moves of the rules' own classes, which equal those of no other copy.
CLASSES = """
import enum
Take = enum.Enum("Take", {"ONE": 1, "TWO": 2, "THREE": 3, "PASS": "pass"})
class Pile(tuple): pass
def start(sticks=21): return Pile((sticks, 0, False))
def legal_moves(position, plain=legal_moves): return [Take(move) for move in plain(position)]
def play(position, move, plain=play): return Pile(plain(position, move.value))
"""
# It follows the game of sticks from the moves alone, and leaves a multiple of four if it can.
C_ENGINE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[999];
    int left = 21, passed = 0;
    while (fgets(line, sizeof line, stdin)) {
        char *word = strtok(line, " \n");
        if (!strcmp(word, "ugi")) puts("id name Fours\nid author C. Student\nugiok");
        if (!strcmp(word, "isready")) puts("readyok");
        if (!strcmp(word, "go") && left == 10 && !passed) puts("bestmove pass");
        else if (!strcmp(word, "go")) printf("bestmove %d\n", left % 4 ? left % 4 : 1);
        if (!strcmp(word, "position"))
            for (left = 21, passed = 0; (word = strtok(NULL, " \n"));)
                left -= atoi(word), passed |= !strcmp(word, "pass");
        fflush(stdout);
    }
}
"""
LOGGING_ENGINE = """\
#!/bin/sh
while read -r line; do
    echo "$line" >> {log}
    case "$line" in
        ugi) echo "option name Level type spin default 1 min 1 max 5"
             echo "option name Sticks type spin default 21 min 1 max 50"; echo ugiok;;
        isready) echo readyok;;
        go*) echo bestmove 1;;
    esac
done
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return sticks(tmp_path / "game")


def module(fault="pass", name="ada.py"):
    Path(name).write_text(FIRST_MOVE.format(fault))
    return name


def logging_engine():
    Path("bot").write_text(LOGGING_ENGINE.format(log=Path("log").absolute()))
    Path("bot").chmod(0o755)
    return "ugi:./bot"


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.slow
@pytest.mark.ci
def test_a_tournament_among_every_kind_of_entrant(config, cli):
    assert cli("export", "start@fours=50", "--game", config, "--format=agent", "--depth=2", "--out=agent.py")[0] == 0
    Path("fours.c").write_text(C_ENGINE)
    subprocess.run(["cc", "-o", "fours", "fours.c"], check=True)
    crashing = f"SUM(1) <b>={module('1 / 0', 'bad.py')}"
    entrants = ["agent.py", f"Ada Lovelace={module()}", "ugi:./fours", "mcts@nodes=200", crashing]
    code, output, error = cli("tournament", config, *entrants, *PATIENT, "--pairs=1", "--out=cup", "--json")
    assert code == 0, error
    found = json.loads(output)
    forfeits = {row["name"]: row["forfeits"] for row in found["standings"]}
    assert forfeits == {"agent.py": 0, "Ada Lovelace": 0, "ugi:./fours": 0, "mcts@nodes=200": 0, "SUM(1) <b>": 8}
    assert found["games"] == 20
    assert all(
        "raised ZeroDivisionError: division by zero (bad.py, line 4)" in one["note"] for one in found["incidents"]
    )
    report = Path("cup/report.md").read_text()
    assert "Fours, by C. Student" in report
    assert "<b>" not in report
    assert "{end of the set opening}" in cli("replay", "cup", 1)[1]


def test_a_module_gets_the_classes_that_it_imports_and_not_its_own_copy(config):
    sticks(config.parent, CLASSES)
    Path("sticks.py").write_text("raise SystemExit('a stale copy')")
    entrant = module("assert type(position) is sticks.Pile and position[0] <= 9 and 0 < seconds <= 120")
    games = played_games(round_robin(config, entrant, "random", settings={"game.options.sticks": 9}))
    assert [game.ending for game in games] == ["decisive"] * 2


@pytest.mark.parametrize(
    ("fault", "ending", "reason"),
    [
        ("return 7", "illegal", "played the illegal move '7'. Legal: 1, 2, 3"),
        ("return None", "no_move", "gave no move"),
        ("return 'RESIGN!'", "resignation", "RESIGN!"),
        ("input()", "crash", "raised EOFError"),
        ("import os; os._exit(3)", "crash", "ended with exit code 3"),
        ("print('bestmove 7', flush=True)", "decisive", ""),
    ],
)
def test_a_fault_loses_the_game(fault, ending, reason, config):
    for game in played_games(round_robin(config, module(fault), "start")):
        assert game.ending == ending
        assert game.reason.startswith(reason)
        assert game.loser == "ada.py" or ending == "decisive"


def test_resignations_stop_neither_a_match_nor_its_sequential_test(config, cli):
    entrant = logging_engine()
    Path("bot").write_text(Path("bot").read_text().replace("bestmove 1", "bestmove RESIGN!"))
    options = ["--pairs=4", "--sprt=0,5", "--set=match.opening_plies=0", "--workers=1", "--json"]
    code, output, error = cli("match", config, entrant, "random", *options)
    assert code == 0, error
    assert json.loads(output)["losses"] == 8


@pytest.mark.parametrize(("sleep", "patience_ms", "ending"), [(0.2, 120_000, "overtime"), (600, 50, "hang")])
def test_a_late_move_loses_the_game(sleep, patience_ms, ending, config):
    entrant = module(f"import time; time.sleep({sleep})")
    games = played_games(round_robin(config, entrant, "start", time_ms=10, grace_ms=0, patience_ms=patience_ms))
    assert [(game.ending, game.loser) for game in games] == [(ending, "ada.py")] * 2


@pytest.mark.parametrize(
    ("own", "setting", "go"),
    [
        ("", "search.depth=2", "go movetime 1000"),
        ("", "search.nodes=70", "go nodes 70"),
        ("@3", "search.nodes=70", "go depth 3"),
        ("@time_ms=9000,level=4", "search.depth=2", "go movetime 9000"),
        ("@clock=60+0.5", "search.depth=2", "go p1time 60500 p2time 60500 p1inc 500 p2inc 500"),
    ],
)
def test_a_program_is_told_its_options_the_position_and_its_limit(own, setting, go, config, cli):
    sticks(config.parent, "def start(sticks=21): return (sticks, 0, False)")
    settings = [f"--set={one}" for one in (setting, "match.opening_plies=0", "game.options.sticks=9")]
    code, _, error = cli("match", config, logging_engine() + own, "random", "--pairs=1", "--workers=1", *settings)
    assert code == 0, error
    told = Path("log").read_text().splitlines()
    first = told.index("position startpos")
    assert told[first - 3 : first + 2] == ["setoption name Sticks value 9", "uginewgame", "isready", told[first], go]
    assert ("setoption name Level value 4" in told) == ("level" in own)
    assert any(line.startswith("position startpos moves 1 ") for line in told)


def test_an_opening_from_a_book_is_told_as_moves(config):
    Path("book.txt").write_text("3 3 3 2 pass\n3 3 2 3 pass\n")
    settings = {"match.book": "book.txt", "match.opening_margin": 1000}
    games = played_games(round_robin(config, module("assert position[2]"), "start", settings=settings))
    assert [game.ending for game in games] == ["decisive"] * 2


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        (None, "ugi:", "followed by a command"),
        (None, "ugi:./missing", "there is no program ./missing"),
        (None, "ugi:./bot 'open", "No closing quotation"),
        (None, "./bot", "ugi:COMMAND"),
        (None, "ugi:./bot@selective=true", "takes no selective"),
        (None, "ugi:./bot@clock=soon", "must be seconds"),
        (None, "ugi:./bot@nodes=0", "nothing limits its search"),
        (None, "ugi:./bot@0", "from 1 to"),
        (None, "ada.py@4", "takes no depth"),
        (None, "missing.py", "no readable file"),
        ("kalah", "ugi:./bot", "UGI is for a game whose rules you supply"),
    ],
)
def test_a_bad_entrant_is_refused(game, text, message, config):
    module(), logging_engine()
    with pytest.raises(InputError, match=message):
        load_entrants([text], load_config(game or config), Limits())


def test_an_option_that_the_program_lacks_is_refused_before_any_game(config, cli):
    code, _, error = cli("match", config, f"{logging_engine()}@Levle=2", "start")
    assert code == 2
    assert "did you mean 'Level'" in error
    assert not Path("runs").exists()


def test_a_file_with_weights_and_choose_move_is_run_unless_it_is_given_our_settings(config):
    Path("both.py").write_text('WEIGHTS = {"fours": 3}\n' + FIRST_MOVE.format("pass"))
    players = load_players(["both.py", "both.py@time_ms=5", "both.py@4"], load_config(config))
    assert [player.chooser.is_outside for player in players] == [True, True, False]


def test_a_runs_opponent_is_tried_first_and_must_not_change(config, cli, monkeypatch):
    sticks(config.parent, config='opponents.ada = "../ada.py@time_ms=60000"\n')
    module("1 / 0")
    code, _, error = cli("tune", config, *QUICK, "--out=run")
    assert code == 2
    assert "ada does not play: it raised ZeroDivisionError" in error
    assert not Path("run").exists()

    sticks(config.parent)
    opponent = f"--set=verdict.opponent={module()}@time_ms=60000"
    code, output, error = cli("tune", config, *QUICK, "--set=verdict.pairs=1", opponent, "--out=run")
    assert code == 0, error
    assert "the agent ada.py" in output
    module("print('a new version')")
    monkeypatch.chdir("game")
    code, _, error = cli("resume", "../run", "--games=128")
    assert code != 0
    assert "would mix the games of two versions" in error


def test_watching_shows_what_an_agent_prints(config, cli):
    entrant = module("print('I see \\x1b', position[0], end=''); assert position[0] > 15")
    code, output, error = cli("tournament", config, entrant, "start", "--watch", *PATIENT)
    assert code == 0, error
    assert "Ply 1: ada.py (First) plays 1\n  > I see ? 21\n" in output
    assert '>   File "ada.py", line 4, in choose_move' in output


def test_an_engines_options_are_tuned(config, cli):
    assert cli("sample", config, "--kind=program", "--out=bot.py")[0] == 0
    Path("engine.toml").write_text(
        'game = { name = "python", file = "game/sticks.py", engine = "bot.py" }\n'
        'optimizer = "auto"\nweights.playouts = { max = 30, min = 1 }\n'
    )
    code, _, error = cli("tune", "engine.toml", *QUICK, "--out=run")
    assert code == 0, error
    assert cli("export", "run", "--format=uci")[1].startswith("setoption name Playouts value ")
    assert "Identical" in cli("rerun", "run", "--workers=1")[1]
    found = json.loads(cli("match", "engine.toml", "run", "random", "--pairs=20", "--workers=1", "--json")[1])
    assert found["forfeits"] == [0, 0]
    assert found["elo"] > 0


def test_the_driver_needs_no_python_chess():
    script = "import sys; sys.modules['chess'] = None; import plytune.engines.user.ugi_game"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_contest_needs_no_weights(config, cli):
    Path("hex.toml").write_text(f'game = {{ name = "python", file = "{EXAMPLES / "hex/hex.py"}" }}')
    assert load_entrants([module()], load_config("hex.toml"), Limits())[0].chooser.is_outside
    assert "nothing to tune" in cli("tune", "hex.toml")[2]
