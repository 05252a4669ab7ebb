"""Which settings each command uses. One that is given to a command and would change nothing is refused.

A config file serves many commands, so this holds for `--set`, `--vary` and the API's `settings` alone.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plytune.engines.game.hidden_rules import MatchRunner
from plytune.engines.game.monte_carlo import MCTS, MonteCarlo
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import ConfigSource, change_table, load_config, with_options
from plytune.tuner.config.model import Config
from plytune.tuner.play.player_names import split_name, split_settings
from plytune.tuner.support.sections import flattened

# A name stands for the key itself and for every key under it.
START = ("weights", "tables", "evaluation", "parameters")
SEARCHING = ("game", *START, "seed", "search")
MEASURING = (*SEARCHING, "match", "referee", "verdict.opening_plies")
VERDICT = ("verdict.opponent", "verdict.depth")
TUNING = ("games", "optimizer", "opponents")
USED = {  # `tune` and `check` use every key
    "compare": (*MEASURING, *TUNING, *VERDICT),
    "fit": (*MEASURING, *VERDICT, "verdict.pairs"),
    "match": MEASURING,
    "tournament": MEASURING,
    "study": MEASURING,
    "balance": (*SEARCHING, "match.max_plies", "referee"),
    "analyse": SEARCHING,
    "play": SEARCHING,
    "book": ("game", "seed", "match.book_plies"),
    "endgames": ("game", "search.endgames"),
    "perft": ("game",),
}
TUNERS = ("tune", "check", "compare")
CONTESTS = ("match", "tournament", "study")
FITNESS = ("referee.points", "referee.win_points")
LIMITS = ("search.depth", "search.nodes", "search.time_ms", "search.clock")
OVERRIDDEN = {  # by a command's own option
    ("study", "--depths"): LIMITS,
    ("analyse", "--solve"): (*LIMITS, *START),
    ("analyse", "--time"): LIMITS,
    ("play", "--time"): LIMITS,
}
RANDOM_OPENINGS = ("match.opening_plies", "match.opening_margin", "verdict.opening_plies")
CONDITIONS = ("match", "referee", "verdict.opening_plies", "verdict.depth")
INSTEAD = {  # what does the job of a setting, and in which commands
    "games": ("use --pairs", CONTESTS),
    "match.opening_plies": ("its games begin at the start position", ("balance",)),
    "verdict.pairs": ("use --pairs", (*CONTESTS, "compare")),
    "verdict.depth": ("use --depth", ("match", "tournament", "analyse", "play")),
    "verdict.opponent": ("name the opponent as a player", CONTESTS),
}


def config_for(
    command: str,
    source: ConfigSource,
    changes: Mapping[str, Any],
    options: Mapping[str, object] | None = None,
    players: Sequence[str] = (),
    default_game: str | None = None,
) -> Config:
    """Load a command's config. `options` are those that set a key, such as --seed, and `players` are as typed."""
    all_changes = with_options(changes, options or {})
    to_tune, to_measure = command == "check", command in (*CONTESTS, "fit")
    config = load_config(source, all_changes, to_tune=to_tune, to_measure=to_measure, default_game=default_game)
    refuse_unused(command, all_changes, config, players)
    return config


def refuse_unused(command: str, changes: Mapping[str, Any], config: Config, players: Sequence[str] = ()) -> None:
    for key, _ in flattened(change_table(changes)):
        reason = _why_unused(command, key, config, players)
        if reason:
            raise InputError(f"{key} would change nothing in `plytune {command}`: {reason}")


def refuse_overridden(command: str, option: str, changes: Mapping[str, Any]) -> None:
    for key, _ in flattened(change_table(changes)):
        if _is_among(key, OVERRIDDEN[command, option]):
            raise InputError(f"{key} would change nothing in `plytune {command}`: {option} sets the search")


def refuse_unvaried(keys: Iterable[str]) -> None:
    """Refuse a sweep of how trials are measured, which is the same for all of them."""
    for key in keys:
        if _is_among(key.strip().lower(), ("verdict", "earlier_games")):
            raise InputError(f"{key} cannot be varied, since all trials are measured alike. Give one value with --set.")


def _why_unused(command: str, key: str, config: Config, players: Sequence[str]) -> str:
    if command in USED and not _is_among(key, USED[command]):
        advice, commands = INSTEAD.get(key, ("", ()))
        return advice if command in commands else f"it takes only {', '.join(USED[command])}"
    if command not in TUNERS and (key in FITNESS or (_is_among(key, START) and key.endswith(".step"))):
        return "only an optimizer uses it"
    if command == "fit" and not config.game.chooser.plays and not _is_among(key, ("game", *START, "seed")):
        return "this config cannot play, so the fit has no verdict"
    if key.startswith("search.") and config.game.chooser.foreign_settings([key.split(".")[1]]):
        return "it steers plytune's own search, which does not play this game"
    only_mcts = players and all(_is_called(MCTS, player) for player in players)
    if only_mcts and key.startswith("search.") and key.removeprefix("search.") not in MonteCarlo.limits:
        return f"only {MCTS} plays, whose limit is search.nodes or search.time_ms"
    if not config.seating.has_referee and _is_among(key, ("referee",)):
        return "only a game for two has a referee"
    if isinstance(config.game.rules, MatchRunner) and key not in FITNESS and _is_among(key, CONDITIONS):
        return "your own match plays each game from its start to its result"
    if config.match.book and key in RANDOM_OPENINGS:
        return "the openings come from match.book"
    if key == "match.book_plies" and not config.match.book and command != "book":
        return "there is no match.book"
    # In a user's game, the start weights also define its terms and its referee.
    start_plays = any(_is_called("start", player) for player in players)
    if players and _is_among(key, START) and config.game.rules.built_in() and not start_plays:
        return "it sets the player `start`, which does not play. Change another's weight as in tuned@NAME=VALUE"
    return ""


def _is_among(key: str, names: Iterable[str]) -> bool:
    return any(key == name or key.startswith(f"{name}.") for name in names)


def _is_called(name: str, player: str) -> bool:
    return split_settings(split_name(player)[1])[0].lower() == name
