"""The report of a fit, with its verdict if it has one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from plytune.analysis.output.document import Chapter, Document
from plytune.tuner.config.model import Settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.stats.score import Score
from plytune.tuner.support.files import json_text
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.outputs import write_outputs

SHOWN_WEIGHTS = 40
VERDICT_KEYS = ("verdict", "elo", "elo_low", "elo_high", "pairs")
NO_VERDICT = (
    "There is no verdict, since there is no game to play. A lower loss is not a stronger player: test it in a match."
)


@dataclass(frozen=True)
class FitReport:
    folder: Path
    config: Settings
    file: WeightsFile
    figures: Mapping[str, Any]  # as `fit_weights` gives them
    score: Score | None = None

    @property
    def _verdict(self) -> dict[str, Any]:
        table = self.score.table() if self.score else {}
        return {key: table.get(key) for key in VERDICT_KEYS}

    @property
    def _cautions(self) -> list[str]:
        if self.score:
            return [*self.figures["notes"], *self.score.cautions]
        return [*self.figures["notes"], *([] if self.config.game.chooser.plays else [NO_VERDICT])]

    def table(self) -> dict[str, Any]:
        figures = {key: value for key, value in self.figures.items() if key != "notes"}
        found = {"weights": self.file.weights, **figures, **self._verdict}
        return found | {"cautions": self._cautions, "folder": str(self.folder)}

    def document(self) -> Document:
        figures, score, weights, start = self.figures, self.score, self.file.weights, self.config.start_weights
        conditions = (
            f"{counted(figures['fitted'], 'weight')} fitted to {counted(figures['positions'], 'position')}, of which "
            f"{figures['held_out_positions']:,} were held out."
        ) + f" {figures['skipped']:,} more were not calm, and were skipped." * bool(figures["skipped"])
        findings = [
            f"Held-out loss: {figures['loss_before']:.5f} before and {figures['loss_after']:.5f} after, "
            f"with the scale K = {figures['scale']:.4g} and an L2 penalty of {figures['l2']:g}."
        ]
        if score:
            findings.append(
                f"Verdict: {score.verdict}. {score.estimate} {self.config.verdict_conditions}, over {score.evidence}."
            )
        rows = [(name, start[name], value) for name, value in list(weights.items())[:SHOWN_WEIGHTS]]
        title = "Weights" if len(rows) == len(weights) else f"The first {len(rows)} of {len(weights):,} weights"
        tables = f"weights.json also has the tables {', '.join(self.file.tables)}." * bool(self.file.tables)
        chapter = Chapter(title, tables, pd.DataFrame(rows, columns=["weight", "start", "fitted"], dtype=object))
        return Document(f"Fit: {self.config.game.description()}", conditions, findings, self._cautions, [chapter])

    def text(self) -> str:
        document = self.document()
        shown = replace(document, findings=[document.conditions, *document.findings])
        return shown.text(f"Weights: {self.folder / 'weights.json'}")

    def write_weights(self) -> None:
        source = self.file.source | (self._verdict if self.score else {"verdict": "none"})
        write_outputs(self.folder, {"weights.json": replace(self.file, source=source).json()})

    def write(self) -> None:
        self.write_weights()
        write_outputs(self.folder, {"fit.json": json_text(self.table()), "report.md": self.document().markdown()})
