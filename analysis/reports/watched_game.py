"""The report of one watched game."""

from pathlib import Path

from plytune.analysis.output.document import Document
from plytune.analysis.reports.base import ContestReport
from plytune.tuner.store.game_files import transcripts_file
from plytune.tuner.store.records import read_round
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.outputs import write_output


class WatchedGame(ContestReport):
    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._game = self._config.game
        records = [record for round_ in store.rounds() for record in read_round(store, self._config, round_)]
        self._record = records[0] if records else None
        self._contests = []

    def table(self) -> Json:
        if not (record := self._record):
            return {}
        found: Json = {"names": record.names, "result": record.result}
        if len(record.names) == 2:
            found = {"first": record.names[0], "second": record.names[1], "winner": record.winner}
        found["ending"] = record.ending
        return found | {"note": "; ".join(record.notes), "moves": self._game.rules.logged_moves(record.log)[1]}

    def text(self) -> str:
        transcript = f"{self._record.transcript(self._game)}\n" if self._record else ""
        return transcript + self._outcome()

    def document(self) -> Document:
        return Document(self._title, "", [self._outcome()])

    def _write_tables(self, plots: str) -> None:
        if self._record:
            write_output(transcripts_file(self.folder, self._game), self._record.transcript(self._game))

    def _outcome(self) -> str:
        if not (record := self._record):
            return "The game is being played." if self._is_running else "The game was stopped before its end."
        winner = f"{record.winner} wins" if record.winner else "a draw"
        reasons = "; ".join(dict.fromkeys([*record.notes, record.ending_text]))
        if len(record.names) != 2:
            points = "a score" if len(record.names) == 1 else "a share"
            return f"{record.names[0]} has {points} of {record.seating.result_text(record.result)}: {reasons}"
        return f"{record.seating.result_text(record.result)}, {winner}: {reasons}"
