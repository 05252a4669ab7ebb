"""Texel's method: known weights from made-up data in every format, and real games."""

import gzip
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
from scipy import sparse

import plytune
from own_games import debian_engine
from plytune.engines.kernels.interface import play
from plytune.engines.registry import make_game
from plytune.engines.support.errors import Failure
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.formats.labelled.positions import LabelledReader
from plytune.tuner.learning import logistic
from plytune.tuner.learning.splitting import HELD_OUT, split_rows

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
    assert found["loss_before"] == pytest.approx(np.log(2))
    assert found["held_out_positions"] == 10_000
    assert found["verdict"] is None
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
    assert found.weights == pytest.approx(TRUE, abs=0.5)
    assert found.scale == pytest.approx(1.7, abs=0.01)
    assert fitted(scale=1.7, l2=0).weights == pytest.approx(TRUE, abs=0.5)
    assert fitted(config={"weights": TRUE}).scale == pytest.approx(1.7, abs=0.001)


def test_ranges_and_whole_numbers_are_kept_and_l2_draws_to_the_start():
    made_up().to_csv("data.csv", index=False)
    weights = fitted(config={"weights": {"knight": {"start": 0, "min": 0, "max": 250}}}).weights
    assert weights["knight"] == 250
    assert type(weights["knight"]) is int
    assert weights["pawn"] % 1 > 0
    assert 0 < fitted(l2=10**5).weights["knight"] < 100


def test_a_phase_gives_each_weight_an_early_and_a_late_value():
    table = made_up()[["pawn"]].assign(phase=np.random.default_rng(2).random(20_000))
    table["result"] = 1 / (1 + 10 ** (-table["pawn"] * (150 - 70 * table["phase"]) / 400))
    table.to_csv("data.csv", index=False)
    assert fitted().weights == pytest.approx({"pawn_early": 80, "pawn_late": 150}, abs=0.5)


def test_whole_games_are_held_out():
    games, examples = np.random.default_rng(1).integers(0, 200, 5000), Examples()
    for part in np.split(games, 2):
        examples.add(part[:, None] + 1, part % 2, part)
    is_held = np.concatenate(split_rows(examples.blocks, np.ones(1, bool), 0.1, seed=1).parts) == HELD_OUT
    assert len(set(games[is_held])) == 20
    assert set(games[is_held]) & set(games[~is_held]) == set()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "  ").encode(),
        lambda text: ("# " + text).encode(),
        lambda text: ("# " + text.replace(",", " ").replace("\n3 ", "\n# a comment\n3 ")).encode(),
        lambda text: ('"' + text.strip().replace(",", '","').replace("\n", '"\n"').replace(".", ",") + '"').encode(),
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
        ("a;b;result\n1,75;1;1\n2;2.500;0\n", "line 3: 'b' is 2.500, which may be in thousands"),
        ("a;b;result\n1;2,500;1\n1.75;1;0\n", "line 2: 'b' is 2,500, which may be in thousands"),
        ("a\tb\tresult\n1\t2.500\t1\n1,75\t1\t0\n", "line 2: 'b' is 2.500, which may be in thousands"),
        ('a,b,result\n1,"2,500",1\n2,1,0\n', "line 2: 'b' is 2,500, which may be in thousands"),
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
    assert code == 2, error
    assert message in error
    assert not Path("out").exists()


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
    assert found.result == result
    assert found.variation.start.board.epd() == "4k3/8/8/8/8/8/8/R3K3 b Q -"
    assert reader.notes[0].startswith("Left out: 1 of 2 entries, the first at line 3")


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


def test_a_heading_that_is_not_utf8_is_refused():
    Path("data.csv").write_text(SMALL.replace("tempo", "mobilité"), "cp1252")
    with pytest.raises(plytune.InputError, match="line 1: this is not UTF-8"):
        fitted()


