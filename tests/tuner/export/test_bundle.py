import textwrap

import pytest

from plytune.engines.support.errors import Failure
from plytune.tuner.export import bundle as bundler


@pytest.fixture
def bundle(monkeypatch):
    """Bundles made-up modules, given by name."""
    real_source = bundler.source_of

    def run(values=None, **modules):
        sources = {f"plytune.{name}": textwrap.dedent(source) for name, source in modules.items()}
        monkeypatch.setattr(bundler, "source_of", lambda name: sources.get(name) or real_source(name))
        return bundler.bundle("plytune.main", values or {}, "A note.")

    return run


def names_after_running(text):
    names = {}
    exec(text, names)
    return names


def test_only_what_is_used_is_kept_with_its_comments(bundle):
    text = bundle(
        main="""
            from plytune.shapes import Square
            AREA = Square(3).area()
        """,
        shapes="""
            import math
            import numpy

            # Why it is two.
            POWER = 2  # beside it
            UNUSED = numpy.zeros(3)

            class Square:
                def __init__(self, side):
                    self.side = side

                def unused_method(self):
                    return UNUSED

                def area(self):
                    return self.raised()

                def raised(self):
                    return math.pow(self.side, POWER)
        """,
    )
    assert names_after_running(text)["AREA"] == 9
    assert "# Why it is two.\nPOWER = 2  # beside it\n" in text
    assert "unused" not in text.lower()
    assert "numpy" not in text


def test_a_statement_that_fills_a_table_is_kept(bundle):
    text = bundle(
        main="from plytune.a import TABLE\nLAST = TABLE[2]", a="TABLE = {}\nfor n in range(3):\n  TABLE[n] = -n"
    )
    assert names_after_running(text)["LAST"] == -2


def test_values_replace_the_modules_own_and_constants_come_first(bundle):
    main = '"""About."""\nimport numpy\nimport math\nSIZE = numpy.size(\n"é")  # of things\nROOT = math.sqrt(SIZE)\n'
    text = bundle({"SIZE": "16"}, main=main)
    assert text.startswith('"""About.\n"""\n\n# A note.\n\nSIZE = 16  # of things\n\nimport math\n')
    assert names_after_running(text)["ROOT"] == 4


def test_a_rule_becomes_the_games_version_or_else_its_default(bundle):
    text = bundle(
        main="""
            from plytune.engines.kernels.interface import final_margin, move_priority
            from plytune.engines.kernels.marks import implements

            @implements(final_margin, int)
            def doubled(position):
                return 2 * position

            ANSWERS = final_margin(4), move_priority(4, 0)
        """
    )
    assert names_after_running(text)["ANSWERS"] == (8, 0)
    assert "@implements" not in text
    assert "@rule" not in text


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("LIMIT = 1\none = LIMIT", "LIMIT = 2\ntwo = LIMIT", "both plytune.a and plytune.b define LIMIT"),
        ("def max(): pass\none = max()", "two = max(1, 2)", "both plytune.a and builtins define max"),
        ("import time\none = time", "from time import time\ntwo = time", "both time and time.time define time"),
        ("one = 1", "import numpy\ntwo = numpy.pi", "numpy is not in the standard library"),
        ("one = 1", "from plytune.a import one as uno\ntwo = uno", "imports uno under another name"),
        ("one = 1", "three = 3", "plytune.b does not define two"),
    ],
)
def test_what_would_not_work_in_one_file_fails_loudly(bundle, first, second, message):
    with pytest.raises(Failure, match=message):
        bundle(main="from plytune.a import one\nfrom plytune.b import two\nBOTH = one, two", a=first, b=second)


def test_a_value_for_a_missing_constant_fails_loudly(bundle):
    with pytest.raises(Failure, match="does not assign DEPTH"):
        bundle({"DEPTH": "3"}, main="SEED = 1")


def test_a_class_keeps_its_fields_and_only_the_constants_that_are_read(bundle):
    text = bundle(
        main="""
            from dataclasses import dataclass

            @dataclass
            class Board:
                'A board.'
                unread_field: int = 1
                side = 3
                cells = side * side
                unread_constant = 2

            ANSWER = Board().cells
        """
    )
    assert names_after_running(text)["ANSWER"] == 9
    assert "unread_field" in text
    assert "unread_constant" not in text
