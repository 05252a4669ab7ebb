"""What users have stored must open in every later version. These files are never made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from operator import itemgetter
from pathlib import Path

import pandas as pd
import pytest

import plytune
from plytune.analysis.archive.folders import Archive
from plytune.analysis.archive.stored_games import shown_game
from plytune.analysis.replay import replay_games
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.signature import signature
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.trials import finished_trials
from plytune.tuner.support.outputs import is_as_written
from support import ROOT

STORED = ROOT / "tests/stored"
RESULT_SUFFIXES = (".csv", ".json", ".txt", ".pdn", ".pgn")
NO_RESULTS = ("manifest", "comparison", "plan")  # these files have settings
# These are worked out afresh from the stored games. The releases gave too narrow an interval for so few pairs.
UNCERTAINTY = ["elo_low", "elo_high", "elo_95", "nelo_95", "los", "cautions"]
RENAMED_KEYS = {"llr_logistic": "llr"}
DROPPED_KEYS = ["folder", "format", "llr_normalized"]  # the last was of a model that the test did not use
# The release left out the repeated pairs of this study, and they now count. The changelog says why.
RESCORED = {"study": ["counted", "pairings.csv", "standings.csv"]}
CANNOT_GO_ON = "format-1/unfinished/cmaes"  # whose samples depended on the CPU that drew them
KINDS = [*OPTIMIZERS, "fit", "match", "tournament", "comparison", "sprt"]
TWINS = {  # the folders that were stored both finished and unfinished
    "format-2": [*KINDS, "nodes", "terms", "agents"],
    "format-3": [*KINDS, "study", "balance", "solo", "three", "native"],
}


def verdict_facts(text):
    return {key: value for key, value in json.loads(text).items() if key not in UNCERTAINTY}.items()


def table_facts(table):
    return table.drop(columns=UNCERTAINTY, errors="ignore").to_csv()


@pytest.fixture(params=["format-1", "format-2"])
def stored(request, tmp_path):
    """The folders of a format that is migrated."""
    return shutil.copytree(STORED / request.param, tmp_path / "stored")


@pytest.fixture
def run(stored):
    return stored / "run"


def test_an_old_run_gives_the_same_files(run, cli):
    names = ("generations.csv", "weights.json", "verdict.json")
    before = [(run / name).read_text() for name in names]
    for name in names:
        (run / name).unlink()
    assert cli("report", run)[0] == 0
    table, weights, verdict = ((run / name).read_text() for name in names)
    assert table == before[0]
    assert json.loads(weights)["weights"].items() >= json.loads(before[1])["weights"].items()
    assert verdict_facts(verdict) >= verdict_facts(before[2])


def test_its_games_config_and_weights_can_be_used(run, cli):
    games = json.loads(cli("replay", run, "all", "--json")[1])["games"]
    assert (len(games), games[0]["moves"][:4]) == (44, ["5", "9", "1", "8"])
    assert load_config(run / "config.toml", to_tune=True).game.rules.seeds == 3
    assert cli("match", run / "config.toml", run, run / "weights.json", "--pairs", 2, "--workers", 1)[0] == 0


def test_an_old_comparison_is_continued_with_its_trials(stored, cli):
    folder = stored / "comparison"
    old = (folder / "trials.csv").read_text().splitlines()
    conditions = json.loads((folder / "comparison.json").read_text())
    # A later engine plays other games, and rightly refuses to add to these.
    (folder / "comparison.json").write_text(json.dumps(conditions | {"signature": signature(make_game("kalah"))}))
    words = "--depth", 1, "--games", 32, "--trials", 2, "--pairs", 5, "--workers", 1
    assert cli("compare", "kalah", "--optimizer", "auto", *words, "--out", folder)[0] == 0
    assert (folder / "trials.csv").read_text().splitlines()[:-1] == old


def test_an_old_tournament_can_be_browsed(stored):
    assert list(plytune.load(stored / "tournament").standings["name"]) == ["start", "random"]
    assert shown_game(Archive(stored), Folder(stored / "tournament"), 2).line.over


@pytest.mark.parametrize(("version", "kind"), [(version, kind) for version in TWINS for kind in TWINS[version]])
def test_each_kind_of_folder_opens_and_its_unfinished_twin_resumes_to_the_same_end(version, kind, cli):
    stored = STORED / version
    whole, stopped = (shutil.copytree(stored / state / kind, Path(state)) for state in ("finished", "unfinished"))
    shutil.copy(STORED / "format-2/agent.py", ".")  # which a tournament names by a relative path
    expected = figures(plytune.load(whole))
    assert figures(plytune.load(stopped)) != expected
    code, _, error = cli("resume", stopped, "--workers", 1)
    assert code == 0, error
    assert figures(plytune.load(stopped)) == expected
    assert_same_results(whole, stopped)


def figures(result):
    names = ("weights", "verdict", "elo", "pairs", "games", "standings", "trials", "findings")
    values = (getattr(result, name, None) for name in names)
    return [table_facts(value) if hasattr(value, "to_csv") else value for value in values]


@pytest.mark.parametrize(
    "expected",
    sorted(set(STORED.glob("*/*/*/expected-verdict.json")) - {STORED / CANNOT_GO_ON / "expected-verdict.json"}),
    ids=lambda file: file.parent.name,
)
def test_a_run_that_was_left_unfinished_resumes_to_the_same_end(expected, tmp_path, cli):
    stored = expected.parent
    run = shutil.copytree(stored, tmp_path / "run", ignore=shutil.ignore_patterns("expected-*"))
    assert RunFolder(run).state().verdict == "unfinished"
    code, _, error = cli("resume", run, "--workers", 1)
    assert code == 0, error
    assert (run / "generations.csv").read_text() == (stored / "expected-generations.csv").read_text()
    verdict, expected_verdict = (run / "verdict.json").read_text(), expected.read_text()
    assert verdict_facts(verdict) >= verdict_facts(expected_verdict)


def folders(pattern):
    """Every stored folder that has a file of this name."""
    return {file.parent for file in STORED.rglob(pattern)}


def each(paths):
    return pytest.mark.parametrize("original", sorted(paths), ids=lambda path: path.relative_to(STORED).as_posix())


def contents(folder):
    """SQLite's shared memory is no data, and any reader of a write-ahead log may rebuild it."""
    files = [file for file in folder.rglob("*") if file.is_file() and not file.name.endswith("-shm")]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def older_game_count(folder):
    """The number of games that the release stored, without any that ended after a sequential test had decided."""
    if (folder / "match.json").exists() or not any(folder.glob("*.sqlite")):
        return len(pd.read_csv(folder / "games.csv")) if (folder / "games.csv").exists() else 0
    with closing(sqlite3.connect(next(folder.glob("*.sqlite")))) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


