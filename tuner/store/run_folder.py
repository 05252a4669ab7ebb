"""The folder of a tuning run, with its result and those of its earlier budgets."""

import shutil
from pathlib import Path
from typing import Self

from plytune.engines.support.errors import InputError, log
from plytune.engines.user.inputs import FOLDER
from plytune.tuner.config.model import Config
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.edits import has_weights
from plytune.tuner.store.folder import Folder, holds_job
from plytune.tuner.store.game_files import LOGS
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.store.state import STAGE_KEYS, RunState, read_state
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import drafting, json_text
from plytune.tuner.support.outputs import WRITTEN, remove_output, unused_path, write_output

# This takes the place of a report whose verdict no longer holds, until the next one is written.
UNFINISHED_REPORT = """<!doctype html>
<meta charset="utf-8"><title>plytune: unfinished</title>
<h1>Unfinished: no verdict yet</h1>
<p>This run has a new budget. The results of its earlier ones are in the folder <code>budgets</code>.
<code>plytune resume</code> finishes it, and <code>plytune report</code> shows it as far as it has come.</p>
"""


def holds_run(path: Path) -> bool:
    return holds_job(path) and Folder(path).kind() == "run"


class RunFolder(Folder):
    @property
    def verdict_file(self) -> Path:
        return self.path / "verdict.json"

    @property
    def report_file(self) -> Path:
        return self.path / "report.html"

    @classmethod
    def existing(cls, path: str | Path) -> Self:
        folder = super().existing(path)
        kind = folder.kind()
        if kind != "run":
            raise InputError(f"{path} is not a run folder: it holds a {kind}, and this needs a tuning run")
        return folder

    def state(self) -> RunState:
        with self.reading() as store:
            return read_state(store)

    def final_score(self) -> BaseScore:
        score = self.state().score
        if score is None:
            raise InputError(f"the run in {self.path} is unfinished. Finish it with: plytune resume {self.path}")
        return score

    def warn_about_weights(self, state: RunState) -> None:
        """Log that the run's own weights are used, if its weights file has others."""
        if self.weights_file.exists() and not has_weights(self.weights_file, state.weights):
            message = "%s was edited, but the run's own weights are used. To use the edited ones, name that file."
            log.warning(message, self.weights_file)

    def write_result(self, state: RunState) -> None:
        """Write the weights file and the verdict file, if the run is finished."""
        if state.score:
            write_output(self.weights_file, state.weights.json())
            write_output(self.verdict_file, json_text(state.verdict_table()))

    def keep_result(self, state: RunState) -> None:
        """Write the result of a finished budget into a folder of its own, before the run goes on to a larger one."""
        kept = RunFolder(self._budget_folder(state))
        if not kept._has_result(state):
            kept = RunFolder(unused_path(kept.path))
            kept.path.mkdir(parents=True)
        kept.write_result(state)
        log.info("The result of %s games is kept in %s.", f"{state.settings.plan.games:,}", kept.path)

    def _has_result(self, state: RunState) -> bool:
        """Another way to the same budget may give the same weights, but its verdict has other openings."""
        verdict = json_text(state.verdict_table()).encode()
        has_other_verdict = self.verdict_file.is_file() and self.verdict_file.read_bytes() != verdict
        return has_weights(self.weights_file, state.weights) and not has_other_verdict

    def change_budget(self, store: Store, config: Config) -> None:
        """Record another budget. The run keeps all its games, and is unfinished again."""
        self._withdraw_result()
        store.set_metadata({"config": config.table(), "result": None})
        self.write_config(config)

    def take_back(self, store: Store, config: Config, verdicts: int) -> None:
        """Record a smaller budget, and drop what was played after this many verdicts. A whole copy keeps that."""
        self._keep_copy(read_state(store))
        self._withdraw_result()
        finished = list(store.finished_rounds(RoundKind.VERDICT))
        later = {f"{key} {stage}": None for key in STAGE_KEYS for stage in range(verdicts + 1, len(finished) + 2)}
        last_game = finished[verdicts - 1].last_game if verdicts else 0
        store.cut(last_game, {"config": config.table(), "result": None, **later})
        self.write_config(config)

    def _withdraw_result(self) -> None:
        remove_output(self.verdict_file)
        remove_output(self.weights_file)
        write_output(self.report_file, UNFINISHED_REPORT)

    def _keep_copy(self, state: RunState) -> None:
        files = self.store_file, self.config_file, self.weights_file, self.verdict_file, self.report_file
        copied = {*(file.name for file in files), "manifest.json", FOLDER, LOGS, WRITTEN}

        def left_out(folder: str, names: list[str]) -> set[str]:
            return set(names) - copied if Path(folder) == self.path else set()

        target = unused_path(self._budget_folder(state))
        target.parent.mkdir(exist_ok=True)
        with drafting(target) as draft:
            shutil.copytree(self.path, draft, ignore=left_out)
        log.info("The run as it was, with all its games, is kept in %s.", target)

    def _budget_folder(self, state: RunState) -> Path:
        return self.path / "budgets" / str(state.settings.plan.games)
