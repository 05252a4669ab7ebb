"""Stopping the work when an engine keeps failing, since its games then measure nothing but that."""

from collections import deque
from collections.abc import Sequence

from plytune.engines.base.game import Game
from plytune.engines.base.transcript import GameLog
from plytune.engines.core.errors import Failure
from plytune.engines.search.endings import FORFEIT
from plytune.tuner.support.games import Games

RECENT_GAMES, TOO_MANY_FORFEITS = 20, 5


class RecentForfeits:
    """Counts the games that were lost by a crash, a hang or an illegal move, whichever worker played them."""

    def __init__(self) -> None:
        self._forfeited: deque[bool] = deque(maxlen=RECENT_GAMES)

    def add(self, game: Game, games: Games, logs: Sequence[GameLog]) -> None:
        """Raises Failure if too many of the last games were forfeited."""
        forfeited = (games["ending"] == FORFEIT).tolist()
        if not any(forfeited):
            self._forfeited.extend(forfeited)
            return
        for is_forfeit, winner, log in zip(forfeited, games["winner"], logs, strict=True):
            self._forfeited.append(is_forfeit)
            if sum(self._forfeited) >= TOO_MANY_FORFEITS:
                loser = "opponent" if winner > 0 else "player"
                raise Failure(
                    f"an engine has forfeited {TOO_MANY_FORFEITS} of the last {len(self._forfeited)} games. "
                    f"In the last, the {loser}'s engine {game.rules.logged_reason(log) or log.notes.reason}"
                )
