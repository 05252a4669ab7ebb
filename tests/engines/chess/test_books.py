"""Chess books as they are published: PGN, EPD and FEN."""

import random

import chess
import pytest

from plytune.engines.chess.board import ChessPosition
from plytune.engines.chess.uci_game import UciSource
from plytune.engines.search.searcher import position_key
from plytune.engines.support.errors import InputError
from plytune.tuner.formats.books.book import Openings, book_openings, read_book

CHESS = UciSource(engine="none").composed()
ROOKS = "3k4/3r4/8/8/8/8/4R3/4K3 w - -"
MATED = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"


def read(text, plies=20):
    return read_book(CHESS, text.encode(), plies, 1)


def openings(text, plies=20):
    book = read(text, plies)
    assert book.contents.problems == []
    return sorted(book.openings.tuning + book.openings.measuring)


@pytest.mark.parametrize(
    "text",
    [
        '[Event "a"]\n1. d4 d5 *\n[Event "b"]\n1. e4 e5 2. Nf3 *\n',
        '[Event "a"]\n1. d4 d5\n[Event "b"]\n1. e4 e5 2. Nf3',
        '[Event "a"] 1. d4 d5 1-0 [Event "b"] 1.e4 e5 2.Nf3 1/2-1/2',
        '[Event "a"]\n\n1. d4 d5\n\n1. e4 e5 2. Nf3',
        "1. d4 d5\n1. e4 e5 2. Nf3\n",
        '[Event "a"]\n\n\n\n1. d4\n\n1... d5 *\n\n[Event "b"]\n\n1. e4 e5\n\n2. Nf3 *',
        'Book\n[Event "a;b"]\n1. d4! ; not c4 {\nd5 {a ; b\n[%clk 0:01]} *\n[A "b"]\n1 e4 (\n1. c4) e5 $1 2 Nf3 += *',
        '[Variant "Standard"]\r\n1. d2d4 d7-d5 *\r\n\ufeff[Variant "From Position"]\r\n1. e2e4 e7e5 2. g1f3 *',
        f"{chess.STARTING_FEN} moves d2d4 d7d5\n{chess.STARTING_FEN} moves e2e4 e7e5 g1f3",
    ],
)
def test_games_are_told_apart(text):
    assert openings(text) == ["startpos moves d2d4 d7d5", "startpos moves e2e4 e7e5 g1f3"]


@pytest.mark.parametrize("stray", ["stray\n", '[Site "a wrapped\nname 2"]\n', "{a long\ncomment}\n"])
def test_text_among_the_tags_begins_no_game(stray):
    text = f'[FEN "{ROOKS} 0 1"]\n{stray}[White "a"]\n\n1. Re3 *\n\n[Event "b"]\n{stray}[White "a"]\n1. e4 *'
    assert openings(text) == [f"fen {ROOKS} 0 1 moves e2e3", "startpos moves e2e4"]


def test_castling_with_zeros_is_no_result():
    text = '[FEN "r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1"]\n1. 0-0 0-0-0 2. Rf2 0-1'
    assert openings(text) == ["fen r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1 moves e1g1 e8c8 f1f2"]


def test_a_long_game_is_cut():
    assert openings("1. e4 e5 2. Nf3", plies=2) == ["startpos moves e2e4 e7e5"]
    assert read("1. e4 e5 2. Nf3", plies=2).notes == ["only the first 2 plies (match.book_plies) are taken from 1 game"]


@pytest.mark.parametrize(
    ("rest", "counters"),
    [
        ("", "0 1"),
        (" 12 40", "12 40"),
        (" 12", "12 1"),
        (" hmvc 12; fmvn 40;", "12 40"),
        (' bm Re3; fmvn 40; c0 "hmvc 7; moves e2e3";', "0 40"),
        (" 12 40; ce 35;", "12 40"),
        (" 12 40,a label", "12 40"),
    ],
)
def test_move_counters_are_kept(rest, counters):
    assert openings(ROOKS + rest) == [f"fen {ROOKS} {counters} moves"]


def test_positions_are_read_as_python_chess_reads_them():
    rng, board, fens, expected = random.Random(1), chess.Board(), [], {}
    while len(fens) < 1000:
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over() or board.ply() > 90:
            board.reset()
        else:
            fens.append(board.fen(en_passant="fen", shredder=len(fens) % 2))
            expected[position_key(ChessPosition(board))] = f"fen {board.fen()} moves"
    assert vars(read("\n".join(fens)).openings) == vars(Openings.halved(expected))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('[Variant "Atomic"]\n1. e4 *', "its Variant is 'Atomic', but plytune plays only standard chess"),
        ("3k4/3r4/8/8/8/8/4R3/4K3[Qq] w - - 0 1", "Crazyhouse"),
        ("3k4/3r4/8/8/8/8/4R3/4K3/Qq w - - 0 1", "Crazyhouse"),
        (f"{ROOKS} 3+2 0 1", "Three-check"),
        (f"{ROOKS} 0 1 +1+0", "Three-check"),
        (f"{ROOKS} hmvc many;", "invalid half-move clock"),
        ("3k4/8/8/8/8/8/3R4/4K3 w - -", "is not a legal position: opposite check"),
        ("3k4/3r4/8/8/44/8/4R3/4K3 w - -", "is not EPD or FEN: two subsequent digits"),
        ("3k4/3r4/8/8/8/8/4R3/4K3", "fewer than four fields"),
        ("1. e4 e5 2. Sf3 *", "ply 3: 'Sf3' is not a legal move"),
        ("1. e4 e5 e5 *", "ply 3: 'e5' repeats ply 2"),
        ("1. e4 -- 2. d4 *", "ply 2: '--' is a null move"),
        ("1. e4 (1. d4 d5 *", "never closed"),
    ],
)
def test_a_faulty_game_is_named_and_the_rest_is_read(bad, message):
    book = read(f"{ROOKS if bad[0] != '[' and '. ' not in bad else '1. c4 *'}\n{bad}")
    (problem,) = book.contents.problems
    assert problem.game == 2
    assert problem.line == 2
    assert len(book.openings) == 1
    assert message in str(problem)
    with pytest.raises(InputError, match="none of its games can be played"):
        read(bad)


def test_finished_games_are_left_out_with_a_count(caplog):
    finished = [MATED, "7k/5Q2/6K1/8/8/8/8/8 b - -", "7k/8/6K1/8/8/8/8/8 b - -", f"{ROOKS} hmvc 100;"]
    content = "\n".join(["# a comment", ROOKS, *finished, chess.STARTING_FEN]).encode()
    assert len(book_openings(CHESS, content, 20, 1)) == 2
    assert "4 of the book's games are left out" in caplog.text
    assert "no opening comes from 4 games with nothing left to play (the first is at line 3)" in caplog.text
