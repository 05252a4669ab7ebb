"""A run's tables, plots and self-contained report, all made from its store."""

from pathlib import Path

from plytune.analysis.diagnosis import diagnose
from plytune.analysis.figures import png
from plytune.analysis.history import History, generations_csv, read_history
from plytune.analysis.pages import render
from plytune.analysis.plots import PLOTS, Plot
from plytune.analysis.sheets import csv_text
from plytune.analysis.transcripts import ENDING_TEXTS
from plytune.tuner.config.loading import config_text
from plytune.tuner.files import write_whole
from plytune.tuner.optimizers.ga import GaSettings
from plytune.tuner.referee import OUTCOMES
from plytune.tuner.runs.folder import RunFolder


def write_report(folder: RunFolder) -> History:
    """Returns what it read, since a long run takes a while to read."""
    folder.check_writable()
    with folder.reading() as store:
        history = read_history(store)
        standing, config = history.standing, history.standing.config
        write_whole(folder.path / "generations.csv", generations_csv(store, config.space.names))
    write_whole(folder.path / "progress.csv", csv_text(history.strength))
    folder.write_result(standing)
    page = render(
        "report.html",
        name=folder.path.resolve().name,
        standing=standing,
        config=config,
        score=standing.score,
        findings=diagnose(history),
        can_converge=isinstance(config.optimizer, GaSettings) and config.optimizer.elites > 1,
        converged_at=history.converged_at,
        results=dict(zip(config.space.names, standing.genes, strict=True)),
        strength=history.strength.to_dict("records"),
        credit=history.credit,
        unprobed=[name for name, effect in history.effects.items() if effect.unknown],
        endings={ENDING_TEXTS[name]: (int(history.generations[name].sum()), name) for name in OUTCOMES},
        images=_write_plots(history, folder.path / "plots"),
        config_text=config_text(config),
    )
    write_whole(folder.report_file, page)
    return history


def _write_plots(history: History, folder: Path) -> list[tuple[Plot, bytes]]:
    folder.mkdir(exist_ok=True)
    images = []
    for plot in PLOTS:
        file = folder / f"{plot.name}.png"
        if history.standing.generations and plot.suits(history):
            images.append((plot, png(plot.draw(history))))
            write_whole(file, images[-1][1])
        else:
            file.unlink(missing_ok=True)  # the credit of a run that has since been extended
    return images
