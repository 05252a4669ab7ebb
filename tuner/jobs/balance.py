"""Measuring a game's balance: players of several strengths each play against themselves, from the true start.

No move is forced at random, since that would hand a won game to chance. Games vary by the players' own seeds.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from plytune.engines.evaluation.terms import NOISE
from plytune.engines.game.game import Game
from plytune.engines.game.monte_carlo import MCTS
from plytune.engines.game.our_search import OurSearch
from plytune.engines.support.errors import InputError, check_range
from plytune.engines.user.random_play import random_games
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.job import Job
from plytune.tuner.jobs.match import check_players
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.tournament import MAX_CONTEST_GAMES
from plytune.tuner.play.explanation import noiseless_evaluation
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import parse_own_settings, split_settings
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import MAX_ENTRANTS, ContestRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import printable
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import Progress
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule

# A weaker player has its limit divided by each of these. A few plies of depth are worth far more nodes.
DIVISORS = {"time_ms": (16, 4), "nodes": (16, 4), "depth": (4, 2)}
NOISE_SHARE = 0.1  # of a typical value
SAMPLE = 300  # positions, at most, from which that value is taken


def new_balance(config: Config, names: Sequence[str], games: int, out: Path | None) -> Folder:
    """Check the players, and make the folder. A single player is joined by weaker ones, which come before it."""
    chooser, pair_games = config.game.chooser, config.seating.pair_games
    if config.seating.players == 1:
        raise InputError("balance compares a game's seats, and this game has one. `plytune match` gives mean scores.")
    usual = "start" if chooser.plays and not chooser.limits else MCTS  # a user's own match takes only weights
    players = [load_player(name, config) for name in names or [usual]]
    check_players(config, players)
    players = [_with_variety(player, config) for player in players]
    if len(players) == 1:
        players = _by_strength(players[0], config)
    check_range("the number of players", len(players), 1, MAX_ENTRANTS)
    check_range("the number of games", games, 2, MAX_CONTEST_GAMES // len(players) // 2 * 2)
    if len({player.name for player in players}) < len(players):
        raise InputError("a player is named twice. Each plays against itself, so name it once.")

    games += -games % pair_games  # a contest's games are listed in pairs
    roles = config.game.rules.sides if config.seating.players == 2 else ("one seat", "the others")
    seated = [[replace(one, name=f"{one.name} ({side})") for side in roles] for one in players]
    contests = [
        ContestRecord(config.game, {one.name: one.search.depth for one in seats}, 1, title=printable(player.name))
        for player, seats in zip(players, seated, strict=True)
    ]
    job = {"kind": "balance", "games": games * len(players), "contests": [contest.table() for contest in contests]}
    return Folder.begun(out, config, job, seated)


def _with_variety(player: NamedPlayer, config: Config) -> NamedPlayer:
    """The player with enough noise to vary its openings, unless its name sets the noise.

    Noise only decides among moves of nearly equal value, and never outweighs a win that the search has found.
    """
    searches = isinstance(player.chooser, OurSearch) and player.depth != 0
    if not searches or NOISE.name in parse_own_settings(split_settings(player.name)[1]):
        return player
    evaluation = config.game.evaluation
    wanted = min(NOISE_SHARE * _typical_value(config.game, player), evaluation.precision.limit)
    noise = evaluation.precision.rounded(float(f"{wanted:.2g}"))
    if noise <= abs(player.file.weights.get(NOISE.name, 0)):
        return player
    file = replace(player.file, weights=player.file.weights | {NOISE.name: noise})
    name = _named_with(player.name, {NOISE.name: noise})
    return replace(player, name=name, file=file, weights=evaluation.scaled(file.with_tables))


def _typical_value(game: Game, player: NamedPlayer) -> float:
    """The median size of the player's evaluation in random games, where it is not 0."""
    with game.running_uncompiled():
        positions = [position for played in random_games(game.rules) for position in played.positions[:-1]]
        values = map(noiseless_evaluation(game, player.file.with_tables), positions[:: len(positions) // SAMPLE + 1])
        return median([abs(value) for value in values if value] or [0])


def _by_strength(player: NamedPlayer, config: Config) -> list[NamedPlayer]:
    """The player `random`, the player at lower limits, and last the player itself."""
    limits = {key: getattr(player.search, key) for key in DIVISORS if key in player.chooser.limits}
    if not any(limits.values()) or player.depth == 0:
        return [player]
    if player.search.clock:
        return [load_player("random", config), player]
    key, limit = next((key, limit) for key, limit in limits.items() if limit)
    lower = {limit / by if key == "time_ms" else -(-limit // by) for by in DIVISORS[key]}
    return [load_player("random", config), *(_limited(player, key, one) for one in sorted({*lower, limit}))]


def _limited(player: NamedPlayer, key: str, limit: Any) -> NamedPlayer:
    own: dict[str, Any] = {"depth": limit} if key == "depth" else {"settings": {**player.settings, key: limit}}
    return replace(player, name=_named_with(player.name, {key: limit}), **own).under(player.search)


def _named_with(name: str, changes: dict[str, Any]) -> str:
    """The name that a user would give to the player with these settings changed."""
    bare, own = split_settings(name)
    written = {key: str(value).lower() for key, value in (parse_own_settings(own) | changes).items()}
    return f"{bare}@{','.join(f'{key}={value}'.removesuffix('.0') for key, value in written.items())}"


class Balance(Job):
    def __init__(self, folder: Folder, store: Store, config: Config, pool: GamePool, progress: Progress) -> None:
        super().__init__(folder, store, config, pool, progress)
        self._seated = self.stored_entrants()

    def play(self) -> Json:
        self.pool.start(self.config.game)
        arena = self.config.measuring_arena.without_openings()
        for number, (players, contest) in enumerate(zip(self._seated, self.plan["contests"], strict=True)):
            games = self._schedule(number, self.total // len(self._seated))
            round_ = self.next_round(RoundKind.PAIRING, len(games))
            if round_.summary is None:
                self.store.begin_round(round_, [player.name for player in players])
            for _ in self.play_round(round_, arena, players, games, f"self-play of {contest['title']}"):
                pass
            if round_.summary is None:
                self.store.finish_round(round_, {})
        return {}

    def _schedule(self, number: int, count: int) -> Games:
        """Games from the start. A user's own match takes its dice from the opening's seed.

        A stored game has the result of one seat, which tells the other's only if there are two. More need a block.
        """
        seed, seating = self.config.plan.seed, self.config.seating
        in_blocks = seating.players > 2
        count //= seating.players if in_blocks else 1
        openings = opening_seeds(seed, Stream.BALANCE, number, count)
        games = schedule(seed, Stream.BALANCE, number, np.tile([0, 1], (count, 1)), openings, in_blocks, seating)
        if not in_blocks:
            games["swapped"] = 0
        return games
