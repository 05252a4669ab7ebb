"""Terms or tables that a user has added to a built-in game's evaluation. The search then runs as plain Python."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.tables import entries_total
from plytune.engines.game.game import AgentSource, BuiltIn, Game
from plytune.engines.game.our_search import OurSearch
from plytune.engines.game.rules import BuiltInRules
from plytune.engines.kernels import interface
from plytune.engines.kernels.marks import RULES, methods_are_rules
from plytune.engines.terms.additions import Additions, with_additions
from plytune.engines.user.lookups import reads_arrays
from plytune.engines.user.sources import SearchedSource, embedded_values, imported_libraries


@methods_are_rules
class Extended(NamedTuple):
    """A built-in game's position, with what the user adds to its evaluation."""

    inner: Any
    turn: int
    additions: Additions

    def play(self, move: int) -> "Extended":
        inner = interface.play(self.inner, move)
        return Extended(inner, inner.turn, self.additions)

    def seen_by(self, seat: int) -> "Extended":
        return self

    def evaluate(self, weights: list[int]) -> int:
        return interface.evaluate(self.inner, weights) + self.additions.value(self.inner, weights)

    def table_entries(self, entries: list[int]) -> int:
        return self.additions.entries(self.inner, entries, interface.table_entries(self.inner, entries))


@dataclass(frozen=True, kw_only=True)
class TermsSource(SearchedSource):
    terms_file: str
    rules: BuiltInRules[Any] = field(metadata={"internal": True})

    code_option = "terms_file"

    @property
    def name(self) -> str:
        return self.rules.name

    def options(self) -> dict[str, Any]:
        return self.rules.options() | super().options()

    def composed(self) -> Game:
        rules = self.rules
        parameters = with_additions(rules.evaluation, self.own_terms, self.own_tables)
        evaluation = AddedTerms(**vars(parameters), source=self)
        defaults = rules.defaults._replace(depth=2, study_depth=4)
        return Game(self, rules, evaluation, OurSearch(self.name, rules, evaluation), defaults)

    def rules_search(self) -> OurSearch:
        return BuiltIn(self.rules).rules_search()

    def agent_source(self) -> AgentSource | None:
        built_in = BuiltIn(self.rules).agent_source()
        if built_in is None:
            return None
        values = embedded_values(self) | {"GAME_RULES": ascii(self.rules)}
        return built_in._replace(extension=("plytune.engines.terms.agent", values), libraries=imported_libraries(self))


@dataclass(frozen=True, kw_only=True)
class AddedTerms(Evaluation):
    source: TermsSource

    def attached(self, position: Any) -> Extended:
        return Extended(position, position.turn, _additions(self.source))

    def has_arrays(self) -> bool:
        return reads_arrays(self.source.code, self.source.own_tables)


@cache
def _additions(source: TermsSource) -> Additions:
    return Additions(source.rules, source.code, source.own_terms, source.own_tables)


def _as_inner(rule: Callable[..., Any], position: Extended, *arguments: object) -> Any:
    return rule(position.inner, *arguments)


for _rule, _by_type in RULES.items():  # every other rule is the built-in game's
    if _rule is not entries_total:  # which must see the user's entries too
        _by_type.setdefault(Extended, partial(_as_inner, _rule))
