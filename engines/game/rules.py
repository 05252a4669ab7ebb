"""A game's rules: its positions and moves, how a game opens and ends, and how it is logged and written."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from functools import lru_cache, reduce
from typing import Any, ClassVar, NamedTuple, Self

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.grid import patterns_of
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.endgames import Endgames
from plytune.engines.game.guest import Guest, TextGuest
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.notation import Notation, OpeningReader
from plytune.engines.game.player import Chooser
from plytune.engines.game.protocol import AgentProtocol
from plytune.engines.game.scene import Scene
from plytune.engines.game.transcript import END_OF_OPENING, GameLog, Tags, numbered_plies, tag_lines, transcript_text
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import MAX_MOVES, P, is_calm, play, seat_of, tactical_moves
from plytune.engines.kernels.marks import BITS_63
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES, read_moves, write_moves
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.batch import OPENER_DEPTH, Referee, SearchState, make_opening, referee_values
from plytune.engines.search.searcher import (
    MAX_GAME_PLIES,
    NEVER,
    Searcher,
    SearchSettings,
    new_game,
    new_searcher,
    position_key,
)
from plytune.engines.support.errors import InputError, Problem, error_prefix


class TableBoard(NamedTuple):
    """How a table lies on a board, for a heat map. Cells are numbered row by row, as the player to move sees them."""

    rows: int
    columns: int
    titles: Sequence[str]  # of the maps: one for each state but 0 of a pattern's cells, or for each first index
    patterns: Sequence[Sequence[int]] = ()  # the cells of each pattern, if its entries are the fillings of patterns
    places: Sequence[int] = ()  # or else the cell of each last index


class TableIndex(NamedTuple):
    """What one index of a table stands for, for a heat map."""

    name: str
    labels: Sequence[str] = ()  # of its values, unless their numbers say it all


class MatchDefaults(NamedTuple):
    depth: int
    max_plies: int
    opening_plies: int
    opening_margin: int  # an opening is level if the referee's value of it is within this
    referee_weights: NamedWeights
    referee_margin: int
    tiebreak_weights: NamedWeights
    tiebreak_margin: int
    study_depth: int = 4  # the deepest search at which a study of thousands of games ends in a minute or so
    nodes: int = 0  # if not 0, the limit for a move in place of the depth
    selective: bool = False  # whether the selective search has proved itself here, under a limit on nodes or time
    needs_yardstick: bool = False  # whether nothing is known of how well the start weights play


class Conditions(NamedTuple):
    """How the games of a match begin and end. Margins are in thousandths."""

    evaluation: Evaluation  # that the referee's weights are for
    max_plies: int
    opening_plies: int
    opening_margin: int
    referee_weights: Weights
    tiebreak_weights: Weights
    referee_quiescence: bool
    exploring: bool = False
    random_percent: int = 0

    def referee(self) -> Referee:
        """The uncompiled referee. Each thread has its own, and reuses it from game to game."""
        return self._referee(threading.get_ident())

    @lru_cache(maxsize=64)  # noqa: B019
    def _referee(self, thread: int) -> Referee:
        def searcher(settings: SearchSettings, weights: Weights) -> Searcher:
            made = new_searcher(settings)
            new_game(made, [], weights.row(), 0)
            return made

        opener = searcher(SearchSettings(depth=OPENER_DEPTH, killers=False, history=False), self.referee_weights)
        judge = searcher(SearchSettings(quiescence=self.referee_quiescence), self.referee_weights)
        tiebreak = searcher(SearchSettings(), self.tiebreak_weights)
        limits = self.max_plies, self.opening_plies, self.opening_margin
        return Referee(
            SearchState(opener, []), judge, tiebreak, *limits, int(self.exploring), self.random_percent, [], []
        )


class Rules(BasicRules[P]):
    """By default a game begins with a random level opening, and is logged as the text of its moves."""

    compiled: ClassVar[bool] = False  # whether the rules are kernels, whose moves are logged as numbers
    solvable: ClassVar[bool] = False  # no position can repeat, so a search can reach the end of every line
    speaks_ugi: ClassVar[bool] = False  # whether other people's programs may be players, and not only entrants
    runs_users_code: ClassVar[bool] = True  # to play a move
    most_plies: ClassVar[int] = MAX_GAME_PLIES  # of a game
    transcript_suffix: ClassVar[str] = "txt"
    variety_advice: ClassVar[str] = ""  # how to keep games from repeating, where more openings would not help

    def built_in(self) -> "BuiltInRules[P] | None":
        """These rules, if they come with plytune. Built-in rules run no code of a user's."""
        return None

    def problems(self, evaluation: Evaluation, max_plies: int) -> Iterator[Problem]:
        """What is wrong with the rules, as far as that shows without a match."""
        return iter(())

    def result_problems(self, start: Weights) -> Iterator[Problem]:
        """Signs that the game's result is inverted, given the start weights. Only a user's rules are in doubt."""
        return iter(())

    def check_ready(self) -> None:
        """Raise InputError if the game cannot be played at all."""

    def running(self) -> AbstractContextManager[None]:
        """A context that must be entered while the rules are called."""
        return nullcontext()

    def notation(self) -> Notation:
        """How moves and positions are written in books."""
        raise InputError(f"books of this kind are for the built-in games and for rules in Python, not for {self.label}")

    def protocol(self) -> AgentProtocol:
        """How other people's agents play this game. Raises InputError if the game has no protocol."""
        raise InputError(f"there is no agent protocol for {self.label}")

    def guest(self, running: Callable[[], AbstractContextManager[None]]) -> Guest:
        """How positions and moves pass between us and a user's own program. `running` is the game's context."""
        return TextGuest(self, running)

    def engine_at(self, command: str | Sequence[str], options: Mapping[str, Any], inputs: Any) -> Chooser:
        """The UCI engine of a command, as typed or as stored, with these options. `inputs` gets its files' hashes."""
        raise InputError(f"a UCI engine plays chess, not {self.label}. Name the game chess, or an engine's config")

    def endgame_tables(self) -> Endgames | None:
        """How the game's endgame tables are built, if it has any."""
        return None

    def table_board(self, table: Table) -> TableBoard | None:
        """How a table of weights lies on the board, if it does."""
        if table.grid is None:
            return None
        titles = [f"a cell in state {state}" for state in range(1, table.grid.states)]
        return TableBoard(table.grid.rows, table.grid.columns, titles, patterns_of(table.grid))

    def table_indexes(self, table: Table) -> Sequence[TableIndex]:
        """The meaning of each index of a table that does not lie on the board, if the game knows it."""
        return ()

    def opening_kind(self) -> str:
        """What the game's openings are called in messages, such as "openings" or "seeds". May run a user's code."""
        return "openings"

    def opening_reader(self) -> OpeningReader | None:
        """The reader of books, for a game that does not use a `notation`."""
        return None

    def logged_reason(self, log: GameLog) -> str:
        """Why a stored game was forfeited, if its log says."""
        return ""

    def close(self) -> None:
        """End any process that is kept between games. The next game starts it again."""

    def perft(self, position: P, depth: int) -> int:
        from plytune.engines.search.perft import perft  # only here, since it loads Numba

        return perft(position, depth, as_python=not self.compiled)

    def new_history(self, start: P, max_plies: int = NEVER) -> GameHistory:
        return GameHistory(start, max_plies)

    def scene(self) -> Scene | None:
        """How the browser shows the game, or None if the game cannot be drawn."""
        return None

    def replay_scene(self) -> Scene | None:
        """How the browser replays a game that it cannot play. The scene must run no code of a user's."""
        return None

    def set_up(self, seed: int) -> str | None:
        """The text of the start position for an opening's seed, if games begin from a random one."""
        return None

    def check_cap(self, max_plies: int) -> None:
        """Raise InputError if a game that reaches this cap cannot be scored."""

    def has_chance(self) -> bool:
        """Whether chance moves in the game, so that the seed of its dice tells it from others. May run user's code."""
        return False

    def opening(self, conditions: Conditions, seed: int, book: str | None) -> Variation:
        """The random opening of that seed, from the start or from the position of a book or a set-up."""
        start = self.parse_position(book) if book else self.start()
        if not conditions.opening_plies:
            return Variation(start)
        opener = conditions.referee().opener.searcher
        _, plies = make_opening(
            opener, [], conditions.evaluation.attached(start), conditions.opening_plies, conditions.opening_margin, seed
        )
        return Variation(start, tuple(opener.line[:plies]))

    def identify(self, position: P) -> int:
        """A number that is the same for equal positions, whichever moves led to them."""
        return position_key(position)

    def identities(self, openings: Iterable[Variation]) -> list[int]:
        """The `identify` of each opening's last position, where that may differ from its key."""
        return [] if self.compiled else [self.identify(opening.end) for opening in openings]

    def adjudicate(self, history: GameHistory, scores: Sequence[float | None]) -> int | None:
        """The result, if the agents' scores end the game early. Scores and result are for the side that starts."""
        return None

    def is_quiet(self, position: P, move: int | None = None) -> bool:
        """Whether an evaluation can be trained on this position. `move` is the best one, if that is known."""
        return is_calm(position) and not tactical_moves(position, [0] * MAX_MOVES, 0)

    def training_text(self, position: P) -> str:
        """The position as a line of training data has it."""
        return self.position_text(position)

    def training_score(self, score: float) -> float | None:
        """A search's score as a line of training data has it, or None if it stands for a certain result."""
        return int(score) if score == int(score) else round(score, 3)

    def assess(self, conditions: Conditions, history: GameHistory) -> tuple[int, int]:
        """The referee's value and tie-break value of a game that is over, for the side that starts."""
        return referee_values(conditions.referee(), conditions.evaluation.attached(history.present), history.ending)

    def write_log(self, history: GameHistory, book: str | None, reason: str) -> tuple[bytes, int]:
        """A game's log and its fingerprint, as the compiled loop gives them. `reason` explains a forfeit."""
        head = f"{book}\n" if book else ""
        fingerprint = reduce(combine, history.moves, 0)
        if not self.compiled:
            text = head + " ".join(map(self.move_text, history.positions, history.moves))
            return text.encode(errors="replace"), fingerprint
        if book:
            fingerprint = self.from_book(fingerprint, position_key(history.positions[0]))
        log = [0] * len(history.moves) * MAX_MOVE_BYTES
        end = write_moves(history.moves, len(history.moves), log, 0)
        return head.encode() + bytes(log[:end]), fingerprint

    def from_book(self, fingerprint: Any, opening_key: Any) -> Any:
        """The fingerprint of a game from a book, or an array of them, given that of its moves."""
        return (fingerprint + opening_key) & BITS_63 if self.compiled else fingerprint

    def read_log(self, log: GameLog, writer: "Rules[Any] | None" = None) -> Variation:
        """The moves of a log. `writer` is the rules that wrote it, which may use another format."""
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

    def own_variations(self, logs: Sequence[GameLog]) -> list[Variation]:
        """The moves of games that these very rules have played, which therefore need no checking."""
        return [self.read_log(log) for log in logs]

    def logged_moves(self, log: GameLog) -> tuple[str, list[str]]:
        """A stored game's first position and its moves, as text. Runs no user code, like all reading of a run."""
        return "", list(map(str, read_moves(log.moves))) if self.compiled else log.text.split()

    def logged_transcript(self, log: GameLog, tags: Tags, boards: bool = False) -> str:
        """A stored game as PDN or a similar format. With `boards`, a comment after each move shows the position."""
        if boards:
            raise InputError("--boards would need the game's own code, and reading a run never runs code")
        moves = self.logged_moves(log)[1]
        if log.opening_plies:
            set_up = [] if self.compiled else log.text.rpartition("\n")[0].split()
            moves.insert(len(set_up) + log.opening_plies, f"{{{END_OF_OPENING}}}")
        return transcript_text(tags, moves)

    def transcript(self, variation: Variation, opening_plies: int, tags: Tags, boards: bool = False) -> str:
        """A game as PDN or a similar format. With `boards`, a comment after each move shows the position."""
        positions = variation.positions
        texts = map(self.move_text, positions, variation.moves)
        turns = map(seat_of, positions)
        plies = numbered_plies(texts, turns, opening_plies)
        if not boards:
            return transcript_text(tags, plies)
        shown = zip(["", *(f"{ply} " for ply in plies)], map(self.diagram, positions), strict=True)
        moves = "".join(f"{ply}{{\n{diagram}\n}}\n" for ply, diagram in shown)
        return f"{tag_lines(tags)}\n{moves}{tags['Result']}\n"


class BuiltInRules(Rules[P]):
    """The rules of a game that comes with plytune. The fields of a subclass are the options in a config's [game]."""

    name: ClassVar[str]
    evaluation: ClassVar[Evaluation]  # that comes with the game
    defaults: ClassVar[MatchDefaults]

    compiled = True
    runs_users_code = False

    @property
    def label(self) -> str:
        return self.name

    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def built_in(self) -> Self:
        return self

    def notation(self) -> Notation:
        return Notation(self)

    def view(self, position: P) -> object:
        """The position as a user's own terms read it."""
        return position

    def logged_moves(self, log: GameLog) -> tuple[str, list[str]]:
        variation = self.read_log(log)
        return self.position_text(variation.start), self.move_texts(variation)

    def logged_transcript(self, log: GameLog, tags: Tags, boards: bool = False) -> str:
        return self.transcript(self.read_log(log), log.opening_plies, tags, boards)

    def transcript(self, variation: Variation, opening_plies: int, tags: Tags, boards: bool = False) -> str:
        own_tags = self.notation().tags(self.position_text(variation.start))
        return super().transcript(variation, opening_plies, {**tags, **own_tags}, boards)
