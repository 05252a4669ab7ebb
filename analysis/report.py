"""A run's tables, plots and self-contained report, all made from its store."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from plytune.analysis.figures import png
from plytune.analysis.plots import OUTCOME_STYLES, PLOTS
from plytune.analysis.tables import read_history
from plytune.tuner.config_file import config_text
from plytune.tuner.files import write_whole
from plytune.tuner.run_folder import RunFolder
from plytune.tuner.space import tidy

TEMPLATES = Environment(
    loader=PackageLoader("plytune.analysis"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"tidy": tidy, "count": "{:,}".format, "signed": lambda elo: f"{round(elo):+}"}


def write_report(folder: RunFolder) -> Path:
    with folder.reading() as store:
        history = read_history(store)
    write_whole(folder.path / "generations.csv", history.generations_csv())

    standing, config = history.standing, history.standing.config
    folder.write_result(standing)
    (folder.path / "plots").mkdir(exist_ok=True)
    images = []
    for plot in PLOTS if standing.generations else ():
        image = png(plot.draw(history))
        write_whole(folder.path / "plots" / f"{plot.name}.png", image)
        images.append((plot, b64encode(image).decode()))

    page = TEMPLATES.get_template("report.html").render(
        name=folder.path.resolve().name,
        standing=standing,
        config=config,
        score=standing.score,
        converged_at=history.converged_at,
        results=dict(zip(config.space.names, standing.genes, strict=True)),
        strength=history.strength.to_dict("records"),
        endings={label: (int(history.generations[name].sum()), name) for name, (label, _) in OUTCOME_STYLES.items()},
        images=images,
        config_text=config_text(config),
    )
    write_whole(folder.report_file, page)
    return folder.report_file
