"""Installing a run's weights as a built-in game's player `tuned`, or as `learned` if they have tables."""

from dataclasses import replace

from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import config_text, load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.match import play_match
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.files import write_whole
from plytune.tuner.support.progress import Progress

MAX_SHIPPED_BYTES = 1 << 20


def shipped_name(weights: WeightsFile) -> str:
    """The player that these weights would become."""
    return "learned" if weights.tables else "tuned"


def ship(folder: RunFolder, force: bool, workers: int, progress: Progress) -> BaseScore:
    """Install the weights, and return their score against the present ones under the game's default settings."""
    folder.final_score()  # refuses an unfinished run
    state = folder.state()
    folder.warn_about_weights(state)
    game = state.settings.game
    if not (game.is_built_in and game.evaluation.folder):
        raise InputError(f"{folder.path} tuned a game or terms of your own, and weights are shipped only for our games")
    if game != make_game(game.name):
        raise InputError(
            f"{folder.path} was tuned with {game.options()}, but shipped weights are for the default options"
        )

    weights, config = state.weights, load_config(game.name)
    name = shipped_name(weights)
    target = game.evaluation.folder / f"{name}.json"
    fallback = "tuned" if game.evaluation.shipped_file("tuned") else "start"
    present = load_player(name if target.exists() else fallback, config)
    tunes_search = bool(state.settings.tuned_search_weights)
    if tunes_search:
        config = replace(config, search=state.settings.search, verdict=state.settings.verdict)
    if target.exists():
        weights = _joined(weights, present.file, tunes_search)
    text = weights.json()
    if len(text) > MAX_SHIPPED_BYTES:
        raise InputError(
            f"the weights in {folder.path} take {len(text):,} bytes, but the limit is {MAX_SHIPPED_BYTES:,}"
        )
    score = play_match(
        config,
        (NamedPlayer.of("new", weights, config.search), present.under(config.search)),
        config.verdict.pairs,
        workers,
        progress,
    )
    if score.verdict != "better" and not force:
        raise InputError(
            f"the weights in {folder.path} did not beat the present ones, `{present.name}`: {score.headline}. "
            "Nothing was changed. To ship them anyway, as is right after a change to the search, add FORCE=1."
        )
    if not tunes_search:
        write_whole(target.with_suffix(".toml"), f"# Made {target.name}.\n{config_text(state.settings)}")
    write_whole(target, text)
    return score


def _joined(new: WeightsFile, present: WeightsFile, tunes_search: bool) -> WeightsFile:
    """A player's evaluation and its search weights come from two runs, and each run replaces only its own part."""
    if tunes_search:
        run = ", ".join(f"{key} {new.source[key]}" for key in ("optimizer", "seed", "games_spent"))
        return replace(new, source=present.source | {"search_weights": run})
    kept = {name: value for name, value in present.weights.items() if name in new.game.evaluation.search_starts()}
    origin = {key: value for key, value in present.source.items() if key == "search_weights"}
    return replace(new, weights=new.weights | kept, source=new.source | origin)