def test_three_decimals_are_read_where_other_numbers_show_the_mark():
    text = SMALL.replace("1.5", "1.500")
    Path("data.csv").write_text(text)
    Path("german.csv").write_text(text.replace(",", ";").replace(".", ","))
    assert fitted("german.csv").weights == fitted().weights


def made_up_games(spread, games=150, plies=40, columns=200):
    """Games in which each position is much like the one before, in order. Returns them and the true weights."""
    rng = np.random.default_rng(1)
    truth, positions = rng.normal(0, spread, columns), [rng.integers(-1, 2, (games, columns))]
    for _ in range(plies - 1):
        changes = rng.random((games, columns)) < 0.02
        positions.append(np.where(changes, rng.integers(-1, 2, (games, columns)), positions[-1]))
    features = np.stack(positions, axis=1)
    results = rng.random(games) < 1 / (1 + 10 ** (-features.mean(axis=1) @ truth / 400))
    table = pd.DataFrame(features.reshape(-1, columns)).add_prefix("w")
    return table.assign(result=np.repeat(results, plies).astype(int), game=np.repeat(range(games), plies)), truth


def save_shuffled(table):
    table.drop(columns="game").sample(frac=1, random_state=1).to_csv("data.csv", index=False)


@pytest.mark.parametrize("copies", [False, True])
def test_nothing_is_learned_from_shuffled_games_of_chance(copies):
    table = made_up_games(0, plies=1 if copies else 40)[0]
    save_shuffled(pd.concat([table] * 5) if copies else table)
    found = fitted()
    assert found.loss_after > 0.66
    assert found.l2 >= 300


def test_shuffled_games_give_weights_as_good_as_known_games_do():
    table, truth = made_up_games(25, games=400, plies=20, columns=100)
    table.to_csv("known.csv", index=False)
    save_shuffled(table)
    known, shuffled, weakest = (
        np.linalg.norm(list(found.weights.values()) - truth) for found in (fitted("known.csv"), fitted(), fitted(l2=1))
    )
    assert shuffled < 1.1 * known
    assert weakest > 1.3 * known


def test_games_in_order_are_held_out_in_stretches():
    made_up_games(0)[0].drop(columns="game").to_csv("data.csv", index=False)
    assert "stretches of neighbouring rows" in fitted().cautions[0]


def test_a_file_that_was_joined_to_itself_is_not_taken_to_be_in_order():
    table = made_up_games(0, plies=20)[0].drop(columns="game")
    pd.concat([table, table]).to_csv("data.csv", index=False)
    assert fitted().loss_after > 0.66


def test_a_game_that_is_there_twice_is_held_out_as_one():
    table, examples = made_up_games(0)[0], Examples()
    for first_game in (0, 1000):
        examples.add(table.iloc[:, :-2].to_numpy(), table["result"], table["game"].to_numpy() + first_game)
    parts, parts_of_copies = split_rows(examples.blocks, np.ones(200, bool), 0.1, seed=1).parts
    assert np.array_equal(parts, parts_of_copies)


def test_small_features_are_not_held_back_by_the_penalty():
    table = made_up(exact=False)
    table.assign(knight=table["knight"] / 1000).to_csv("data.csv", index=False)
    assert fitted().weights["knight"] == pytest.approx(310_000, rel=0.05)


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    made_up().to_csv("data.csv", index=False)
    monkeypatch.setitem(logistic.STOPPING, "maxiter", 1)
    monkeypatch.setattr(logistic, "ATTEMPTS", 1)
    with pytest.raises(Failure, match="did not converge"):
        fitted(out="out")
    assert not Path("out").exists()


def test_a_gain_that_rounding_loses_is_not_blamed_on_the_games():
    table = made_up()
    (table * [1000, 1000, 1000, 1]).to_csv("data.csv", index=False)
    whole = {"start": 0, "min": -100, "max": 100, "integer": True}
    assert "before its weights were rounded" in fitted(config={"weights": dict.fromkeys(TRUE, whole)}).cautions[1]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("tempo", [False, True])
