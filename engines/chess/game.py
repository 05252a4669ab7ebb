"""The game `chess`: its rules, and how a game between two UCI engines is opened and adjudicated.

python-chess is an optional extra, and reading a run must work without it, so it is imported when first needed.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

from plytune.engines.chess.scene import ChessScene
from plytune.engines.chess.uci import ChessChooser, UciProgram, chess_module, is_chess960
from plytune.engines.driver.agent import ENGINES
from plytune.engines.driver.engine import ENGINE_NODES, GRACE_MS, HANG_SECONDS
from plytune.engines.driver.options import Value, check_printable
from plytune.engines.evaluation.evaluation import ProgramWeights
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.notation import OpeningReader
from plytune.engines.game.player import Chooser
from plytune.engines.game.rules import Conditions, Rules
from plytune.engines.game.transcript import NO_TIME_CONTROL, GameLog, Tags
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.search.searcher import NEVER
from plytune.engines.support.errors import InputError, check_range, error_prefix, log, shorten
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.sources import USUAL_DEFAULTS, UserSource

RESIGN_MOVES, DRAW_MOVES, DRAW_FROM_MOVE = 3, 8, 40
CERTAIN_SCORE = 10_000  # from here on, engines' centipawns stand for a mate or a win by their tables
NO_LEAD_WINS = 10**8  # as the referee's margin
CHESS_DEFAULTS = USUAL_DEFAULTS._replace(
    depth=5, max_plies=300, opening_plies=6, referee_margin=NO_LEAD_WINS, nodes=ENGINE_NODES
)


@dataclass(frozen=True)
class ChessRules(Rules[Any]):
    """Chess, with the terms on which engines play it. By default no game is adjudicated."""

    title: str = "chess"
    chess960: bool = False
    shared_options: Mapping[str, Value] = field(default_factory=dict, hash=False)  # for every `uci:` player
    hang_seconds: float = HANG_SECONDS
    grace_ms: int = GRACE_MS
    resign_score: int = 0
    resign_moves: int = RESIGN_MOVES
    draw_score: int = 0
    draw_moves: int = DRAW_MOVES
    draw_from_move: int = DRAW_FROM_MOVE
    syzygy: tuple[str, ...] = ()  # folders

    sides = ("White", "Black")
    transcript_suffix = "pgn"
    runs_users_code = False

    @property
    def label(self) -> str:
        return self.title

    def start(self) -> Any:
        return self.parse_position("startpos")

    def parse_position(self, text: str) -> Any:
        try:
            variation = chess_module().parse_uci_text(text.strip())
        except (ValueError, AssertionError):
            variation = None
        if variation is None or not variation.start.board.is_valid():
            raise InputError(f"{shorten(text)!r} is no legal position in FEN, nor one such as startpos moves e2e4")
        position = variation.start
        for move in variation.moves:
            position = position.play(self.parse_move(position, self.move_text(position, move)))
        return position

    def position_text(self, position: Any) -> str:
        return str(position.text)

    def move_text(self, position: Any, move: int) -> str:
        return str(chess_module().uci_move(move))

    def diagram(self, position: Any) -> str:
        return str(position.board)

    def replay_scene(self) -> ChessScene:
        return ChessScene(self)

    def new_history(self, start: Any, max_plies: int = NEVER) -> GameHistory:
        return cast(GameHistory, chess_module().ChessHistory(start, max_plies))

    def opening(self, conditions: Conditions, seed: int, book: str | None) -> Variation:
        return self._variation(
            book or chess_module("books").random_opening(conditions.opening_plies, seed, self.chess960)
        )

    def opening_reader(self) -> OpeningReader:
        return cast(OpeningReader, chess_module("books").ChessReader(self.chess960))

    def assess(self, conditions: Conditions, history: GameHistory) -> tuple[int, int]:
        return chess_module().material(history.present.board) * SCALE, 0

    def write_log(self, history: GameHistory, book: str | None, reason: str) -> tuple[bytes, int]:
        """The game as UCI writes it, and on a second line the reason for a forfeit."""
        text = chess_module().uci_text(history.variation)
        return f"{text}\n{reason}".strip().encode(errors="replace"), stable_hash(text)

    def read_log(self, log: GameLog, writer: Rules[Any] | None = None) -> Variation:
        return self._variation(log.text.partition("\n")[0])

    def logged_moves(self, log: GameLog) -> tuple[str, list[str]]:
        start, _, moves = log.text.partition("\n")[0].partition(" moves")
        return start, moves.split()

    def logged_reason(self, log: GameLog) -> str:
        return log.text.partition("\n")[2].partition("'s engine ")[2]

    def logged_transcript(self, log: GameLog, tags: Tags, boards: bool = False) -> str:
        if boards:
            return super().transcript(self.read_log(log), log.opening_plies, tags, boards)
        known = {"Date": log.details.date.replace("-", ".")} if log.details.date else {}
        if set(log.details.time_controls) == {NO_TIME_CONTROL}:
            known["TimeControl"] = NO_TIME_CONTROL
        return str(chess_module("pgn").pgn(self.read_log(log), {**tags, **known}, log.opening_plies, log.move_infos()))

    def transcript(self, variation: Variation, opening_plies: int, tags: Tags, boards: bool = False) -> str:
        return str(chess_module("pgn").pgn(variation, tags, opening_plies))

    def is_quiet(self, position: Any, move: int | None = None) -> bool:
        """As engines' authors choose their training data: no check, and no capture or promotion as the best move."""
        if position.board.is_check():
            return False
        best = None if move is None else chess_module().chess_move(move)
        return best is None or not (best.promotion or position.board.is_capture(best))

    def training_text(self, position: Any) -> str:
        return str(position.fen())

    def training_score(self, score: float) -> float | None:
        return round(score) if abs(score) < CERTAIN_SCORE else None

    def engine_at(self, command: str | Sequence[str], options: Mapping[str, Any], inputs: Inputs) -> Chooser:
        given = {**self.shared_options, **options}
        engine = UciProgram.named(self.label, command, given, inputs, self.hang_seconds, self.grace_ms)
        if is_chess960(engine.options) and not self.chess960:
            log.warning(
                "The openings decide what is Chess960. For random ones, set game.uci_options.UCI_Chess960=true."
            )
        return engine

    def adjudicate(self, history: GameHistory, scores: Sequence[float | None]) -> int | None:
        """The result by the Syzygy tables, or if both engines' scores have agreed on it for several moves in a row."""
        board = history.present.board
        result = chess_module("syzygy").syzygy_result(self.syzygy, board) if self.syzygy else None
        if result is not None:
            return int(result)
        latest = scores[-1] if scores else None
        if latest is None:
            return None
        if self.resign_score and abs(latest) >= self.resign_score:
            sign = 1 if latest > 0 else -1
            if min((sign * score for score in _last(scores, self.resign_moves)), default=0) >= self.resign_score:
                return sign
        if self.draw_score and abs(latest) <= self.draw_score and board.fullmove_number > self.draw_from_move:
            return 0 if max(map(abs, _last(scores, self.draw_moves)), default=NEVER) <= self.draw_score else None
        return None

    def close(self) -> None:
        ENGINES.close()

    def _variation(self, text: str) -> Variation:
        return cast(Variation, chess_module().parse_uci_text(text))


