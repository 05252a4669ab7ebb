"""The look that all plots share. Figures are made without pyplot, so they touch no global state."""

import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, same_color
from matplotlib.figure import Figure
from matplotlib.ticker import Locator
from matplotlib.typing import ColorType

from plytune.analysis.output.fonts import add_fallback_fonts
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.support.files import PLOT_FORMATS
from plytune.tuner.support.outputs import write_output

BLUE, ORANGE, GREEN, RED, GREY = "#2266aa", "#d9772b", "#2e8b57", "#b3392f", "#777777"
COLOURS = (BLUE, ORANGE, GREEN, "#9b59b6", "#c0392b", "#17a2b8", "#8a4a17", "#d4a900")
DASHES = ("-", "--", ":", "-.")
WIDTH = 9  # inches
DOTS_PER_INCH = 110
LEGEND_POINTS = 10
LETTERS_IN_A_ROW = 104  # of a legend
LETTERS_IN_A_KEY = 8  # the width of the sample beside a label
ROW_INCHES = 0.21
ROOT_TICKS = 10  # at most
METADATA = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}  # the same at any time


class Look(NamedTuple):
    """What tells one result from the others on the same axes. With neither part, a plot has its own colours."""

    label: str | None = None
    colour: ColorType | None = None

    @classmethod
    def on(cls, axes: Axes, label: str | None, colour: ColorType | None, name: str) -> Self:
        """The look that a user asks for. A result that joins others is labelled `name` unless it has a label."""
        if colour is not None and not is_color_like(colour):
            raise InputError(f'color is {shorten(repr(colour))}, but must be one of matplotlib\'s, such as "red"')
        if label is None and axes.lines:
            label = name
        if label is not None and colour is None:
            unused = (one for one in COLOURS if not any(same_color(one, line.get_color()) for line in axes.lines))
            colour = next(unused, GREY)
        return cls(label, colour)

    def colour_for(self, usual: str | None) -> ColorType | None:
        return usual if self.colour is None else self.colour

    def series(self, name: str, usual_colour: str | None) -> dict[str, Any]:
        """Matplotlib's arguments for one of a plot's series."""
        if self.label is not None:
            own = legend_text(str(self.label))
            name = f"{own}: {name.lstrip()}" if name else own
        return {"label": name, "color": self.colour_for(usual_colour)}

    def line(self, name: str, usual_colour: str | None, number: int = 0) -> dict[str, Any]:
        """Matplotlib's arguments for one of a plot's lines. Those of one colour differ by their dashes."""
        dashes = DASHES[0 if self.colour is None else number % len(DASHES)]
        return self.series(name, usual_colour) | {"linestyle": dashes}


USUAL_LOOK = Look()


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


def with_root_scale(axes: Axes) -> None:
    """Spread out the small counts along the x-axis. Unlike a logarithmic scale, this one has a place for 0."""
    axes.set_xscale("function", functions=(lambda x: np.sign(x) * np.sqrt(abs(x)), lambda root: root * abs(root)))
    axes.xaxis.set_major_locator(RootLocator())
    axes.xaxis.set_major_formatter("{x:,.0f}")


class RootLocator(Locator):
    """Round numbers that lie well apart on a square-root scale."""

    def __call__(self) -> Sequence[float]:
        assert self.axis
        return self.tick_values(*self.axis.get_view_interval())

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        gap = math.sqrt(max(vmax, 1)) / ROOT_TICKS
        ticks = [0]
        for tick in (digit * 10**power for power in range(10) for digit in (1, 2, 5)):
            if tick <= vmax and math.sqrt(tick) - math.sqrt(ticks[-1]) >= gap:
                ticks.append(tick)
        return ticks


def new_axes() -> Axes:
    """Axes for a plot of the Python API. They are pyplot's, so that a notebook shows them."""
    from matplotlib import pyplot  # only here, since it picks a back end

    return style_axes(pyplot.subplots(figsize=(8, 4), layout="constrained")[1])


def with_own_legend(axes: Axes) -> Axes:
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        keys = dict(zip(labels, handles, strict=True))  # results on the same axes share such lines as the start
        axes.legend(keys.values(), keys.keys(), framealpha=0.85, edgecolor="none", fontsize="small")
    return axes


def legend_text(name: str) -> str:
    """A user's name as a label. Matplotlib hides one that starts with _, and reads $ as maths."""
    return " " + name.replace("$", r"\$")


def name_ending(name: str, limit: int) -> str:
    """A long name without its beginning, since players' names differ most at their ends."""
    return name if len(name) <= limit else f"...{name[3 - limit :]}"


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
