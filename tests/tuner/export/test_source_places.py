"""Known weights are written into generated sources. Each source is then right, or else it is refused unchanged.

A style is a piece of source with holes for its numbers, so the right text is the same piece with the new numbers.
A compiler or interpreter checks that claim: it runs what was written, and prints the weights.
"""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import groupby
from string import Template
from typing import NamedTuple

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.export.source_edits import write_into
from plytune.tuner.formats.weights_file import WeightsFile

SOURCES = 150


class Style(NamedTuple):
    """$n is the name, $a to $d are its values, $low and $high a range around them, and $x is some other number."""

    kind: str
    code: str
    reads: str = "$n"  # expressions for its values, between semicolons
    is_ordinary: bool = True
    is_listed: bool = False  # after the marker


def trap(kind, code, reads="$n", is_listed=False):
    return Style(kind, code, reads, False, is_listed)


TABLE = "$n[0];$n[1];$n[2];$n[3]"
BY_PHASE = "mg_$n[0];eg_$n[0];mg_$n[1];eg_$n[1]"
C = [
    Style("whole", "static const int $n = $a;"),
    Style("whole", "#define $n ($a) /* $n = $x */"),
    Style("whole", "int other_$n = $x, $n = $a, last_$n = $x;"),
    Style("whole", 'const char *about_$n = "$n = $x";\nlong $n =\n    ${a}L;'),
    Style("whole", "#if 0\nint $n = $x;\n#endif\nint $n = $a;"),
    Style("whole", "#ifdef TUNING\nint $n = $a;\n#else\nconst int $n = $a;\n#endif"),
    Style("whole", "int $n = $a;\nint bonus_$n(void) { return larger($n, $x); }"),
    Style("whole", "TUNE($n, $a, $low, $high)"),
    Style("whole", "#define LIST_$n(X) \\\n    X($n, long, $a, $low, $high, 8)\nLIST_$n(TYPED)"),
    Style("whole", "struct { int $n; } all_$n = {.$n = $a};", "all_$n.$n"),
    Style("whole", "int unnamed_$n[1] = {$a};", "unnamed_$n[0]", is_listed=True),
    Style("real", "const double $n = $a;"),
    Style("real", "float $n = ${a}f;"),
    Style("pair", "const Pair $n = S($a, $b);", "$n.mg;$n.eg"),
    Style("pair", "int ${n}_eg = $b, ${n}_mg = $a;", "${n}_mg;${n}_eg"),
    Style("table", "int $n[4] = {\n    $a, $b, // $x\n    $c, $d,\n};", TABLE),
    Style("table", "int $n[2][2] = {{$a, $b}, {$c, $d}};", "$n[0][0];$n[0][1];$n[1][0];$n[1][1]"),
    Style("phased", "Pair $n[2] = {S($a, $b), S($c, $d)};", "$n[0].mg;$n[0].eg;$n[1].mg;$n[1].eg"),
    Style("phased", "int mg_$n[2] = {$a, $c};\nint eg_$n[2] = {$b, $d};", BY_PHASE),
    Style("phased", "int eg_$n[2] = {$b, $d};\nint mg_$n[2] = {$a, $c};", BY_PHASE, is_listed=True),
    trap("whole", "int $n = 1 * $a;"),
    trap("whole", "int $n = $a + 0;"),
    trap("whole", "int $n = -($minus_a);"),
    trap("whole", "BACKWARDS($n, $low, $high, $a)"),
    trap("whole", "MIDDLE($n, $low, $a, $high)"),
    trap("whole", "int default_$n = $a;\nRANGE($n, $low, $high, 1)", "default_$n"),
    trap("whole", "enum { $n = 0 };\nint values_$n[] = {$a};", "values_$n[$n]"),
    trap("whole", "#define $n 0\nint values_$n[] = {$a};\nint get_$n(void) { return values_$n[$n]; }", "get_$n()"),
    trap("whole", "enum { $n = $a };"),
    trap("whole", "struct Bits_$n { int $n : 4; };\nint value_$n = $a;", "value_$n"),
    trap("whole", "int $n = $a;\nint count_$n(void) { int $n = 0; $n += 1; return $n; }"),
    trap("whole", "Pair $n = S($a, $a);", "$n.eg"),
    trap("pair", "Pair $n = {.eg = $b, .mg = $a};", "$n.mg;$n.eg"),
    trap("pair", "Pair $n = LATE_FIRST($b, $a);", "$n.mg;$n.eg"),
    trap("phased", "int $n[2][2] = {{$a, $c}, {$b, $d}};", "$n[0][0];$n[1][0];$n[0][1];$n[1][1]"),
    trap("phased", "int $n[4] = {$a, $c, $b, $d};", "$n[0];$n[2];$n[1];$n[3]"),
    trap(
        "phased", "int one_$n[] = {$a, $c};\nint two_$n[] = {$b, $d};", "one_$n[0];two_$n[0];one_$n[1];two_$n[1]", True
    ),
]
CPP = [
    *(style for style in C if ".eg =" not in style.code),
    Style("whole", "constexpr int $n{$a};"),
    Style("whole", "constexpr int $n = $grouped_a;"),
    Style("whole", "namespace in_$n {\ninline constexpr auto $n = $a;\n}", "in_$n::$n"),
    Style("whole", "class Of_$n {\npublic:\n    int $n = $a;\n};", "Of_$n().$n"),
    Style("whole", 'auto about_$n = R"(a " $n = $x;)";\nint $n($a);'),
    Style("table", "std::array<int, 4> $n{$a, $b, $c, $d};", TABLE),
    trap("whole", 'Param $n("$n", $low, $high, $a);', "$n.value"),
    trap("whole", "enum class Term_$n { $n = 1 };\nint value_$n = $a;", "value_$n"),
]
RUST = [
    Style("whole", "pub const $n: i32 = $a;"),
    Style("whole", "/* /* $x */ const $n: i32 = $x; */\nstatic $n: i64 = ${a}_i64;"),
    Style("whole", 'const ABOUT_$n: &\'static str = "\n$n = $x;";\nconst $n: Score = Score($a);', "$n.0"),
    Style("whole", "struct Of_$n { $n: i32 }\nfn new_$n() -> Of_$n { Of_$n { $n: $a } }", "new_$n().$n"),
    Style("whole", "tunable! { $n: i32 = $a, $low, $high; }"),
    Style("real", "const $n: f64 = $a;"),
    Style("pair", "const $n: Pair = s($a, $b);", "$n.mg;$n.eg"),
    Style("pair", "const $n: Pair = Pair { mg: $a, eg: $b };", "$n.mg;$n.eg"),
    Style("table", "#[rustfmt::skip]\nconst $n: [i32; 4] = [$a, $b, $c, $d];", TABLE),
    Style("table", "const $n: &[i32] = &[$a, $b, $c, $d];", TABLE),
    Style("phased", "const $n: [Pair; 2] = [s($a, $b), s($c, $d)];", "$n[0].mg;$n[0].eg;$n[1].mg;$n[1].eg"),
    Style("phased", "const mg_$n: [i32; 2] = [$a, $c];\nconst eg_$n: [i32; 2] = [$b, $d];", BY_PHASE),
    trap("whole", "const $n: i32 = 1 * $a;"),
    trap("whole", "const $n: i32 = half($twice_a);"),
    trap("whole", "const $n: [i32; 2] = [$a; 2];", "$n[1]"),
    trap("whole", "enum Term_$n { $n = 0 }\nconst VALUE_$n: i32 = $a;", "VALUE_$n"),
    trap("whole", "const $n: Pair = s($a, $a);", "$n.eg"),
    trap("pair", "const $n: Pair = Pair { eg: $b, mg: $a };", "$n.mg;$n.eg"),
    trap("phased", "const $n: [[i32; 2]; 2] = [[$a, $c], [$b, $d]];", "$n[0][0];$n[1][0];$n[0][1];$n[1][1]"),
]
PYTHON = [
    Style("whole", "$n = $a  # $n = $x"),
    Style("whole", '"""\n$n = $x\n"""\n$n: int = $a'),
    Style("whole", "first_$n, $n, last_$n = $x, $a, $x"),
    Style("whole", "all_$n = {\n    'other': $x,\n    '$n': $a,\n}", "all_$n['$n']"),
    Style("whole", "all_$n = dict(other=$x, $n=$a)", "all_$n['$n']"),
    Style("whole", "all_$n = {}\nall_$n['$n'] = $a", "all_$n['$n']"),
    Style("whole", "all_$n = [('$n', $a, $low, $high)]", "all_$n[0][1]"),
    Style("whole", "class Of_$n:\n    def __init__(self):\n        self.$n = $a", "Of_$n().$n"),
    Style("whole", "$n = $a\ndef bonus_$n():\n    return max($n, $x)"),
    Style("real", "$n = $a"),
    Style("pair", "$n = ($a, $b)", "$n[0];$n[1]"),
    Style("table", "$n = [\n    $a, $b,\n    $c, $d,\n]", TABLE),
    Style("table", "unnamed_$n = $a, $b, $c, $d", TABLE.replace("$n", "unnamed_$n"), is_listed=True),
    Style("phased", "mg_$n = [$a, $c]\neg_$n = [$b, $d]", BY_PHASE),
    trap("whole", "$n = $twice_a // 2"),
    trap("whole", "$n = $x if False else $a"),
    trap("whole", "$n = 0\n$n += $a"),
    trap("whole", "$n = 0\nif True: $n = $a"),
    trap("whole", "other_$n = $n = $x\n$n = $a"),
    trap("whole", "(first_$n, $n) = ($x, $a)"),
    trap("whole", "all_$n = {'$n': $a}\nlimits_$n = {'$n': ($low, $high)}", "all_$n['$n']"),
    trap("whole", "value_$n = $a\nsteps_$n = {'$n': 7}", "value_$n"),
    trap("whole", "class Term_$n(IntEnum):\n    $n = 0\nvalue_$n = $a", "value_$n"),
    trap("whole", "$n = max($a, -9999)"),
    trap("table", "$n = [$d, $c, $b, $a][::-1]", TABLE),
    trap("table", "$n = list(reversed([$d, $c, $b, $a]))", TABLE),
    trap("phased", "$n = [$a, $c] + [$b, $d]", "$n[0];$n[2];$n[1];$n[3]"),
]
C_PRELUDE = """#include <stdio.h>
typedef struct { int mg, eg; } Pair;
#define S(mg, eg) {mg, eg}
#define LATE_FIRST(eg, mg) {mg, eg}
#define larger(a, b) ((a) > (b) ? (a) : (b))
#define TUNE(name, value, low, high) int name = value;
#define BACKWARDS(name, low, high, value) int name = value;
#define MIDDLE(name, low, value, high) int name = value;
#define RANGE(name, low, high, step)
#define TYPED(name, type, value, low, high, step) type name = value;
"""
CPP_PRELUDE = f"""{C_PRELUDE}#include <array>
struct Param {{ int value; Param(const char *, int, int, int start) : value(start) {{}} }};
"""
RUST_PRELUDE = """#![allow(warnings)]
struct Score(i32);
struct Pair { mg: i32, eg: i32 }
const fn s(mg: i32, eg: i32) -> Pair { Pair { mg, eg } }
fn show(value: f64) { println!("{}", value); }
const fn half(n: i32) -> i32 { n / 2 }
macro_rules! tunable { ($n:ident: $t:ty = $v:expr, $low:expr, $high:expr;) => { const $n: $t = $v; } }
"""


