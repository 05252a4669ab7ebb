"""A stored contest as far as it has come. It is shown by the same code as the command's own report."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from plytune.analysis.contests.match import match_document
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.contests.tournament import TournamentReport
from plytune.analysis.output.document import Chapter, Document
from plytune.engines.game.transcript import GameLog
from plytune.engines.programs.faults import Limits
from plytune.tuner.config.model import Settings
from plytune.tuner.play.match_result import MatchResult
from plytune.tuner.play.record import SELF_PLAY, ContestRecord, GameRecord, pairing_number, pairings_of
from plytune.tuner.play.scoring import score_of
from plytune.tuner.store.contest import ContestFolder, ContestStore, StoredGames
from plytune.tuner.support.games import Games

UNFINISHED = (
    "Unfinished: {:,} of {}{:,} games are played, so these figures are not the result. `plytune resume` goes on."
)
UNEVEN = "The entrants have not yet met the same opponents, and one who has played no pair is left out."


@dataclass(frozen=True)
class StoredContest:
    folder: ContestFolder
    config: Settings
    plan: dict[str, Any]
    played: int
    result: dict[str, Any] | None  # the command's JSON, once it has finished
    stored_document: dict[str, Any] | None

    @classmethod
    def read(cls, folder: ContestFolder) -> "StoredContest":
        with folder.reading() as store:
            finished = store.metadata("result"), store.metadata("document")
            return cls(folder, store.config, store.plan, store.game_count(), *finished)

    @property
    def kind(self) -> str:
        return str(self.plan["kind"])

    @property
    def state(self) -> str:
        return "finished" if self.result else "running" if self.folder.is_being_played() else "stopped"

    @cached_property
    def _games(self) -> tuple[list[ContestRecord], list[Games]]:
        with self.folder.reading() as store:
            return stored_records(store, self.result)

    @property
    def records(self) -> list[ContestRecord]:
        return self._games[0]

    @property
    def rows(self) -> list[Games]:
        """A row for each game of the records, in their order."""
        return self._games[1]

    @cached_property
    def so_far(self) -> MatchResult | TournamentReport | None:
        """The result of a match or a tournament that has a pair of games, as its command would give it now."""
        if not any(record.pairs for record in self.records):
            return None
        if "round_robins" not in self.plan:
            return MatchResult(self.plan, score_of(np.concatenate(self.rows)), self.folder.path, is_finished=False)
        return TournamentReport(self.records[0], self.folder.path) if self.kind == "tournament" else None

    @cached_property
    def document(self) -> dict[str, Any]:
        return self.stored_document or self._unfinished_document().table()

    def _unfinished_document(self) -> Document:
        title = f"{self.kind.capitalize()}: {self.config.game.description()}"
        if self.result:  # a watched game, which has no more to say
            return Document(title, "", [game.ending_text.capitalize() for game in self.records[0].games])
        at_most = "at most " * bool(self.plan.get("sprt"))
        warnings = [UNFINISHED.format(self.played, at_most, self.plan["games"])]
        if isinstance(self.so_far, MatchResult):
            document = replace(match_document(self.config.game, self.so_far), title=title)
        elif self.so_far:
            document, warnings = self.so_far.document(), [*warnings, UNEVEN]
        else:
            rated = [record for record in self.records if record.pairs and record.title != SELF_PLAY]
            found = [Results.of(record, anchor=0) for record in rated]
            chapters = [
                Chapter(record.title or "Ratings", f"Elo over {results.names[0]}.", results.standings_sheet())
                for record, results in zip(rated, found, strict=True)
            ]
            document = Document(title, self.plan.get("conditions", ""), (), cautions(*found) if found else (), chapters)
        return replace(document, cautions=[*warnings, *document.cautions])


def stored_records(store: ContestStore, result: dict[str, Any] | None) -> tuple[list[ContestRecord], list[Games]]:
    """Each round robin with its finished pairs, without their moves, and the rows of all these games.

    A match counts as a round robin of two. A sequential test leaves out the games that ended after its decision.
    """
    config, plan, rows = store.config, store.plan, list[Games]()

    def add(record: ContestRecord, names: tuple[str, ...], stored: StoredGames) -> None:
        games = [
            GameRecord.from_row(config.game, names, row, GameLog(log, bool(config.match.book)), notes)
            for row, log, notes in zip(stored.games[:, None], stored.logs, stored.notes, strict=True)
        ]
        record.pairs.append(tuple(games))  # type: ignore[arg-type]  # a watched game has no second
        rows.extend(stored.games[:, None])

    if "round_robins" not in plan:
        first, second = plan["names"]
        names = first, f"{second} #2" if second == first else second
        record = ContestRecord(
            config.game, dict(zip(names, plan["depths"], strict=True)), config.plan.seed, Limits(), ""
        )
        counted = result["pairs"] + result["repeated_pairs"] if result and plan["sprt"] else None
        for pair in [pair for pairing in store.pairings() for pair in store.pairs(pairing)][:counted]:
            add(record, names, pair)
        return [record], rows
    records = [ContestRecord.from_table(config.game, table["record"]) for table in plan["round_robins"]]
    for record, table in zip(records, plan["round_robins"], strict=True):
        for pairing, names in enumerate(pairings_of(list(record.depths), record.gauntlet)):
            number = pairing_number(table["sizes"]["number"], pairing)
            for pair in [store.games(number)] if plan["kind"] == "game" and result else store.pairs(number):
                add(record, names, pair)
    return records, rows