def assert_has_facts(now, then, place):
    """Check that a JSON value has all that an older one had. A later release may add keys."""
    if isinstance(then, dict):
        for key in then.keys() - {*UNCERTAINTY, *DROPPED_KEYS}:
            is_renamed = key in RENAMED_KEYS and RENAMED_KEYS[key] not in then
            assert_has_facts(now[RENAMED_KEYS[key] if is_renamed else key], then[key], f"{place}/{key}")
    elif isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_has_facts(new, old, place)
    else:
        assert now == then, place


def assert_same_results(original, folder, derived=()):
    """Check that `folder` has all the games, weights and results that the release wrote into `original`.

    `derived` names the files and columns that may differ.
    """
    facts = itemgetter("seed", "weights", "elo")
    for file in original.glob("trials/*.json"):
        with Folder(folder).reading() as store:
            assert facts(json.loads(file.read_text())) in map(facts, finished_trials(store).values())
    for old in original.iterdir():
        new = folder / old.name
        if old.suffix not in RESULT_SUFFIXES or old.stem in NO_RESULTS or old.stem.startswith("expected-"):
            continue
        assert is_as_written(new), f"{old.name} was not written again"
        if old.name in derived:
            continue
        if old.suffix == ".csv":
            then = pd.read_csv(old, dtype=str).drop(columns=list(derived), errors="ignore")
            assert table_facts(pd.read_csv(new, dtype=str)[then.columns]) == table_facts(then), old.name
        elif old.suffix == ".json":
            assert_has_facts(json.loads(new.read_text()), json.loads(old.read_text()), old.name)
        else:
            now, then = (file.read_text().replace(", verdict 1", "") for file in (new, old))  # a fit's Event has grown
            assert now == then, old.name


