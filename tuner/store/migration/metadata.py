"""The metadata of an older store, as the present format has it."""

from hashlib import sha256
from typing import Any

from plytune.engines.game.protocol import agent_folder
from plytune.engines.programs.workspace import Home
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.opponents import SHIPPED_COPY, shipped_copy
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.player_names import split_settings
from plytune.tuner.store.schema import Json

Metadata = dict[str, Any]
DROPPED = ("fixes", "plan", "document")
CHESS_CHANGED = "chess games are now opened, timed and adjudicated in another way than its stored ones"


def upgraded_metadata(old: Metadata) -> Metadata:
    new = {key: value for key, value in old.items() if key not in DROPPED}
    new["config"] = config = from_older_release(old["config"], stored=True)
    new["players"] = [[_with_home(player) for player in contest] for contest in old.get("players", [])]

    inputs = old.get("inputs", {}) | old.get("plan", {}).get("submissions", {})
    new["files"] = files = {name: text for name, text in _shipped_opponent(config).items() if name not in inputs}
    new["inputs"] = inputs | {name: sha256(text.encode()).hexdigest() for name, text in files.items()}

    signature = old.get("signature")
    new["signature"] = signature if isinstance(signature, dict) else {"search": signature}
    new["migrated"] = True
    if config["game"]["name"] in ("chess", "uci"):
        new["obstacle"] = CHESS_CHANGED
    return new


def _with_home(player: Json) -> Json:
    """An outside agent gets a copy of its folder to play in."""
    folder = player["program"] and agent_folder(player["program"])
    return player | {"home": Home(str(folder or ""))}


def _shipped_opponent(config: Json) -> dict[str, str]:
    """The name and the text of the copy that a folder now keeps of the opponent `tuned`."""
    if split_settings(config["verdict"].get("opponent", ""))[0] != "tuned":
        return {}
    settings = parse_settings(config)
    start = WeightsFile(settings.game, settings.start_weights)
    return {SHIPPED_COPY.format("tuned"): shipped_copy("tuned", start)}
