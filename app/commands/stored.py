"""What the commands share that keep their games in a contest's folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from plytune.tuner.config.model import Config
from plytune.tuner.play.player import Player
from plytune.tuner.store.contest import ContestFolder, ContestStore
from plytune.tuner.support.stopping import resumable


@contextmanager
def finishing(folder: ContestFolder, cluster: str | None = None) -> Iterator[ContestStore]:
    """The contest's store, open for writing. An interrupt or a failure then says how to go on."""
    with resumable(folder.path, None, cluster), folder.writing() as store:
        yield store


def stored_players(folder: ContestFolder, store: ContestStore) -> tuple[Config, list[list[Player]]]:
    """The contest's config, ready to be played, and the players of each of its round robins."""
    config, stored = folder.playable_config(store), store.metadata("players")
    return config, [[Player.from_table(table, config.game, config.inputs) for table in tables] for tables in stored]
