"""Tests write a stand-in for each plot unless they ask for drawing, which is nine tenths of a small run's time."""

from contextlib import contextmanager
from unittest.mock import patch

from plytune.analysis.output import figures
from plytune.analysis.runs import report
from plytune.analysis.runs.plots import Plot

REAL_FUNCTIONS = Plot.figure, report.heat_map, figures._image
STAND_IN = b"a plot that was not drawn"  # no valid image, so that a test which looks at one must ask for it


def skipping_plots():
    return _drawing_with(lambda *_: None, lambda *_: None, lambda *_: STAND_IN)


def drawing_plots():
    return _drawing_with(*REAL_FUNCTIONS)


@contextmanager
def _drawing_with(figure, heat_map, image):
    with (
        patch.object(Plot, "figure", figure),
        patch.object(report, "heat_map", heat_map),
        patch.object(figures, "_image", image),
    ):
        yield
