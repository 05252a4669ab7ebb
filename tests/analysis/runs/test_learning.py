"""The report, diagnosis and replays of runs that have tables."""

from dataclasses import replace

import pandas as pd
import pytest

import plytune
from plytune.analysis.replay import replay_games
from plytune.analysis.runs.diagnosis import diagnose, outlook
from plytune.analysis.runs.history import read_run
from plytune.analysis.runs.learning import Learning
from plytune.analysis.runs.report import write_report
from plytune.analysis.runs.side_by_side import write_side_by_side
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.parsing import merged
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.run_folder import RunFolder
from support import new_run

NO_CHECKPOINTS = {"verdict": {"pairs": 30, "checkpoints": 0}}


def tune(config, changes, out, **options):
    return plytune.tune(merged(config, changes), out=out, workers=1, progress=False, **options)


def plots(folder):
    return {file.stem for file in folder.glob("plots/*.png")}


@pytest.fixture(scope="module")
def history(learned_run):
    return read_run(RunFolder(learned_run))


def with_losses(history, new_loss, old_loss):
    losses = history.learning.losses.assign(new_loss=new_loss, old_loss=old_loss)
    return replace(history, learning=replace(history.learning, losses=losses))


def test_the_report_of_a_healthy_learner(learned_run):
    page, sheet = (learned_run / "report.html").read_text(), pd.read_csv(learned_run / "learning.csv")
    assert plots(learned_run) == {"progress", "loss", "entries", "paths", "endings", "table-1", "table-2"}
    assert list(sheet) == [
        "generation",
        "games_spent",
        "positions",
        "new_loss",
        "old_loss",
        "scale",
        "seen_pits",
        "seen_pit_pairs",
    ]
    assert sheet["games_spent"].tolist() == list(range(128, 769, 64))
    assert (sheet["new_loss"] > sheet["old_loss"]).all()
    assert f"<td>16,896</td>\n    <td><strong>{sheet['seen_pit_pairs'].iloc[-1]:,}</strong>" in page
    assert "No problem found." in page
    assert "More games would" in page
    assert not [word for word in ("population", "elite", "spread", "sets") if f" {word}" in page]


def test_a_learner_that_diverges_gets_no_other_advice(learning_config, tmp_path):
    result = tune(learning_config, NO_CHECKPOINTS | {"games": 192, "optimizer": {"rate": 100}}, tmp_path / "run")
    (finding,) = result.diagnosis
    assert finding["kind"] == "divergence"
    assert finding["remedy"].endswith("optimizer.rate = 1.")
    assert "More games are not the cure" in (result.folder / "report.html").read_text()


def test_a_loss_that_was_high_from_the_start_is_no_divergence(history):
    assert diagnose(with_losses(history, 0.5, 0.4)) == []


def test_overfitting(history):
    (finding,) = diagnose(with_losses(history, 0.09, 0.03))
    assert finding.kind == "overfitting"
    assert finding.problem.endswith("0.030 on the positions that it learned from, but 0.090 on new ones.")
    assert "--games 3072" in finding.remedy


def test_a_table_that_is_never_used(history):
    unused = Learning(history.learning.losses, history.learning.entries_seen.assign(pits=0))
    (finding,) = diagnose(replace(history, learning=unused))
    assert finding.kind == "unused_table"
    assert finding.remedy.startswith("Remove [tables.pits]")


@pytest.mark.parametrize(
    ("new_loss", "last_elo", "expected"),
    [(0.05, 100, "would probably add little"), (0.07, 100, "would probably help"), (0.05, 200, "rose by 100 Elo")],
)
def test_whether_more_games_would_help(history, new_loss, last_elo, expected):
    strength = history.strength.assign(elo=[100, 100, last_elo], elo_95=20)
    assert expected in outlook(replace(with_losses(history, new_loss, 0.05), strength=strength))


@pytest.mark.usefixtures("real_plots")
def test_tables_alone_have_a_report_from_the_first_generation_on(learning_config, tmp_path):
    frozen = {name: {"frozen": True} for name in load_config("kalah").weights}
    config = merged(learning_config, NO_CHECKPOINTS | {"games": 128, "weights": frozen})
    folder, seen = new_run(config, {}, tmp_path / "run"), {}

    def report_once(status):
        if status.activity not in seen:
            write_report(folder)
            seen[status.activity] = plots(folder.path)

    play_job(folder, workers=1, progress=report_once)
    assert list(seen.values()) == [set(), {"endings"}, {"endings", "loss", "entries", "table-1", "table-2"}]
    rows = (folder.path / "generations.csv").read_text().splitlines()
    assert rows == ["generation,candidate,origin,points,elite", "1,0,learner,0,0", "2,0,learner,0,0"]
    assert [finding.kind for finding in diagnose(read_run(folder))][:1] == ["small_budget"]


def test_frozen_tables_are_named_alone_and_beside_other_runs(
    small_config, history, learned_run, finished_run, tmp_path
):
    frozen = tune(small_config, NO_CHECKPOINTS | {"games": 30}, tmp_path / "run", start_from=str(learned_run)).folder
    assert '<td>16,896</td>\n    <td class="quiet">frozen' in (frozen / "report.html").read_text()
    assert not (frozen / "learning.csv").exists()
    runs = {RunFolder(path): read_run(RunFolder(path)) for path in (learned_run, frozen, finished_run)}
    write_side_by_side(runs, tmp_path / "page.html")
    row = (tmp_path / "page.html").read_text().partition("<code>pit_pairs</code>")[2].partition("</tr>")[0]
    assert row.index(f"{history.tables[1].seen:,} of 16,896") < row.index("frozen") < row.index("not in this run")


def test_a_replay_tells_the_sides_of_self_play_apart_and_names_the_tables(learned_run):
    own, measured, *_ = replay_games(RunFolder(learned_run), ["1", "verdict"]).games
    assert own.table()["names"] == ("learner (first)", "learner (second)")
    assert "a few moves are random" in own.transcript()
    assert "random" not in measured.transcript()
    tables = dict(zip(measured.table()["names"], measured.table()["tables"], strict=True))
    assert tables == {"result": ["pits", "pit_pairs"], "start": []}
