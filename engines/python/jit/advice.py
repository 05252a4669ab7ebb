"""What Numba's error means for a user: the first line of theirs that it could not compile, and what would do."""

import linecache
import re
from pathlib import Path

from plytune.engines.support.errors import shorten
from plytune.engines.user.module import UserModule

COLOURS = re.compile(r"\x1b\[[0-9]*m")
PLACE = re.compile(r'File "(.+?)", line ([0-9]+):|\bat (\S+?\.py) \(([0-9]+)\)')
CAUSE = re.compile(
    r"^\W*((?:Untyped|Unknown|Cannot|Can't|Unsupported|Use of|The use|No implementation|Invalid use) .*)", re.MULTILINE
)
NO_VERSION = re.compile(r"No implementation of function .* found for signature:\s+>>> ")  # the call follows
ADVICE = {
    r"Untyped global.*'(?:dict|collections\.\w+)'": (
        "A dict outside the functions cannot be compiled. Number its keys, and use a list or an array:\n"
        "    VALUES = np.array([0, 1, 3])"
    ),
    r"Untyped global.*'type'|Untyped global.*deque|Untyped global.*copy|copy\.deepcopy|'deepcopy'": (
        "Of classes, only a NamedTuple can be compiled. Use a list for a queue, and copy an array with:\n"
        "    board = position.board.copy()"
    ),
    r"Unknown attribute.*Module|Untyped global": (
        "Only your own functions, NumPy and math can be called. Write this step as a loop, as in:\n"
        "    for row in range(8):"
    ),
    r"Unknown attribute '(?:append|add|pop|extend|clear)' of type (?:readonly|\w*Tuple)|STORE_GLOBAL|readonly array": (
        "Compiled functions cannot change what lies outside them. Keep that in the position, or in a local list:\n"
        "    found = []"
    ),
    r"Unknown attribute": (
        "Numba lacks this attribute, and every method of your own. Write a plain function for it, as in:\n"
        "    def is_free(position, cell):"
    ),
    r"unify|heterogeneous|Cannot cast|No conversion": (
        "A variable, a list's items and a function's results must each keep one type. Only `result` may give None.\n"
        "Use a number for a special case, as in:\n    PASS = -1"
    ),
    r"unicode|str\b": "Text cannot be compiled well. Give each piece and move a number, as in:\n    EMPTY, MINE = 0, 1",
    r"No implementation of tuple": "A tuple must be written out, as in:\n    scores = (points[0], points[1])",
    r"Dict|dict|MAP_ADD": (
        "Return the features or tables as one dict with its keys written out, and use arrays for anything else:\n"
        '    return {"centre": centre, "threats": threats}'
    ),
    r"Cannot infer the type|imprecise|undefined": (
        "Numba cannot tell what this empty list holds. Begin it with its first item, or say so with:\n"
        "    found = [0 for _ in range(0)]"
    ),
    "": "Write this step with plain loops over numbers and arrays, as in:\n    for cell in range(len(board)):",
}


def explained(error: Exception, code: UserModule) -> str:
    text = NO_VERSION.sub("No implementation of ", COLOURS.sub("", str(error)))
    # The innermost error comes first, and each caller then adds its own.
    causes = [cause for cause in CAUSE.findall(text) if "Dispatcher" not in cause] or text.splitlines()[-1:] or [""]
    cause = shorten(causes[0], 160)
    advice = next(advice for sign, advice in ADVICE.items() if re.search(sign, cause))
    return f"{_place(text, code)}\nNumba says: {cause}\n{advice}"


def _place(text: str, code: UserModule) -> str:
    for found in PLACE.finditer(text):
        file, line = str(Path(found[1] or found[3]).resolve()), int(found[2] or found[4])
        if code.owns(file):
            return f"{code.place(file, line)} cannot be compiled:\n    {linecache.getline(file, line).strip()}"
    return f"What the functions of {code.name} return cannot be compiled."
