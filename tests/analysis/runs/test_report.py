import re
import shutil

import pandas as pd
import pytest

import plytune
from plytune.analysis.runs.plots import MAX_POINTS, downsampled
from plytune.analysis.runs.report import write_report
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.run_folder import RunFolder
from support import new_run

PLOTS = {"progress", "weights", "fitness", "diversity", "endings"}


def test_the_report_is_self_contained_and_gives_the_verdict(finished_run):
    page = (finished_run / "report.html").read_text()
    assert str(RunFolder(finished_run).final_score().estimate) in page
    assert "went to the referee" in page
    assert "what it counts" in page
    assert page.count('src="data:image/png;base64,') == len(PLOTS)
    assert {file.stem for file in finished_run.glob("plots/*.png")} == PLOTS
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_the_table_has_every_candidate_and_its_points_sum_to_zero(finished_run):
    table = pd.read_csv(finished_run / "generations.csv")
    assert list(table.columns[:6]) == ["generation", "candidate", "origin", "points", "elite", "store"]
    sums = table.groupby("generation")[["points", "elite"]].sum()
    assert (len(table), sums.to_numpy().tolist()) == (120, [[0, 3]] * 20)


def test_everything_is_rebuilt_from_the_store_alone_and_names_stay_text(finished_run, tmp_path):
    folder = tmp_path / "<script>&"
    folder.mkdir()
    shutil.copy(finished_run / "run.sqlite", folder)
    write_report(RunFolder(folder))
    page = (folder / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;&amp;" in page
    for name in ("generations.csv", "weights.json", "verdict.json"):
        assert (folder / name).read_bytes() == (finished_run / name).read_bytes()


@pytest.mark.parametrize(("games", "plots"), [(1, 0), (40, len(PLOTS - {"progress"}))])
@pytest.mark.usefixtures("real_plots")
def test_a_run_in_progress_has_a_report(small_config, tmp_path, games, plots):
    folder, pages = new_run(small_config, {}, tmp_path / "run"), []

    def report_once(status):
        if status.done >= games and not pages:
            write_report(folder)
            pages.append(folder.report_file.read_text())

    play_job(folder, workers=1, progress=report_once)
    assert "no verdict yet" in pages[0]
    assert pages[0].count("<img") == plots


def test_a_run_that_gains_nothing_says_so_and_why_it_stopped(small_config, tmp_path):
    idle = {"optimizer.spread": 0, "optimizer.mutation_rate": 0, "optimizer.stop_on_convergence": True}
    result = plytune.tune(small_config, out=tmp_path / "run", workers=1, settings=idle, progress=False)
    page = (result.folder / "report.html").read_text()
    assert result.verdict == "unclear"
    assert "keep your old weights" in page
    assert "The elites were alike in generation 5:" in page
    assert "Tuning stopped after generation 5, with 450 games unspent, because the elites were alike." in page
    assert result.converged_at is None


def test_a_long_run_is_plotted_as_means():
    generations = range(1, 10 * MAX_POINTS + 1)
    means = downsampled(pd.DataFrame({"value": generations}, index=generations))
    assert len(means) == MAX_POINTS
    assert means["value"].tolist()[:2] == means.index.tolist()[:2] == [5.5, 15.5]


def test_a_command_in_the_advice_is_set_as_code(finished_run):
    page = (finished_run / "report.html").read_text()
    assert ("<code>plytune resume " in page, "&lt;code" in page, "`" in page) == (True, False, False)