def test_a_table_with_results_for_the_mover_needs_features_for_the_mover(shuffle, tempo):
    table = made_up_games(100, games=300, plies=20, columns=5)[0].drop(columns="game")
    sign = 1 - 2 * (table.index % 2)
    wrong = table.assign(result=np.where(sign > 0, table["result"], 1 - table["result"]))
    right = wrong.drop(columns="result").mul(sign, axis=0).assign(result=wrong["result"])
    for name, saved in (("first.csv", table), ("wrong.csv", wrong), ("right.csv", right)):
        saved = saved.assign(tempo=1 if saved is right else sign) if tempo else saved
        (saved.sample(frac=1, random_state=1) if shuffle else saved).to_csv(name, index=False)
    with pytest.raises(plytune.InputError, match="seem to be for the side to move"):
        fitted("wrong.csv")
    assert fitted("right.csv").weights == pytest.approx(fitted("first.csv").weights, abs=15)


def test_inverted_results_are_refused_unless_the_labels_are_vouched_for():
    table = made_up()
    table.assign(result=1 - table["result"]).to_csv("data.csv", index=False)
    config = {"weights": {"pawn": 100, "knight": 300, "tempo": 10}}
    with pytest.raises(plytune.InputError, match="seem to be inverted"):
        fitted(config=config)
    assert fitted(config=config, labels="first").weights["knight"] == pytest.approx(-310, abs=1)
    with pytest.raises(plytune.InputError, match="only for a list of positions"):
        fitted(labels="mover")


KALAH = {"config": "kalah", "settings": {"search.depth": 1, "verdict.pairs": 40}}


@pytest.fixture(scope="module")
def kalah_match(tmp_path_factory):
    out = tmp_path_factory.mktemp("match") / "games"
    plytune.match("kalah", "tuned", "start", depth=1, pairs=40, out=out, **QUIET)
    return out


def kalah_games(folder):
    return list(LabelledReader(load_config("kalah").game).read(iter([(folder / "games.txt").read_text().split("\n")])))


def test_positions_with_results_for_the_mover_are_read_rightly(kalah_match):
    rules = load_config("kalah").game.rules
    labelled = [(position, game.result) for game in kalah_games(kalah_match) for position in game.variation.positions]
    for name, flipped_turns in (("first.txt", ()), ("mover.txt", (1,)), ("inverted.txt", (0, 1))):
        lines = (
            f"{rules.position_text(position)} [{1 - result if position.turn in flipped_turns else result}]"
            for position, result in labelled
        )
        Path(name).write_text("\n".join(lines))
    weights = fitted("first.txt", **KALAH).weights
    assert fitted("mover.txt", **KALAH).weights == weights
    assert fitted("mover.txt", labels="mover", **KALAH).weights == weights
    with pytest.raises(plytune.InputError, match="seem to be inverted"):
        fitted("inverted.txt", **KALAH)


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


@pytest.mark.parametrize(
    ("tag", "comment", "is_kept"),
    [
        ("time forfeit", "", False),
        ("abandoned", "", False),
        ("Crash won on time", "", False),
        ("rules infraction", "", False),
        ("stalled connection", "", False),
        ("lost on time", "", False),
        ("", "{Black loses on time}", False),
        ("Crash won by resignation", "", True),
        ("adjudication", "", True),
        ("Game drawn by stalemate", "", True),
        ("", "{White mates}", True),
    ],
)
def test_forfeited_games_are_left_out(tag, comment, is_kept):
    reader = LabelledReader(load_config("chess").game)
    game = ['[White "Crash"]', f'[Termination "{tag}"]', "", f"1. e4 {{book}} e5 {{book}} 2. d4 {comment} 1-0", ""]
    found = list(reader.read(iter([[*game, '[White "B"]', "", "1. d4 0-1"]])))
    assert [one.first_ply for one in found] == ([2, 0] if is_kept else [0])
    assert reader.notes == ([] if is_kept else ["Left out: 1 game lost on time or otherwise forfeited."])
