"""When a run measures its result so far, and whether those matches let it stop."""

from plytune.tuner.config.model import Settings
from plytune.tuner.stats.convergence import Measurement, find_plateau

CROWDING = 3  # checkpoints lie evenly in this root of the games, since strength changes fastest at first


def has_first_checkpoint(config: Settings) -> bool:
    """Whether a checkpoint comes before all tuning. Against the start weights themselves, its Elo is known to be 0."""
    return config.verdict.checkpoints > 0 and config.verdict.checkpoint_opponent != "start"


def checkpoint_generations(config: Settings, done: int, planned: int) -> set[int]:
    """Which of the `planned` generations get a checkpoint, after those that are `done`. The run's first is number 1.

    The last generation gets one only if the verdict is played under other conditions than the checkpoints.
    """
    count, last = config.verdict.checkpoints, done + planned
    if config.verdict.checkpoint_spacing == "even":
        chosen = {done + number * planned // (count + 1) for number in range(1, count + 1)}
    else:
        chosen = _crowded(count, done, last)
    if count and not config.verdict_is_like_checkpoints:
        chosen.add(last)
    return chosen - {done}


def _crowded(count: int, done: int, last: int) -> set[int]:
    """Up to `count` generations between these two. An extension begins later, so its own lie more evenly."""
    low, high = done ** (1 / CROWDING), last ** (1 / CROWDING)
    generations = [done]
    for number in range(1, count + 1):
        ideal = (low + (high - low) * number / (count + 1)) ** CROWDING
        # Rounded twice, so that the last bit of a root cannot decide a tie, and differ between machines.
        generations.append(max(round(round(ideal, 4)), generations[-1] + 1))
    return {generation for generation in generations if generation < last}


class StopRule:
    """Decides `verdict.stop_when_converged`. It sees only stored scores, so a resumed run stops at the same place."""

    def __init__(self, config: Settings) -> None:
        self._config = config
        self._start_lead = 0.0
        self._measured: list[Measurement] = []

    def add(self, checkpoint: Measurement) -> None:
        if checkpoint.games:
            self._measured.append(checkpoint)
        else:
            self._start_lead = checkpoint.lead.mean

    def begin_extension(self) -> None:
        """Forget the earlier checkpoints, or a run that has stopped once could never go on."""
        self._measured.clear()

    @property
    def is_met(self) -> bool:
        if not self._config.verdict.stop_when_converged:
            return False
        return find_plateau(self._measured, self._start_lead, self._config.scale) is not None
