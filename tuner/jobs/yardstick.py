"""The match of a run's result against `mcts`, which tells whether it is any good and not only better than before."""

from dataclasses import dataclass
from typing import NamedTuple

from plytune.engines.game.monte_carlo import USUAL_NODES
from plytune.engines.search.searcher import AUTO
from plytune.tuner.config.plan import VerdictSettings
from plytune.tuner.stats.elo import FEW_PAIRS
from plytune.tuner.support.games import Games

SHARE_OF_WORK = 0.1
FEWEST_NODES = 1000  # a move. With fewer, `mcts` plays little better than at random
FEWEST_PAIRS, MOST_PAIRS = 10, 200
VERDICT_PAIRS_PER_PAIR = 20  # so that a run with a token verdict is not held up


@dataclass
class Work:
    """What a run's games have cost. It is counted and not timed, so that every machine plays the same match."""

    games: int = 0
    plies: int = 0  # after the openings
    nodes: int = 0

    def add(self, games: Games) -> None:
        self.games += len(games)
        self.plies += int(games["plies"].sum() - games["opening_plies"].sum())
        self.nodes += int(games["nodes"].sum())

    def scaled_to(self, games: int) -> "Work":
        """The work of that many games like these."""
        return Work(games, self.plies * games // self.games, self.nodes * games // self.games)


class MatchSize(NamedTuple):
    pairs: int
    nodes: int  # a move, for each of the two players


def yardstick_size(verdict: VerdictSettings, work: Work, pair_games: int = 2) -> MatchSize:
    """The size that the settings give. What they leave open is chosen to take a small share of the run's work."""
    whole_run = work.nodes * (work.games + pair_games * verdict.pairs) / work.games
    plies_per_pair = pair_games * max(1, work.plies / work.games)
    pairs_times_nodes = SHARE_OF_WORK * whole_run / plies_per_pair
    nodes = verdict.mcts_nodes
    if not nodes:
        nodes = USUAL_NODES
        while nodes > FEWEST_NODES and pairs_times_nodes < FEW_PAIRS * nodes:
            nodes //= 2
    if verdict.mcts_pairs != AUTO:
        return MatchSize(verdict.mcts_pairs, nodes)
    affordable = min(int(pairs_times_nodes / nodes), MOST_PAIRS, verdict.pairs)
    fewest = min(FEWEST_PAIRS, verdict.pairs // VERDICT_PAIRS_PER_PAIR)
    return MatchSize(max(affordable, fewest), nodes)
