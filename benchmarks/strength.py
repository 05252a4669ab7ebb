"""`tuned` against `start`, both at twice the depth that the weights were tuned at.

This is `plytune match GAME tuned start --depth N`, on all cores, with N from the shipped weights' own record. The
openings are ones that tuning never meets. The games are fixed by their seeds, so a repeat would give the same score;
the spread is the 95% interval of the Elo difference, and its lower bound is what must pass the target.
"""

from collections.abc import Iterator

from benchmarks.measuring import Row
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.match import play_match
from plytune.tuner.jobs.players import load_player
from plytune.tuner.workers.pool import worker_count

TARGETS = {"checkers": 50, "kalah": 20, "tridchess": 50}
PAIRS = {"checkers": 100, "kalah": 1000, "tridchess": 50}


def compare(quick: bool) -> Iterator[Row]:
    for name, target in TARGETS.items():
        depth = 2 * load_player("tuned", load_config(name)).file.source["depth"]
        config = load_config(name, {"search.depth": depth})
        pairs, workers = (2, 1) if quick else (PAIRS[name], worker_count(None))
        players = load_player("tuned", config), load_player("start", config)
        score = play_match(config, players, pairs, workers)
        heading = f"{name}: `tuned` at depth {depth}", "`start` at that depth", f"lower bound above +{target} Elo"
        yield Row(*heading, str(score.estimate), score.estimate.elo_low > target, score.evidence)
