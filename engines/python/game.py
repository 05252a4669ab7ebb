"""A game that a user has written as ordinary Python functions. docs/guides/own-game.md gives the protocol."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.game.game import AgentSource, Game
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.notation import Entry, Notation
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog, Tags
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.interface import play
from plytune.engines.kernels.marks import BITS_63
from plytune.engines.python.arrays import with_arrays
from plytune.engines.python.check import check_random_games, meets_chance, refuse_unscored, refuse_unsound_rules
from plytune.engines.python.exporting import python_agent
from plytune.engines.python.guest import PythonGuest
from plytune.engines.python.keys import move_number, move_text
from plytune.engines.python.link.rules import LinkedRules
from plytune.engines.python.link.search import LinkedSearch
from plytune.engines.python.machine import MachineRules
from plytune.engines.python.nodes import SET_UP, Node, first_node
from plytune.engines.python.rule_functions import Functions, RuleFunctions, users_rules, with_evaluation
from plytune.engines.python.seat_check import check_seats
from plytune.engines.support.errors import Problem
from plytune.engines.ugi.starters import import_rules
from plytune.engines.user.grid_check import grid_problems
from plytune.engines.user.lookups import reads_arrays
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS, UserModule
from plytune.engines.user.players import check_players
from plytune.engines.user.random_play import random_games
from plytune.engines.user.result_check import result_for_mover
from plytune.engines.user.rules import START
from plytune.engines.user.sources import USUAL_DEFAULTS, SearchedSource, embedded_values
from plytune.engines.user.value_function import ValueFunction

QUICK_SAMPLE, LARGE_SAMPLE = 300, 10_000  # positions of random games, in which chance is looked for
MOVE_NUMBER = re.compile(r"^[0-9]+\.+(?![0-9])")
BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]")
PLAY_ON_A_COPY = """

def play(position, move):
    after = copy.deepcopy(position)
    play_in_place(after, move)
    return after
"""


@dataclass(frozen=True, kw_only=True)
class PythonSource(SearchedSource):
    file: str
    """The Python file with the rules and the features."""

    name = "python"
    takes_options = takes_players = referees_engines = True

    def composed(self) -> Game:
        rules = self._rules()
        evaluation = PythonEvaluation(*self._parameters(), source=self)
        return Game(self, rules, evaluation, LinkedSearch(self.label, rules, evaluation), self._defaults())

    def _rules(self) -> "PythonRules":
        return PythonRules(self)

    def rule_functions(self) -> Functions:
        check_players(self.code, self.players)
        self.game_options.check_fit(self.code, takes_chance=True)
        return users_rules(self.code, self.game_options.by_name())

    def has_arrays(self) -> bool:
        self.rule_functions()  # finds out whether the user's functions are methods
        return reads_arrays(self.code, self.own_tables)

    def agent_source(self) -> AgentSource:
        values = embedded_values(self) | {"OPTIONS": ascii(self.game_options.by_name())}
        with self.running():
            functions, cap = _functions(self), USUAL_DEFAULTS.max_plies
            # An agent leaves out the code for chance unless it is needed, so look harder for rare dice.
            has_chance = self._rules().has_chance() or meets_chance(functions, cap, LARGE_SAMPLE)
            return python_agent(self, values, functions, has_chance)


@dataclass(frozen=True, kw_only=True)
class PythonEvaluation(Evaluation):
    """A Python game's evaluation. It is in the same file as the rules, so positions need nothing attached."""

    source: PythonSource

    def has_arrays(self) -> bool:
        return self.source.has_arrays()


