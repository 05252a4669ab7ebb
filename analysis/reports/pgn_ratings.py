"""What `plytune elo` finds in the games of PGN files: a match of two engines, or the ratings of more."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from plytune.analysis.contests.standings import Standings, Tallies, repeat_cautions
from plytune.analysis.output.sheets import json_rows, text_table
from plytune.engines.support.errors import InputError, shorten, unknown_name
from plytune.engines.support.wording import counted
from plytune.tuner.formats.pgn_results import PgnGame
from plytune.tuner.play.pgn_pairs import Pairing, pairings_in
from plytune.tuner.play.scoring import results_by_side
from plytune.tuner.stats.block import RESULTS, Block, PairStatistics
from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.support.files import printable

MAX_ENGINES = 200
SIDES = ("White", "Black")

Pairings = Mapping[tuple[str, str], Pairing]


def rate_games(
    games: Sequence[PgnGame], player: str | None, opponent: str | None, test: Sprt | None
) -> "PairStatistics | PgnRatings":
    """Without a `player`, that is White in the first game of the lowest round."""
    by_round = sorted(games, key=attrgetter("round"))
    names = list(dict.fromkeys(name for game in by_round for name in (game.white, game.black)))
    chosen = _chosen(names, player, opponent)
    if opponent is not None:
        games, names = [game for game in games if game.white in chosen and game.black in chosen], chosen
    names = list(dict.fromkeys([*chosen, *names]))
    if len(names) > MAX_ENGINES:
        raise InputError(f"the games have {len(names):,} players, and the limit is {MAX_ENGINES}")
    if test and len(names) > 2:
        raise InputError(f"--sprt tests two engines, so choose --player and --opponent from {_listed(names)}")

    found = pairings_in(games, names)
    pairings = {sides: pairing for sides, pairing in found.items() if pairing.pairs}
    if not pairings:
        raise InputError(f"there are no two finished games with swapped colours between {_listed(names)}")
    cautions = _left_out(games, found)
    if len(names) > 2:
        return PgnRatings.of(names, pairings, chosen[0] if chosen else None, cautions)

    (pairing,) = pairings.values()
    shown = list(map(printable, names))
    cautions += [*pairing.score.sample_cautions, *_forfeits(shown, pairing.score)]
    if test and player is None:  # the first game to end need not be the first that began
        cautions.append(f"The test is of {shown[0]}. If that is the old engine, name the new one with --player.")
    block = Block(pairing.score, test, results_by_side(pairing.rows, SIDES), pairing.conditions)
    return PairStatistics(block, shown, cautions)


@dataclass(frozen=True)
class PgnRatings(Standings):
    """The standings of three or more engines."""

    names: Sequence[str]
    pairings: Mapping[tuple[int, int], Pairing]
    anchor: int | None
    notes: Sequence[str]

    @classmethod
    def of(cls, names: Sequence[str], pairings: Pairings, anchor: str | None, notes: Sequence[str]) -> "PgnRatings":
        paired = {name for sides in pairings for name in sides}
        rated, absent = [name for name in names if name in paired], [name for name in names if name not in paired]
        if anchor in absent:
            raise InputError(f"{shorten(anchor, 40)!r} has played no pair, so it has no rating")
        if absent:
            notes = [*notes, f"These have played no pair, and are not rated: {_listed(absent)}."]
        numbered = {(rated.index(one), rated.index(other)): own for (one, other), own in pairings.items()}
        return cls(list(map(printable, rated)), numbered, None if anchor is None else rated.index(anchor), notes)

    @property
    def all_have_met(self) -> bool:
        return 2 * len(self.pairings) == len(self.names) * (len(self.names) - 1)

    @cached_property
    def scores(self) -> dict[tuple[int, int], Score]:
        return {numbers: pairing.score for numbers, pairing in self.pairings.items()}

    def tallies(self) -> Tallies:
        columns = ("games", "wins", "draws", "losses", "played", "forfeits", "time_losses")
        tallies: dict[str, Counter[str | None]] = {column: Counter() for column in columns}
        for numbers, pairing in self.pairings.items():
            score, sides = pairing.score, results_by_side(pairing.rows, SIDES)
            wins, losses, draws = (sum(side[key] for side in sides) for key in RESULTS)
            for seat, (won, lost) in enumerate([(wins, losses), (losses, wins)]):
                faults = score.forfeits[seat], score.time_losses[seat]
                counts = (2 * score.pairs, won, draws, lost, len(pairing.rows), *faults)
                for column, count in zip(columns, counts, strict=True):
                    tallies[column][self.names[numbers[seat]]] += count
        return tallies

    def table(self) -> dict[str, Any]:
        return {
            "games": sum(len(pairing.rows) for pairing in self.pairings.values()),
            "counted_games": sum(2 * score.pairs for score in self.scores.values()),
            "standings": json_rows(self.standings),
            "crosstable": self.crosstable_json(),
            "cautions": self._cautions(),
        }

    def text(self) -> str:
        zero = "The mean rating is 0." if self.anchor is None else f"{self.names[self.anchor]} is rated 0."
        sheets = map(text_table, (self.standings_sheet(), self.crosstable_sheet()))
        return "\n\n".join([*sheets, "\n".join([zero, *self._cautions()])])

    def _cautions(self) -> list[str]:
        return [*self.notes, *repeat_cautions(list(self.scores.values()))]


def _chosen(names: Sequence[str], player: str | None, opponent: str | None) -> list[str]:
    """The engines that the options name, as the file spells them."""
    if player is None and opponent is not None:
        raise InputError("--opponent goes with --player")
    spellings = {name.lower(): name for name in names} | {name: name for name in names}
    chosen = []
    for given in (name for name in (player, opponent) if name is not None):
        if given not in spellings and given.lower() not in spellings:
            raise unknown_name("engine", given, list(map(printable, names)))
        chosen.append(spellings[given if given in spellings else given.lower()])
    if len(set(chosen)) < len(chosen):
        raise InputError("--player and --opponent name the same engine")
    return chosen


def _left_out(games: Sequence[PgnGame], pairings: Pairings) -> list[str]:
    unfinished = sum(game.result is None for game in games)
    unpaired = sum(pairing.unpaired for pairing in pairings.values())
    loose = sum(2 * len(pairing.pairs) for pairing in pairings.values() if not pairing.shares_openings)
    notes = []
    if unfinished:
        notes.append(f"Not counted: {counted(unfinished, 'unfinished game')}.")
    if unpaired:
        notes.append(f"Not counted: {counted(unpaired, 'game')} whose partner with swapped colours is missing.")
    if loose:
        notes.append(f"The openings were not played from both sides, so {loose:,} games are paired by their order.")
    return notes


def _forfeits(names: Sequence[str], score: Score) -> list[str]:
    return [
        f"{name} forfeited {counted(forfeits, 'game')}, {on_time:,} of them on time."
        for name, forfeits, on_time in zip(names, score.forfeits, score.time_losses, strict=True)
        if forfeits
    ]


def _listed(names: Sequence[str]) -> str:
    return shorten(printable(", ".join(names)), 400)