class Language(NamedTuple):
    styles: list[Style]
    comment: str
    prelude: str
    main: str
    show: str
    compiler: list[str]


C_MAIN, C_SHOW = "int main(void) {\n%s\n}", 'printf("%%g\\n", (double) %s);'
LANGUAGES = {
    "c": Language(C, "//", C_PRELUDE, C_MAIN, C_SHOW, ["cc"]),
    "cpp": Language(CPP, "//", CPP_PRELUDE, C_MAIN, C_SHOW, ["c++", "-std=c++17"]),
    "rs": Language(RUST, "//", RUST_PRELUDE, "fn main() {\n%s\n}", "show(%s as f64);", ["rustc"]),
    "py": Language(PYTHON, "#", "from enum import IntEnum\n", "%s", "print(%s)", []),
}


class Piece(NamedTuple):
    style: Style
    name: str
    others: dict[str, int]

    @property
    def listed(self):
        return self.name if self.style.is_listed else ""

    def filled(self, template, values):
        first = values[0]
        holes = dict(zip("abcd", values, strict=False)) | {"minus_a": -first, "twice_a": 2 * first}
        return Template(template).substitute(holes, n=self.name, grouped_a=first, **self.others)

    def draw(self, rng):
        if self.style.kind == "real":
            return [rng.randrange(-199, 200, 2) / 4]
        count = {"whole": 1, "pair": 2, "table": 4, "phased": 4}[self.style.kind]
        return [rng.choice([rng.randint(-1999, 1999), rng.randint(-9, 9)]) for _ in range(count)]


