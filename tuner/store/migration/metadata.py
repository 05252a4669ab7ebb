"""The metadata of an older store, as the present format has it."""

from hashlib import sha256
from typing import Any

from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.opponents import SHIPPED_COPY, shipped_copy
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.player_names import split_settings
from plytune.tuner.store.migration.programs import full_path, with_present_program
from plytune.tuner.store.schema import Json

Metadata = dict[str, Any]
DROPPED = ("fixes", "plan", "document")


def upgraded_metadata(old: Metadata) -> Metadata:
    new = {key: value for key, value in old.items() if key not in DROPPED}
    new["config"] = config = from_older_release(old["config"], stored=True)
    new["job"] = _upgraded_job(old["job"])
    submissions = old.get("plan", {}).get("submissions", {})
    if "players" in old:
        new["players"] = [[with_present_program(one, submissions) for one in contest] for contest in old["players"]]

    inputs = old.get("inputs", {}) | {full_path(name): digest for name, digest in submissions.items()}
    new["files"] = files = {name: text for name, text in _shipped_opponent(config).items() if name not in inputs}
    new["inputs"] = inputs | {name: sha256(text.encode()).hexdigest() for name, text in files.items()}

    signature = old.get("signature")
    new["signature"] = signature if isinstance(signature, dict) else {"search": signature}
    new["migrated"] = True
    new["obstacle"] = _obstacle(old, config)
    return new


def _upgraded_job(job: Json) -> Json:
    """An older match did not keep its conditions, and an older fit's labels held no share of a score."""
    if job["kind"] == "match":
        return {"conditions": ""} | job
    if job["kind"] == "fit":
        return job | {"figures": {"blend": 0} | job["figures"]}
    return job


def _obstacle(old: Metadata, config: Json) -> str | None:
    """Why the job cannot go on. It is then refused before it is migrated, so its own release can still finish it."""
    if config["game"]["name"] in ("chess", "uci"):
        return "chess games are now opened, timed and adjudicated in another way than its stored ones"
    if old["job"]["kind"] != "run":
        return old.get("obstacle")
    fixes = old.get("fixes", [])  # the corrections that its release already had
    if config["optimizer"]["name"] == "cmaes" and "cmaes-portable-samples" not in fixes:
        return "its CMA-ES drew samples that depended on the CPU, and this one draws others"
    space = parse_settings(config).space
    if "weight_decimals" not in fixes and any(space.grid[~space.integer] > 1000):
        return "its weights were rounded to three decimals, and they now keep more"
    return None


def _shipped_opponent(config: Json) -> dict[str, str]:
    """The name and the text of the copy that a folder now keeps of the opponent `tuned`."""
    if split_settings(config["verdict"].get("opponent", ""))[0] != "tuned":
        return {}
    settings = parse_settings(config)
    start = WeightsFile(settings.game, settings.start_weights)
    return {SHIPPED_COPY.format("tuned"): shipped_copy("tuned", start)}
