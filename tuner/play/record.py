"""The records of a game, a round robin and a study, from which reports are made."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog, Tags
from plytune.engines.programs.faults import RESIGNATION, Fault, Limits
from plytune.engines.search.endings import ENDINGS, FINISHED, TIME_LOSS, UNFINISHED
from plytune.tuner.support.files import printable
from plytune.tuner.support.games import Games, outcome_of

T = TypeVar("T")

MAX_ENTRANTS = 64
NO_LOG = GameLog(b"")
SELF_PLAY = "Self-play"  # the title of a round robin that rates nobody, but gives positions to a study
UNDECIDED = "undecided"  # of a game that is saved before its end
RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
ENDING_TEXTS = {
    "decisive": "won by the rules",
    "draw": "played out to a draw",
    "repetition": "drawn by repetition",
    "draw_rule": "drawn by rule",
    "referee": "won on the referee's view",
    "tiebreak": "won on the referee's tie-break",
    "tie": "tied by the referee",
    "adjudication": "adjudicated by the engines' scores or by tables",
    "forfeit": "forfeited",
    "time_loss": "lost on time",
    UNDECIDED: "unfinished",
}


@dataclass(frozen=True)
class GameRecord:
    names: tuple[str, str]  # the side that starts the game comes first
    moves: tuple[int, ...]
    opening_plies: int  # how many of them were made for the players
    result: int  # 1, 0 or -1 for the side that starts
    ending: str  # one of the referee's OUTCOMES, a Fault or RESIGNATION
    reason: str = ""  # for a forfeit or a resignation
    false_claims: tuple[str, ...] = ("", "")  # each side's first, if it came with a legal move
    introductions: tuple[str, ...] = ("", "")
    start: Any = None  # its first position, if its moves are known
    log: GameLog = field(default=NO_LOG, compare=False)  # as it is stored, if it is
    plies: int = field(default=0, compare=False)
    row: Games | None = field(default=None, compare=False, repr=False)  # of a contest's game, by which it is scored

    @classmethod
    def from_row(
        cls, game: Game, names: Sequence[str], row: Games, log: GameLog, notes: Mapping[str, Any]
    ) -> "GameRecord":
        """The record of a scored game between a player and its opponent, without its moves. It runs no user code."""
        swapped, plies, (result, ending) = int(row["swapped"][0]), int(row["plies"][0]), outcome_of(row)
        opening_plies, sides = min(int(row["opening_plies"][0]), plies), (names[swapped], names[1 - swapped])
        return cls(
            sides,
            (),
            opening_plies,
            result,
            notes.get("ending", Fault.OVERTIME.value if row["ending"][0] == TIME_LOSS else ending),
            notes.get("reason", printable(game.rules.logged_reason(log))),
            tuple(notes.get("false_claims", ("", ""))),
            tuple(notes.get("introductions", ("", ""))),
            log=log._replace(from_book=notes.get("from_book", log.from_book), opening_plies=opening_plies),
            plies=plies,
            row=row.copy(),
        )

    def with_moves(self, rules: Rules[Any]) -> "GameRecord":
        start, moves = rules.read_log(self.log)
        return replace(self, start=start, moves=moves)

    @classmethod
    def from_line(cls, line: GameHistory, names: tuple[str, str]) -> "GameRecord":
        """The record of a game that no referee judges, which may be unfinished."""
        finished = "decisive" if line.result else "draw"
        ending = {UNFINISHED: UNDECIDED, FINISHED: finished}.get(line.ending, ENDINGS[line.ending])
        return cls(names, tuple(line.moves), 0, line.result, ending, start=line.positions[0])

    @property
    def winner(self) -> str | None:
        return self.names[self.result < 0] if self.result else None

    @property
    def loser(self) -> str | None:
        return self.names[self.result > 0] if self.result else None

    @property
    def forfeited(self) -> bool:
        return self.ending in (*Fault, "forfeit")

    @property
    def positions(self) -> list[Any]:
        return Variation(self.start, self.moves).positions

    @property
    def ending_text(self) -> str:
        if self.forfeited and self.reason:
            return f"{self.loser} forfeits{f' ({self.ending})' * (self.ending != 'forfeit')}: it {self.reason}"
        return f"{self.loser} resigns: {self.reason}" if self.ending == RESIGNATION else ENDING_TEXTS[self.ending]

    @property
    def notes(self) -> list[str]:
        """The false claims, and the reason for a forfeit or a resignation."""
        claims = zip(self.names, self.false_claims, strict=True)
        found = [f"{name} falsely claimed {claim}" for name, claim in claims if claim]
        return [*found, self.ending_text] if self.reason else found

    def tags(self, game: Game, number: int, stage: str = "") -> Tags:
        tags: dict[str, object] = {"Event": f"plytune {game.label}{stage and ', '}{stage}", "Round": number}
        tags |= {side.replace(" ", ""): name for side, name in zip(game.rules.sides, self.names, strict=True)}
        result = "*" if self.ending == UNDECIDED else RESULTS[self.result]
        return tags | {"Result": result, "Termination": self.ending_text}

    def transcript(self, game: Game, number: int, more_tags: Tags | None = None) -> str:
        tags = {**self.tags(game, number), **(more_tags or {})}
        if self.start is None:
            return game.rules.logged_transcript(self.log, tags)
        return game.rules.transcript(Variation(self.start, self.moves), self.opening_plies, tags)


Pair = tuple[GameRecord, GameRecord]  # the same opening, in both move orders


@dataclass(frozen=True)
class ContestRecord:
    """A round robin, with the pairs of games that have been played so far."""

    game: Game
    depths: dict[str, int | None]  # by the entrants' names, in their order; None for an outside agent
    seed: int
    limits: Limits
    conditions: str  # sentences for a report
    gauntlet: bool = False  # whether the first entrant alone meets the others
    title: str = ""  # among the round robins of a study
    pairs: list[Pair] = field(default_factory=list)

    def table(self) -> dict[str, Any]:
        """All but its game and its pairs, for a store."""
        keys = "depths", "seed", "conditions", "gauntlet", "title"
        return {key: getattr(self, key) for key in keys} | {"limits": asdict(self.limits)}

    @classmethod
    def from_table(cls, game: Game, table: Mapping[str, Any]) -> "ContestRecord":
        return cls(game, **{**table, "limits": Limits(**table["limits"])})

    @property
    def games(self) -> list[GameRecord]:
        return [game for pair in self.pairs for game in pair]


@dataclass(frozen=True)
class StudyRecord:
    folder: Path
    conditions: str
    depths: Sequence[int]
    evaluations: dict[str, NamedWeights]  # by name
    contests: list[ContestRecord]
    nodes: Sequence[int] = ()  # that a move takes at each depth


def pairings_of(entrants: Sequence[T], gauntlet: bool) -> list[tuple[T, T]]:
    """Who meets whom, in the order of play."""
    return list(combinations(entrants, 2))[: len(entrants) - 1 if gauntlet else None]


def pairing_number(round_robin: int, pairing: int) -> int:
    """The number under which a pairing is stored, and from which its seeds follow."""
    return round_robin * MAX_ENTRANTS**2 + pairing


def transcripts_file(game: Game, records: Sequence[GameRecord], tags: Tags | None = None) -> dict[str, str]:
    """The name and the text of a file with these games."""
    text = "\n".join(record.transcript(game, number, tags) for number, record in enumerate(records, start=1))
    return {f"games.{game.rules.transcript_suffix}": text}
