"""The record of a game, whichever job played it, and of a contest that is made of such games."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Self, TypeVar

from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.transcript import GameLog, Tags, Termination
from plytune.engines.programs.faults import RESIGNATION, Fault
from plytune.engines.search.endings import ENDINGS, FINISHED, TIME_LOSS, UNFINISHED
from plytune.tuner.support.files import printable
from plytune.tuner.support.games import OUTCOMES, Games, outcomes_of
from plytune.tuner.support.seating import Seating, seating_for

T = TypeVar("T")
MAX_ENTRANTS = 64
SELF_PLAY = "Self-play"  # the title of a round robin that rates nobody, but gives positions to a study
UNDECIDED = "undecided"  # the ending of a game that is saved before its end
PHASES = ("opening", "middle", "end")  # thirds of a game's plies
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
    "completed": "played to the end",
    "capped": "stopped at the cap",
    "time_loss": "lost on time",
    UNDECIDED: "unfinished",
}


@dataclass(frozen=True, eq=False)
class GameRecord:
    """A game by seat: the side that starts comes first, and the result and values are its own.

    Unless the game is for two, the result is the player's: its score, or its share of the points.
    """

    names: tuple[str, ...]
    result: float  # 1, 0 or -1 in a game for two
    ending: str  # one of the referee's OUTCOMES, a Fault or RESIGNATION
    id: int = 1  # in its store
    stage: str = ""  # such as "generation 3", in a job whose rounds are of several kinds
    log: GameLog = field(default=GameLog(b""), repr=False)
    plies: int = 0
    reason: str = ""  # for a forfeit or a resignation
    row: Games | None = field(default=None, repr=False)  # as it was scheduled and is scored

    @classmethod
    def from_row(cls, game: Game, game_id: int, stage: str, players: Sequence[str], row: Games, log: GameLog) -> Self:
        """The record of a scored game between the player and the opponent in `players`. It runs no user code."""
        seating, seat = seating_for(game.rules.players), int(row["swapped"][0])
        ending = OUTCOMES[outcomes_of(row)[0]]
        if row["ending"][0] == TIME_LOSS:
            ending = Fault.OVERTIME.value
        return cls(
            names=tuple(players[other != seat] for other in range(seating.players)),
            result=seating.results(row)[0].item(),
            ending=log.notes.ending or ending,
            id=game_id,
            stage=stage,
            log=log,
            plies=int(row["plies"][0]),
            reason=printable(game.rules.logged_reason(log)) or log.notes.reason,
            row=row,
        )

    @property
    def seating(self) -> Seating:
        return seating_for(len(self.names))

    @property
    def slots(self) -> tuple[int, ...]:
        """Each seat's player, as a place among those of its round."""
        assert self.row is not None
        return self.seating.slots(self.row[0])

    @property
    def seat(self) -> int:
        """The player's. The opponent has all the others."""
        return 0 if self.row is None else int(self.row["swapped"][0])

    def value(self, column: str) -> float:
        """One of its row's values, such as the referee's `view`, for the side that starts."""
        assert self.row is not None
        return float(-self.row[column][0] if self.row["swapped"][0] else self.row[column][0])

    @property
    def move_infos(self) -> list[MoveInfo | None]:
        """For each ply, the score, depth, time and nodes that its player reported, or None."""
        return self.log.move_infos() or [None] * self.plies

    @property
    def winner(self) -> str | None:
        return self.names[self.result < 0] if self.result and len(self.names) == 2 else None

    @property
    def loser(self) -> str | None:
        return self.names[self.result > 0] if self.result and len(self.names) == 2 else None

    @property
    def forfeited(self) -> bool:
        return self.ending in (*Fault, "forfeit")

    @property
    def ending_text(self) -> str:
        if self.ending == RESIGNATION:
            return f"{self.loser or 'a player'} resigns: {self.reason}"
        if not self.forfeited:
            return ENDING_TEXTS[self.ending]
        fault = "" if self.ending == "forfeit" else f" ({self.ending})"
        return f"{self.loser or 'a player'} forfeits{fault}: it {self.reason}" if self.reason else f"forfeited{fault}"

    @property
    def notes(self) -> list[str]:
        """The false claims, and the reason for a forfeit or a resignation."""
        claims = zip(self.names, self.log.notes.false_claims, strict=False)
        found = [f"{name} falsely claimed {claim}" for name, claim in claims if claim]
        return [*found, self.ending_text] if self.reason else found

    def tags(self, game: Game) -> Tags:
        event = f"plytune {game.label}, {self.stage}" if self.stage else f"plytune {game.label}"
        sides = {side.replace(" ", ""): name for side, name in zip(game.rules.seat_names, self.names, strict=True)}
        result = "*" if self.ending == UNDECIDED else self.seating.result_text(self.result)
        times = self.log.details.time_tags(sides)
        if len(self.names) > 2:
            sides["ResultOf"] = game.rules.seat_names[self.seat]
        ending = Termination(self.ending, self.ending_text)
        return {"Event": event, "Round": self.id, **sides, "Result": result, "Termination": ending, **times}

    def transcript(self, game: Game, more_tags: Tags | None = None, boards: bool = False) -> str:
        return game.rules.logged_transcript(self.log, {**self.tags(game), **(more_tags or {})}, boards)


def line_transcript(game: Game, line: GameHistory, names: tuple[str, ...]) -> str:
    """The transcript of a game that no referee judges and no store keeps, which may be unfinished."""
    rules = game.rules
    result: float = line.result
    finished = "decisive" if line.result else "draw"
    if rules.players != 2:
        result, finished = rules.points(line.present), "completed"
    ending = {FINISHED: finished, UNFINISHED: UNDECIDED}.get(line.ending, ENDINGS[line.ending])
    return rules.transcript(line.variation, 0, GameRecord(names, result, ending).tags(game))


Pair = tuple[GameRecord, ...]  # the same opening, with the player in each seat


@dataclass(frozen=True)
class ContestRecord:
    """A match or a round robin, with the pairs of games that have been played so far."""

    game: Game
    depths: dict[str, int | None]  # by the entrants' names, in their order; None for an outside agent
    rounds: int | None  # how many of its job's rounds it has, or None for all
    conditions: str = ""  # sentences for a report
    gauntlet: bool = False  # whether the first entrant alone meets the others
    title: str = ""  # among the round robins of a study
    limits: dict[str, int] = field(default_factory=dict)  # of outside agents
    pairs: list[Pair] = field(default_factory=list)
    margins: dict[int, float | None] = field(default_factory=dict)  # the final one of each game, by its id

    def table(self) -> dict[str, Any]:
        """The contest's plan, which a store keeps before any game is played."""
        return {key: getattr(self, key) for key in ("depths", "rounds", "conditions", "gauntlet", "title", "limits")}

    @property
    def games(self) -> list[GameRecord]:
        return [game for pair in self.pairs for game in pair]


def pairings_of(entrants: Sequence[T], gauntlet: bool) -> list[tuple[T, T]]:
    """Who meets whom, in the order of play."""
    pairings = list(combinations(entrants, 2))
    return pairings[: len(entrants) - 1] if gauntlet else pairings


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    distinct: list[str] = []
    for name in names:
        numbered, number = name, 1
        while numbered in distinct:
            number += 1
            numbered = f"{name} #{number}"
        distinct.append(numbered)
    return distinct
