"""Real agents with faults, and ways to play them."""

import os
import textwrap
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from plytune.engines.programs.faults import Limits
from plytune.engines.registry import make_rules
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.entrants import load_entrants
from plytune.tuner.jobs.match import check_players
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.tournament import RoundRobin, Schedule, begin_round_robins
from plytune.tuner.store.records import read_contests

# No fault but the one under test may come from a busy machine.
PATIENT = Limits(max_ply=2, time_ms=120_000, start_ms=300_000, patience_ms=120_000)

# Each agent notes its process, and starts two more: a child, and a daemon that leaves its session and its parent.
PREAMBLE = """
import os, signal, sys, time

def note():
    with open({pids!r}, "a") as pids:
        print(os.getpid(), file=pids)

def linger(as_daemon):
    noted, noting = os.pipe()
    if os.fork() == 0:
        if as_daemon:
            os.setsid()
            if os.fork():
                os._exit(0)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note()
        os.write(noting, b".")
        time.sleep(600)
        os._exit(0)
    os.read(noted, 1)

linger(as_daemon=False)
linger(as_daemon=sys.platform == "linux")
note()
sys.path.insert(0, {samples!r})
"""
# `fault` runs at each move. It may change `reply` or `pit`, which is a legal move.
BODIES = {
    "checkers": """
import checkers_sample
{at_start}
def makeMove(state, maxPly, maxTime):
    reply = checkers_sample.makeMove(state, 1, maxTime)
{fault}
    return reply
""",
    "kalah": """
import kalah_sample
{at_start}
def answer(pit):
{fault}
    return pit

game, me = kalah_sample.Kalah(), int(sys.argv[1])
board = game.start
for line in sys.stdin:
    if line.startswith("move"):
        pit = game.moves(board, me)[0]
        board, _ = game.sow(board, me, pit)
        print(answer(pit), flush=True)
    elif line.startswith("opponent"):
        board, _ = game.sow(board, 3 - me, int(line.split()[1]))
""",
}


def faulty_agent(folder, game, fault="pass", at_start=""):
    source = PREAMBLE.format(pids=str(folder / "pids"), samples=str(make_rules(game).protocol().sample.parent))
    source += BODIES[game].format(fault=textwrap.indent(fault, "    "), at_start=at_start)
    (folder / "faulty.py").write_text(source, encoding="utf-8")
    return f"faulty={folder / 'faulty.py'}"


def noted_processes(folder):
    return [int(pid) for pid in (folder / "pids").read_text().split()] if (folder / "pids").exists() else []


def survivors(folder):
    def alive(pid):
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        return True

    assert len(noted_processes(folder)) >= 3
    return list(filter(alive, noted_processes(folder)))


def round_robin(game, *entrants, pairs=1, settings=None, **limits):
    config, limits = load_config(game, {"search.depth": 2} | (settings or {})), replace(PATIENT, **limits)
    players = load_entrants(entrants, config, limits)
    contest = RoundRobin(config, players, limits, Schedule(pairs, pairs))
    check_players(config, players)
    return contest


def played_pairs(contest, workers=1):
    with TemporaryDirectory() as scratch:
        folder = begin_round_robins("tournament", [contest], Path(scratch))
        play_job(folder, workers, config=contest.config)
        with folder.reading() as store:
            return read_contests(store, contest.config)[0].pairs


def played_games(contest, workers=1):
    return [game for pair in played_pairs(contest, workers) for game in pair]


def variation_of(contest, record):
    return contest.config.game.rules.read_log(record.log)
