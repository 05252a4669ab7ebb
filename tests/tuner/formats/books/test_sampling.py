"""Books that are compressed, or so large that they are sampled."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest

from plytune.engines.chess.uci_game import UciSource
from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.books import sampling, unpacking
from plytune.tuner.formats.books.book import read_book

CHECKERS, CHESS = make_game("checkers"), UciSource(engine="none").composed()
TWO = b"11-15 23-19\r\n9-13 22-18\r\n"
SQUARES = [(black, white) for black in range(1, 11) for white in range(23, 33)]
BOOKS = {
    "list": (CHECKERS, "".join(f"B:W{white}:B{black}\nfinal: B:W{white}:B{black}\n" for black, white in SQUARES)),
    "PDN": (CHECKERS, "".join(f'[Event "a"]\n[FEN "B:W{white}:B{black}"]\n*\n' for black, white in SQUARES)),
    "PGN": (
        CHESS,
        "".join(
            f'[Event "a"]\n1. {first} {second} *\n'
            for first in ("a3", "a4", "b3", "b4", "c3", "c4", "d3", "d4", "e3", "e4")
            for second in ("a6", "a5", "b6", "b5", "c6", "c5", "d6", "d5", "e6", "e5")
        ),
    ),
}


def zipped(content, *others):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("books/book.txt", *others):
            archive.writestr(name, content)
    return file.getvalue()


def openings(book):
    return {*book.openings.tuning, *book.openings.measuring}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 61)
    for name, value in {"MAX_BOOK_BYTES": 500, "MAX_WHOLE_GAMES": 40, "SAMPLE_GAMES": 20}.items():
        monkeypatch.setattr(sampling, name, value)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        zipped,
        lambda content: zipped(content, "books/", "README.md", "__MACOSX/books/._book.txt"),
        lambda content: gzip.compress(content.decode().encode("utf-16")),
    ],
)
def test_a_compressed_book_gives_the_same_openings(pack):
    assert openings(read_book(CHECKERS, pack(TWO), 20, 1)) == {
        "B:W19,21,22,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,12,15",
        "B:W18,21,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,10,11,12,13",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(TWO)[:-6], "it cannot be unpacked"),
        (zipped(TWO)[:-30], "it cannot be unpacked"),
        (zipped(TWO, "more.pdn"), "must hold one file, but this holds books/book.txt, more.pdn"),
        (b"\x28\xb5\x2f\xfd....", "compressed with Zstandard"),
        (b"F;\x96\x18\x16\x91\xfc\x9c\x03\x1c\0\x01", "it is not text"),
        (zipped(TWO * 50_000), "unpacked, it is larger than the limit of 1 MB"),
        (gzip.compress(TWO * 50_000), "unpacked, it is larger than the limit of 1 MB"),
    ],
    ids=range(7),
)
def test_what_cannot_be_unpacked_is_named(content, message, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match=message):
        read_book(CHECKERS, content, 20, 1)


def test_a_book_of_too_many_lines_is_refused(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_LINES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 lines"):
        read_book(CHESS, b"\n" * 1001, 20, 1)


@pytest.mark.parametrize("kind", BOOKS)
def test_a_large_book_is_sampled_by_the_seed(kind, request):
    game, text = BOOKS[kind]
    content = text.replace("\n", "\r\n").encode()
    whole = read_book(game, content, 20, 1)
    request.getfixturevalue("small_limits")
    books = [read_book(game, content, 20, seed) for seed in range(40)]
    for book in books:
        assert book.findings() == ["Note: 20 of the book's 100 games are taken, drawn by the seed"]
        assert len(book.openings) == 20
        assert set(book.openings.measuring) <= set(whole.openings.measuring)
    assert set().union(*map(openings, books)) == openings(whole)
    assert openings(read_book(game, zipped(content), 20, 0)) == openings(books[0]) != openings(books[1])


def test_a_fault_in_a_sample_has_its_line_in_the_file(small_limits):
    book = read_book(CHECKERS, b"# a comment\n11-15 23-19\n11-15 11-16\n" * 50, 20, 1)
    assert {problem.line % 3 for problem in book.contents.problems} == {0}
    assert max(problem.line for problem in book.contents.problems) > 100


def test_a_run_keeps_its_compressed_book_and_its_sample(cli, tmp_path, small_limits):
    (book := tmp_path / "book.gz").write_bytes(gzip.compress(BOOKS["list"][1].encode()))
    small = ["--games=32", "--set=optimizer=auto", "--set=verdict.pairs=4", "--set=verdict.checkpoints=0"]
    small += ["--depth=1", "--set=match.max_plies=20"]
    assert cli("tune", "checkers", *small, "--seed=7", "--set=match.book=book.gz", "--workers=1", "--out=run")[0] == 0
    drawn = openings(read_book(CHECKERS, book.read_bytes(), 20, 7))
    assert drawn != openings(load_config("checkers", {"match.book": book}))
    book.unlink()
    assert cli("resume", "run", "--games=64", "--workers=1")[0] == 0
    assert {game["start"] for game in json.loads(cli("replay", "run", "all", "--json")[1])["games"]} <= drawn
    assert cli("rerun", "run", "--workers=1")[0] == 0
