"""Tests write a stand-in for each plot unless they ask for drawing, which is nine tenths of a small run's time."""

from contextlib import contextmanager
from unittest.mock import patch

from plytune.analysis.output import figures
from plytune.analysis.runs.plots import Plot

REAL_FIGURE, REAL_IMAGE = Plot.figure, figures._image
STAND_IN = b"a plot that was not drawn"  # no valid image, so that a test which looks at one must ask for it


@contextmanager
def skipping_plots():
    with patch.object(Plot, "figure", lambda *_: None), patch.object(figures, "_image", lambda *_: STAND_IN):
        yield


@contextmanager
def drawing_plots():
    with patch.object(Plot, "figure", REAL_FIGURE), patch.object(figures, "_image", REAL_IMAGE):
        yield
