"""Finding the pairs among the games of a PGN file, so that they are scored like those that we play.

fastchess gives both games of a pair the same Round, and writes games as they end. Its older versions number each game,
and so does cutechess with one game to a round.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from plytune.engines.search.endings import FINISHED, FORFEIT, TIME_LOSS
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.formats.pgn_results import PgnGame
from plytune.tuner.play.conditions import clock_text, match_conditions
from plytune.tuner.play.scoring import score_pairs
from plytune.tuner.stats.score import Score
from plytune.tuner.support.files import printable
from plytune.tuner.support.games import GAME_ROW, Games

# By the Termination tag. Any other game is taken to have been played out.
FAULTS = {"time forfeit": TIME_LOSS} | dict.fromkeys(
    ("abandoned", "illegal move", "stalled connection", "rules infraction"), FORFEIT
)

PgnPair = tuple[PgnGame, PgnGame]


@dataclass(frozen=True)
class Pairing:
    """The finished games between two engines."""

    player: str
    pairs: Sequence[PgnPair]
    unpaired: int  # games
    shares_openings: bool  # whether the games of a pair have the same one

    @classmethod
    def of(cls, player: str, games: Sequence[PgnGame]) -> "Pairing":
        games = sorted(games, key=attrgetter("round"))
        pairs, left = max(
            _paired(games, lambda game: (game.opening, game.round)),
            _paired(games, lambda game: (game.opening, (game.round + 1) // 2)),
            key=lambda found: len(found[0]),
        )
        pairs += _paired([game for game in left if game.opening], attrgetter("opening"))[0]
        shares_openings = 4 * len(pairs) >= len(games)
        if not shares_openings:  # then the games are independent, and any two with swapped colours are a fair pair
            pairs = _paired(games, lambda game: None)[0]
        return cls(player, pairs, len(games) - 2 * len(pairs), shares_openings)

    @cached_property
    def rows(self) -> Games:
        """The games of the pairs, each pair with the player as White first."""
        games = [game for pair in self.pairs for game in (pair if pair[0].white == self.player else pair[::-1])]
        rows = np.zeros(len(games), GAME_ROW)
        rows["swapped"][1::2] = 1
        rows["result"] = [game.result for game in games]
        rows["winner"] = np.where(rows["swapped"], -rows["result"], rows["result"])
        rows["start_key"] = [game.opening for game in games]
        # A game without its moves is taken to be like no other.
        rows["fingerprint"] = [game.fingerprint or number for number, game in enumerate(games)]
        rows["ending"] = [FAULTS.get(game.termination, FINISHED) for game in games]
        return rows

    @cached_property
    def score(self) -> Score:
        """Where all games seem to have one opening, the file may just not mark them, so only equal pairs count less."""
        openings = self.rows["start_key"]
        return score_pairs(self.rows, takes_openings=bool(np.any(openings != openings[0])))

    @property
    def conditions(self) -> str:
        """The clock of each engine, unless the games differ in that."""
        clocks = {
            (game.white_clock, game.black_clock) if game.white == self.player else (game.black_clock, game.white_clock)
            for pair in self.pairs
            for game in pair
        }
        return match_conditions(map(_time_control, clocks.pop())) if len(clocks) == 1 else "mixed time controls"


def pairings_in(games: Sequence[PgnGame], names: Sequence[str]) -> dict[tuple[str, str], Pairing]:
    """Each pairing, by its player and opponent. The player is the earlier in `names`."""
    by_sides: dict[frozenset[str], list[PgnGame]] = defaultdict(list)
    for game in games:
        if game.result is not None:
            by_sides[frozenset((game.white, game.black))].append(game)
    pairings = {}
    for sides, own in by_sides.items():
        player, opponent = sorted(sides, key=names.index)
        pairings[player, opponent] = Pairing.of(player, own)
    return pairings


def _paired(games: Sequence[PgnGame], key: Callable[[PgnGame], Hashable]) -> tuple[list[PgnPair], list[PgnGame]]:
    """The pairs of games with the same key and swapped colours, and the games that are left."""
    pairs: list[PgnPair] = []
    waiting: dict[Hashable, list[PgnGame]] = defaultdict(list)  # those of one key all have the same White
    for game in games:
        alike = waiting[key(game)]
        if alike and alike[-1].white != game.white:
            pairs.append((alike.pop(), game))
        else:
            alike.append(game)
    return pairs, [game for alike in waiting.values() for game in alike]


def _time_control(tag: str) -> str:
    try:
        return clock_text(tag)
    except InputError:  # such as 0.1/move, or - for none
        return shorten(printable(tag.strip("-?")), 40)
