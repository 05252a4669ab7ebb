"""What the commands share that keep their games in a contest's folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from plytune.engines.programs.faults import Limits
from plytune.tuner.config.model import Config
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.store.contest import ContestFolder, ContestStore
from plytune.tuner.support.stopping import resumable


@contextmanager
def finishing(folder: ContestFolder, cluster: str | None = None) -> Iterator[ContestStore]:
    """The contest's store, open for writing. An interrupt or a failure then says how to go on."""
    with resumable(folder.path, None, cluster), folder.writing() as store:
        yield store


def stored_players(folder: ContestFolder, store: ContestStore) -> tuple[Config, list[list[NamedPlayer]]]:
    """The contest's config, ready to be played, and the players of each of its round robins."""
    config, stored = folder.playable_config(store), store.metadata("players")
    contests = store.plan.get("round_robins")
    limits = Limits(**contests[0]["record"]["limits"]) if contests else None
    return config, [
        [NamedPlayer.from_table(table, config.game, config.search, config.inputs, limits) for table in tables]
        for tables in stored
    ]
