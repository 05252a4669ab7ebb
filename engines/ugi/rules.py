"""What UGI's agents need of a user's rules."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from plytune.engines.driver.agent import ENGINES
from plytune.engines.game.protocol import Starter
from plytune.engines.game.rules import Rules


class SharedRules(Rules[Any]):
    """Rules that other people's agents may use too."""

    speaks_ugi = True

    @abstractmethod
    def plain_functions(self) -> Mapping[str, Callable[..., Any]]:
        """`start`, `legal_moves`, `play`, `turn` and `result`, for the positions that an entrant's module gets."""

    @abstractmethod
    def modules(self) -> dict[str, ModuleType]:
        """The loaded rules, by the name under which an entrant's module imports them."""

    @abstractmethod
    def import_folder(self) -> Path | None:
        """Where a program in Python finds the files of the rules, if they are Python."""

    @abstractmethod
    def starters(self) -> dict[str, Starter]:
        """A module and a program that play this game. This runs the user's code."""

    def set_up_for_programs(self, set_up: str) -> str:
        """What follows `fen`, for a game that begins from this random set-up."""
        return set_up

    def close(self) -> None:
        ENGINES.close()
