"""The plot of a comparison does not make a few games look like many."""

from matplotlib.figure import Figure

import plytune


def plotted(games, tmp_path):
    sizes = {"games": games, "trials": 1, "pairs": 1, "depth": 1, "workers": 1, "progress": False}
    comparison = plytune.compare("kalah", optimizers=["ga", "auto"], out=tmp_path / "compared", **sizes)
    return comparison, comparison.plot(Figure().add_subplot())


def test_one_budget_is_plotted_by_optimizer(tmp_path):
    comparison, axes = plotted([240], tmp_path)
    assert comparison.summary["games_spent"].tolist() == [240, 224]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["ga", "auto"]
    assert [bars.lines[0].get_xdata().tolist() for bars in axes.containers] == [[0], [1]]
    assert axes.get_xlabel() == "optimizer, with a budget of 240 games"


def test_close_budgets_lie_close_together(tmp_path):
    _, axes = plotted([240, 256], tmp_path)
    low, high = axes.get_xlim()
    assert low < 224 < 256 < high
    assert high / low > 2
