"""Weights from a Python file, as `export` writes one. It is parsed, and never run."""

import ast
import re
from collections import Counter
from typing import Any

from plytune.engines.registry import agent_protocols
from plytune.engines.support.errors import InputError

ASSIGNMENT = re.compile(r"^WEIGHTS = \{", re.MULTILINE)
MAX_SOURCE_BYTES = 8 << 20  # parsing takes hundreds of bytes of memory for each number of a table
UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


def has_weights(source: str) -> bool:
    return ASSIGNMENT.search(source) is not None


def has_only_weights(source: str) -> bool:
    """Whether the source only assigns WEIGHTS, and so is not a program."""
    try:
        return has_weights(source) and len(ast.parse(source).body) == 1
    except UNREADABLE:
        return False


def python_content(source: str) -> dict[str, Any]:
    """The file's content in the layout of weights.json, with the game's options if it has constants for them."""
    if len(source) > MAX_SOURCE_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_SOURCE_BYTES >> 20} MB for Python. Use the JSON export.")
    head: dict[str, Any] = {}
    try:
        module = ast.parse(source)
        values = {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}
        weights = ast.literal_eval(values.get("WEIGHTS", "None"))
        for game, protocol in agent_protocols().items():
            constants = protocol.option_constants
            if constants and constants.keys() <= values.keys():
                options = {key: ast.literal_eval(values[name]) for name, key in constants.items()}
                head = {"game": game, "options": options}
    except UNREADABLE:
        weights = None
    if not (isinstance(weights, dict) and all(isinstance(name, str) for name in weights)):
        raise InputError('its WEIGHTS must be a plain dict in valid Python, such as {"king": 130}')
    written = Counter(str(ast.literal_eval(key)).lower() for key in getattr(values["WEIGHTS"], "keys", ()))
    repeated = [name for name, times in written.items() if times > 1]
    if repeated:
        raise InputError(f"{repeated[0]!r} is given twice")
    _, *changes = sorted(node.lineno for node in ast.walk(module) if isinstance(node, ast.expr) and _may_change(node))
    if changes:
        raise InputError(f"line {changes[0]} may change WEIGHTS, but the file is not run. Edit the dict itself.")
    return {"weights": weights} | head


def _may_change(node: ast.expr) -> bool:
    match node:
        case ast.Name("WEIGHTS", ast.Store()) | ast.Subscript(ast.Name("WEIGHTS"), _, ast.Store() | ast.Del()):
            return True
        case ast.Attribute(ast.Name("WEIGHTS"), method):
            return method not in ("get", "items", "keys", "values", "copy")
    return False
