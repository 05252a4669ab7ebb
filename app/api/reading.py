"""The commands that show what folders hold. They play nothing, and run no user's code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plytune.analysis.reports import read_report
from plytune.analysis.reports.run import Run
from plytune.analysis.runs.side_by_side import unused_page, write_side_by_side
from plytune.engines.support.errors import InputError
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import Json
from plytune.tuner.support.files import AnyPath, path_text, plot_format


def load(folder: AnyPath) -> Any:
    """Open any folder that plytune wrote, finished or not, as the result that its command returns."""
    return read_report(Folder.existing(path_text("folder", folder)))


class Reports(NamedTuple):
    files: list[str]
    summaries: list[str]
    side_by_side: str | None = None
    conclusions: Sequence[str] = ()

    def table(self) -> Json:
        page = {"side_by_side": self.side_by_side, "conclusions": self.conclusions} if self.side_by_side else {}
        return {"reports": self.files} | page

    def text(self) -> str:
        page = [f"Side by side: {self.side_by_side}"] if self.side_by_side else []
        return "\n".join([*self.summaries, *self.conclusions, *page])


def report(paths: Sequence[Path], *, out: Path | None = None, plots: str = "png") -> Reports:
    """Write each folder's files again from its store. Several tuning runs are also set side by side."""
    plots = plot_format(plots)
    folders = {path.resolve(): Folder.existing(path) for path in paths}.values()
    reports = {folder: read_report(folder) for folder in folders}
    runs = [found for found in reports.values() if isinstance(found, Run)]
    if out and len(runs) < 2:
        raise InputError("--out names the page that sets runs side by side, so give two or more different runs")
    page = unused_page(out) if len(runs) > 1 else None
    # A read-only run can still be set beside the others.
    written = {folder: found for folder, found in reports.items() if folder.is_writable or not page}
    for folder in written:
        folder.check_writable()
    files = [str(found.write(plots)) for found in written.values()]
    summaries = [found.brief() for found in written.values()]
    if page is None:
        return Reports(files, summaries)
    histories = {RunFolder(run.folder): run._history for run in runs}
    return Reports(files, summaries, str(page), write_side_by_side(histories, page, plots))
