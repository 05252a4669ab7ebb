"""A player that a user has named. It keeps where its weights came from, and the settings that are its own."""

import math
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from plytune.engines.driver.clock import TimeControl
from plytune.engines.game.game import Game
from plytune.engines.game.monte_carlo import MCTS, MonteCarlo
from plytune.engines.game.player import Chooser, Player, Seat
from plytune.engines.game.protocol import OutsideProgram
from plytune.engines.programs.commands import present_program
from plytune.engines.programs.faults import MAX_WAIT_MS, Fault, Forfeit, Limits, Resignation
from plytune.engines.programs.workspace import Home
from plytune.engines.search.searcher import MAX_DEPTH, NO_LIMITS, SearchSettings
from plytune.engines.support.errors import InputError, error_prefix
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import WeightsFile


@dataclass(frozen=True, kw_only=True)
class NamedPlayer(Player):
    name: str
    file: WeightsFile  # its weights by name, with their game and source. An engine or an outside agent has none
    may_be_tuned: bool = True  # False if its name shows that any weights it has are the config's own
    depth: int | None = None  # None unless the player has a depth of its own. 0 plays at random
    settings: Mapping[str, Any] = field(default_factory=dict)  # its own keys of [search], apart from our search's depth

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
            return replace(self, search=outside_search(self.settings) if self.settings else default)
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

    def try_move(self) -> None:
        """Raise InputError if an outside agent cannot make a first move. To be a little late is no reason."""
        game = self.file.game
        with game.running(), closing(self.agent(Seat())) as agent, suppress(Resignation):
            try:
                agent.introduce()
                agent.choose(game.rules.new_history(game.rules.start()))
            except Forfeit as forfeit:
                if forfeit.fault != Fault.OVERTIME:
                    raise InputError(f"{self.name} does not play: it {forfeit}") from None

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
            chooser = game.rules.engine_at(table["engine"]["engine"], table["engine"]["uci_options"], inputs)
        elif MCTS in table:
            chooser = monte_carlo(game, **table[MCTS])
        elif table["program"]:
            program = present_program(table["program"])
            chooser = outside_program(game, program, table["depth"], limits or Limits(), table["settings"])
            chooser = replace(chooser, home=Home(*table["home"]), options=table.get("options", {}))
        file = WeightsFile(game, table["weights"], tables=table["tables"])
        return cls.of(table["name"], file, default, table["depth"], table["settings"], chooser)


def outside_program(
    game: Game, program: tuple[str, ...], depth: int | None, limits: Limits, settings: Mapping[str, Any]
) -> OutsideProgram:
    """`depth` is its own maxPly, and `settings` are the keys of [search] that limit it."""
    allowed = limits if depth is None else replace(limits, max_ply=depth)
    if settings:
        allowed = replace(allowed, time_ms=_longest_move_ms(outside_search(settings), limits))
    return OutsideProgram(game.label, game.rules.protocol(), game.chooser, program, allowed)


def outside_search(settings: Mapping[str, Any]) -> SearchSettings:
    """The search of an outside agent, which these settings alone limit."""
    return SearchSettings(**{"depth": MAX_DEPTH, **settings})


def _longest_move_ms(search: SearchSettings, limits: Limits) -> int:
    """The most that a move can take, on average over a game."""
    if search.clock:
        control = TimeControl.parse(search.clock)
        return min(control.time_ms + control.increment_ms, MAX_WAIT_MS)
    return math.ceil(search.time_ms) or limits.start_ms


def monte_carlo(game: Game, rave: bool = False) -> MonteCarlo:
    return MonteCarlo(game.label, game.source.rules_search(), rave)
