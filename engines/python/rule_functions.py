"""Finding the rules of a Python game in the user's file. docs/reference/protocols.md gives the protocol."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.engines.python.nodes import RuleFunctions
from plytune.engines.user.cells import Cells
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import USER_ERRORS, UserModule
from plytune.engines.user.value_function import ValueFunction

Functions = Mapping[str, Callable[..., Any]]
PROTOCOL = ("start()", "legal_moves(position)", "play(position, move)", "turn(position)", "result(position)")


def users_rules(code: UserModule) -> Functions:
    """The functions of the protocol. A file with no `play` may have them as methods of its position."""
    start = code.needed(PROTOCOL[0])
    if not code.function("play"):
        try:
            code.position_type = type(start())
        except USER_ERRORS as error:
            raise code.blame(error, start) from error
    rules = {signature.partition("(")[0]: code.needed(signature) for signature in PROTOCOL}
    undo = code.function("undo")
    if undo and plays_in_place(rules):
        rules |= {"play": returning_the_position(rules["play"]), "undo": undo}
    return rules


def plays_in_place(rules: Functions) -> bool:
    with suppress(*USER_ERRORS):  # the first node meets the same fault, and reports it
        position = rules["start"]()
        after = rules["play"](position, next(iter(rules["legal_moves"](position))))
        return after is None or after is position
    return False


def returning_the_position(play_in_place: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @wraps(play_in_place)
    def played(position: Any, move: Any) -> Any:
        play_in_place(position, move)
        return position

    return played


def with_evaluation(
    code: UserModule, rules: Functions, terms: Sequence[Term], tables: Sequence[Table], cells_type: type[Cells] = Cells
) -> RuleFunctions:
    """The rules, with the file's features, tables and key. `rules` may bring a `cells` for a file that has none."""
    rules = dict(rules)
    evaluation = ValueFunction(code, [term.name for term in terms])
    lookups = Lookups(code, tables, default_cells=rules.pop("cells", None), cells_type=cells_type)
    return RuleFunctions(code, **rules, key=code.function("key"), evaluation=evaluation, lookups=lookups)
