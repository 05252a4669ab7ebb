"""The score of two players, in a match or any other contest. It counts no more evidence than their games hold."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plytune.engines.game.player import Player
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.endings import FORFEIT, TIME_LOSS
from plytune.engines.support.errors import Failure
from plytune.tuner.optimizers.space import Space
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.hidden_repeats import find_hidden_repeats
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.record import Pair
from plytune.tuner.play.rounds import all_logs, play_round
from plytune.tuner.stats.mean_scores import stored_score
from plytune.tuner.stats.means import Sample
from plytune.tuner.stats.score import BaseScore, Score, design_effect
from plytune.tuner.support.games import CAPPED, GAME_ROW, Games, Integers, count_outcomes, starter_results
from plytune.tuner.support.seating import TWO, Seating

CHECKED_FIGURES = ("design_effect", "identified", "unseen")  # those that `verified_score` adds to a score


def pair_identities(games: Games, seating: Seating = TWO) -> Integers:
    """A row for each pair, which is the same only for pairs with the same opening, moves and results."""
    return np.hstack([seating.pairs(games)[field] for field in ("start_key", "fingerprint", "winner")])


def counted_pairs(games: Games, seating: Seating = TWO) -> NDArray[np.bool_]:
    """Which pairs count. If each opening always gave the same pair, a repeat is a mere copy and does not.

    Where chance or a forfeit has a part, all count: leaving out the commonest pairs would bias the score.
    """
    firsts = np.unique(pair_identities(games, seating), axis=0, return_index=True)[1]
    openings = games["start_key"][:: seating.pair_games]
    if len(firsts) > len(np.unique(openings)) or np.any(games["ending"] >= FORFEIT):
        return np.ones(len(openings), bool)
    return np.isin(np.arange(len(openings)), firsts)


def rows_by_pairing(pairs: Sequence[Pair]) -> dict[tuple[str, ...], Games]:
    """The rows of each pairing's games, by the names of its player and its opponent."""
    rows: dict[tuple[str, ...], list[bytes]] = defaultdict(list)
    for pair in pairs:
        rows[pair[0].names] += [game.row.tobytes() for game in pair if game.row is not None]
    return {names: np.frombuffer(b"".join(own), GAME_ROW) for names, own in rows.items()}


def counted_flags(pairs: Sequence[Pair]) -> list[bool]:
    """Which pairs of a contest count, each within its own pairing."""
    seating = pairs[0][0].seating if pairs else TWO
    flags = {names: iter(counted_pairs(games, seating).tolist()) for names, games in rows_by_pairing(pairs).items()}
    return [next(flags[pair[0].names]) for pair in pairs]


def score_pairs(games: Games, takes_openings: bool = True) -> Score:
    """Score the pairs of games between two players. Pairs that share an opening are less evidence.

    Players who cannot be given openings are measured from the start position alone, so only equal pairs are less.
    """
    is_counted = counted_pairs(games)
    pairs = games.reshape(-1, 2)[is_counted]
    counted = pairs.ravel()
    half_points = pairs["winner"].sum(axis=1) + 2
    if takes_openings:
        clusters = pairs["start_key"][:, 0]
    else:
        clusters = np.unique(pair_identities(counted), axis=0, return_inverse=True)[1].ravel()
    return Score(
        pentanomial=np.bincount(half_points, minlength=5).tolist(),
        outcomes=count_outcomes(counted),
        repeated_pairs=int(np.sum(~is_counted)),
        design_effect=design_effect(half_points, clusters),
        forfeits=_losses(games[games["ending"] >= FORFEIT]),
        time_losses=_losses(games[games["ending"] == TIME_LOSS]),
        starter_share=round(float(starter_results(counted).mean() + 1) / 2, 4),
    )


def results_by_side(games: Games, sides: Sequence[str]) -> list[dict[str, Any]]:
    """The player's results as the side that starts and as the other, in the pairs that count."""
    pairs, rows = games.reshape(-1, 2)[counted_pairs(games)], []
    for swapped, side in enumerate(sides):
        losses, draws, wins = np.bincount(pairs["winner"][pairs["swapped"] == swapped] + 1, minlength=3).tolist()
        share = round((wins + draws / 2) / len(pairs), 4)
        rows.append({"side": side, "wins": wins, "draws": draws, "losses": losses, "share": share})
    return rows


def score_games(games: Games, seating: Seating, ids: Integers | None = None) -> BaseScore:
    """Score the pairs of a match, for any number of players. `ids` are the games', if they are stored."""
    if seating.players == 2:
        return score_pairs(games)
    pairs = seating.pairs(games)[counted_pairs(games, seating)]
    counted, points = pairs.ravel(), pairs["points"]
    leads = seating.leads(counted)
    samples = {"own": Sample.of(points.mean(axis=1), bounds=(0, 1))}
    if seating.players == 1:
        samples = {"own": Sample.of(points[:, 0]), "opponent": Sample.of(points[:, 1]), "lead": Sample.of(leads)}
    summary = {
        "players": seating.players,
        "samples": samples,
        "outcomes": count_outcomes(games),
        "repeated_pairs": len(games) // seating.pair_games - len(pairs),
        "capped_games": [] if ids is None else ids[games["judge"] == CAPPED].tolist(),
        "design_effect": design_effect(leads, pairs["start_key"][:, 0]),
    }
    return stored_score(summary)


def score_of(games: Games, seating: Seating = TWO, ids: Integers | None = None) -> BaseScore:
    """The score of a match. Raises Failure if every game was forfeited before its first move."""
    if np.all(games["ending"] >= FORFEIT) and np.all(games["plies"] <= games["opening_plies"]):
        raise Failure(f"all {len(games):,} games were forfeited before the first move, so there is no Elo to give")
    return score_games(games, seating, ids)


def _losses(games: Games) -> list[int]:
    """How many of these games the player lost, and how many the opponent."""
    return [int((games["winner"] < 0).sum()), int((games["winner"] > 0).sum())]


def verified_score(
    games: Games, arena: Arena, players: Sequence[Player], space: Space, pool: GamePool, ids: Integers | None = None
) -> BaseScore:
    """The score for a verdict. It also allows for repeats that the games do not show, which may take more games."""
    score = score_of(games, arena.seating, ids)

    def play_again(sets: list[Weights], again: Games) -> None:
        others = [player.with_weights(weights) for player, weights in zip(players, sets, strict=True)]
        all_logs(play_round(pool, arena, others, again))

    genes = np.array([space.genes_of(player.weights) for player in players])
    hidden = find_hidden_repeats(games, space, genes, play_again, arena.seating)
    start_position = arena.without_openings().opened(np.ones(1, np.int64))["start_key"][0]
    is_unseen = start_position not in games["start_key"] and math.isinf(hidden.openings)
    kind = "seeds" if arena.game.rules.has_chance() else arena.game.rules.opening_kind()
    return score.checked(
        design_effect=max(score.design_effect, 1 + (score.pairs - 1) / hidden.openings),
        identified=hidden.identified,
        unseen=kind if is_unseen else "",
    )
