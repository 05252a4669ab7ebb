"""Making a run's weights the ones that a game ships with, as the player `tuned`."""

from plytune.engines.errors import InputError
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import config_text, load_config
from plytune.tuner.files import write_whole
from plytune.tuner.match import play_match
from plytune.tuner.progress import Progress
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.stats.score import Score
from plytune.tuner.weights.players import Player, load_player


def ship(folder: RunFolder, force: bool, workers: int, progress: Progress) -> Score:
    """Returns the score against the present weights, under the game's own settings and not the run's."""
    folder.final_score()  # refuses an unfinished run
    standing = folder.standing()
    game = standing.config.game
    if game.plain() != game:
        raise InputError(f"{folder.path} tuned a game or terms of your own, and weights are shipped only for our games")
    if game != make_game(game.name):
        raise InputError(
            f"{folder.path} was tuned with {game.options()}, but shipped weights are for the usual options"
        )

    usual = load_config(game.name)
    target = game.shipped_weights_file()
    present = load_player("tuned" if target.exists() else "start", usual)
    score = play_match(usual, Player("new", standing.weights), present, usual.verdict.pairs, workers, progress)
    if score.verdict != "better" and not force:
        raise InputError(
            f"the weights in {folder.path} did not beat the present ones: {score.estimate}. Nothing was changed. "
            "To ship them anyway, as is right after a change to the search, add FORCE=1."
        )
    write_whole(target.with_suffix(".toml"), f"# Made {target.name}.\n{config_text(standing.config)}")
    write_whole(target, standing.weights.json())
    return score
