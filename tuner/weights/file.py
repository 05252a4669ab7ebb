"""A set of weights with its game and where it came from, as weights.json holds them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plytune.engines.errors import InputError, shorten
from plytune.engines.game import Game
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.game_section import parse_game
from plytune.tuner.files import json_object, json_text, lower_keys, read_text
from plytune.tuner.sections import as_table, spelled_as
from plytune.tuner.space import tidy
from plytune.tuner.weights.python_file import has_only_weights, has_weights, python_content
from plytune.tuner.weights.table import table_weights

FORMAT = 1
log = logging.getLogger("plytune")


@dataclass(frozen=True)
class WeightsFile:
    game: Game[Any]
    weights: dict[str, float]
    source: dict[str, Any] = field(default_factory=dict)

    def json(self) -> str:
        head = {"format": FORMAT, "game": self.game.name, "options": self.game.options()}
        return json_text(head | {"weights": self.weights, "source": self.source})

    @classmethod
    def read(cls, path: Path, game: Game[Any] | None = None) -> "WeightsFile":
        text = read_text(path)
        if path.suffix.lower() == ".py" and not has_weights(text):
            raise InputError(f"{path} holds no WEIGHTS. If it is an agent, `plytune tournament` can play it.")
        if has_weights(text) and not has_only_weights(text):
            log.warning("Only the weights of %s are used. `plytune tournament` plays the agent itself.", path)
        try:
            file = cls.parse(text, game)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return file.filled_in(path)

    def filled_in(self, path: Path) -> "WeightsFile":
        """With the start value of each weight that it leaves out, and a warning."""
        if missing := [term.name for term in self.game.terms if not (term.name in self.weights or term.is_idle_noise)]:
            log.warning("%s leaves these weights at their start values: %s", path, ", ".join(missing))
        return replace(self, weights=self.game.start_weights() | self.weights)

    @classmethod
    def parse(cls, text: str, game: Game[Any] | None = None) -> "WeightsFile":
        """Also from a flat JSON object or a table. `game` is for such texts, which name none."""
        content = _content(text, game)
        if content.get("format", FORMAT) != FORMAT:
            raise InputError(f"it has format {content['format']!r}, and this plytune reads format {FORMAT}")
        weights, source = content["weights"], content.get("source")
        if not isinstance(content.get("game", ""), str) or not isinstance(weights, dict):
            raise InputError('expected {"game": NAME, "weights": {NAME: NUMBER, ...}} or {NAME: NUMBER, ...}')
        for name, value in weights.items():
            if type(value) not in (int, float):
                raise InputError(f"weight {shorten(name)!r} is {shorten(repr(value))}, but must be a number")
        if "game" in content:
            options = lower_keys(as_table("options", content.get("options", {})))
            options = {key: tidy(value) if isinstance(value, float) else value for key, value in options.items()}
            game = parse_game(options | {"name": content["game"].strip()}, {name: {"start": 0} for name in weights})
        game = game or _game_with(map(str.lower, weights))
        weights = spelled_as(weights, game.start_weights())
        game.scaled(weights)
        return cls(game, weights, source if isinstance(source, dict) else {})


def _content(text: str, game: Game[Any] | None) -> dict[str, Any]:
    """In the layout of weights.json."""
    if has_weights(text):
        return python_content(text)
    if not text.lstrip().startswith(("{", "[")):
        known = {name.lower() for one in ([game] if game else map(make_game, GAMES)) for name in one.start_weights()}
        return {"weights": table_weights(text, known)}
    content = json_object(text)
    if "weights" in content:
        return content
    head = {"game": content.pop("game")} if "game" in content else {}
    if not content:
        raise InputError("it holds no weights")
    return head | {"weights": content}


def _game_with(names: Iterable[str]) -> Game[Any]:
    """The one game that has more of these weights than any other."""
    names = set(names)
    shared = {game: len(game.start_weights().keys() & names) for game in map(make_game, GAMES)}
    likeliest = [game for game, count in shared.items() if count == max(shared.values())]
    if len(likeliest) > 1:
        raise InputError("it names no game, and its weights do not tell which. Say which, with --game")
    return likeliest[0]
