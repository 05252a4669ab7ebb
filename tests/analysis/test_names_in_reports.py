"""Reports of runs whose weights differ, or have names in other scripts."""

import re
import warnings
from pathlib import Path

import pytest
from matplotlib.font_manager import fontManager

from plytune.analysis.output import fonts
from plytune.analysis.output.figures import one_plot, png
from plytune.analysis.runs.history import read_run
from plytune.analysis.runs.plots import weights_figure
from plytune.analysis.runs.report import write_report
from plytune.analysis.runs.side_by_side import write_side_by_side
from plytune.tuner.jobs.playing import play_job
from support import new_run

pytestmark = pytest.mark.usefixtures("quick_checks")


@pytest.fixture(autouse=True)
def only_matplotlibs_fonts(monkeypatch, tmp_path, real_plots):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fontManager, "ttflist", [font for font in fontManager.ttflist if "mpl-data" in font.fname])
    fonts._family_with.cache_clear()
    with warnings.catch_warnings(action="error", category=UserWarning):
        yield
    fonts._family_with.cache_clear()


def played(path, names, seed=1, rule="random.Random(seed).choice([-1, 1])"):
    """A short run of a game of chance with these weights."""
    Path("game.py").write_text(f"import random\ndef play_game(first, second, seed):\n    return {rule}\n")
    config = {
        "game": {"name": "function", "file": "game.py"},
        "seed": seed,
        "games": 64,
        "optimizer": {"name": "auto"},
        "verdict": {"pairs": 10, "checkpoints": 0},
        "weights": {name: {"start": 5, "min": 0, "max": 10, "step": 1} for name in names},
    }
    play_job(folder := new_run(config, {}, path), workers=1)
    return folder


def side_by_side(*folders):
    page = Path(f"{'-'.join(folder.path.name for folder in folders)}.html")
    (conclusion,) = write_side_by_side({folder: read_run(folder) for folder in folders}, page)
    return conclusion, page.read_text(encoding="utf-8")


def test_runs_with_different_weights_show_them_all_in_either_order():
    one, other = played("one", ["both", "left"]), played("other", ["both", "right"])
    for folders, expected in (((one, other), ["left", "right"]), ((other, one), ["right", "left"])):
        conclusion, page = side_by_side(*folders)
        rows = re.findall(r"<td><code>(\w+)</code></td>\n(.*?)</tr>", page, re.DOTALL)
        lacking = [(name, "not in this run" in cells) for name, cells in rows]
        assert lacking == [("both", False), *((name, True) for name in expected)]
        assert "cannot be compared, since they differ in: the opponent." in conclusion


def test_runs_are_ranked_only_if_their_code_was_the_same():
    one, same = played("one", ["a"]), played("same", ["a"], seed=2)
    changed = played("changed", ["a"], rule="random.Random(seed).choice([-1, 0, 1])")
    assert " leads " in side_by_side(one, same)[0]
    assert "cannot be compared, since they differ in: the file inputs/game.py." in side_by_side(one, changed)[0]


def test_a_name_that_no_font_can_draw_is_numbered_and_explained():
    folder = played("实验", ["größe", "中心"])
    titles = [axes.get_title() for axes in weights_figure(write_report(folder)).axes]
    assert titles == ["größe", "weight 2"]
    assert "weight 2 is <code>中心</code>." in folder.report_file.read_text(encoding="utf-8")
    assert "<th>实验</th>" in side_by_side(folder, played("other", ["größe", "中心"], seed=2))[1]


def test_a_letter_that_the_default_font_lacks_comes_from_another():
    name = "\N{HIRAGANA LETTER NO}"  # which one of Matplotlib's other fonts happens to have
    figure, axes = one_plot("x", "y")
    axes.set_yticks([0], [fonts.legible(name, "weight 1")])
    png(figure)
    (tick,) = axes.get_yticklabels()
    assert (tick.get_text(), tick.get_fontfamily()) == (name, ["sans-serif", "STIXGeneral"])
