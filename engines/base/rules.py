"""A game that agents play move by move. Its positions implement the kernels in `core.interface`."""

import inspect
import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self

from plytune.engines.base.agent import Agent, SearchAgent
from plytune.engines.base.game import Game, Problem
from plytune.engines.base.line import Line, Variation
from plytune.engines.base.notation import Notation
from plytune.engines.base.player import Chooser, Seat
from plytune.engines.base.scene import Scene
from plytune.engines.base.transcript import GameLog, Tags, numbered_plies, tag_lines, transcript_text
from plytune.engines.core.errors import InputError, check_range, error_prefix, shorten
from plytune.engines.core.hashing import combine
from plytune.engines.core.interface import P, list_moves, play
from plytune.engines.core.kernels import BITS_63, RULES
from plytune.engines.core.move_log import MAX_MOVE_BYTES, read_moves, write_moves
from plytune.engines.core.terms import NamedWeights
from plytune.engines.core.weights import Weights
from plytune.engines.search.batch import OPENER_DEPTH, Referee, SearchState, make_opening, referee_values
from plytune.engines.search.engine import Engine
from plytune.engines.search.search_weights import DEFAULT_SEARCH_TERMS
from plytune.engines.search.searcher import NEVER, Searcher, SearchSettings, new_game, new_searcher, position_key


def methods_are_rules(position_type: type[P]) -> type[P]:
    """Register each method that is named like a rule of `core.interface`. For a game that is never compiled."""
    for rule, by_type in RULES.items():
        if method := getattr(position_type, rule.__name__, None):
            by_type[position_type] = method
    return position_type


class Conditions(NamedTuple):
    """How the games of a match begin and end. Margins and weights are in thousandths."""

    max_plies: int
    opening_plies: int
    opening_margin: int
    referee_weights: Weights
    tiebreak_weights: Weights
    referee_quiescence: bool
    exploring: bool = False

    def referee(self) -> Referee:
        """The uncompiled referee. Each thread has its own, and reuses it from game to game."""
        return self._referee(threading.get_ident())

    @lru_cache(maxsize=64)  # noqa: B019
    def _referee(self, thread: int) -> Referee:
        def searcher(settings: SearchSettings, weights: Weights) -> Searcher:
            new_game(made := new_searcher(settings), [], weights.row(), 0)
            return made

        opener = searcher(SearchSettings(depth=OPENER_DEPTH, killers=False, history=False), self.referee_weights)
        judge = searcher(SearchSettings(quiescence=self.referee_quiescence), self.referee_weights)
        tiebreak = searcher(SearchSettings(), self.tiebreak_weights)
        limits = self.max_plies, self.opening_plies, self.opening_margin
        return Referee(SearchState(opener, []), judge, tiebreak, *limits, int(self.exploring))


