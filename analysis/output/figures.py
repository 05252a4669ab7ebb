"""The look that all plots share. Figures are made without pyplot, so they touch no global state."""

import math
from io import BytesIO
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plytune.analysis.output.fonts import add_fallback_fonts
from plytune.tuner.support.files import PLOT_FORMATS
from plytune.tuner.support.outputs import write_output

BLUE, ORANGE, GREEN, RED, GREY = "#2266aa", "#d9772b", "#2e8b57", "#b3392f", "#777777"
WIDTH = 9  # inches
DOTS_PER_INCH = 110
LEGEND_POINTS = 10
LETTERS_IN_A_ROW = 104  # of a legend
LETTERS_IN_A_KEY = 8  # the width of the sample beside a label
ROW_INCHES = 0.21
METADATA = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}  # the same at any time


def one_plot(x_label: str, y_label: str, height: float = 3.6) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = style_axes(figure.add_subplot())
    axes.set(xlabel=x_label, ylabel=y_label)
    return figure, axes


def style_axes(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def new_axes() -> Axes:
    """Axes for a plot of the Python API. They are pyplot's, so that a notebook shows them."""
    from matplotlib import pyplot  # only here, since it picks a back end

    return style_axes(pyplot.subplots(figsize=(8, 4), layout="constrained")[1])


def with_own_legend(axes: Axes) -> Axes:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(framealpha=0.85, edgecolor="none", fontsize="small")
    return axes


def legend_text(name: str) -> str:
    """A user's name as a label. Matplotlib hides one that starts with _, and reads $ as maths."""
    return " " + name.replace("$", r"\$")


def with_legend(figure: Figure, axes: Axes, columns: int = 4) -> Figure:
    """Put the legend above the plot, in as many of the `columns` as fit, and make the figure taller for its rows."""
    handles, labels = axes.get_legend_handles_labels()
    longest = max(map(len, labels), default=0)
    size = min(LEGEND_POINTS, LEGEND_POINTS * LETTERS_IN_A_ROW / (longest + LETTERS_IN_A_KEY))
    widths = sorted((len(label) + LETTERS_IN_A_KEY for label in labels), reverse=True)
    columns = max(1, sum(sum(widths[:count]) <= LETTERS_IN_A_ROW for count in range(1, columns + 1)))
    rows = math.ceil(len(labels) / columns)
    figure.set_figheight(figure.get_figheight() + ROW_INCHES * max(0, rows - 2))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize=size)
    return figure


def png(figure: Figure) -> bytes:
    return _image(figure, "png")


def write_plot(figure: Figure, stem: Path, plot_format: str = "png") -> bytes:
    """Write a plot as PNG, which pages show, and also in another format if one is asked for. Returns the PNG."""
    image = png(figure)
    write_output(stem.with_name(f"{stem.name}.png"), image)
    for other in PLOT_FORMATS[1:]:
        # One from an earlier report is drawn again too, or it would contradict the rest.
        file = stem.with_name(f"{stem.name}.{other}")
        if file.exists() or other == plot_format:
            write_output(file, _image(figure, other))
    return image


def _image(figure: Figure, plot_format: str) -> bytes:
    add_fallback_fonts(figure)
    image = BytesIO()
    figure.savefig(image, format=plot_format, dpi=DOTS_PER_INCH, metadata=METADATA[plot_format])
    return image.getvalue()