def source_of(language, pieces, values, is_original=False):
    """The pieces between markers. Neighbours that list no names share theirs."""
    parts = []
    for listed, group in groupby(zip(pieces, values, strict=True), lambda pair: pair[0].listed):
        parts.append(f"{language.comment} plytune begin {listed}")
        for piece, own in group:
            code = piece.style.code
            if is_original:
                code = code.replace("$grouped_a", f"{own[0]:_}".replace("_", "'"))
            parts.append(piece.filled(code, own))
        parts.append(f"{language.comment} plytune end")
    return "\n".join(parts) + "\n"


def weights_of(pieces, values):
    content = {"game": "python", "options": {"file": "my.py"}, "weights": {"unused": 1}, "layouts": {}, "tables": {}}
    for (style, name, _), own in zip(pieces, values, strict=True):
        if style.kind in ("table", "phased"):
            content["layouts"][name] = (
                {"shape": [2], "phases": 2} if style.kind == "phased" else {"shape": [4], "phases": 1}
            )
            content["tables"][name] = own
        elif style.kind == "pair":
            content["weights"] |= {f"{name}_early": own[0], f"{name}_late": own[1]}
        else:
            content["weights"][name] = own[0]
    return WeightsFile.parse(json.dumps(content))


def pieces_of(language, number, rng):
    """Each style has its turn, among a few ordinary ones."""
    ordinary = [style for style in language.styles if style.is_ordinary]
    styles = [language.styles[number % len(language.styles)], *rng.sample(ordinary, rng.randrange(3))]
    rng.shuffle(styles)
    others = {"low": -2000, "high": 2000, "x": rng.randrange(100)}
    stems = rng.sample(["king", "Tempo", "OUTPOST", "open_file", "PassedPawn"], len(styles))
    return [Piece(style, f"{stem}{number}", others) for style, stem in zip(styles, stems, strict=True)]


