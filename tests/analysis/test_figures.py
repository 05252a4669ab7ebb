import pytest

from plytune.analysis.output.figures import one_plot, with_legend


@pytest.mark.parametrize(("count", "letters"), [(5, 24), (4, 30), (12, 45), (2, 150), (40, 8)])
def test_no_legend_is_clipped(count, letters):
    figure, axes = one_plot("x", "y")
    for number in range(count):
        axes.plot([0, number], label=("spsa, r_end=0.01, Mutation " * 9)[:letters])
    with_legend(figure, axes, columns=5).draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert (box.x0 >= 0, box.x1 <= figure.bbox.x1, box.y1 <= figure.bbox.y1, axes.bbox.height > 150) == (True,) * 4
