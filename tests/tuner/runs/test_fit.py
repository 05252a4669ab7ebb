"""Texel's method: known weights from made-up data in every format, and real games."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import plytune
from own_games import debian_engine
from plytune.engines.checkers.game import Checkers
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.formats.labelled.positions import LabelledReader
from plytune.tuner.optimizers.learning.logistic import HELD_OUT, _split

TRUE = {"pawn": 100, "knight": 310, "tempo": -25}
QUIET = {"workers": 1, "progress": False}
SMALL = "pawn,tempo,result\n1,0.5,1\n-1,0,0\n0,1.5,0.5\n2,-1,1\n-2,0.25,0.5\n1,0,0\n-1,1,0\n3,0,1\n0,0,0.5\n-3,1,0\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made_up(rows=20_000, scale=1.0, exact=True):
    """Positions whose results are their expected scores, or else wins and losses drawn with those chances."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(-2, 3, (rows, len(TRUE))), columns=list(TRUE))
    chances = 1 / (1 + 10 ** (-scale * (table @ pd.Series(TRUE)) / 400))
    return table.assign(result=chances.round(6) if exact else (rng.random(rows) < chances).astype(int))


def fitted(data="data.csv", **options):
    return plytune.fit(data, **QUIET, **options)


def test_known_weights_are_recovered_from_wins_and_losses(cli):
    made_up(100_000, exact=False).to_csv("data.csv", index=False)
    found = json.loads(cli("fit", "data.csv", "--out", "out", "--json")[1])
    assert found["weights"] == pytest.approx(TRUE, abs=5)
    assert (found["loss_before"], found["held_out_positions"], found["verdict"]) == (
        pytest.approx(np.log(2)),
        10_000,
        None,
    )
    chances = made_up()["result"].clip(1e-9, 1 - 1e-9)
    entropy = -(chances * np.log(chances) + (1 - chances) * np.log(1 - chances)).mean()  # the loss of the true weights
    assert found["loss_after"] == pytest.approx(entropy, abs=0.015)
    assert f"#define DATA_KNIGHT ({found['weights']['knight']})" in cli("export", "out", "--format", "c")[1]
    assert plytune.load("out").weights == found["weights"]


def test_sparse_matrices_give_the_same():
    table = made_up()
    matrix = sparse.csr_array(table[list(TRUE)].to_numpy())
    np.savez(
        "data.npz",
        data=matrix.data,
        indices=matrix.indices,
        indptr=matrix.indptr,
        result=table["result"],
        names=list(TRUE),
    )
    lines = (
        f"{row[-1]} qid:{at // 50} " + " ".join(f"{n}:{x:g}" for n, x in enumerate(row[:-1], 1) if x)
        for at, row in enumerate(table.to_numpy())
    )
    Path("data.svm.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    assert fitted("data.npz").weights == pytest.approx(TRUE, abs=0.3)
    assert fitted("data.svm.gz").weights == pytest.approx({"w1": 100, "w2": 310, "w3": -25}, abs=0.3)
    assert fitted("data.svm.gz", config={"weights": dict.fromkeys(TRUE, 0)}).weights == pytest.approx(TRUE, abs=0.3)


def test_a_frozen_weight_pins_the_unit_and_the_scale_is_found():
    made_up(scale=1.7).to_csv("data.csv", index=False)
    found = fitted(config={"weights": {"pawn": {"start": 100, "frozen": True}}}, l2=0)
    assert (found.weights, found.scale) == (pytest.approx(TRUE, abs=0.5), pytest.approx(1.7, abs=0.01))
    assert fitted(scale=1.7, l2=0).weights == pytest.approx(TRUE, abs=0.5)
    assert fitted(config={"weights": TRUE}).scale == pytest.approx(1.7, abs=0.001)


def test_ranges_and_whole_numbers_are_kept_and_l2_draws_to_the_start():
    made_up().to_csv("data.csv", index=False)
    weights = fitted(config={"weights": {"knight": {"start": 0, "min": 0, "max": 250}}}).weights
    assert (weights["knight"], type(weights["knight"]), weights["pawn"] % 1 > 0) == (250, int, True)
    assert 0 < fitted(l2=10**5).weights["knight"] < 100


def test_a_phase_gives_each_weight_an_early_and_a_late_value():
    table = made_up()[["pawn"]].assign(phase=np.random.default_rng(2).random(20_000))
    table["result"] = 1 / (1 + 10 ** (-table["pawn"] * (150 - 70 * table["phase"]) / 400))
    table.to_csv("data.csv", index=False)
    assert fitted().weights == pytest.approx({"pawn_early": 80, "pawn_late": 150}, abs=0.5)


def test_whole_games_are_held_out():
    games, examples = np.random.default_rng(1).integers(0, 200, 5000), Examples()
    for part in np.split(games, 2):
        examples.add(np.ones((len(part), 1)), part % 2, part)
    is_held = np.concatenate(_split(examples.blocks, 0.1, seed=1)[0]) == HELD_OUT
    assert (len(set(games[is_held])), set(games[is_held]) & set(games[~is_held])) == (20, set())


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "  ").encode(),
        lambda text: (
            "My result, as of May\n\n" + text.replace("result", " RESULT ").replace("\n0,", "\n,,\n\n0,")
        ).encode(),
        lambda text: text.replace(",1\n", ",1-0\n").replace(",0.5\n", ",1/2-1/2\n").rstrip().encode(),
        lambda text: "".join(
            f"{at or ''},{line},{'x y' if at else 'note'}\n" for at, line in enumerate(text.split())
        ).encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    Path("data.csv").write_text(SMALL)
    Path("other.txt").write_bytes(saved(SMALL))
    assert fitted("other.txt").weights == fitted().weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL.replace("2,-1,1", "2,,1"), "line 5: 'tempo' is empty"),
        (SMALL.replace("2,-1,1", "2,-1,1,7"), "line 5, or one soon after it, has more cells"),
        (SMALL.replace("2,-1,1", "2,-1,win"), "line 5: 'result' is 'win'"),
        (SMALL.replace("2,-1,1", "2,-1,2"), "has the result 2"),
        (SMALL.replace("tempo", "Pawn"), "two columns called 'pawn'"),
        (SMALL.replace("tempo", "phase"), "a phase must be from 1"),
        ("a,result\n1,1\n2,1\n", "the same result"),
        ("a,result\n", "holds no position"),
        ("a,b\n1,2\n", "no table with a column `result`"),
        ("1 1:2\n0 2:x\n", "line 2: '0 2:x' must be"),
        ("1 1:2\n0 999999:1\n", "limit is 100,000 columns"),
    ],
)
def test_bad_data_is_named_and_nothing_is_written(text, message, cli):
    Path("data.csv").write_text(text)
    code, _, error = cli("fit", "data.csv", "--out", "out")
    assert (code, message in error, Path("out").exists()) == (2, True, False), error