class Rules(Game, Generic[P]):
    """A game with rules that we can follow. By default our own search plays it, from random level openings."""

    solvable: ClassVar[bool] = False  # no position can repeat, so a search can reach the end of every line

    @abstractmethod
    def start(self) -> P: ...

    @abstractmethod
    def parse_position(self, text: str) -> P:
        """Read a position. Must raise InputError if it is malformed or impossible: compiled code checks nothing."""

    @abstractmethod
    def position_text(self, position: P) -> str: ...

    @abstractmethod
    def move_text(self, position: P, move: int) -> str: ...

    @abstractmethod
    def diagram(self, position: P) -> str: ...

    def rules(self) -> Self:
        return self

    def moves(self, position: P) -> list[int]:
        return list_moves(position)

    def parse_move(self, position: P, text: str) -> int:
        legal = {self.move_text(position, move): move for move in self.moves(position)}
        if text.strip() in legal:  # two moves may differ only in case
            return legal[text.strip()]
        for spelling, move in legal.items():
            if spelling.lower() == text.strip().lower():
                return move
        raise InputError(
            f"{shorten(text)!r} is not a legal move in {self.position_text(position)}. "
            f"Legal: {', '.join(legal) or 'none, the game is over'}"
        )

    def move_texts(self, variation: Variation) -> list[str]:
        return list(map(self.move_text, variation.positions, variation.moves))

    @property
    def signature_games(self) -> tuple[int, int, int] | None:
        return (2, 120, 1000) if self.compiled else (1, 20, 100)

    def result_problems(self, start: NamedWeights) -> Iterator[Problem]:
        """What speaks against its result, given the start weights. Only a result that a user wrote is in doubt."""
        return iter(())

    def perft(self, position: P, depth: int) -> int:
        from plytune.engines.search.perft import perft  # only here, since it loads Numba

        return perft(position, depth, as_python=not self.compiled)

    @property
    def chooser(self) -> Chooser:
        return (CompiledSearch if self.compiled else OurSearch)(self.label, self)

    def new_engine(self, weights: NamedWeights, search: SearchSettings, seed: int = 1) -> Engine[P]:
        return self.chooser.new_engine(self.scaled(weights), search, seed)

    def new_line(self, start: P, max_plies: int = NEVER) -> Line:
        return Line(start, max_plies)

    def scene(self) -> Scene | None:
        """How the browser shows it. None if it cannot be drawn."""
        return None

    def opening(self, conditions: Conditions, seed: int, book: str | None) -> Variation:
        """The opening that the book gives, or else the random one of that seed."""
        if book:
            return Variation(self.parse_position(book))
        start, opener = self.start(), conditions.referee().opener.searcher
        _, plies = make_opening(opener, [], start, conditions.opening_plies, conditions.opening_margin, seed)
        return Variation(start, tuple(opener.line[:plies]))

    def identify(self, position: P) -> int:
        """A number that is the same for equal positions, whichever moves led to them."""
        return position_key(position)

    def adjudicate(self, line: Line, scores: Sequence[int | None]) -> int | None:
        """The result, if the agents' scores end the game early. Scores and result are for the side that starts."""
        return None

    def assess(self, conditions: Conditions, line: Line) -> tuple[int, int]:
        """The referee's view of a game that is over, and its tie-break, for the side that starts."""
        return referee_values(conditions.referee(), line.present, line.ending)

    def write_log(self, line: Line, book: str | None, reason: str) -> tuple[bytes, int]:
        """A game's log and its fingerprint, as the compiled loop gives them. `reason` explains a forfeit."""
        head, fingerprint = f"{book}\n" if book else "", reduce(combine, line.moves, 0)
        if not self.compiled:
            text = head + " ".join(map(self.move_text, line.positions, line.moves))
            return text.encode(errors="replace"), fingerprint
        log = [0] * len(line.moves) * MAX_MOVE_BYTES
        end = write_moves(line.moves, len(line.moves), log, 0)
        return head.encode() + bytes(log[:end]), fingerprint + position_key(line.positions[0]) * bool(book) & BITS_63

    def read_log(self, log: GameLog, writer: Game | None = None) -> Variation:
        """The moves of a log. Its `writer` may be another game with the same rules, and so another format."""
        book, _, data = log.moves.partition(b"\n") if log.from_book else (b"", b"", log.moves)
        start = position = self.parse_position(book.decode(errors="replace")) if log.from_book else self.start()
        if (writer or self).compiled:
            return Variation(start, tuple(read_moves(data)))
        moves = []
        for ply, word in enumerate(data.decode(errors="replace").split(), start=1):
            with error_prefix(f"a stored game does not replay at ply {ply}: "):
                moves.append(self.parse_move(position, word))
            position = play(position, moves[-1])
        return Variation(start, tuple(moves))

    def transcript(self, variation: Variation, opening_plies: int, tags: Tags, boards: bool = False) -> str:
        """A game as PDN or a similar format. With `boards`, a comment after each move shows the position."""
        positions = variation.positions
        if rules := self.built_in():
            tags = {**tags, **rules.notation().tags(self.position_text(variation.start))}
        texts, turns = map(self.move_text, positions, variation.moves), (position.turn for position in positions)
        plies = numbered_plies(texts, turns, opening_plies)
        if not boards:
            return transcript_text(tags, plies)
        shown = zip(["", *(f"{ply} " for ply in plies)], map(self.diagram, positions), strict=True)
        moves = "".join(f"{ply}{{\n{diagram}\n}}\n" for ply, diagram in shown)
        return f"{tag_lines(tags)}\n{moves}{tags['Result']}\n"


class BuiltInGame(Rules[P]):
    """A game that comes with plytune. Its code is all in its own folder, and only the abstract methods are required."""

    compiled = searched = True
    search_terms = DEFAULT_SEARCH_TERMS

    def built_in(self) -> Self:
        return self

    def shipped_weights_file(self) -> Path:
        return Path(inspect.getfile(type(self))).with_name("tuned.json")

    def notation(self) -> Notation:
        return Notation(self)

    def view(self, position: P) -> object:
        """The position as a user's own terms read it."""
        return position


@dataclass(frozen=True)
class OurSearch(Chooser):
    """Our search, as plain Python."""

    game: Rules[Any]

    limits = ("depth", "nodes")

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        return Engine(weights, search, seed, self.endgames(search))

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        engine = self.new_engine(weights, search)
        engine.seed = combine(seat.seed, seat.role)  # as in the compiled loop
        engine.new_game()
        return SearchAgent(engine)

    def foreign_settings(self, keys: Iterable[str]) -> list[str]:
        return []

    def check_search(self, search: SearchSettings) -> None:
        self._check_clock(search)
        if search.endgames:
            endgames = self.game.endgame_tables()
            if endgames is None:
                raise InputError(f"endgames is {search.endgames}, but {self.label} has no endgame tables")
            check_range(f"endgames, the most {endgames.unit} in the tables,", search.endgames, 0, endgames.largest_size)

    def check(self, weights: Weights, search: SearchSettings) -> None:
        self.check_search(search)

    def prepare(self, search: SearchSettings) -> None:
        self.endgames(search)

    def endgames(self, search: SearchSettings) -> bytes:
        """The endgame tables that these settings name. They are built if the cache does not have them."""
        self.check_search(search)
        endgames = self.game.endgame_tables() if search.endgames else None
        return endgames.load(search.endgames) if endgames else b""


class CompiledSearch(OurSearch):
    """Our search as machine code, for rules and an evaluation that are kernels."""

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        from plytune.engines.search.compiled_engine import CompiledEngine  # only here, since it loads Numba

        return CompiledEngine(self.game.start(), weights, search, seed, self.endgames(search))
