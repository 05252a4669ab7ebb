"""The commands that repeat, compare and report on runs."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plytune.analysis.output.sheets import json_rows
from plytune.analysis.runs.comparison import Comparison
from plytune.analysis.runs.history import read_run
from plytune.analysis.runs.report import write_report
from plytune.analysis.runs.side_by_side import unused_page, write_side_by_side
from plytune.commands.tuning import finish
from plytune.engines.support.errors import InputError
from plytune.progress import showing_progress
from plytune.results import Result
from plytune.tuner.config.model import Config
from plytune.tuner.config.sweeps import grid
from plytune.tuner.optimizers.ga import ROLES
from plytune.tuner.runs.comparison import (
    DEFAULT_BUDGETS,
    DEFAULT_OPTIMIZERS,
    Trial,
    plan_trials,
    run_trials,
    stored_trials,
)
from plytune.tuner.runs.credit import measure_credit
from plytune.tuner.runs.new_run import new_rerun
from plytune.tuner.runs.rerun import engine_change, first_difference
from plytune.tuner.stats.score import Score
from plytune.tuner.store.comparison import ComparisonFolder
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.state import RunState
from plytune.tuner.support.sections import whole_number
from plytune.tuner.workers.pool import chosen_workers, worker_count


@dataclass(frozen=True)
class RunSummary:
    """The summary of a finished run that `tune` and `resume` print."""

    result: Result

    def table(self) -> dict[str, Any]:
        result = self.result
        table = RunFolder(result.folder).state().verdict_table()
        table |= {"weights": result.weights, "diagnosis": result.diagnosis, "opponents": self._opponents()}
        return table | {"folder": str(result.folder), "report": str(result.report)}

    def text(self) -> str:
        folder, diagnosis = RunFolder(self.result.folder), self.result.diagnosis
        state, score = folder.state(), folder.final_score()
        limit = state.config.game.chooser.limit_text(state.config.verdict_search)
        lines = [
            f"Verdict: {score.verdict}. {state.advice}",
            f"  {score.estimate}{limit}" + (f", on {score.unseen} that tuning never saw" if score.unseen else ""),
            *(f"  {remark}" for remark in [score.evidence, *score.cautions]),
            *(
                f"  Against {row['opponent']}: {row['elo']:+.0f} Elo ({row['elo_low']:+.0f} to {row['elo_high']:+.0f})"
                for row in self._opponents()
            ),
            "Diagnosis:" if diagnosis else "Diagnosis: no problem found.",
            *(f"  - {finding['problem']}\n    {finding['remedy']}" for finding in diagnosis),
        ]
        return "\n".join([*lines, f"Weights: {folder.weights_file}", f"Report:  {folder.report_file}"])

    def _opponents(self) -> list[dict[str, Any]]:
        with RunReader(RunFolder(self.result.folder)) as reader:
            return json_rows(reader.opponents())


class Rerun(NamedTuple):
    identical: bool
    difference: str | None
    folder: Path

    def table(self) -> dict[str, Any]:
        return self._asdict() | {"folder": str(self.folder)}

    def text(self) -> str:
        finding = "Identical: every game and weight is the same" if self.identical else f"Different: {self.difference}"
        return f"{finding}.\nThe rerun is in {self.folder}"


def rerun(
    run: Path, out: Path | None, workers: int | None, cluster: str | None, plot_format: str, progress: bool = True
) -> Rerun:
    original, chosen = RunFolder.existing(run), chosen_workers(workers, cluster)
    again = new_rerun(original, out)
    if change := engine_change(original, again):
        print(f"{change}.", file=sys.stderr)
    finish(again.path, None, chosen, progress, plot_format)
    difference = first_difference(original, again)
    return Rerun(difference is None, difference, again.path)


class Reports(NamedTuple):
    reports: list[str]
    side_by_side: str | None = None
    conclusions: Sequence[str] = ()

    def table(self) -> dict[str, Any]:
        return self._asdict() if self.side_by_side else {"reports": self.reports}

    def text(self) -> str:
        page = [f"Side by side: {self.side_by_side}"] if self.side_by_side else []
        return "\n".join([*self.reports, *self.conclusions, *page])


def report(runs: Sequence[Path], out: Path | None, plot_format: str) -> Reports:
    folders = list({run.resolve(): RunFolder.existing(run) for run in runs}.values())
    if out and len(folders) == 1:
        raise InputError("--out names the page that sets runs side by side, so give two or more different runs")
    page = unused_page(out) if len(folders) > 1 else None
    rebuilt = [folder for folder in folders if folder.is_writable or not page]
    histories = {
        folder: write_report(folder, plot_format) if folder in rebuilt else read_run(folder) for folder in folders
    }
    reports = [str(folder.report_file) for folder in rebuilt]
    return Reports(reports, str(page), write_side_by_side(histories, page, plot_format)) if page else Reports(reports)


class Credit(NamedTuple):
    scores: dict[str, Score]  # by weight
    state: RunState
    report: Path

    def table(self) -> dict[str, Any]:
        return {"credit": {name: score.table() for name, score in self.scores.items()}, "report": str(self.report)}

    def text(self) -> str:
        start, result, scores = self.state.config.start_weights, self.state.weights.weights, self.scores
        remarks, width = {"better": ", a gain", "worse": ", a loss", "unclear": ""}, max(map(len, scores), default=0)
        title = (
            "The result against itself with one weight put back:" if scores else "No weight has moved from its start."
        )
        if self.state.config.tuned_tables:
            title = f"Tables are not measured, and stay as they were tuned. {title}"
        lines = [
            f"  {name:<{width}} {start[name]:>6} to {result[name]:<6} {score.estimate}{remarks[score.verdict]}"
            for name, score in scores.items()
        ]
        cautions = dict.fromkeys(caution for score in scores.values() for caution in score.cautions)
        return "\n".join([title, *lines, *cautions, f"Report: {self.report}"])


def credit(run: Path, pairs: int, game: str | None, workers: int | None, plot_format: str) -> Credit:
    folder = RunFolder.existing(run)
    with showing_progress() as show:
        scores = measure_credit(folder, pairs, worker_count(workers), show, game)
    return Credit(scores, write_report(folder, plot_format).state, folder.report_file)


def shared_changes(
    changes: Mapping[str, Any], sweeps: Mapping[str, Sequence[Any]], has_optimizers: bool, has_budgets: bool
) -> dict[str, Any]:
    """The changes that all trials start from. Refuses one that no trial would use."""
    is_sweep = bool(sweeps) and not has_optimizers  # only a sweep has the config's own optimizer and budget
    keys = [key.strip().lower() for key in changes]
    sets_optimizer, sets_budget = any(key.startswith("optimizer") for key in keys), "games" in keys
    if (sets_budget and has_budgets) or ((sets_optimizer or sets_budget) and not is_sweep):
        raise InputError("here the budget is --games, and an optimizer's settings follow it: --optimizer ga,elites=3")
    # A file that comes with no operator would be taken for a whole optimizer.
    operators = (key for key in sweeps if key.lower().removeprefix("optimizer.") in ROLES and "optimizer.file" in keys)
    return grid({key: sweeps[key] for key in operators})[0] | dict(changes)


def compare(
    config: Config,
    optimizers: Sequence[str],
    sweeps: Mapping[str, Sequence[Any]],
    budgets: Sequence[int],
    seeds: int,
    pairs: int,
    out: Path | None,
    workers: int | str,
    plot_format: str,
    progress: bool = True,
) -> Comparison:
    """Compare optimizers. A sweep is by default one of the config's own optimizer, at its own budget."""
    default_optimizers, default_budgets = ((), [config.plan.games]) if sweeps else (DEFAULT_OPTIMIZERS, DEFAULT_BUDGETS)
    budgets = [whole_number("games", games) for games in (*budgets, *sweeps.get("games", ()))] or default_budgets
    others = {key: values for key, values in sweeps.items() if key != "games"}
    folder = out or RunFolder.unused(None, f"compare-{config.game.label}").path
    stream = ComparisonFolder(folder).stream()
    trials = plan_trials(config, optimizers or default_optimizers, budgets, seeds, pairs, others, stream)
    return _compared(config, trials, folder, workers, plot_format, progress)


def resume_comparison(path: Path, workers: int | str, plot_format: str, progress: bool) -> Comparison:
    return _compared(*stored_trials(ComparisonFolder(path)), path, workers, plot_format, progress)


def _compared(
    config: Config, trials: list[Trial], path: Path, workers: int | str, plots: str, progress: bool
) -> Comparison:
    with showing_progress(progress) as show:
        run_trials(config, trials, path, workers, show)
    (comparison := Comparison.read(path)).write(plots)
    return comparison
