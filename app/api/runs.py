"""The commands that take a finished tuning run further."""

from pathlib import Path
from typing import NamedTuple

from plytune.analysis.runs.report import write_report
from plytune.progress import showing_progress
from plytune.tuner.jobs import ship as shipping
from plytune.tuner.jobs.credit import measure_credit
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import Json
from plytune.tuner.store.state import RunState
from plytune.tuner.support.files import plot_format
from plytune.tuner.workers.pool import worker_count

REMARKS = {"better": ", a gain", "worse": ", a loss", "unclear": ""}


class Credit(NamedTuple):
    scores: dict[str, BaseScore]  # by weight
    state: RunState
    report: Path

    def table(self) -> Json:
        return {"credit": {name: score.table() for name, score in self.scores.items()}, "report": str(self.report)}

    def text(self) -> str:
        start, result, scores = self.state.settings.start_weights, self.state.weights.weights, self.scores
        title = (
            "The result against itself with one weight put back:" if scores else "No weight has moved from its start."
        )
        if self.state.settings.tuned_tables:
            title = f"Tables are not measured, and stay as they were tuned. {title}"
        width = max(map(len, scores), default=0)
        lines = [
            f"  {name:<{width}} {start[name]:>6} to {result[name]:<6} "
            f"{score.scale.lead_text(score.lead)}{REMARKS[score.verdict]}"
            for name, score in scores.items()
        ]
        cautions = dict.fromkeys(caution for score in scores.values() for caution in score.cautions)
        return "\n".join([title, *lines, *cautions, f"Report: {self.report}"])


def credit(run: Path, *, pairs: int, plots: str, game: str | None = None, workers: int | None = None) -> Credit:
    """Measure what each weight's change gained or lost, by putting it back to its start."""
    plots, folder = plot_format(plots), RunFolder.existing(run)
    with showing_progress() as show:
        scores = measure_credit(folder, pairs, worker_count(workers), show, game)
    return Credit(scores, write_report(folder, plots).state, folder.report_file)


def ship(run: Path, *, force: bool, workers: int | None) -> str:
    """Make a run's weights those of a shipped player, and return a sentence that says so."""
    folder = RunFolder.existing(run)
    with showing_progress() as show:
        score = shipping.ship(folder, force, worker_count(workers), show)
    name = shipping.shipped_name(folder.state().weights)
    return f"Shipped the weights of {run} as `{name}`. Against the weights before them: {score.headline}"