@dataclass(frozen=True)
class PythonRules(LinkedRules):
    source: PythonSource

    result_rule = f"result must return {RESULT_RULE}."
    most_plies = 1_000_000
    is_drawn_from_cells = True  # if it has a grid, and no `diagram`

    @property
    def functions(self) -> RuleFunctions:
        return _functions(self.source)

    def machine_rules(self) -> MachineRules:
        from plytune.engines.python.jit.rules import compiled_rules  # only here, since it loads Numba

        return compiled_rules(self.functions, self.source.own_terms, self.source.own_tables, self.options())

    def start(self) -> Node:
        return first_node(self.functions)

    def plain_functions(self) -> Functions:
        return self.source.rule_functions()

    def functions_source(self) -> str:
        is_in_place = "undo" in self.plain_functions()
        lines = ["import copy\n"] if is_in_place else []
        lines.append(import_rules(self.module_name, self.options(), self.functions.has_set_up))
        optional = [name for name in ("probability", "score") if getattr(self.functions, name)]
        for name in ("legal_moves", "play", "turn", "result", *optional):
            owner = "rules" if callable(getattr(self.code.module, name, None)) else "type(start())"
            lines.append(f"{'play_in_place' if name == 'play' and is_in_place else name} = {owner}.{name}")
        return "\n".join([*lines, PLAY_ON_A_COPY] if is_in_place else lines)

    def moves_from_start(self, history: GameHistory) -> list[str]:
        return str(history.present.line()).split()  # a game from a book begins with a position that knows its moves

    def set_up(self, seed: int) -> str | None:
        """Agents are told the set-up's seed, which must not give away that of the dice."""
        return f"{SET_UP}{stable_hash(str(seed))}" if self.functions.has_set_up else None

    def check_cap(self, max_plies: int) -> None:
        refuse_unscored(self.functions, "a game", max_plies)

    def has_chance(self) -> bool:
        return _has_chance(self)

    def _first_position(self, words: list[str]) -> tuple[Node, list[str]]:
        seed = re.fullmatch(f"{SET_UP}([0-9]{{1,19}})", words[0]) if words and self.functions.has_set_up else None
        if seed and int(seed[1]) <= BITS_63:
            return first_node(self.functions, int(seed[1])), words[1:]
        return self.start(), words

    def read_log(self, log: GameLog, writer: Rules[Any] | None = None) -> Variation:
        """A set-up stands where a book's opening would."""
        return super().read_log(log._replace(from_book=log.from_book or self.functions.has_set_up), writer)

    def transcript(self, variation: Variation, opening_plies: int, tags: Tags, boards: bool = False) -> str:
        """A game that began elsewhere than at the start, as from a random set-up, says where."""
        start = variation.start.line()
        return super().transcript(variation, opening_plies, {**tags, "Start": start} if start else tags, boards)

    def position_text(self, position: Node) -> str:
        return position.line() or START

    def move_text(self, position: Node, move: int) -> str:
        return move_text(position.users_move(move))

    def move_name(self, position: Node, move: int) -> str:
        name_of = self.code.function("name_of_move") or self.usual_move_namer()
        if name_of is None:
            return self.move_text(position, move)
        name = position.asking(partial(self.functions.call, name_of), position.users_move(move))
        return " ".join(str(name).split())

    def usual_move_namer(self) -> Callable[[Any, Any], str] | None:
        """What stands in for `name_of_move` in a file that has none."""
        return None

    def diagram(self, position: Node) -> str:
        if not self.code.function("diagram") and self.has_grid and self.is_drawn_from_cells:
            board, before = self.fixed_board(), position.parent
            return board.diagram(board.cells_after(before, position) if before else board.cells(position))
        draw = self.code.function("diagram") or str
        try:
            return str(draw(position.position))
        except USER_ERRORS as error:
            raise self.code.blame(error, draw) from error

    def identify(self, position: Node) -> int:
        named = None if self.functions.key else position.asking(self.identity, position.seat)
        return super().identify(position) if named is None else named

    def identity(self, position: Any, turn: int) -> int | None:
        cells, draw = self.functions.lookups.cells, self.code.function("diagram")
        if cells and self.is_drawn_from_cells and not draw:
            looks = cells.read(position, turn).hex()
        else:
            looks = str(self.functions.call(draw or str, position))
        return None if " at 0x" in looks else stable_hash(f"{turn} {looks}")  # an address is no diagram

    def cells_of(self, position: Node) -> bytes:
        """Three or more players have no two views that turn into each other, so they all get that of seat 0."""
        assert self.functions.lookups.cells
        cells: bytes = position.asking(self.functions.lookups.cells.read, position.seat if self.players == 2 else 0)
        return cells

    def cells_depend_on_seat(self) -> bool:
        cells = self.functions.lookups.cells
        if not (cells and cells.takes_seat):
            return False
        nodes = (node for game in random_games(self) for node in game.positions[:-1])
        return any(node.asking(cells.read, 0) != node.asking(cells.read, 1) for node in nodes)

    def own_variations(self, logs: Sequence[GameLog]) -> list[Variation]:
        """A move's text gives its number, so the games need not be played here."""
        start, variations = self.start(), []
        for log in logs:
            book, _, moves = log.text.rpartition("\n")
            numbers = tuple(map(move_number, moves.split()))
            variations.append(Variation(self.parse_position(book) if book else start, numbers))
        return variations

    def notation(self) -> Notation:
        return MoveLists(self)

    def guest(self, running: Callable[[], AbstractContextManager[None]]) -> PythonGuest:
        return PythonGuest(self.functions, self.options(), running)

    def opening_kind(self) -> str:
        return "openings" if self.functions.key else "opening move orders"

    def check_ready(self) -> None:
        with self.running():
            refuse_unsound_rules(self.functions, USUAL_DEFAULTS.max_plies)
            check_seats(self.functions, self.has_chance)

    def problems(self, evaluation: Evaluation, max_plies: int) -> Iterator[Problem]:
        with self.running():
            check_seats(self.functions, self.has_chance)
            tables = evaluation.tables if evaluation.has_arrays() else ()
            arrays = {
                table.name: [(place % 7 - 3) / 10 for place in range(table.size * table.phases)] for table in tables
            }
            weights = evaluation.scaled(evaluation.trial_weights() | arrays).row()
            warnings = list(check_random_games(self.functions, weights, max_plies))
            leads: list[Callable[[Node], int]] = [lambda node: node.evaluate(weights)]
            if self.grid_table:
                leads.append(self.fixed_board().lead)
            if self.players == 2:
                warnings += result_for_mover(self, leads)
            return iter([*(Problem(text, fatal=False) for text in warnings), *grid_problems(self)])


