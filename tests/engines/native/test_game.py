"""Rules in C, C++ and Rust, built with the real compilers."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import plytune
from own_games import EXAMPLES, QUICK
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from processes import Command
from support import PLYTUNE, random_line, random_tables

pytestmark = pytest.mark.usefixtures("quick_checks")

# Take 1 to 3 of 21 sticks. Who takes the last wins.
NIM = """\
#include <assert.h>
#include <stdio.h>
#include "plytune.h"
#include "parts/size.h"
struct Position { int left, mover; };
size_t plytune_position_size(void) { return sizeof(Position); }
void plytune_start(Position *at) { at->left = STICKS; }
int plytune_turn(const Position *at) { return at->mover; }
int plytune_result(const Position *at) { return at->left ? PLYTUNE_PLAYING : at->mover ? 1 : -1; }
int plytune_legal_moves(const Position *at, int64_t *moves) {
    int count = 0;
    for (int take = 1; take <= 3 && take <= at->left; take++) moves[count++] = take;
    return count;
}
int endless(volatile int depth) { volatile char room[999]; room[0] = 1; return endless(depth + 1) + room[0]; }
void plytune_play(Position *at, int64_t take) { at->left -= take; at->mover ^= 1; /* fault */ }
const char *plytune_weights(void) { return "fours odd"; }
double plytune_evaluate(const Position *at, const double *weights) {
    return (at->mover ? -1 : 1) * (weights[0] * (at->left % 4 == 0) + weights[1] * (at->left % 2));
}
uint64_t plytune_key(const Position *at) { return ~(uint64_t)at->left; }
int plytune_entries(const Position *at, int64_t *entries) {
    entries[0] = at->left, entries[1] = ~(22 + at->left % 6);
    return 2;
}
double plytune_phase(const Position *at) { return at->left / 21.0; }
void plytune_diagram(const Position *at, char *text) { sprintf(text, "%d left", at->left); }
"""
NIM_IN_RUST = """\
mod size;
#[repr(C)] pub struct Position { left: i64, mover: i32 }
#[no_mangle] pub extern "C" fn plytune_position_size() -> usize { std::mem::size_of::<Position>() }
#[no_mangle] pub extern "C" fn plytune_start(at: &mut Position) { at.left = size::STICKS }
#[no_mangle] pub extern "C" fn plytune_turn(at: &Position) -> i32 { at.mover }
#[no_mangle] pub extern "C" fn plytune_result(at: &Position) -> i32 { if at.left > 0 { 2 } else { 2 * at.mover - 1 } }
#[no_mangle] pub extern "C" fn plytune_legal_moves(at: &Position, moves: &mut [i64; 1024]) -> i32 {
    moves[..3].copy_from_slice(&[1, 2, 3]);
    at.left.min(3) as i32
}
#[no_mangle] pub extern "C" fn plytune_play(at: &mut Position, take: i64) {
    at.left -= take; at.mover ^= 1; /* fault */
}
#[no_mangle] pub extern "C" fn plytune_weights() -> *const u8 { b"fours odd\\0".as_ptr() }
#[no_mangle] pub extern "C" fn plytune_evaluate(at: &Position, weights: &[f64; 2]) -> f64 {
    (1 - 2 * at.mover) as f64 * (weights[0] * (at.left % 4 == 0) as i32 as f64 + weights[1] * (at.left % 2) as f64)
}
"""
CONFIG = 'game = {{ name = "native", file = "{}" }}\nweights = {{ fours = -9, odd = 0 }}\noptimizer = "auto"\n'
COMPILERS = {"nim.c": "cc", "nim.cpp": "c++", "nim.rs": "rustc"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nim(file="nim.c", old="", new=""):
    if not shutil.which(COMPILERS[file]):
        pytest.skip(f"{COMPILERS[file]} is not installed")
    Path("parts").mkdir(exist_ok=True)
    Path("parts/size.h").write_text("#define STICKS 21\n")
    Path("size.rs").write_text("pub const STICKS: i64 = 21;\n")
    Path(file).write_text((NIM_IN_RUST if file.endswith(".rs") else NIM).replace(old, new))
    Path("nim.toml").write_text(CONFIG.format(file))
    return "nim.toml"


@pytest.mark.parametrize("file", COMPILERS)
def test_each_language_solves_nim_and_its_run_needs_none_of_the_users_files(file, cli):
    found = plytune.analyse(nim(file), depth=21).table()
    assert (found["best"], found["value"]) == ("1", 1_000_000_000 - 11)  # leave a multiple of four
    assert cli("tune", "nim.toml", *QUICK, "--out", "run")[0] == 0
    for source in (file, "size.rs", "parts/size.h"):
        Path(source).unlink()
    assert cli("rerun", "run", "--workers", 1)[0] == 0
    comparison = "--optimizer", "auto", "--games", 32, "--trials", 1, "--pairs", 2, "--workers", 1
    assert cli("compare", "run/config.toml", *comparison)[0] == 0


@pytest.mark.parametrize(
    ("file", "first_line", "files", "players"),
    [
        ("nim.c", '#include "parts/size.h"', 2, 2),
        ("nim.rs", "pub(crate) mod size;", 2, 2),
        ("nim.c", "#define PLYTUNE_PLAYERS 3", 1, 3),
    ],
)
def test_the_line_after_a_byte_order_mark_counts(file, first_line, files, players):
    config = nim(file)
    Path(file).write_text(f"{first_line}\r\n", encoding="utf-8-sig")
    source = load_config(config).game.source
    assert len(source.files) == files
    assert source.players == players


def test_a_library_that_the_user_has_built_is_taken():
    nim()
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{EXAMPLES / 'c'}", "nim.c", "-o", "nim.so"], check=True)
    Path("nim.toml").write_text(CONFIG.format("nim.so"))
    assert plytune.analyse("nim.toml", depth=21).table()["best"] == "1"


def test_the_c_starter_plays_the_games_of_the_python_one():
    small = {"games": 24, "optimizer.batch": 8, "verdict.pairs": 2, "verdict.checkpoints": 0}
    in_c, in_python = (
        plytune.tune(EXAMPLES / kind / "config.toml", settings=small, workers=1, out=kind, progress=False)
        for kind in ("c", "grid")
    )
    assert in_c.games.equals(in_python.games)
    assert in_c.generations.equals(in_python.generations)


def test_keys_entries_and_phases_mean_the_same_to_the_search_as_to_python():
    tables = {"tables.left.shape": [22], "tables.sixes.shape": [2, 3], "tables.sixes.phases": 2}
    game = load_config(nim(), tables).game
    weights, search = {"fours": 1.5, "odd": -0.25} | random_tables(game, 1), SearchSettings(6)
    linked, plain = game.new_engine(weights, search), Engine(game.evaluation.scaled(weights), search)
    for position in random_line(game, 1)[:-1]:
        ours, theirs = linked.think(position), plain.think(position)
        assert (ours.move, ours.value, ours.nodes) == (theirs.move, theirs.value, theirs.nodes)
    assert game.chooser.way().is_compiled
    assert game.rules.diagram(game.rules.parse_position("3")) == "18 left"


@pytest.mark.parametrize(
    ("file", "fault", "crash"),
    [
        ("nim.c", "if (at->left == 12) *(volatile int *)0 = 1;", "Segmentation fault"),
        ("nim.c", "if (at->left == 12) at->left = endless(0);", "Segmentation fault"),
        ("nim.c", "assert(at->left != 12);", "Aborted"),
        ("nim.cpp", "[&]() noexcept { if (at->left == 12) throw 1; }();", "Aborted"),
        ("nim.rs", "assert!(at.left != 12);", "Aborted"),
    ],
)
def test_a_crash_gives_the_moves_that_led_there(file, fault, crash):
    game = load_config(nim(file, "/* fault */", fault)).game
    engine, message = game.new_engine({}, SearchSettings(2)), f"{file}: plytune_play crashed: {crash}"
    with pytest.raises(InputError, match=f"{message}\n  After the moves: 3 3 3$"):
        engine.think(game.rules.parse_position("3"), every_move=True)
    with pytest.raises(InputError, match=f"{message}\n  After the moves: 3 3 3$"):
        game.rules.parse_position("3 3 3")
    assert engine.think(game.rules.start()).move is not None


def test_a_second_interrupt_ends_a_function_that_never_returns():
    config = nim(old="/* fault */", new='fputs("stuck\\n", stderr); for (volatile int ever = 1; ever;);')
    with Command(*PLYTUNE, "check", config) as check:
        check.wait_until(lambda: "stuck" in check.output)
        for _ in range(2):
            check.process.send_signal(signal.SIGINT)
            time.sleep(0.2)
        assert check.end() == 130


def test_a_crash_on_a_worker_stops_the_run_and_keeps_its_games(cli):
    config = nim(old="/* fault */", new="static long plays; if (++plays > 200000) *(volatile int *)0 = 1;")
    code, _, error = cli("tune", config, "--games", 1_000_000, "--workers", 2, "--out", "run")
    assert code == 2
    assert "plytune_play crashed: Segmentation fault\n  After the moves: " in error
    assert len(plytune.load("run").games) > 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("/* fault */", "oops", r"(?s)nim\.c cannot be built:.*nim\.c:16"),
        ("int plytune_turn", "int turn", r"nim\.c must define plytune_turn"),
        ("double plytune_evaluate", "double evaluate", r"nim\.c must define plytune_evaluate"),
        ("fours odd", "odd fours", 'must return "fours odd"'),
        ("at->mover ? 1 : -1;", "7;", "plytune_result returned 7, but must return .* PLYTUNE_PLAYING"),
        ("return count;", "return 5000;", "plytune_legal_moves returned 5,000"),
        ("sizeof(Position)", "1 << 20", "the limit is 65,536"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        plytune.match(nim(old=old, new=new), "start", "random", pairs=1, workers=1, progress=False)


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(InputError, match="needs the compiler no-such-compiler"):
        plytune.analyse(nim(old="/* fault */", new="/* never built before */"), depth=1)
