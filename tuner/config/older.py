"""The config of an earlier release, as today's."""

from collections.abc import Mapping
from typing import Any

from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.model import Toml
from plytune.tuner.formats.own_tables import with_basic_shapes
from plytune.tuner.support.sections import as_table


def is_from_folder(table: Mapping[str, Any]) -> bool:
    """Whether this is the config file of a folder. plytune always writes this key, and a user has no need of it."""
    return "earlier_games" in table


def from_older_release(table: Mapping[str, Any], stored: bool) -> Toml:
    """The table without the keys that have gone.

    One that a release `stored` in a folder also gets the defaults that it left out and that have changed since.
    """
    result = dict(table)
    verdict = as_table("verdict", table.get("verdict", {}))
    if "opponent_weights" in verdict:
        recorded = as_table("verdict.opponent_weights", verdict.pop("opponent_weights"))
        name = as_table("game", table.get("game", {})).get("name")
        # Any other opponent has its weights in the folder's inputs, of which this key was only a record.
        if str(verdict.get("opponent")).strip().lower() == "tuned" and name in GAMES:
            shipped = make_game(name).evaluation.tuned_weights()
            then = {weight: recorded.get(weight, 0) for weight in shipped} if recorded else shipped
            changes = [f"{weight}={value}" for weight, value in then.items() if value != shipped[weight]]
            verdict["opponent"] = f"tuned@{','.join(changes)}" if changes else "tuned"
        result["verdict"] = verdict
    if stored:
        result["search"] = {"selective": False} | as_table("search", table.get("search", {}))
        result["verdict"] = {"checkpoints_against": "start", "checkpoint_spacing": "even", "mcts_pairs": 0} | verdict
        if "optimizer" in table:
            result["optimizer"] = older_optimizer(table["optimizer"])
        if "tables" in table:
            result["tables"] = with_basic_shapes(as_table("tables", table["tables"]))
    return result


def older_optimizer(stored: Any) -> Any:
    """A stored [optimizer], with the defaults that it left out and that have changed since."""
    is_learner = isinstance(stored, Mapping) and stored.get("name") == "learn"
    return {"random_moves": 0.03} | dict(stored) if is_learner else stored
