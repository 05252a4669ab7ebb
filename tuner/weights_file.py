"""A set of weights with its game and where it came from, as weights.json holds them."""

import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from plytune.engines.errors import InputError, shorten
from plytune.engines.game import Game
from plytune.engines.registry import make_game
from plytune.tuner.files import json_text, read_json_object
from plytune.tuner.sections import as_table

FORMAT = 1
log = logging.getLogger("plytune")


@dataclass(frozen=True)
class WeightsFile:
    game: Game[Any]
    weights: dict[str, float]
    source: dict[str, Any] = field(default_factory=dict)

    def json(self) -> str:
        head = {"format": FORMAT, "game": self.game.name, "options": asdict(self.game)}
        return json_text(head | {"weights": self.weights, "source": self.source})

    @classmethod
    def read(cls, path: Path) -> "WeightsFile":
        content = read_json_object(path)
        try:
            if content.get("format", FORMAT) != FORMAT:
                raise InputError(f"it has format {content['format']!r}, and this plytune reads format {FORMAT}")
            if not isinstance(content.get("game"), str) or not isinstance(content.get("weights"), dict):
                raise InputError('expected {"game": NAME, "weights": {NAME: NUMBER, ...}}')
            game = make_game(content["game"], as_table("options", content.get("options", {})))
            weights = content["weights"]
            for name, value in weights.items():
                if type(value) not in (int, float):
                    raise InputError(f"weight {shorten(name)!r} is {shorten(repr(value))}, but must be a number")
            game.scaled(weights)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if missing := [term.name for term in game.terms if term.name not in weights]:
            log.warning("%s leaves these weights at their start values: %s", path, ", ".join(missing))
        source = content.get("source")
        return cls(game, game.start_weights() | weights, source if isinstance(source, dict) else {})
