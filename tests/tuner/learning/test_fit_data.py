"""Tables of features and sparse matrices, however they were saved, and how their columns meet the weights."""

import gzip
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pytest
from scipy import sparse

import plytune
from plytune.tuner.config.loading import load_config

from .data import (
    SMALL,
    TRUE,
    chess_config,
    fitted,
    made_up,
)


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


def test_a_heading_that_is_not_utf8_is_refused():
    Path("data.csv").write_text(SMALL.replace("tempo", "mobilité"), "cp1252")
    with pytest.raises(plytune.InputError, match="line 1: this is not UTF-8"):
        fitted()


def test_three_decimals_are_read_where_other_numbers_show_the_mark():
    text = SMALL.replace("1.5", "1.500")
    Path("data.csv").write_text(text)
    Path("german.csv").write_text(text.replace(",", ";").replace(".", ","))
    assert fitted("german.csv").weights == fitted().weights


def save_svmlight(columns, last_words=""):
    """The features of TRUE in these columns."""
    rows = made_up(2000).to_numpy()
    lines = (f"{row[-1]} " + " ".join(f"{n}:{x:g}" for n, x in zip(columns, row, strict=False) if x) for row in rows)
    Path("data.csv").write_text("\n".join(lines) + last_words)


@pytest.mark.parametrize(
    ("columns", "last_words", "names", "unused"),
    [
        ((0, 1, 2), "", "a b c d", "d"),
        ((1, 2, 3), "", "a b c d", "a"),
        ((1, 2, 3), " 4:0", "a b c d", "d"),
        ((1, 2, 3), " 0:0", "a b c d e", "a e"),
        ((2, 3, 4), "", "a b c d", "a"),
        ((0, 1, 2), "", "w0 w1 w2 w3", "w3"),
        ((1, 2, 3), "", "w0 w1 w2 w3", "w0"),
        ((1, 2, 3), "", "w1 w2 w3 w4", "w4"),
    ],
)
def test_a_column_that_is_all_zero_may_be_left_out_of_svmlight(columns, last_words, names, unused):
    save_svmlight(columns, last_words)
    found = fitted(config={"weights": dict.fromkeys(names.split(), 0.0)}, l2=0)
    used = [name for name in names.split() if name not in unused.split()]
    expected = dict.fromkeys(unused.split(), 0) | dict(zip(used, TRUE.values(), strict=True))
    assert found.weights == pytest.approx(expected, abs=1)
    is_doubtful = (columns, last_words, names) == ((1, 2, 3), "", "a b c d")
    assert any("'a' is taken for column 0" in note for note in found.cautions) == is_doubtful


def test_columns_that_cannot_be_matched_with_the_weights_are_refused():
    save_svmlight((1, 2, 3))
    np.savez("dense.npz", features=np.eye(3), result=[0, 1, 1])
    for file, names, message in (
        ("data.csv", "ab", "run up to 3, but the config has 2 weights"),
        ("data.csv", "abcde", "If they count from 0, add 0:0"),
        ("dense.npz", "abcd", "run up to 2, but the config has 4 weights"),
    ):
        with pytest.raises(plytune.InputError, match=message):
            fitted(file, config={"weights": dict.fromkeys(names, 0.0)})


def test_the_names_of_a_matrix_tell_of_its_last_columns_and_floats_may_be_short():
    table = made_up(2000)
    features = table[list(TRUE)].assign(unused=0)
    matrix = sparse.csr_array(features.to_numpy())
    arrays = {"result": table["result"], "names": list(features)}
    np.savez("sparse.npz", data=matrix.data, indices=matrix.indices, indptr=matrix.indptr, **arrays)
    np.savez("short.npz", features=features.to_numpy(np.float16), **arrays)
    for file in ("sparse.npz", "short.npz"):
        assert fitted(file, l2=0).weights == pytest.approx(TRUE | {"unused": 0}, abs=1)


def test_a_config_that_a_fit_wrote_gives_the_same_fit_again():
    """In it, each column has become two weights."""
    table = made_up(300)
    np.savez("data.npz", features=table[list(TRUE)], result=table["result"], phase=np.linspace(0, 1, 300))
    first = fitted("data.npz", config={"weights": dict.fromkeys(TRUE, 0.0)}, out="first")
    assert fitted("data.npz", config="first/config.toml").weights == first.weights


def test_the_config_of_a_fit_with_many_weights_can_be_read():
    names = [f"{'🨀' * 96}{number}" for number in range(2200)]
    np.savez("data.npz", features=np.eye(10, len(names)), result=[0, 1] * 5, names=names)
    fitted("data.npz", l2=1, out="out")
    assert Path("out/config.toml").stat().st_size > 1 << 20
    assert list(load_config("out/config.toml").weights) == names


def test_a_table_of_features_may_have_a_column_of_positions():
    table = made_up(2000).assign(fen=chess.STARTING_FEN)
    table.to_csv("data.csv", index=False)
    assert fitted(l2=0).weights == pytest.approx(TRUE, abs=1)
    table.rename(columns={"tempo": "rook"}).to_csv("data.csv", index=False)
    assert fitted(config=chess_config(), l2=0).weights["knight"] == pytest.approx(310, abs=1)
    table[["fen", "result"]].to_csv("data.csv", index=False)
    with pytest.raises(plytune.InputError, match="it has positions, so add --config"):
        fitted()
