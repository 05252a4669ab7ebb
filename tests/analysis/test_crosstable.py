"""A generation's crosstable has the points of generations.csv, and tells who was chosen."""

import pytest

import plytune
from dice_race import race
from plytune.analysis.archive.crosstable import round_crosstable
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import RoundKind
from support import finished, new_run

pytestmark = pytest.mark.usefixtures("quick_checks")
POOL = {"opponents": {"deep": "tuned@3", "dice": "random"}}
SHORT = {"games": 90, "verdict.pairs": 1, "verdict.checkpoints": 0, "verdict.checkpoint_pairs": 1}


def checked_crosstable(folder):
    """That of generation 2, once it is seen to agree with generations.csv."""
    table = round_crosstable(folder, RoundKind.GENERATION, 2)
    rows = table.rows(0)["rows"]
    stored = plytune.load(folder.path).generations.query("generation == 2")
    assert {row["slot"]: row["points"] for row in rows} == pytest.approx(
        dict(zip(stored["candidate"], stored["points"], strict=True))
    )
    candidates = [row for row in rows if row["note"] != "hall of fame"]
    assert ["chosen" in row["note"] for row in candidates] == sorted(stored["elite"], reverse=True)[: len(candidates)]
    if table.players == 2:
        assert [sum(cell["points"] for cell in row["cells"]) for row in rows] == [row["points"] for row in rows]
    return table


@pytest.mark.parametrize(
    ("changes", "caption"),
    [
        ({}, "The 3 candidates with the most points were chosen."),
        ({"optimizer.hall_of_fame": 1}, "cannot be chosen"),
        (POOL, "the other candidate did. The 3 candidates with the most points were chosen."),
        (POOL | {"optimizer": {"name": "auto"}}, "the other candidate did. No candidate is chosen"),
    ],
)
def test_the_points_are_those_that_the_optimizer_saw(changes, caption, small_config, tmp_path):
    config = small_config | {key: value for key, value in changes.items() if "." not in key}
    dotted = {key: value for key, value in changes.items() if "." in key}
    assert caption in checked_crosstable(finished(new_run(config, SHORT | dotted, tmp_path / "run"))).caption


def test_against_a_pool_a_cell_lists_both_candidates_games_and_has_their_difference(small_config, tmp_path):
    table = checked_crosstable(finished(new_run(small_config | POOL, SHORT, tmp_path / "run")))
    run_games = plytune.load(tmp_path / "run").games.set_index("game")
    cells = [(row["slot"], cell) for row in table.rows(0)["rows"] for cell in row["cells"]]
    assert any(cell["points"] for _, cell in cells)
    for slot, cell in cells:
        taken, met = {}, set()
        for listed in table.between(slot, cell["opponent"], 0)["games"]:
            game = run_games.loc[listed["game"]]
            candidate, opponent = sorted([game["first"], game["second"]])
            taken[candidate] = game["points"] if game["first"] == candidate else -game["points"]
            met.add(table.entrants["name"][opponent])
        assert met in ({"deep"}, {"dice"})
        assert cell["points"] == taken[slot] - taken[cell["opponent"]]


def test_a_learners_points_cancel(learned_run):
    table = checked_crosstable(RunFolder(learned_run))
    winners = plytune.load(learned_run).games.query("kind == 'generation' and number == 2")["winner"]
    assert table.rows(0)["rows"][0]["points"] == 0
    assert table.caption.endswith(f"starts won {(winners > 0).sum()} games and lost {(winners < 0).sum()}.")


@pytest.mark.parametrize(("players", "pool"), [(1, {}), (3, {}), (3, {"opponents": ["random"]})])
def test_other_numbers_of_players_get_their_stored_figures_too(players, pool, tmp_path):
    config = race(tmp_path / "race.py", players) | pool | {"optimizer": {"name": "ga", "population": 4, "elites": 2}}
    del config["tables"]["pairs"]
    table = checked_crosstable(finished(new_run(config, SHORT | {"search.depth": 1}, tmp_path / "run")))
    assert table.rows(0)["totals_are_shares"] == (players == 3)