@dataclass(frozen=True, kw_only=True)
class ChessSource(UserSource):
    """Chess with no player of its own. Its `uci_options` are for every engine that plays it."""

    uci_options: dict[str, Value] = field(default_factory=dict, hash=False)
    """Fixed options for the engines, such as `{ Hash = 16 }`. Each is checked against the engine's range or choices."""
    resign_score: int = 800
    """A game is lost when both engines say so by this many centipawns. 0 turns that off."""
    resign_moves: int = RESIGN_MOVES
    """For how many moves in a row each engine must say so."""
    draw_score: int = 10
    """A game is drawn when both engines' scores stay within this many centipawns. 0 turns that off."""
    draw_moves: int = DRAW_MOVES
    """For how many moves in a row each engine's must do so."""
    draw_from_move: int = DRAW_FROM_MOVE
    """No game is drawn so until both sides have played the move of this number."""
    hang_seconds: float = HANG_SECONDS
    """An engine with no limit on time has hung if it is silent for this long, or takes 20 times as long for a move."""
    grace_ms: int = GRACE_MS
    """How far an engine may overstep its clock or `search.time_ms` before it loses on time."""
    syzygy: str = ""
    """Folders of Syzygy tables, separated as in `SyzygyPath`. They end a drawn game at once, and a won game as soon
    as the count of fifty moves is at 0."""

    name = "chess"

    def __post_init__(self) -> None:
        check_range("hang_seconds", self.hang_seconds, 0.1, 86_400)
        for key in ("resign_score", "draw_score", "draw_from_move", "grace_ms"):
            check_range(key, getattr(self, key), 0, 100_000)
        for key in ("resign_moves", "draw_moves"):
            check_range(key, getattr(self, key), 1, 100_000)
        with error_prefix("uci_options: "):
            check_printable(self.uci_options)

    def composed(self) -> Game:
        weights = ProgramWeights(self.label, self.own_terms)
        return Game(self, self._rules(self.uci_options), weights, ChessChooser(self.label), CHESS_DEFAULTS)

    def _rules(self, shared_options: Mapping[str, Value]) -> ChessRules:
        return ChessRules(
            self.label,
            is_chess960(self.uci_options),
            shared_options,
            self.hang_seconds,
            self.grace_ms,
            self.resign_score,
            self.resign_moves,
            self.draw_score,
            self.draw_moves,
            self.draw_from_move,
            tuple(filter(None, self.syzygy.split(os.pathsep))),
        )

    def with_inputs(self, inputs: Inputs) -> Self:
        folders = (inputs.folder("game.syzygy", folder) for folder in self.syzygy.split(os.pathsep) if folder)
        game = replace(self, syzygy=os.pathsep.join(folders))
        if game.syzygy:
            chess_module("syzygy").open_syzygy(game._rules({}).syzygy)
        return game


def _last(scores: Sequence[float | None], moves: int) -> list[float]:
    """The scores of both sides' last moves, or none unless each of those has one."""
    known = [score for score in scores[-2 * moves :] if score is not None]
    return known if len(known) == 2 * moves else []
