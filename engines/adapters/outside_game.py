"""What all outside games share. One is only a description, which runs nothing until a game is played."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol, Self

from plytune.engines.endings import FINISHED
from plytune.engines.errors import InputError
from plytune.engines.game import Game, MatchDefaults, Term
from plytune.engines.playing import Officials, Seat
from plytune.engines.searcher import SCALE, SearchSettings

Files = tuple[tuple[str, bytes], ...]  # each one's path, and its content
TwoWeights = tuple[list[int], list[int]]  # in thousandths: the player's, then the opponent's
ANY_OPENING = 10**8  # as a margin, it rules out only those with a forced win in sight


class Inputs(Protocol):
    """Takes in what a config names. Each method returns the name under which a saved config finds it again."""

    def code(self, key: str, path: str) -> str: ...
    def data(self, key: str, path: str, code: str) -> str: ...
    def folder(self, key: str, path: str) -> str: ...
    def command(self, key: str, words: str | tuple[str, ...], folder: str) -> tuple[str, ...]: ...
    def contents(self) -> Files: ...


class Conditions(Protocol):
    """What is the same for all games of a match."""

    @property
    def player_search(self) -> SearchSettings: ...
    @property
    def opponent_search(self) -> SearchSettings: ...
    @property
    def max_plies(self) -> int: ...
    @property
    def opening_plies(self) -> int: ...
    def book_opening(self, seed: int) -> str | None:
        """The position's text, if the openings come from a book."""

    def seats(self) -> tuple[Seat, Seat, Officials]: ...


@dataclass
class Bout:
    """A `GameRow` in plain Python, between the two sets of a `TwoWeights`."""

    swapped: int
    opening: int
    seed: int
    player: int = 0
    opponent: int = 1

    opening_key: int = 0
    ending: int = FINISHED
    result: int = 0
    view: int = 0
    tiebreak: int = 0
    opening_plies: int = 0
    plies: int = 0
    nodes: int = 0
    fingerprint: int = 0
    log_end: int = 0


class Problem(NamedTuple):
    text: str
    fatal: bool = True  # or else a warning


@dataclass(frozen=True, kw_only=True)
class OutsideGame(Game[Any]):
    own_terms: tuple[Term, ...] = field(default=(), metadata={"internal": True})  # those that the config lists
    files: Files = field(default=(), repr=False, metadata={"internal": True})  # none, if read from a run's store

    sides = ("First", "Second")
    compiled = False
    max_terms = 2000
    adds_noise = False
    takes_limits = True  # those of [search]
    takes_time = False  # a limit by the clock too
    varies = False  # whether it is no fault if the same game goes differently a second time

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.own_terms

    @property
    def defaults(self) -> MatchDefaults:
        return MatchDefaults(3, 400, 4, ANY_OPENING, {}, 0, {}, 0)

    @abstractmethod
    def with_inputs(self, inputs: Inputs) -> Self:
        """With the content of the files that its options name."""

    def completed(self, listed: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """A config's weights, with what the game itself knows of their starts and ranges."""
        return listed

    @abstractmethod
    def play_one(self, conditions: Conditions, weights: TwoWeights, bout: Bout) -> str:
        """Fill in the outcome, and return the moves as text. With a cap of 0, give just the opening's key."""

    def problems(self, conditions: Conditions, ranges: Mapping[str, tuple[float, float]]) -> Iterator[Problem]:
        """What is wrong with it, as far as that shows without a match. `ranges` are those that the weights may take."""
        return iter(())

    @property
    def label(self) -> str:
        """Its `name` is only its kind, so it goes by the name of its file or program."""
        options = self.options()
        source = options.get("file") or (options.get("engine") or options.get("command") or [""])[-1]
        return stem if re.match("[A-Za-z]", stem := Path(source).stem) else self.name

    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self) if not option.metadata}

    def plain(self) -> Game[Any] | None:
        return None

    def shipped_weights_file(self) -> Path:
        raise InputError("the player 'tuned' exists only for the games that ship with plytune. Name a run folder.")

    def named(self, weights: list[int]) -> dict[str, float]:
        """Whole weights are ints."""
        values = (value / SCALE if value % SCALE else value // SCALE for value in weights)
        return dict(zip((term.name for term in self.terms), values, strict=False))


@dataclass(frozen=True, kw_only=True)
class ClosedGame(OutsideGame):
    """One whose moves are chosen elsewhere."""

    varies = True

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            f"a game of the kind {self.name!r} is played by your own program, so plytune cannot look into it. "
            "It works with check, tune, match and compare."
        )

    start = parse_position = position_text = move_text = diagram = _refuse


def stable_hash(text: str) -> int:
    """63 bits that, unlike hash(), are the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1
