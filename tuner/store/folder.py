"""A run's folder, with its config, weights and verdict. Nothing here plays a game."""

import shutil
from pathlib import Path

from plytune.engines.support.errors import InputError, log
from plytune.engines.user.inputs import FOLDER
from plytune.tuner.config.loading import config_text
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.stats.score import Score
from plytune.tuner.store.base_folder import Folder, kind_of, why_no_folder
from plytune.tuner.store.edits import has_settings, has_weights
from plytune.tuner.store.state import RunState, read_state
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import drafting, json_text
from plytune.tuner.support.outputs import WRITTEN, remove_output, unused_path, write_output

# This takes the place of a report whose verdict no longer holds, until the next one is written.
EXTENDED_REPORT = """<!doctype html>
<meta charset="utf-8"><title>plytune: unfinished</title>
<h1>Unfinished: no verdict yet</h1>
<p>This run has a new budget. The results of its earlier ones are in the folder <code>budgets</code>.
<code>plytune resume</code> finishes it, and <code>plytune report</code> shows it as far as it has come.</p>
"""


class RunFolder(Folder[Store]):
    kind = "run"
    store_type = Store

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.verdict_file = path / "verdict.json"
        self.report_file = path / "report.html"

    @classmethod
    def existing(cls, path: str | Path) -> "RunFolder":
        folder = cls(Path(path))
        if (kind := kind_of(folder.path)) != cls.kind:
            other = "it is a comparison" if kind == "comparison" else "it holds a match, a tournament, a study or a fit"
            other += ". Its results are the files in it, which `plytune serve` also shows"
            raise InputError(f"{path} is not a run folder: {other if kind else why_no_folder(folder.path)}")
        return folder

    def state(self) -> RunState:
        with self.reading() as store:
            return read_state(store)

    def final_score(self) -> Score:
        if (score := self.state().score) is None:
            raise InputError(f"the run in {self.path} is unfinished. Finish it with: plytune resume {self.path}")
        return score

    def warn_about_weights(self, state: RunState) -> None:
        """Log that the run's own weights are used, if its weights file has others."""
        if self.weights_file.exists() and not has_weights(self.weights_file, state.weights):
            message = "%s was edited, but the run's own weights are used. To use the edited ones, name that file."
            log.warning(message, self.weights_file)

    def write_config(self, config: Settings) -> None:
        """Bring the config file up to date. One that has these settings is left as it is, with any comments."""
        if not has_settings(self.config_file, config):
            write_output(self.config_file, config_text(config))

    def write_result(self, state: RunState) -> None:
        """Write the weights file and the verdict file, if the run is finished."""
        if state.score:
            write_output(self.weights_file, state.weights.json())
            write_output(self.verdict_file, json_text(state.verdict_table()))

    def keep_result(self, state: RunState) -> None:
        """Write the result of a finished budget into a folder of its own, before the run goes on to a larger one."""
        kept = RunFolder(self._budget_folder(state))
        if not has_weights(kept.weights_file, state.weights):
            kept = RunFolder(unused_path(kept.path))
            kept.path.mkdir(parents=True)
        kept.write_result(state)
        log.info("The result of %s games is kept in %s.", f"{state.config.plan.games:,}", kept.path)

    def keep_copy(self, state: RunState) -> None:
        """Copy the whole run into a folder of its own, before its later games are taken out of it."""
        target = unused_path(self._budget_folder(state))
        target.parent.mkdir(exist_ok=True)
        with drafting(target) as draft:
            shutil.copytree(self.path, draft, ignore=self._not_copied)
        log.info("The run as it was, with all its games, is kept in %s.", target)

    def _not_copied(self, folder: str, names: list[str]) -> list[str]:
        own: tuple[str, ...] = (self.store_file.name, self.config_file.name, "manifest.json", FOLDER, WRITTEN)
        own += (self.weights_file.name, self.verdict_file.name, self.report_file.name)
        return [name for name in names if name not in own] if Path(folder) == self.path else []

    def _budget_folder(self, state: RunState) -> Path:
        return self.path / "budgets" / str(state.config.plan.games)

    def change_plan(self, store: Store, config: Config, verdicts: int | None = None) -> None:
        """Record another budget. With `verdicts`, all that was played after that many is taken out of the store."""
        remove_output(self.verdict_file)
        remove_output(self.weights_file)
        write_output(self.report_file, EXTENDED_REPORT)
        store.change_config(config.table(), verdicts)
        self.write_config(config)
