"""The command that rates games which are already played."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.formats.pgn_results import read_results
from plytune.tuner.stats.block import PairStatistics
from plytune.tuner.stats.elo import SCORES
from plytune.tuner.stats.sprt import Sprt

if TYPE_CHECKING:
    from plytune.analysis.reports.pgn_ratings import PgnRatings

NUMBERS = re.compile(r"[-+0-9.,\[\]\s]+")  # also as they are pasted from a block


def elo(
    games: Sequence[str],
    *,
    player: str | None = None,
    opponent: str | None = None,
    sprt: str | None = None,
    sprt_model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
) -> "PairStatistics | PgnRatings":
    """Rate the games of PGN files, or a match from its five counts of pairs."""
    test, paths = Sprt.parse(sprt, sprt_model, alpha, beta), list(map(Path, games))
    if NUMBERS.fullmatch(" ".join(games)) and not all(path.is_file() for path in paths):
        if player is not None or opponent is not None:
            raise InputError("--player and --opponent go with a PGN file, and not with counts")
        return PairStatistics.of_counts(_counts(" ".join(games)), test)

    from plytune.analysis.reports.pgn_ratings import rate_games  # only here, since it loads pandas

    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a PGN file, or read a folder of ours with `plytune report`.")
    return rate_games(read_results(paths), player, opponent, test)


def _counts(text: str) -> list[int]:
    words = re.findall(r"[^,\[\]\s]+", text)
    if len(words) != len(SCORES) or not all(re.fullmatch("-?[0-9]{1,30}", word) for word in words):
        meaning = "the pairs in which the player took 0, 0.5, 1, 1.5 and 2 points"
        raise InputError(f"{shorten(text)!r} must be five whole numbers: {meaning}")
    return list(map(int, words))
