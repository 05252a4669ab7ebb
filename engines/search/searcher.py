"""The settings of a search, and its state."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import MAX_ENTRIES, MAX_MOVES, Position, board_key, reversible_plies
from plytune.engines.kernels.marks import count_equal, fill, kernel
from plytune.engines.kernels.weights import ROW_SIZE
from plytune.engines.support.errors import InputError, check_range

MAX_DEPTH = 64
MAX_PLY = 250  # of any line, extensions included
MAX_GAME_PLIES = 4000  # that can count for a repetition
MAX_OPENING_PLIES = 100
MAX_TABLE_MB = 4096
MOVE_STACK = 16 * MAX_MOVES
HISTORY_SIZE = 1 << 12
CERTAIN = 1 << 30  # a probability of 1
NEVER = 1 << 62

WIN = 1_000_000_000 * SCALE  # a win in n plies is worth WIN - n * SCALE
FURTHEST_WIN = WIN - 2 * MAX_PLY * SCALE
DECIDED = WIN // 2  # a win by m at an unknown distance is worth DECIDED + m * SCALE
INFINITY = 2 * WIN

ENTRY_SIZE = 4  # integers in an entry of the transposition table
ENTRIES_PER_MB = (1 << 20) // (8 * ENTRY_SIZE)
SHALLOW_DEPTH = 4  # up to here, a table and iterative deepening cost more than they save
TIME_RESERVE_MS = 5  # for delays in the operating system, and for returning the move
TIME_RESERVE_SHARE = 0.1
AUTO: Final = "auto"
NO_LIMITS: dict[str, Any] = {"nodes": 0, "time_ms": 0, "clock": ""}  # besides the depth


@dataclass(frozen=True)
class SearchSettings:
    depth: int = 4
    """The limit in plies. A limit on nodes or time lifts the game's default. At 0 a player moves at random."""
    nodes: int = 0
    """A limit on the nodes for each move, or 0 for none."""
    time_ms: float = 0
    """A limit on the time for each move, or 0 for none. Our own search cannot be tuned with one."""
    random_cutoff: float = 0.0
    """The chance that a node below the root is treated as the horizon. It is a hash, so games repeat."""
    quiescence: bool = True
    """Past the depth, play out forced captures in checkers, and checks and good captures in chess."""
    pruning: bool = True
    """Make alpha-beta cut-offs. Without them the search is plain minimax."""
    ordering: bool = True
    """Try captures and extra turns first, then killers, and then moves by their history."""
    killers: bool = True
    """Remember two quiet moves at each ply that caused a cut-off."""
    history: bool = True
    """Count each quiet move's cut-offs over the game."""
    principal_variation: bool = True
    """Try all moves but the first with a narrow window."""
    deepening: bool = True
    """Search shallow first, to order the moves: every depth under a limit on nodes or time, else every other."""
    table: bool = True
    """Keep a transposition table, whose move is tried before any other is generated."""
    table_cutoffs: bool = True
    """Let the table's values end a search. A deeper entry can change a value at a fixed depth."""
    table_mb: int = 16
    """The most memory that each player's transposition table takes, up to 4,096."""
    selective: bool | Literal["auto"] = False
    """Spend less on lines that are unlikely to matter, as the search weights say. `"auto"` does so wherever nodes or
    time limit a player, and is the default for the built-in games."""
    endgames: int = 0
    """The size of the endgame tables to use, in pieces or seeds, or 0 for none."""
    clock: str = ""
    """A time control in seconds for an engine or an outside agent, such as `10+0.1` or `40/60`."""

    def __post_init__(self) -> None:
        check_range("depth", self.depth, 0, MAX_DEPTH)
        check_range("nodes", self.nodes, 0, 10**15)
        check_range("the time in ms", self.time_ms, 0, 10**9)
        check_range("random_cutoff", self.random_cutoff, 0, 1)
        check_range("table_mb", self.table_mb, 1, MAX_TABLE_MB)
        if self.limited and not self.deepening:
            raise InputError("a limit on nodes or time needs deepening, to have a move ready when it is reached")

    def changed(self, changes: Mapping[str, Any]) -> "SearchSettings":
        """A copy with a player's own settings. A player's limit on nodes or time lifts all the other limits."""
        if any(changes.get(limit) for limit in NO_LIMITS):
            changes = {"depth": MAX_DEPTH, **NO_LIMITS, **changes}
        return replace(self, **changes)

    @property
    def timed(self) -> bool:
        return bool(self.time_ms or self.clock)

    @property
    def limited(self) -> bool:
        return bool(self.nodes or self.timed)

    @property
    def is_selective(self) -> bool:
        return self.limited if self.selective == AUTO else self.selective

    @property
    def deep(self) -> bool:
        return self.limited or self.is_selective or self.depth > SHALLOW_DEPTH

    @property
    def table_size(self) -> int:
        """Integers in the table: a power of two, and no more than the search can fill, since each game clears it."""
        if not (self.table and self.deep):
            return 0
        entries = min(self.table_mb * ENTRIES_PER_MB, 1 << (self.depth + 9), 16 * self.nodes or NEVER)
        return ENTRY_SIZE << (entries.bit_length() - 1)


