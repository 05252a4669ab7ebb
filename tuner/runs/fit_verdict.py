"""The openings of a fit's verdict, none of which is a position of the fit's data."""

import numpy as np

from plytune.tuner.config.model import Config
from plytune.tuner.support.games import Integers
from plytune.tuner.support.schedule import Stream, opening_seeds

DRAWS = 8  # seeds tried for each opening wanted, in each half of the openings


def unseen_openings(config: Config, seen: Integers) -> list[int]:
    """A seed for each of the verdict's pairs, with no opening among the `seen` keys. There may be fewer, or none.

    They come from the half that is kept for measuring, and from the other only if the data has used that up.
    """
    arena, pairs = config.measuring_arena, config.verdict.pairs
    measuring = opening_seeds(config.plan.seed, Stream.VERDICT, 0, DRAWS * pairs)
    fresh: dict[int, int] = {}
    repeats: list[int] = []
    for half in (measuring, measuring & ~1):
        has_seen = False
        for seeds in np.split(half, DRAWS):
            games = arena.opened(seeds)
            is_seen = np.isin(games["opening_key"], seen) | np.isin(games["start_key"], seen)
            has_seen |= bool(is_seen.any())
            for seed, key in zip(seeds[~is_seen].tolist(), games["opening_key"][~is_seen].tolist(), strict=True):
                if fresh.setdefault(key, seed) != seed:
                    repeats.append(seed)
            if len(fresh) >= pairs:
                return list(fresh.values())[:pairs]
        if not has_seen:
            break
    return [*fresh.values(), *repeats][:pairs]  # as in any match, a game with few openings gets some twice