@each(folders("config.toml") | folders("comparison.json"))
def test_every_folder_opens_with_all_that_its_release_wrote(original, tmp_path):
    folder = shutil.copytree(original, tmp_path / "folder")
    result = plytune.load(folder)
    games = older_game_count(shutil.copytree(original, tmp_path / "counted"))
    assert not games or len(replay_games(Folder(folder), ["all"]).games) == games
    assert contents(folder) == contents(original)

    result.write()
    is_unfinished = original.parent.name == "unfinished"  # margins are worked out when a pairing ends
    assert_same_results(original, folder, ["final_margin"] if is_unfinished else RESCORED.get(original.name, []))


@pytest.mark.parametrize("kind", ["comparison", "table-fit", "watched", "agents"])
def test_a_finished_folder_is_played_again_to_the_same_games(kind, cli):
    original = shutil.copytree(STORED / "format-2/finished" / kind, Path(kind))
    shutil.copy(STORED / "format-2/agent.py", ".")
    assert plytune.rerun(original, out="again", workers=1, progress=False).difference is None


def test_a_watched_game_is_not_played_again_by_resume(cli, monkeypatch):
    original = STORED / "format-2/finished/watched"
    folder = shutil.copytree(original, Path("watched"))
    monkeypatch.delattr(Arena, "play_live")
    plytune.resume(folder, workers=1, progress=False)
    assert_same_results(original, folder)


def test_a_tournament_whose_players_were_not_stored_cannot_be_played_again(cli):
    code, _, error = cli("rerun", shutil.copytree(STORED / "format-1/tournament", Path("cup")))
    assert code == 2
    assert "stored its games, but not its players" in error


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        (CANNOT_GO_ON, "config.toml --start-from"),
        ("format-2/unfinished/uci", "config.toml --start-from"),
        ("format-2/unfinished/agents", "agent.py, which cannot be found"),
    ],
)
def test_a_folder_that_cannot_go_on_says_why_and_is_left_for_its_own_release(folder, reason, cli):
    stopped = shutil.copytree(STORED / folder, Path("stopped"))
    code, _, error = cli("resume", stopped, "--workers", 1)
    assert code == 1
    assert reason in error
    assert contents(stopped) == contents(STORED / folder)


def test_a_report_of_an_unfinished_tournament_costs_it_no_margins(cli):
    folder = shutil.copytree(STORED / "format-2/unfinished/tournament", Path("cup"))
    assert cli("report", folder)[0] == 0
    assert cli("resume", folder, "--workers", 1)[0] == 0
    assert_same_results(STORED / "format-2/finished/tournament", folder)


def test_the_config_of_an_old_folder_keeps_its_full_width_search():
    assert not load_config(STORED / "format-2/finished/nodes/config.toml").search.is_selective


def test_an_old_comparison_refuses_trials_that_search_selectively(cli):
    folder = shutil.copytree(STORED / "format-2/comparison", Path("comparison"))
    words = "--depth", 1, "--games", 32, "--trials", 2, "--pairs", 5, "--vary", "search.nodes=50,100"
    code, _, error = cli("compare", "kalah", "--optimizer", "auto", *words, "--out", folder)
    assert code == 2
    assert "differs in search.selective" in error


def test_an_old_sweep_of_nodes_at_a_depth_refuses_trials_without_that_depth(cli):
    folder = shutil.copytree(STORED / "format-2/finished/sweep", Path("sweep"))
    words = "--depth", 1, "--games", 32, "--trials", 3, "--pairs", 4, "--vary", "search.nodes=50,100"
    full_width = "--set", "search.selective=false"
    code, _, error = cli("compare", "kalah", "--optimizer", "auto", *words, *full_width, "--out", folder)
    assert code == 2
    assert "also limited to depth 1" in error


def test_the_games_in_a_write_ahead_log_are_migrated(cli):
    live = shutil.copytree(STORED / "format-1/run", Path("live"))
    with closing(sqlite3.connect(live / "run.sqlite")) as database:
        database.executescript("PRAGMA journal_mode = DELETE; CREATE TEMP TABLE kept AS SELECT * FROM games")
        database.executescript("DELETE FROM games; PRAGMA journal_mode = WAL; INSERT INTO games SELECT * FROM kept")
        killed = Folder(shutil.copytree(live, Path("killed")))
    with killed.writing() as store:
        assert store.game_count() == 44
    assert not list(killed.path.glob("*-wal"))
