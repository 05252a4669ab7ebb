"""Players. A player is a way to choose moves, with the weights and the search settings that it chooses them by."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any, ClassVar, NamedTuple

from plytune.engines.game.agent import Agent
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges
from plytune.engines.support.wording import counted


@dataclass(frozen=True)
class Seat:
    """What a player is told about one game."""

    seed: int = 0  # the game's
    role: int = 0  # 0 for the player, 1 for the opponent
    side: int = 0  # 0 for the one who starts
    stop: Event = field(default_factory=Event)  # setting it, from any thread, ends any wait for an outside agent


class Way(NamedTuple):
    """How a game's rules run in our search."""

    is_compiled: bool
    text: str = ""  # for a user's rules: a sentence that says how, and what stands in the way of compiling them


@dataclass(frozen=True)
class Chooser:
    """A way to choose moves, such as our search or a UCI engine. This base class is for a game that has none."""

    label: str  # of the game, for messages

    limits: ClassVar[tuple[str, ...]] = ()  # the keys of [search] that can limit a move
    plays: ClassVar[bool] = False  # whether weights make a player at all
    repeatable: ClassVar[bool] = False  # whether a game that is played again must go the same way
    signature_games: ClassVar[tuple[int, int, int] | None] = None  # pairs, plies and nodes a move; only for our search
    signature_parts: ClassVar[tuple[str, ...]] = ()  # the parts of our engine that it uses, beside the search
    is_outside: ClassVar[bool] = False  # whether it is an entrant's program, which plays against the clock

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        """The agent for one game."""
        raise self._no_player()

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        """An engine that can be asked for its values. Only our own search has one."""
        raise self._no_search()

    def kernel_for(self, kernel: Callable[..., Any]) -> tuple[Any, Callable[[Any], Any]]:
        """A kernel as our search would run it, and the function that makes a sequence of integers fit for it."""
        raise self._no_search()

    def rows_of(self, sets: Sequence[Weights]) -> Sequence[list[int]]:
        """These weights as the rows that a kernel from `kernel_for` takes."""
        return [weights.row() for weights in sets]

    def way(self) -> Way:
        """This may compile a user's rules."""
        return Way(is_compiled=False)

    def at_random(self) -> "Chooser":
        """The chooser of the player `random`, whose depth is 0."""
        return self

    def foreign_settings(self, keys: Iterable[str]) -> list[str]:
        """The given keys of [search] that this chooser does not use."""
        return sorted(key for key in keys if key not in self.limits)

    def check_search(self, search: SearchSettings) -> None:
        """Raise InputError for settings that this chooser cannot follow. This starts no program."""
        self._check_clock(search)
        if search.time_ms and "time_ms" not in self.limits:
            raise InputError("time_ms would make games impossible to repeat. Use search.depth or search.nodes.")
        if search.selective:
            raise InputError(f"selective is a setting of plytune's own search, which does not play {self.label}")
        if search.endgames:
            raise InputError(f"endgames is {search.endgames}, but {self.label} has no endgame tables")

    def check(self, weights: Weights, search: SearchSettings) -> None:
        """Raise InputError unless the chooser can play with these weights and settings. May start a program."""
        raise self._no_player()

    def check_ready(self) -> None:
        """Raise InputError if the chooser cannot play at all."""

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        """What speaks against tuning with these settings and ranges, as far as that shows without a match."""
        return iter(())

    def prepare(self, search: SearchSettings) -> None:
        """Do the slow work that games will need, once, and where the user sees it."""

    def limit_text(self, search: SearchSettings) -> str:
        """The search limit as the end of a sentence, such as " at depth 4"."""
        if not self.limits:
            return ""
        if search.clock:
            return f" at a clock of {search.clock}"
        if search.time_ms:
            return f" at {search.time_ms:,g} ms a move"
        return f" at {counted(search.nodes, 'node')} a move" if search.nodes else f" at depth {search.depth}"

    def longest_game_seconds(self, max_plies: int) -> float:
        """The most time that the chooser's own limits allow for one game, or 0 if it has no limits."""
        return 0

    @property
    def takes_openings(self) -> bool:
        """Whether the chooser can be given a position to play from."""
        return True

    @property
    def threads(self) -> int:
        """How many cores the chooser keeps busy."""
        return 1

    def resources(self) -> list[str]:
        """What an engine is given to search with, such as "Threads=1" and "Hash=16MB"."""
        return []

    def program_files(self) -> list[str]:
        """The full paths of the files that a worker needs but is not sent, such as an engine."""
        return []

    def is_same_as(self, other: "Chooser") -> bool:
        """Whether the other is the same program with the same options. This may start both."""
        return self == other

    def stored_keys(self) -> dict[str, Any]:
        """The keys from which a stored player's chooser is made again. The game's own chooser needs none."""
        return {}

    def _check_clock(self, search: SearchSettings) -> None:
        if search.clock and "clock" not in self.limits:
            limits = " or ".join(self.limits) or "you"
            raise InputError(f"clock is for UCI engines and UGI programs. {self.label} is played by {limits}")

    def _no_search(self) -> InputError:
        return InputError(
            f"{self.label} is played by your own program, so plytune cannot look into its search. "
            "It works with check, tune, match, compare and tournament."
        )

    def _no_player(self) -> InputError:
        return InputError(f"{self.label} has no player of its own. Name an engine, as in uci:./mine")


@dataclass(frozen=True)
class Player:
    chooser: Chooser
    weights: Weights
    search: SearchSettings

    def agent(self, seat: Seat) -> Agent:
        """The agent that chooses this player's moves in one game."""
        return self.chooser.new_agent(self.weights, self.search, seat)

    def with_weights(self, weights: Weights) -> "Player":
        return Player(self.chooser, weights, self.search)
