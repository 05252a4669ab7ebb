"""Which weights change moves: tuning games are played again with one weight altered, to see if they differ."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from plytune.engines.game.player import Player
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.play.arena import Arena
from plytune.tuner.support.games import Games

SAMPLE_GAMES = 200
NUDGE_STEPS = 3
# The work is limited in nodes and games, never by the clock, so that a rerun finds the same.
ALLOWED_NODES = 10_000_000
SLOW_GAMES = 60  # the limit in place of ALLOWED_NODES, for a game that is not compiled
ALLOWED_SHARE = 0.02  # of the tuning games, if that is more
ENOUGH_GAMES = 20  # to say that something did not happen


@dataclass
class Effect:
    """What altering one weight did to the games that were played again."""

    games: int = 0
    changed: int = 0  # by any alteration, up to the far end of the weight's range
    nudged: int = 0  # by a few steps

    @property
    def steps_matter(self) -> bool:
        return self.nudged >= max(3, self.changed / 4)

    @property
    def steps_too_small(self) -> bool:
        return self.changed >= ENOUGH_GAMES and not self.steps_matter

    @property
    def idle(self) -> bool:
        return self.games >= ENOUGH_GAMES and not self.changed

    @property
    def unknown(self) -> bool:
        """Whether the probe stopped before the weight had either changed a move or had a fair chance to."""
        return not self.changed and not self.idle

    @property
    def settled(self) -> bool:
        return self.steps_matter or self.steps_too_small


class SampleGame(NamedTuple):
    """A played game with its players' genes."""

    players: Genes  # two rows
    game: Games  # one row


def sample_games(generations: Iterable[tuple[Genes, Games]]) -> list[SampleGame]:
    """Sample different games from these generations. Their seeds are random, so sorting by seed shuffles them."""
    different = {}
    for candidates, games in generations:
        for place in np.argsort(games["seed"])[:SAMPLE_GAMES].tolist():
            game = games[place]
            players = candidates[[game["player"], game["opponent"]]]
            different[int(game["fingerprint"])] = SampleGame(players, games[[place]])
    return sorted(different.values(), key=lambda played: int(played.game["seed"][0]))[:SAMPLE_GAMES]


def probe(arena: Arena, own: Player, space: Space, sample: list[SampleGame], games_spent: int) -> dict[str, Effect]:
    """Measure each weight's effect. One that matters shows it within a few games, so most work goes to the others."""
    nodes_per_game = 1 + np.mean([played.game["nodes"] for played in sample])
    allowed = max(ALLOWED_NODES / nodes_per_game if arena.is_compiled else SLOW_GAMES, ALLOWED_SHARE * games_spent)
    if not any(played.game["plies"][0] for played in sample):
        allowed = 0  # a user's own match that tells us no moves
    effects = [Effect() for _ in space.names]
    for played, (gene, effect) in product(sample, enumerate(effects)):
        if effect.settled or allowed <= 0:
            continue
        values, nudge = played.players[:, gene], NUDGE_STEPS * space.step[gene]
        far = far_end(space, played, gene)
        nudged = differs(arena, own, space, played, gene, values + np.clip(far - values, -nudge, nudge))
        effect.games += 1
        effect.nudged += nudged
        effect.changed += nudged or differs(arena, own, space, played, gene, far)
        allowed -= 1 if nudged else 2
    return dict(zip(space.names, effects, strict=True))


def far_end(space: Space, played: SampleGame, gene: int) -> Genes:
    """For each of the two players, the bound that is further from its value."""
    values = played.players[:, gene]
    low, high = space.low[gene], space.high[gene]
    return np.asarray(np.where(values - low > high - values, low, high))


def differs(arena: Arena, own: Player, space: Space, played: SampleGame, gene: int, values: Genes) -> bool:
    """Whether a game goes otherwise with these values of one gene. `own` is any of the run's players."""
    players, again = played.players.copy(), played.game.copy()
    players[:, gene] = values
    players[:, gene] = space.legal(players)[:, gene]  # a whole weight's step may have decimals
    again["player"], again["opponent"] = 0, 1
    arena.play([own.with_weights(weights) for weights in space.scaled(players)], again)
    return bool(again["fingerprint"][0] != played.game["fingerprint"][0])
