"""A player that a user has named. It keeps where its weights came from, and the settings that are its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from plytune.engines.game.game import Game
from plytune.engines.game.monte_carlo import MCTS, MonteCarlo
from plytune.engines.game.player import Chooser, Player
from plytune.engines.game.protocol import OutsideProgram
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.workspace import Home
from plytune.engines.search.searcher import MAX_DEPTH, NO_LIMITS, SearchSettings
from plytune.engines.support.errors import InputError, error_prefix
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import WeightsFile


@dataclass(frozen=True, kw_only=True)
class NamedPlayer(Player):
    name: str
    file: WeightsFile  # its weights by name, with their game and source. An engine or an outside agent has none
    depth: int | None = None  # None unless the player has a depth of its own. 0 plays at random
    settings: Mapping[str, Any] = field(default_factory=dict)  # its own keys of [search], apart from the depth

    @classmethod
    def of(
        cls,
        name: str,
        file: WeightsFile,
        default: SearchSettings,
        depth: int | None = None,
        settings: Mapping[str, Any] | None = None,
        chooser: Chooser | None = None,
    ) -> Self:
        """The player with these weights, who searches by `default` apart from its own depth and settings."""
        game = file.game
        chooser = chooser or (game.chooser.at_random() if depth == 0 else game.chooser)
        weights = game.evaluation.scaled(file.with_tables)
        player = cls(chooser, weights, default, name=name, file=file, depth=depth, settings=settings or {})
        return player.under(default)

    def under(self, default: SearchSettings) -> Self:
        """This player with the search `default`, changed by its own depth and settings."""
        if self.chooser.is_outside:
            return replace(self, search=default)
        changes = dict(self.settings)
        if self.depth is not None:
            changes["depth"] = self.depth
            if self.file.game.defaults.nodes:  # or the game's own limit would cut that depth short
                changes.setdefault("nodes", 0)
        with error_prefix(f"{self.name}: "):
            search = default.changed(changes)
            if default.limited and not (search.limited or search.depth < MAX_DEPTH):
                raise InputError("nothing limits its search. Give it a depth, nodes or time_ms.")
        return replace(self, search=search)

    @property
    def has_own_limit(self) -> bool:
        return self.depth is not None or any(map(self.settings.get, NO_LIMITS))

    @property
    def is_engine(self) -> bool:
        """Whether it is a `uci:` player, which brings its own program."""
        return "engine" in self.chooser.stored_keys()

    @property
    def has_own_chooser(self) -> bool:
        """Whether it chooses its moves in a way of its own, with none of the game's weights."""
        return bool(self.chooser.stored_keys())

    def check(self) -> None:
        """Raise InputError if it cannot play, before any long work. This may start its engine."""
        with error_prefix(f"{self.name}: "):
            self.chooser.check(self.weights, self.search)

    def table(self) -> dict[str, Any]:
        """The player as plain data, from which a store can play it again even if its files are gone."""
        own = {"name": self.name, "depth": self.depth, "program": (), "settings": self.settings}
        weights = {"weights": self.file.weights, "tables": self.file.tables, "engine": None}
        return own | weights | self.chooser.stored_keys()

    @classmethod
    def from_table(
        cls, table: Mapping[str, Any], game: Game, default: SearchSettings, inputs: Inputs, limits: Limits | None = None
    ) -> Self:
        """The player that a store has kept, as `table` gave it. `limits` are for an outside agent."""
        chooser = None
        if table["engine"]:
            chooser = game.rules.engine_at(table["engine"]["engine"][0], table["engine"]["uci_options"], inputs)
        elif MCTS in table:
            chooser = monte_carlo(game, **table[MCTS])
        elif table["program"]:
            chooser = outside_program(game, tuple(table["program"]), table["depth"], limits or Limits())
            chooser = replace(chooser, home=Home(*table["home"]))
        file = WeightsFile(game, table["weights"], tables=table["tables"])
        return cls.of(table["name"], file, default, table["depth"], table["settings"], chooser)


def outside_program(game: Game, program: tuple[str, ...], depth: int | None, limits: Limits) -> OutsideProgram:
    allowed = limits if depth is None else replace(limits, max_ply=depth)
    return OutsideProgram(game.label, game.rules.protocol(), game.chooser, program, allowed)


def monte_carlo(game: Game, rave: bool = False) -> MonteCarlo:
    return MonteCarlo(game.label, game.source.rules_search(), rave)
