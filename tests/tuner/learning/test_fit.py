"""Fits to real games, with their verdicts."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pandas as pd
import pytest

import plytune
from own_games import debian_engine, sticks
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config

from .data import (
    KALAH,
    QUIET,
    fitted,
)


@pytest.mark.slow
@pytest.mark.ci
def test_the_terms_fitted_to_a_checkers_run_beat_the_start_and_its_pdn_gives_the_like(cli):
    settings = {"verdict.pairs": 200, "verdict.checkpoints": 0}
    run = plytune.tune("checkers", games=720, depth=2, settings=settings, out="run", **QUIET)
    found = fitted(run, out="fit")
    assert found.verdict == "better"
    assert found.weights["man"] == 100
    assert found.loss_after < found.loss_before
    assert found.skipped > 0.1 * found.positions
    assert found.elo_low < plytune.match("checkers", found, "start", depth=2, pairs=600, **QUIET).elo < found.elo_high
    assert cli("replay", "run", "1-300", "--out", "games.pdn")[0] == 0
    from_pdn = fitted("games.pdn", config="checkers", settings={"verdict.pairs": 1})
    assert list(from_pdn.weights) == list(make_game("checkers").evaluation.start_weights())
    gains = (
        [one.weights[name] - start for name, start in make_game("checkers").evaluation.start_weights().items()]
        for one in (found, from_pdn)
    )
    assert np.corrcoef(*gains)[0, 1] > 0.5


@pytest.mark.slow
@pytest.mark.ci
def test_tables_are_fitted_too(learned_run):
    found = fitted(learned_run, out="fit", settings={"verdict.pairs": 100})
    assert found.verdict == "better"
    assert found.l2 > 1
    assert list(json.loads(Path("fit/weights.json").read_text())["tables"]) == ["pits", "pit_pairs"]


def test_piece_square_tables_are_fitted_and_written_into_c(cli):
    """White wins just those games in which its knight ends up on e5."""
    assert cli("init", "chess", "mine")[0] == 0
    with Path("games.epd").open("w") as file:
        for number in range(300):
            board, square = chess.Board("k7/p7/8/8/8/8/P7/K7 w - - 0 1"), (chess.E5, chess.H3, chess.G4)[number % 3]
            board.set_piece_at(square, chess.Piece.from_symbol("N"))
            board, result = (board.mirror(), 0) if number % 2 else (board, 1)
            print(board.fen(), f"[{result if square == chess.E5 else 0.5}]", file=file)
        print("k7/8/8/8/8/8/q7/K7 w - - 0 1 [0.5]\nk7/8/8/3p4/4P3/8/8/K7 w - - 0 1 [1.0]", file=file)
    settings = {"verdict.pairs": 1, "match.max_plies": 12}
    found = fitted("games.epd", config="mine/config.toml", settings=settings, l2=1, scale=1, out="fit")
    assert found.positions == 300
    assert found.skipped == 2
    assert found.pairs == 1
    assert "775 numbers" in cli("export", "fit", "--into", "mine/tables.c")[1]
    main = '#include <stdio.h>\n#include "mine/tables.c"\nint main() { printf("%d %d", T[28], T[47]); }'
    subprocess.run(
        [shutil.which("cc"), "-DT=knight_squares_late", "-x", "c", "-", "-o", "show"], input=main, text=True, check=True
    )
    on_e5, on_h3 = map(int, subprocess.check_output("./show").split())
    assert on_e5 > 100 > 0 > on_h3


def test_the_games_of_a_match_between_engines_are_data(cli):
    engine = f"uci:{debian_engine('glaurung')}"
    assert cli("init", "chess", "mine")[0] == 0
    plytune.match("chess", f"{engine}@2", f"{engine}@1", pairs=2, out="games", **QUIET)
    found = fitted("games", config="mine/config.toml", settings={"verdict.pairs": 1, "match.max_plies": 8})
    chosen_plies = (pd.read_csv("games/games.csv")["plies"] - load_config("chess").verdict.opening_plies).sum()
    assert found.positions + found.skipped == chosen_plies
    from_pgn = fitted("games/games.pgn", config="mine/config.toml", settings={"verdict.pairs": 1, "match.max_plies": 8})
    assert from_pgn.weights == found.weights


def openings_of(folder):
    with closing(sqlite3.connect(Path(folder, "run.sqlite"))) as database:
        return {key for (key,) in database.execute("SELECT start_key FROM games")}


def test_a_verdict_has_no_opening_of_the_data_and_set_moves_are_not_fitted(kalah_match):
    first = fitted(kalah_match, out="first", **KALAH)
    plies = pd.read_csv(kalah_match / "games.csv")["plies"]
    assert first.positions + first.skipped == (plies - load_config("kalah").verdict.opening_plies).sum()
    assert fitted(kalah_match / "games.txt", **KALAH).weights == first.weights
    assert not openings_of("first") & openings_of(kalah_match)
    # These are the very openings that the same seed draws first.
    for data, out in (("first", "from-folder"), ("first/games.txt", "from-file")):
        assert fitted(data, out=out, **KALAH).pairs == 40
        assert not openings_of(out) & openings_of("first")


def test_there_is_no_verdict_if_the_data_has_every_opening():
    rules = load_config("kalah").game.rules
    openings = [play(rules.start(), move) for move in rules.moves(rules.start())]
    lines = (f"{rules.position_text(position)} [{number % 2}]" for number, position in enumerate(openings))
    Path("games.txt").write_text("\n".join(lines))
    found = fitted("games.txt", config="kalah", settings={"verdict.opening_plies": 1}, labels="first")
    assert found.verdict is None
    assert "every opening that it could use is in the data" in found.cautions[-1]


def test_the_lines_that_positions_writes_give_weights_that_beat_the_start():
    plytune.match("kalah", "tuned", "start", depth=2, pairs=40, out="games", **QUIET)
    plytune.positions("games", out="data.txt", player="tuned@depth=4", **QUIET)
    found = fitted("data.txt", config="kalah", blend=0.5, settings={"search.depth": 2, "verdict.pairs": 100})
    assert found.positions + found.skipped == len(Path("data.txt").read_text().splitlines())
    assert not any("side to move" in note for note in found.cautions)
    assert found.verdict == "better"


def test_a_game_in_python_has_lines_too():
    config = sticks(Path("mine"))
    plytune.match(config, "start@depth=2", "start@depth=1", pairs=10, out="games", **QUIET)
    plytune.positions("games", config=config, out="data.txt", player="start", **QUIET)
    found = fitted("data.txt", config=config, labels="first", settings={"verdict.pairs": 1})
    assert found.positions == len(Path("data.txt").read_text().splitlines())