def is_decided(value: float) -> bool:
    """Whether the value is that of a forced win or loss."""
    return abs(value) * SCALE >= DECIDED


def value_text(value: float) -> str:
    if not is_decided(value):
        return f"{value + 0:+.10g}"
    result = "wins" if value > 0 else "loses"
    if abs(value) * SCALE < FURTHEST_WIN:
        return f"{result} by {round(abs(value) - DECIDED / SCALE)} or more"
    plies = round(WIN / SCALE - abs(value))
    return f"{result} in {plies} {'ply' if plies == 1 else 'plies'}"


def zeros(size: int) -> list[int]:
    return field(default_factory=lambda: [0] * size)


@dataclass
class Searcher:
    """One player's search state. It holds only integers, so that compiled code can use it too."""

    # Settings
    depth: int = 0
    max_ply: int = MAX_PLY
    node_limit: int = NEVER
    move_ns: int = 0  # the time for each search; 0 is no limit
    clock_interval: int = 8  # nodes between two readings of the clock
    random_cutoff: int = 0  # out of CERTAIN
    use_quiescence: int = 0
    use_pruning: int = 0
    use_ordering: int = 0
    use_killers: int = 0
    use_history: int = 0
    use_principal_variation: int = 0
    use_deepening: int = 0
    use_table_cutoffs: int = 0
    value_every_move: int = 0  # rather than only prove that the others are no better than the best
    selective: int = 0
    endgame_size: int = 0
    endgames: bytes = field(default=b"", repr=False)

    # The player
    seed: int = 0
    weights: list[int] = zeros(ROW_SIZE)
    win_value: int = 0  # what a certain win counts for in an average over outcomes. 0 until the game has needed it

    # The last search
    value: int = 0
    finished_depth: int = 0
    nodes: int = 0
    evaluations: int = 0
    alpha_cutoffs: int = 0
    beta_cutoffs: int = 0
    root_count: int = 0
    root_moves: list[int] = zeros(MAX_MOVES)
    root_values: list[int] = zeros(MAX_MOVES)

    # Working memory
    root_turn: int = 0
    deadline: int = NEVER  # on `clock_ns`
    stopped: int = 0
    next_check: int = NEVER
    path_draws: int = 0  # draws so far that depend on the path to a position, as repetitions do
    path_length: int = 0
    path: list[int] = zeros(MAX_GAME_PLIES + MAX_PLY + 2)  # position keys: the game's, then the search's
    line: list[int] = zeros(MAX_OPENING_PLIES)  # the moves of an opening
    moves: list[int] = zeros(MOVE_STACK)
    ranks: list[int] = zeros(MOVE_STACK)
    entries: list[int] = zeros(MAX_ENTRIES)
    killers: list[int] = zeros(2 * MAX_PLY + 2)
    history: list[int] = zeros(2 * HISTORY_SIZE)


def search_ns(time_ms: float) -> int:
    """How long to search so that a move takes at most `time_ms`; 0 is no limit."""
    reserve = min(time_ms / 4, TIME_RESERVE_MS + TIME_RESERVE_SHARE * min(time_ms, 1000))
    return math.ceil((time_ms - reserve) * 1e6)


def new_searcher(settings: SearchSettings, endgames: bytes = b"") -> Searcher:
    """`endgames` are the tables of the size that the settings name."""
    return Searcher(
        depth=settings.depth,
        node_limit=settings.nodes or NEVER,
        move_ns=search_ns(settings.time_ms),
        random_cutoff=round(settings.random_cutoff * CERTAIN),
        use_quiescence=settings.quiescence,
        use_pruning=settings.pruning,
        use_ordering=settings.ordering,
        use_killers=settings.ordering and settings.killers,
        use_history=settings.ordering and settings.history,
        use_principal_variation=settings.pruning and settings.principal_variation and settings.deep,
        use_deepening=settings.deepening and settings.deep,
        use_table_cutoffs=settings.pruning and settings.table_cutoffs,
        selective=settings.is_selective,
        endgame_size=settings.endgames if endgames else 0,
        endgames=endgames,
    )


@kernel
def new_game(searcher: Searcher, table: list[int], row: list[int], seed: int) -> None:
    """Forget every earlier game, and take this row of weights."""
    for place in range(ROW_SIZE):
        searcher.weights[place] = row[place]
    searcher.seed = seed
    searcher.path_length = searcher.win_value = 0
    fill(table, 0)
    fill(searcher.killers, -1)
    if searcher.use_history:
        fill(searcher.history, 0)


@kernel
def position_key(position: Position) -> int:
    return board_key(position) ^ position.turn


@kernel
def remember(searcher: Searcher, position: Position) -> None:
    """Add a position that the game is leaving to `path`, so that the search can detect its repetition."""
    if reversible_plies(position) == 0:
        searcher.path_length = 0
    searcher.path[searcher.path_length] = position_key(position)
    searcher.path_length += 1


@kernel
def times_met(searcher: Searcher, position: Position, key: int, ply: int) -> int:
    """How often the position arose before, in the game or in the `ply` plies of the line being searched."""
    reach = reversible_plies(position)
    if reach == 0:
        return 0
    end = searcher.path_length + ply
    return count_equal(searcher.path, key, max(0, end - reach), end)
