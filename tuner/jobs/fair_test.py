"""What keeps a sequential test from deciding on games that do not compare two players' strength."""

from collections.abc import Callable, Sequence

from plytune.engines.search.endings import FORFEIT, TIME_LOSS
from plytune.engines.support.errors import InputError
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import TOO_MANY_FORFEITS
from plytune.tuner.support.games import Games
from plytune.tuner.support.stopping import PermanentFailure

GAMES_PER_FORFEIT = 500  # one forfeit in so many games is worth less than 1 Elo
GAMES_PER_TIME_LOSS = 4  # using its time well is part of an engine's strength, so more of these are allowed
MAX_TWIN_PAIRS = 200
REBUILD_HINT = "If one is a new build, check that it was built and copied."


def check_different(first: NamedPlayer, second: NamedPlayer) -> None:
    """Raise InputError if the two are the same program with the same weights and settings."""
    if first.search == second.search and first.weights == second.weights and first.chooser.is_same_as(second.chooser):
        raise InputError(
            f"{first.name} and {second.name} are the same program with the same settings, so a sequential test has "
            f"nothing to decide. {REBUILD_HINT} To play them anyway, leave out --sprt."
        )


class FairTest:
    """Follows the pairs of a sequential test in order, and raises PermanentFailure if they cannot decide it."""

    def __init__(self, players: Sequence[NamedPlayer], is_resigned: Callable[[int], bool]) -> None:
        """`is_resigned` takes a game's number, from 1. A row does not tell a resignation from a forfeit."""
        self._names, self._is_resigned = [player.name for player in players], is_resigned
        self._pairs = self._twin_pairs = 0
        self._losses = {FORFEIT: [0, 0], TIME_LOSS: [0, 0]}  # of each player

    def add(self, pair: Games) -> None:
        self._pairs += 1
        first, second = pair
        if first["fingerprint"] == second["fingerprint"] and first["winner"] == -second["winner"]:
            self._twin_pairs += 1
        for number, game in enumerate(pair, start=2 * self._pairs - 1):
            losses = self._losses.get(int(game["ending"]))
            if losses and not self._is_resigned(number):
                losses[int(game["winner"] > 0)] += 1
        self._check_losses(FORFEIT, GAMES_PER_FORFEIT, "by a crash, a hang or an illegal move", "Mend the engine")
        self._check_losses(TIME_LOSS, GAMES_PER_TIME_LOSS, "on time", "Lower --workers or raise game.grace_ms")
        if self._pairs == MAX_TWIN_PAIRS:
            self.check_games_differ()

    def check_games_differ(self) -> None:
        if self._pairs and self._twin_pairs == self._pairs:
            raise PermanentFailure(
                f"{' and '.join(self._names)} play the same moves: every pair, of {self._pairs:,}, was one game played "
                f"twice, so the sequential test has no result. {REBUILD_HINT} A change of speed alone shows only "
                "under search.clock."
            )

    def _check_losses(self, ending: int, games_per_loss: int, cause: str, advice: str) -> None:
        games = 2 * self._pairs
        for name, losses in zip(self._names, self._losses[ending], strict=True):
            if losses >= TOO_MANY_FORFEITS and losses * games_per_loss > games:
                raise PermanentFailure(
                    f"{name} has forfeited {losses:,} of {games:,} games {cause}, so the sequential test has no "
                    f"result. {advice}, and begin a new test."
                )
