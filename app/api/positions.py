"""The command that makes training data from the games of a folder."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from plytune.api.arguments import Source
from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.progress import never_silent, showing_progress
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.learning.training_data import Labeller, fair_games, labelled_lines
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import holds_run
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import AnyPath, path_text, writing_new
from plytune.tuner.support.progress import Status
from plytune.tuner.workers.pool import chosen_workers


@dataclass(frozen=True)
class Positions:
    """A file of training data, and what was left out of it."""

    file: Path
    """The file, which has a line for each position."""
    positions: int = 0
    """The positions that were written."""
    games: int = 0
    """The games that were read for them."""
    searched_games: int = 0
    """How many of those were searched again for their scores."""
    player: str | None = None
    """The player who searched them."""
    not_quiet: int = 0
    """The positions that were left out because they were not quiet."""
    no_score: int = 0
    """Those that were left out because they had no score, or a certain result in its place."""
    forfeited_games: int = 0
    """The games that were left out because they were forfeited."""
    repeated_games: int = 0
    """Those that were left out because they repeat another, move for move."""

    def table(self) -> Json:
        """The result as the command prints it with --json."""
        return asdict(self) | {"file": str(self.file)}

    def text(self) -> str:
        """The result as the command prints it."""
        lines = [f"{counted(self.positions, 'position')} from {counted(self.games, 'game')}: {self.file}"]
        if self.searched_games:
            lines.append(f"The scores of {counted(self.searched_games, 'game')} are from a search by {self.player}.")
        left_out = [
            f"{counted(count, noun)} {reason}"
            for count, noun, reason in (
                (self.not_quiet, "position", "not quiet"),
                (self.no_score, "position", "with no score or a certain result"),
                (self.forfeited_games, "game", "forfeited"),
                (self.repeated_games, "game", "the same as another"),
            )
            if count
        ]
        if left_out:
            lines.append(f"Left out: {'; '.join(left_out)}.")
        return "\n  ".join(lines)

    def __fspath__(self) -> str:
        return str(self.file)


def positions(
    run: AnyPath,
    *,
    out: AnyPath,
    player: AnyPath | None = None,
    config: Source | None = None,
    force: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> Positions:
    """Write the quiet positions of a folder's games as lines `FEN | score | result`, for the side that starts.

    The scores are the stored ones, unless a `player` is named to search every position again.
    """
    folder, file = Folder.existing(path_text("run", run)), Path(path_text("out", out))
    chosen, counts = chosen_workers(workers, cluster), Counter[str]()
    with never_silent(progress), folder.reading() as store, writing_new(file, force) as lines_file:
        played, loaded = store.settings().game, _config_for(folder, store, config, player is not None)
        if player is None:
            scorer = _usual_scorer(folder, store, loaded) if loaded else None
        else:
            scorer = load_player(path_text("player", player), loaded, runs_programs=True)
            scorer.check()
        without_noise = scorer and scorer.with_weights(scorer.weights._replace(noise=0))
        labeller = Labeller(loaded.game if loaded else played, played.rules, without_noise, rescores=player is not None)
        with GamePool(chosen) as pool, showing_progress(progress) as show:
            for lines in labelled_lines(labeller, fair_games(folder, counts), pool):
                lines_file.write(lines.text)
                counts += lines.counts
                show(Status("writing", counts["positions"], 0, counts["positions"], "positions"))
        if not counts["positions"]:
            games = counted(store.game_count(), "game")
            advice = " Name a --player to give the scores." if counts["no_score"] else ""
            raise InputError(f"{folder.path} has no quiet position with a score, in {games}.{advice}")
    return Positions(file, player=scorer.name if scorer and counts["searched_games"] else None, **counts)


def _config_for(folder: Folder, store: Store, source: Source | None, has_player: bool) -> Config | None:
    """The config by which the games are replayed and searched, or None if their rules are enough.

    A folder's own copy of a user's code is never run.
    """
    settings = store.settings()
    settings.seating.require_two("training data has wins and losses, and so", "`replay --json` gives the games.")
    played = settings.game
    if source is not None:
        config = load_config(source)
        _check_same_rules(config.game, played, folder)
        return config
    if played.is_built_in:
        return folder.playable_config(store)
    if played.rules.runs_users_code:
        raise InputError(f"the positions of {folder.path} come from your own code, so name its config: --config CONFIG")
    if has_player:
        raise InputError(f"--player needs a game to play: name it, or its config, as in --config {played.label}")
    return None


def _check_same_rules(game: Game, played: Game, folder: Folder) -> None:
    game.rules.start()  # raises for a game that cannot be followed move by move
    if not game.shares_rules_with(played) or game.rules.runs_users_code != played.rules.runs_users_code:
        raise InputError(f"{folder.path} played {played.description()}, but the config's game is {game.description()}")


def _usual_scorer(folder: Folder, store: Store, config: Config) -> NamedPlayer | None:
    """Who searches a game that has no scores: a run's result, or else the first player that our search plays."""
    if not config.game.evaluation.values_positions:
        return None
    if not store.settings().weights.keys() <= config.weights.keys():  # then its players have another evaluation
        return config.start_player
    if holds_run(folder.path):
        return load_player(str(folder.path), config)
    tables = (table for contest in store.metadata("players", []) for table in contest)
    for table in tables:
        if (table["weights"] or table["tables"]) and table["depth"] != 0:
            return NamedPlayer.from_table(table, config.game, config.search, config.inputs)
    return config.start_player
