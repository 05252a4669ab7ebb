"""What the link needs of a user's rules."""

from abc import abstractmethod
from typing import Any

from plytune.engines.python.machine import MachineRules
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.user.rules import UserRules


class LinkedRules(UserRules):
    """Rules whose positions are nodes, and which the compiled search reaches through a link."""

    @property
    @abstractmethod
    def functions(self) -> RuleFunctions: ...

    @abstractmethod
    def machine_rules(self) -> MachineRules:
        """The same rules as machine code. Raises NotCompiled if there is none."""

    @abstractmethod
    def identity(self, position: Any, turn: int) -> int | None:
        """A hash of how a user's position looks, for a game with no `key`. None if its looks tell nothing."""
