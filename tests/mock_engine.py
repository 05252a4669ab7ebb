"""A quick UCI engine whose options make it misbehave. It plays at random, but always alike for one Style."""

import sys
from pathlib import Path

SOURCE = """
import random, sys, time, chess
options = {"Style": 0, "CrashEvery": 0, "Sleep": 0, "Talk": 0, "Spare": 0, "Threads": 4}
games = 0
for line in sys.stdin:
    print(line, end="", file=open(sys.argv[0] + ".log", "a"))
    word, *rest = line.split()
    if word == "uci":
        for name, value in options.items():
            print(f"option name {name} type spin default {value} min 0 max 100000")
        print("uciok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "setoption":
        options[rest[1]] = int(rest[-1])
    elif word == "ucinewgame":
        games += 1
    elif word == "position":
        start, _, moves = line.removeprefix("position").partition(" moves")
        board = chess.Board(chess.STARTING_FEN if "startpos" in start else start.strip().removeprefix("fen "))
        for move in moves.split():
            board.push_uci(move)
        in_game = "a2a3 h7h6 b1c3" not in line  # and not in the trial search
    elif word == "go":
        if in_game:
            if 0 < options["CrashEvery"] == games:
                sys.exit(3)
            time.sleep(options["Sleep"] / 1000)
            for _ in range(options["Talk"] // 20):
                print("info depth 1 nodes 1", flush=True)
                time.sleep(0.02)
        moves = sorted(move.uci() for move in board.legal_moves)
        print("bestmove", random.Random(f"{options['Style']} {board.fen()}").choice(moves), flush=True)
"""


def mock_engine(path):
    """Write the engine, and return its name as a player. It logs what it is told in PATH.log."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!{sys.executable}\n{SOURCE}")
    Path(path).chmod(0o755)
    return f"uci:./{path}"


def told(path, word):
    return {line for line in Path(f"{path}.log").read_text().splitlines() if line.startswith(word)}
