"""The report of a fit, with its verdict if it has one."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.reports.base import ContestReport
from plytune.engines.support.wording import counted
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.store.records import match_score
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_output

SHOWN_WEIGHTS = 40
VERDICT_KEYS = ("verdict", "elo", "elo_low", "elo_high", "pairs")
NO_VERDICT = (
    "There is no verdict, since there is no game to play. A lower loss is not a stronger player: test it in a match."
)


class Fit(ContestReport):
    """Fitted weights. The verdict and its figures are None if the config has no game to play."""

    weights: dict[str, float]
    """The fitted weights, by name."""
    scale: float
    """Texel's K."""
    l2: float
    """How strongly the weights were drawn to their start."""
    blend: float
    """The share of the positions' scores in the labels."""
    loss_before: float
    """The start weights' cross-entropy on the held-out positions."""
    loss_after: float
    """That of the fitted weights."""
    positions: int
    """The positions that were used."""
    held_out_positions: int
    """How many of them only tested the fit."""
    skipped: int
    """The positions that were left out because they were not calm."""
    verdict: str | None
    """`better`, `worse`, `unclear` or `unfinished`."""
    elo: float | None
    """The fitted weights' Elo over the opponent."""
    elo_low: float | None
    """The lower end of its 95% interval."""
    elo_high: float | None
    """The upper end."""
    pairs: int | None
    """The pairs of games that the verdict counted."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        fitted = store.metadata("players")[0][0]
        self._file = WeightsFile(self._config.game, fitted["weights"], self._job["source"], fitted["tables"])
        self._figures = self._job["figures"]
        self._score = None if self._result is None else match_score(store)
        self._take_fields(self.table())

    def table(self) -> Json:
        figures = {key: value for key, value in self._figures.items() if key != "notes"}
        found = {"weights": self._file.weights, **figures, **self._verdict()}
        return found | {"cautions": self._cautions(), "folder": str(self.folder)}

    def text(self) -> str:
        document = self.document()
        shown = replace(document, findings=[document.conditions, *document.findings])
        return shown.text(f"Weights: {self.folder / 'weights.json'}")

    def document(self) -> Document:
        figures, score = self._figures, self._score
        conditions = (
            f"{counted(figures['fitted'], 'weight')} fitted to {counted(figures['positions'], 'position')}, of which "
            f"{figures['held_out_positions']:,} were held out."
        )
        if figures["skipped"]:
            conditions += f" {figures['skipped']:,} more were not calm, and were skipped."
        if figures["blend"]:
            conditions += f" Each label is {100 * figures['blend']:g}% the score, and the rest is the result."
        findings = [
            f"Held-out loss: {figures['loss_before']:.5f} before and {figures['loss_after']:.5f} after, "
            f"with the scale K = {figures['scale']:.4g} and an L2 penalty of {figures['l2']:g}."
        ]
        if score:
            measured = score.described(f" {self._config.verdict_conditions}")
            findings.append(f"Verdict: {score.verdict}. {measured}, over {score.evidence}.")
        return Document(self._title, conditions, findings, self._cautions(), [self._weights_chapter()])

    @property
    def _title(self) -> str:
        return super()._title if self._config.game.chooser.plays else "Fit to labelled positions"

    def _write_tables(self, plots: str) -> None:
        source = self._file.source | (self._verdict() if self._score else {"verdict": "none"})
        write_output(self.folder / "weights.json", replace(self._file, source=source).json())
        write_output(self.folder / "fit.json", json_text(self.table()))

    def _verdict(self) -> Json:
        table = self._score.table() if self._score else {"verdict": "unfinished" if self._result is None else None}
        return {key: table.get(key) for key in VERDICT_KEYS}

    def _cautions(self) -> list[str]:
        if not self._config.game.chooser.plays:
            return [*self._figures["notes"], NO_VERDICT]
        of_verdict = self._score.cautions if self._score else self._if_unfinished
        return [*self._figures["notes"], *of_verdict]

    def _weights_chapter(self) -> Chapter:
        weights, tables, start = self._file.weights, self._file.tables, self._config.start_weights
        rows = [(name, start[name], value) for name, value in list(weights.items())[:SHOWN_WEIGHTS]]
        title = "Weights" if len(rows) == len(weights) else f"The first {len(rows)} of {len(weights):,} weights"
        explanation = f"weights.json also has the tables {', '.join(tables)}." if tables else ""
        return Chapter(title, explanation, pd.DataFrame(rows, columns=["weight", "start", "fitted"], dtype=object))
