"""What must hold for any text in the files and options that an engine's author brings. Bytes come as Latin-1 text."""

import gzip
import io
import json
import math
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import chess
import numpy as np

from plytune.analysis.reports.pgn_ratings import rate_games
from plytune.engines.chess.uci_game import UciSource
from plytune.engines.driver.clock import TimeControl
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.engines.user.inputs import Inputs
from plytune.tuner.config.sweeps import grid, parse_sweeps
from plytune.tuner.export.source_edits import edited_source
from plytune.tuner.formats.books.book import read_book
from plytune.tuner.formats.books.unpacking import text_chunks
from plytune.tuner.formats.labelled.columns import find_header, read_columns
from plytune.tuner.formats.labelled.lines import find_headings
from plytune.tuner.formats.labelled.matrices import is_npz, is_svmlight, read_npz, read_svmlight
from plytune.tuner.formats.labelled.positions import Tally, text_batches
from plytune.tuner.formats.parameters import read_parameters
from plytune.tuner.formats.pgn_results import pgn_games
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.player_names import PlayerNames

CHESS, KALAH = UciSource(engine="none").composed(), make_game("kalah")
ROOKS = "3k4/3r4/8/8/8/8/4R3/4K3 w - -"
WITH_A_TABLE = {"game": "python", "options": {"file": "my.py"}, "weights": {"King Value": 130, "tempo": -2.5}}
WITH_A_TABLE |= {"layouts": {"rank": {"shape": [2], "phases": 2}}, "tables": {"rank": [1, -2, 3, 4]}}
WEIGHTS = WeightsFile.parse(json.dumps(WITH_A_TABLE))


def check_examples(examples):
    for features, results, games, phases, *_ in examples.blocks:
        assert features.shape == (len(results), examples.columns)
        assert np.isfinite(features.data).all()
        assert all(((shares >= 0) & (shares <= 1)).all() for shares in (results, phases) if shares is not None)
        assert games is None or len(games) == len(results)
        features.check_format(full_check=True)


def check_features(text):
    """A table or svmlight."""
    lines = text.splitlines()
    with suppress(InputError):
        if header := find_header(lines):
            check_examples(read_columns(header, [lines], set()))
        elif is_svmlight(lines):
            check_examples(read_svmlight([lines]))


def check_packed(text):
    """A sparse matrix, or compressed text."""
    content = text.encode("latin-1", "replace")
    with suppress(InputError):
        if is_npz(file := io.BytesIO(content)):
            check_examples(read_npz(file))
        else:
            assert len("".join(text_chunks(content, 1 << 20))) <= 1 << 20


def check_labelled(text):
    game, lines = KALAH if text.startswith("#K") else CHESS, text.splitlines()
    with suppress(InputError):
        for batch in text_batches(iter([lines]), find_headings(lines, set(), any_columns=True)):
            for labelled in batch.read(game.rules, Tally()):
                assert 0 <= labelled.result <= 1 or labelled.result in (-1, 2)


def check_chess_book(text):
    with suppress(InputError):
        book = read_book(CHESS, text.encode(), 20, 1)
        for opening in book.openings.tuning + book.openings.measuring:
            fen, _, moves = opening.partition(" moves")
            board = chess.Board(chess.STARTING_FEN if fen == "startpos" else fen.removeprefix("fen "), chess960=True)
            assert board.is_valid()
            for move in moves.split():
                board.push_uci(move)


def check_results(text):
    """The games are the same wherever the text is cut into chunks, and no game is rated twice."""
    try:
        games = list(pgn_games([text]))
    except InputError:
        return
    assert list(pgn_games(text[begin : begin + 7] for begin in range(0, len(text), 7))) == games
    with suppress(InputError):
        rated = rate_games(games, None, None, None)
        table = rated.table()
        assert table.get("counted_games", 2 * table.get("pairs", 0)) <= len(games)
        assert rated.text().replace("\n", "").isprintable()


def check_parameters(text):
    with suppress(InputError):
        for name, weight in read_parameters(text).items():
            assert name.strip()
            assert all(math.isfinite(weight[key]) for key in ("start", "min", "max", "step") if key in weight)


def check_source(text):
    """Only numbers change, and a second export changes nothing."""

    def without_numbers(source):
        return re.sub(r"[-+.0-9_eE'\s]", "", source)

    with suppress(InputError):
        language = "python" if text.startswith("#") else "c"
        edited, _ = edited_source(text, language, WEIGHTS, {})
        assert without_numbers(edited) == without_numbers(text)
        assert edited_source(edited, language, WEIGHTS, {})[0] == edited