class MoveLists(Notation):
    """A Python game's books, in which each opening is a list of moves, written as the game prints them."""

    has_free_moves = True

    def check_tags(self, tags: dict[str, str]) -> None:
        """A user's option may have the name of any tag, so no tag can tell of other rules."""

    def tidy(self, entry: Entry) -> None:
        entry.unmarked = None  # a position is itself a list of moves
        entry.position = entry.position or entry.tags.get("start")  # as a transcript names it
        # A list is split at commas and spaces, which a tuple has inside it.
        text = BRACKETED.sub(lambda found: re.sub(r",? +", ",", found[0]), " ".join(entry.words))
        words = [MOVE_NUMBER.sub("", word) for word in text.split()]
        entry.words = list(filter(None, words))
        if len(entry.words) == 1 and entry.position is None:
            entry.words = self._split(self.rules.start(), entry.words[0]) or entry.words

    def _split(self, position: Any, run: str) -> list[str]:
        """The moves in a run with no spaces, such as f5d6c3. A run with several readings, or none, gives []."""
        words, rest = [], run.lower()
        while rest:
            legal = {self.rules.move_text(position, move): move for move in self.rules.moves(position)}
            fitting = [text for text in legal if text and rest.startswith(text.lower())]
            if len(fitting) != 1:
                return []
            words += fitting
            position = play(position, legal[fitting[0]])
            rest = rest[len(fitting[0]) :]
        return words


@cache
def _has_chance(rules: PythonRules) -> bool:
    with rules.running():
        return meets_chance(rules.functions, USUAL_DEFAULTS.max_plies, QUICK_SAMPLE)


@cache
def _functions(source: PythonSource) -> RuleFunctions:
    if source.is_referee:
        no_values = ValueFunction(UserModule(ModuleType("nothing"), Path(source.code.name)), [])
        return replace(
            with_evaluation(source.code, source.rule_functions(), (), (), source.players), evaluation=no_values
        )
    evaluated = with_arrays if source.has_arrays() else with_evaluation
    return evaluated(source.code, source.rule_functions(), source.own_terms, source.own_tables, source.players)
