import gc
import os
import shutil
import signal
import sys
from dataclasses import replace

import pytest

import plytune
from drawing import drawing_plots, skipping_plots
from plytune.cli.application import app
from plytune.engines.kalah.game import Kalah
from plytune.tuner.store.database import Writer

SMALL_RUN = {
    "game": {"name": "kalah"},
    "games": 600,
    "search": {"depth": 2},
    "optimizer": {"population": 6, "elites": 3},
    "verdict": {"pairs": 100, "checkpoints": 2, "checkpoint_pairs": 40},
}
LEARNING_RUN = {
    "game": {"name": "kalah"},
    "games": 768,
    "search": {"depth": 2},
    "optimizer": {"name": "learn"},
    "verdict": {"pairs": 40, "checkpoints": 2, "checkpoint_pairs": 40},
    "weights": {"store": {"frozen": True}},
    "tables": {"pits": {}, "pit_pairs": {}},
}


@pytest.fixture
def small_config():
    """Twenty generations of Kalah, in a fraction of a second."""
    return SMALL_RUN


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """The folder of a small run. Copy it before changing it."""
    out = tmp_path_factory.mktemp("runs") / "small"
    with drawing_plots():
        return plytune.tune(SMALL_RUN, out=out, workers=1, progress=False).folder


@pytest.fixture
def shipped_folder(tmp_path, monkeypatch):
    """A folder that stands for the one with Kalah's shipped players. It has `tuned` alone."""
    (folder := tmp_path / "shipped").mkdir()
    shutil.copy(Kalah.evaluation.shipped_file("tuned"), folder)
    monkeypatch.setattr(Kalah, "evaluation", replace(Kalah.evaluation, folder=folder))
    return folder


@pytest.fixture
def learning_config():
    """Twelve batches of Kalah, learned into its tables."""
    return LEARNING_RUN


@pytest.fixture(scope="session")
def learned_run(tmp_path_factory):
    """The folder of a learner's small run. Copy it before changing it."""
    out = tmp_path_factory.mktemp("runs") / "learned"
    with drawing_plots():
        return plytune.tune(LEARNING_RUN, out=out, workers=1, progress=False).folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder. Returns its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            app([str(argument) for argument in arguments], prog_name="plytune")
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session", autouse=True)
def skipped_plots():
    with skipping_plots():
        yield


@pytest.fixture(scope="session", autouse=True)
def quick_commits():
    """Stores of this process do not wait for the disk. That guards only against a power cut, which no test makes."""
    prepare = Writer._prepare

    def prepare_without_syncing(writer):
        prepare(writer)
        writer.database.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Writer, "_prepare", prepare_without_syncing)
        yield


@pytest.fixture
def real_plots():
    """Plots are drawn, as they are for users. A fixture of a wider scope uses `drawing_plots` itself."""
    with drawing_plots():
        yield


@pytest.fixture(scope="module")
def quick_checks():
    """A module's checks of games replay their test games on one worker process, and time them only briefly."""
    from kept_worker import KeptWorker

    worker = KeptWorker()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("plytune.tuner.checks.check.LocalWorker", lambda: worker)
        patch.setattr("plytune.tuner.checks.time_use.SECONDS", 0.05)
        yield
    worker.end()


@pytest.fixture
def compiling(monkeypatch):
    """Users' rules are compiled, as they are by default. Call it with False or True to choose the way again."""

    def choose(compiles):
        monkeypatch.setenv("PLYTUNE_COMPILE", str(int(compiles)))
        runner_of.cache_clear()

    from plytune.engines.python.link.runner import runner_of

    choose(True)
    yield choose
    runner_of.cache_clear()


def pytest_configure():
    os.environ["PLYTUNE_COMPILE"] = "0"  # or each of the tests' hundreds of tiny games would take seconds to compile
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would our children


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests last to the end, so no collection need search them


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        print("\nTests were skipped, which --no-skips forbids.", file=sys.stderr)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
