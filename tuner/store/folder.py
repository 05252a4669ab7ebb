"""A run's folder, with its config, weights and verdict. Nothing here plays a game."""

from pathlib import Path

from plytune.engines.core.errors import InputError, log
from plytune.tuner.config.loading import config_text
from plytune.tuner.config.model import Config
from plytune.tuner.stats.score import Score
from plytune.tuner.store.base_folder import Folder, kind_of, why_no_folder
from plytune.tuner.store.edits import has_settings, has_weights, is_stage_behind, set_aside
from plytune.tuner.store.state import RunState, read_state
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text, write_whole

# This takes the place of a report whose verdict no longer holds, until the next one is written.
EXTENDED_REPORT = """<!doctype html>
<meta charset="utf-8"><title>plytune: unfinished</title>
<h1>Unfinished: no verdict yet</h1>
<p>This run has been extended, so its earlier verdict no longer applies.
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
        if self._weights_are_edited(state):
            message = "%s was edited, but the run's own weights are used. To use the edited ones, name that file."
            log.warning(message, self.weights_file)

    def _weights_are_edited(self, state: RunState) -> bool:
        return self.weights_file.exists() and not has_weights(self.weights_file, state.weights)

    def write_config(self, config: Config) -> None:
        """Bring the config file up to date. One that has these settings is left as it is, with any comments."""
        if self.config_file.exists():
            if has_settings(self.config_file, config):
                return
            if not is_stage_behind(self.config_file, config):
                set_aside(self.config_file)
        write_whole(self.config_file, config_text(config))

    def write_result(self, state: RunState) -> None:
        """Write the weights file and the verdict file, if the run is finished."""
        if state.score:
            if self._weights_are_edited(state):
                set_aside(self.weights_file)
            write_whole(self.weights_file, state.weights.json())
            write_whole(self.verdict_file, json_text(state.verdict_table()))

    def extend(self, store: Store, config: Config) -> None:
        """Record a larger budget. The run is unfinished again, and only the store keeps its earlier result."""
        if self._weights_are_edited(read_state(store)):
            set_aside(self.weights_file)
        self.verdict_file.unlink(missing_ok=True)
        self.weights_file.unlink(missing_ok=True)
        write_whole(self.report_file, EXTENDED_REPORT)
        store.set_metadata("config", config.table())
        self.write_config(config)