def test_a_matrix_is_never_unpickled_or_trusted():
    np.savez("objects.npz", features=np.array([{}], object), result=[1])
    np.savez("beyond.npz", data=[1, 1], indices=[0, 99], indptr=[0, 1, 2], shape=[2, 1], result=[0, 1])
    packed = bytearray(Path("beyond.npz").read_bytes())
    packed[packed.index(b"PK\1\2") + 10] = 99  # an unknown method of compression
    Path("method.npz").write_bytes(packed)
    for file in ("objects.npz", "beyond.npz", "method.npz"):
        with pytest.raises(plytune.InputError, match="cannot be read"):
            fitted(file)


@pytest.mark.parametrize(
    ("label", "result"),
    [
        ('c9 "1-0";', 1),
        ("0 1 [0.5]", 0.5),
        ("3 9 | 35 | 0.0", 0),
        ('bm e4; c9 "1/2-1/2"; id "x";', 0.5),
        ("0 1 0-1", 0),
        ("0 1,1.0", 1),
    ],
)
def test_labelled_positions_are_read(label, result):
    reader = LabelledReader(load_config("chess").game)
    (found,) = reader.read(
        iter([["Positions", f"4k3/8/8/8/8/8/8/R3K3 b Q - {label}", "4k3/8/8/8/8/8/8/R3K3 b Q - 0 1"]])
    )
    assert (found.result, found.variation.start.board.epd()) == (result, "4k3/8/8/8/8/8/8/R3K3 b Q -")
    assert reader.notes[0].startswith("Left out: 1 of 2 entries, the first at line 3")


@pytest.mark.slow
@pytest.mark.ci
def test_the_terms_fitted_to_a_checkers_run_beat_the_start_and_its_pdn_gives_the_like(cli):
    settings = {"verdict.pairs": 200, "verdict.checkpoints": 0}
    run = plytune.tune("checkers", games=720, depth=2, settings=settings, out="run", **QUIET)
    found = fitted(run, out="fit")
    assert (found.verdict, found.weights["man"], found.loss_after < found.loss_before) == ("better", 100, True)
    assert found.skipped > 0.1 * found.positions
    assert plytune.match("checkers", found, "start", depth=2, pairs=200, **QUIET).elo == found.elo
    assert cli("replay", "run", "1-300", "--out", "games.pdn")[0] == 0
    from_pdn = fitted("games.pdn", config="checkers", settings={"verdict.pairs": 1})
    assert list(from_pdn.weights) == list(Checkers().start_weights())
    gains = (
        [one.weights[name] - start for name, start in Checkers().start_weights().items()] for one in (found, from_pdn)
    )
    assert np.corrcoef(*gains)[0, 1] > 0.5


@pytest.mark.slow
@pytest.mark.ci
def test_tables_are_fitted_too(learned_run):
    found = fitted(learned_run, out="fit", settings={"verdict.pairs": 100})
    assert (found.verdict, found.l2 > 1) == ("better", True)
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
    assert (found.positions, found.skipped, found.pairs) == (300, 2, 1)
    assert cli("export", "fit", "--into", "mine/tables.c")[1] == "Wrote 775 numbers into mine/tables.c.\n"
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
    assert found.positions + found.skipped == pd.read_csv("games/games.csv")["plies"].sum()
