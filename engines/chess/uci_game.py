"""The game `uci`: chess, with the options of one engine as the weights."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from plytune.engines.chess.game import CHESS_DEFAULTS, ChessSource
from plytune.engines.chess.uci import UCI, UciProgram
from plytune.engines.driver.engine import engine_options
from plytune.engines.driver.weights import EngineOptions, Listed, check_choices, completed_weights
from plytune.engines.game.game import Game
from plytune.engines.user.inputs import Inputs


@dataclass(frozen=True, kw_only=True)
class UciSource(ChessSource):
    engine: str | tuple[str, ...]
    """The program, or a list of it and its arguments. It starts in its own folder, or in that of its script."""
    engine_dir: str = ""
    """Another folder for it to start in."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The values of each check or combo option that is tuned. Its weight is the number of one of them, from 0."""

    name = "uci"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choices(self.choices)

    def with_inputs(self, inputs: Inputs) -> Self:
        command = (self.engine,) if isinstance(self.engine, str) else self.engine  # a path may hold spaces
        command = inputs.command("game.engine", command, inputs.folder("game.engine", "."))
        folder = self.engine_dir and inputs.folder("game.engine_dir", self.engine_dir)
        return replace(super().with_inputs(inputs), engine=command, engine_dir=folder)

    def completed(self, listed: Listed) -> tuple[Self, Listed]:
        declared = partial(engine_options, UCI, self.engine, self.engine_dir)
        complete, choices = completed_weights(listed, self.choices, declared)
        return replace(self, choices=choices), complete

    def composed(self) -> Game:
        tuned = EngineOptions(self.label, self.own_terms, choices=self.choices)
        engine = UciProgram(
            self.label,
            UCI,
            tuple(self.engine),
            self.uci_options,
            self.hang_seconds,
            self.grace_ms,
            tuned,
            self.engine_dir,
        )
        return Game(self, self._rules({}), tuned, engine, CHESS_DEFAULTS)

    def meaning_of(self, name: str) -> str:
        return EngineOptions(self.label, (), choices=self.choices).meaning_of(name)