def check_options(text):
    """A clock, a sweep or a player's settings."""
    with suppress(InputError):
        control = TimeControl.parse(text)
        assert TimeControl.parse(str(control)) == control
    with suppress(InputError):
        assert grid(parse_sweeps(text.splitlines()))
    with suppress(InputError):
        start = WeightsFile(KALAH, KALAH.evaluation.start_weights())
        names = PlayerNames(start, SearchSettings(), Inputs(Path()), lambda _: start)
        assert names.player(f"start@{text}").file.weights.keys() >= start.weights.keys()


def packed_samples():
    matrix, archive = io.BytesIO(), io.BytesIO()
    np.savez(matrix, data=[1.0, -2.0], indices=[0, 2], indptr=[0, 1, 2], result=[1, 0])
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(zipfile.ZipInfo("book.epd"), ROOKS)
    return [one.decode("latin-1") for one in (matrix.getvalue(), archive.getvalue(), gzip.compress(b"2 5", mtime=0))]


CHECKS = {
    "features": (
        check_features,
        [
            'Title\ngame,pawn,"king",phase,result\na,1,-2.5,1,1-0\nb,0,3,0.5,0.5\n',
            "pawn;king;result\n1,5;2;0\n;;\n0;1;1\n",
            "# note\n1 qid:3 1:2 7:-0.5\n0.5 qid:4 2:1e2 # x\n0 qid:4 1:1\n",
        ],
    ),
    "packed": (check_packed, packed_samples()),
    "labelled": (
        check_labelled,
        [
            f'{ROOKS} c9 "1-0";\n{ROOKS} 0 1 [0.5]\n{ROOKS} 0 1 | 12 | 0.0\n',
            f'{ROOKS} 0 1,-35,2\n"{ROOKS}";#-3;0,5\n{ROOKS} ce 9; c9 "0-1";\n',
            f"id,FEN,eval,result,game\n1,{ROOKS},M2,1-0,a\n",
            '[Result "0-1"]\n1. f3 e5 2. g4 {c} Qh4# 0-1\n',
            "#K\n4 4 4 4 4 4 0 4 4 4 4 4 4 0 1 [1.0]\n",
        ],
    ),
    "pgn": (
        check_chess_book,
        [
            '[Event "a"]\n1. e4 {c} e5 (1... c5 $1) 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O *\n\n1. d2d4 1-0',
            f"{ROOKS} hmvc 3; fmvn 9;\nrk5r/8/8/8/8/8/8/RK5R w HAha - 0 1\n{ROOKS} 0 1 moves e2e3",
            '[Variant "Chess960"]\n[FEN "rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1"]\n1. O-O *',
        ],
    ),
    "results": (
        check_results,
        [
            '[Round "1"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n[TimeControl "8+0.08"]\n\n1. e4 {book} e5 1-0\n\n'
            '[Round "1"]\n[White "b"]\n[Black "a"]\n[Termination "time forfeit"]\n1. e4 {book} c5 {+0.2/9} 0-1\n',
            "".join(f'[Event "?"] [White "{w}"] [Black "{b}"] [Result "1-0"]\n' for w, b in ("ab", "ba", "ac", "ca")),
        ],
    ),
    "parameters": (
        check_parameters,
        [
            "name,start\nKnight,300,200,400,10,0.002\nRook, float, 5.0, 2.0, 9.0, 0.5, 0.002\n",
            '{"Knight": {"value": 300, "min_value": 200, "max_value": 400, "step": 10}}',
            '{"parameter_ranges": {"A": "Integer(20, 180)", "B": "Real(0.0, 1.0)", "C": "(1, 5)"}}',
        ],
    ),
    "source": (
        check_source,
        [
            "// plytune begin\n#define KING_VALUE 9\nT rank[2] = {S(0, 0), /* 5 */ S(-9, 0)};\n/* plytune end */",
            "# plytune begin\nW = {'tempo': 1.5, 'King Value': 2}\nrank_mg = [0, 0]\n# plytune end\n",
            "// plytune begin tempo, rank late\nconst X: [f64; 3] = [1.0, 0, 1_0f64];\n// plytune end",
        ],
    ),
    "options": (
        check_options,
        ["40/1:30+0.25", "search.depth=1,2\nm.x=[1,2],{a=1},'b,c'", "nodes=20,store=5,table=false"],
    ),
}
