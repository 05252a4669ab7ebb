"""The weights that come with a game."""

import json
from typing import Any

from plytune.engines.game import Game


def shipped_weights(game: Game[Any]) -> dict[str, float]:
    tuned: dict[str, float] = json.loads(game.shipped_weights_file().read_text("utf-8"))["weights"]
    return game.start_weights() | tuned
