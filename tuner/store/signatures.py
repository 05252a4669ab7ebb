"""The signature that a folder keeps: a number for each part of the engine that its games use."""

from collections.abc import Iterable

from plytune.engines.game.game import Game
from plytune.tuner.config.model import Config
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.signature import SEARCH, part_signature, parts_used

Signature = dict[str, int]  # by the part's name


def signature_of(config: Config, players: Iterable[NamedPlayer] = ()) -> Signature:
    """The signature for a config's own weights and its opponents, and for these other players."""
    parts = [SEARCH, *parts_used(config.search, config.tables)]
    for player in (config.opponent, *config.pool, *players):
        parts += parts_used(player.search, player.file.tables)
        parts += player.chooser.signature_parts
    return present_signature(config.game, parts)


def present_signature(game: Game, parts: Iterable[str]) -> Signature:
    return {part: part_signature(game, part) for part in parts}


def first_change(then: Signature, now: Signature) -> tuple[str, int] | None:
    """For the first part that both have and that differs: its old signature as text, and its new one."""
    for part, before in then.items():
        if now.get(part, before) != before:
            return (str(before) if part == SEARCH else f"{before} in the part {part!r}"), now[part]
    return None


def change_since(stored: Signature, game: Game) -> tuple[str, int] | None:
    """The `first_change` between a folder's signature and the present engine."""
    return first_change(stored, present_signature(game, stored))
