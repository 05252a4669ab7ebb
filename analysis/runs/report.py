"""A run's tables, plots and self-contained report, all made from its store."""

from pathlib import Path

from plytune.analysis.output.figures import write_plot
from plytune.analysis.output.pages import TEMPLATES
from plytune.analysis.output.sheets import csv_header, csv_text
from plytune.analysis.runs.diagnosis import diagnose, outlook
from plytune.analysis.runs.heat_maps import MAX_HEAT_MAPS, caption, heat_map
from plytune.analysis.runs.history import History, read_history
from plytune.analysis.runs.plots import PLOTS, Plot, weight_labels
from plytune.tuner.config.loading import config_text
from plytune.tuner.play.record import ENDING_TEXTS
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.files import PLOT_FORMATS
from plytune.tuner.support.games import OUTCOMES
from plytune.tuner.support.outputs import remove_output, write_output
from plytune.tuner.support.progress import doing


@doing("writing the report")
def write_report(folder: RunFolder, plot_format: str = "png") -> History:
    """Write a run's tables, plots and report, and return its history, since a long run is slow to read again."""
    folder.check_writable()
    with RunReader(folder) as reader:
        history = read_history(reader)
        state, config = history.state, history.state.settings
        heading = csv_header(["generation", "candidate", "origin", "points", "elite", *config.space.names])
        write_output(folder.path / "generations.csv", "".join([heading, *reader.candidates_as_csv()]))
    write_output(folder.path / "progress.csv", csv_text(history.strength))
    if history.learns:
        write_output(folder.path / "learning.csv", csv_text(history.learning.sheet()))
    folder.write_result(state)
    page = TEMPLATES.get_template("report.html").render(
        name=folder.path.resolve().name,
        state=state,
        config=config,
        score=state.score,
        scale=config.scale,
        history=history,
        findings=diagnose(history),
        outlook=outlook(history),
        tables=history.tables,
        results=dict(zip(config.space.names, state.genes, strict=True)),
        strength=history.strength.to_dict("records"),
        credit=history.credit,
        unprobed=[name for name, effect in history.effects.items() if effect.unknown],
        endings={ENDING_TEXTS[name]: (int(history.generations[name].sum()), name) for name in OUTCOMES},
        stand_ins={name: label for name, label in weight_labels(history).items() if label != name},
        images=_write_plots(history, folder.path / "plots", plot_format),
        heat_maps=_write_heat_maps(history, folder.path / "plots", plot_format),
        opponents=history.opponents.to_dict("records"),
        config_text=config_text(config),
    )
    write_output(folder.report_file, page)
    return history


def _write_plots(history: History, folder: Path, plot_format: str) -> list[tuple[Plot, bytes]]:
    folder.mkdir(exist_ok=True)
    images = []
    for plot in PLOTS:
        if history.state.generations and plot.applies(history):
            images.append((plot, write_plot(plot.figure(history), folder / plot.name, plot_format)))
        else:
            for suffix in PLOT_FORMATS:  # the credit of a run that has since been extended
                remove_output(folder / f"{plot.name}.{suffix}")
    return images


def _write_heat_maps(history: History, folder: Path, plot_format: str) -> list[tuple[str, str, bytes]]:
    """The name, the caption and the image of each table. Its file has a number, since a name may be any text."""
    config, values = history.state.settings, history.state.weights.tables
    tables = enumerate(config.game.evaluation.tables, start=1)
    shown = [(number, table) for number, table in tables if table.name in values]
    maps = []
    for number, table in shown[:MAX_HEAT_MAPS]:
        image = write_plot(heat_map(config, table, values[table.name]), folder / f"table-{number}", plot_format)
        maps.append((table.name, caption(config, table), image))
    return maps
