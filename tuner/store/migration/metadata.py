"""The metadata of an older store, as the present format has it."""

from hashlib import sha256
from typing import Any

from plytune.tuner.config.older import upgraded_config

Metadata = dict[str, Any]
DROPPED = ("fixes", "plan", "document")
ENGINES_CHANGED = "engines' games are now adjudicated and timed in another way than its stored ones"


def upgraded_metadata(old: Metadata) -> Metadata:
    config, files = upgraded_config(old["config"])
    digests = {name: sha256(text.encode()).hexdigest() for name, text in files.items()}
    signature = old.get("signature")
    new = {key: value for key, value in old.items() if key not in DROPPED}
    new["config"], new["files"] = config, files
    new["inputs"] = old.get("inputs", {}) | old.get("plan", {}).get("submissions", {}) | digests
    new["signature"] = signature if isinstance(signature, dict) else {"search": signature}
    new["migrated"] = True
    if _has_engines(old):
        new["obstacle"] = ENGINES_CHANGED
    return new


def _has_engines(old: Metadata) -> bool:
    config = old["config"]
    opponents = [config["verdict"].get("opponent", ""), *config.get("opponents", {}).values()]
    entrants = [player for contest in old.get("players", []) for player in contest]
    return (
        config["game"]["name"] == "uci"
        or any(name.startswith("uci:") for name in opponents)
        or any(player["engine"] for player in entrants)
    )