def printed_by(language, path, program):
    path.write_text(program)
    command = [sys.executable, path]
    if language.compiler:
        if not shutil.which(language.compiler[0]):
            pytest.skip(f"{language.compiler[0]} is not installed")
        command = [path.with_suffix("")]
        subprocess.run([*language.compiler, path, "-o", *command], check=True)
    return [float(line) for line in subprocess.check_output(command).split()]


@pytest.mark.parametrize("suffix", LANGUAGES)
def test_a_source_is_written_rightly_or_refused_unchanged(suffix, tmp_path):
    language, rng, counts = LANGUAGES[suffix], random.Random(suffix), Counter()
    written, reads, expected = [], [], []
    for number in range(SOURCES):
        pieces, line_end = pieces_of(language, number, rng), rng.choice(["\n", "\r\n"])
        starts, first, later = ([piece.draw(rng) for piece in pieces] for _ in range(3))
        known_starts = weights_of(pieces, starts).with_tables if rng.random() < 0.7 else {}
        path = tmp_path / str(number) / f"weights.{suffix}"
        path.parent.mkdir()
        path.write_text(language.prelude + source_of(language, pieces, starts, is_original=True), newline=line_end)
        before, refusal = path.read_bytes(), ""
        try:
            write_into(path, weights_of(pieces, first), known_starts)
        except InputError as error:
            refusal = str(error)
        counts["refused" if refusal else "written"] += 1
        if refusal:
            assert "line " in refusal
            assert not all(piece.style.is_ordinary for piece in pieces), refusal
            assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
            continue
        assert path.read_text() == language.prelude + source_of(language, pieces, first)

        write_into(path, weights_of(pieces, later), known_starts)
        right = language.prelude + source_of(language, pieces, later)
        assert path.read_bytes() == right.replace("\n", line_end).encode()
        assert path.with_name(f"{path.name}.1.bak").read_bytes() == before
        written.append(path.read_text().removeprefix(language.prelude))
        for piece, values in zip(pieces, later, strict=True):
            reads += piece.filled(piece.style.reads, values).split(";")
            expected += values

    print(suffix, dict(counts))
    assert counts["written"] > SOURCES / 2
    assert counts["refused"] > SOURCES / 10
    main = language.main % "\n".join(language.show % read for read in reads)
    assert printed_by(language, tmp_path / f"all.{suffix}", "".join([language.prelude, *written, main])) == expected
