"""Players with settings of their own, runs that tune the search, and the endgame tables, from the command line."""

import json

import pytest

import plytune
from plytune.engines.registry import make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.matches import fresh_match
from plytune.tuner.play.player_names import learned_weights
from support import ROOT

KALAH = load_config("kalah")
SMALL = {
    "games": 64,
    "search.nodes": 200,
    "verdict.pairs": 4,
    "verdict.checkpoints": 0,
}


def test_a_player_has_its_own_limits_settings_and_weights():
    player = load_player("tuned@Nodes = 300, selective=True,reduction=0,STORE=90", KALAH)
    search = player.search
    assert (search.depth, search.nodes, search.selective) == (64, 300, True)
    assert player.file.weights == make_game("kalah").evaluation.tuned_weights() | {"reduction": 0, "store": 90}
    assert player.file.source["verdict"] == "none"
    assert load_player("tuned@6,nodes=300", KALAH).search.depth == 6


@pytest.mark.parametrize(
    ("game", "player", "reason"),
    [
        ("kalah", "tuned@node=300", "did you mean 'nodes'"),
        ("kalah", "tuned@nodes=20,000", "a comma begins the next setting"),
        ("kalah", "tuned@nodes=1,nodes=2", "nodes is given twice"),
        ("kalah", "tuned@nodes=1,selective", "must be KEY=VALUE"),
        ("kalah", "tuned@nodes=-1", "nodes"),
        ("kalah", "tuned@reduction=much", "must be a number"),
        ("kalah", "tuned@endgames=40", "the most seeds"),
        ("tridchess", "tuned@endgames=3", "has no endgame tables"),
    ],
)
def test_bad_settings_are_refused_with_the_reason(cli, game, player, reason):
    code, _, err = cli("match", game, player, "tuned")
    assert code == 2
    assert reason.lower() in err.lower()


def test_a_match_shows_whether_a_setting_helps(cli):
    _, out, _ = cli("match", "kalah", "tuned@nodes=2000", "tuned@nodes=50", "--pairs", 60, "--workers", 1, "--json")
    assert json.loads(out)["verdict"] == "better"


def test_a_tournament_takes_players_with_settings(cli, tmp_path):
    players = ["tuned@nodes=300,selective=true", "tuned@2"]
    code, out, _ = cli("tournament", "kalah", *players, "--pairs", 2, "--workers", 1, "--out", "cup")
    assert code == 0
    assert all(player in out for player in players)


def test_the_command_builds_the_tables_that_analyse_uses(cli, tmp_path, monkeypatch):
    small = ["kalah", "--set", "game.pits=3", "--json"]
    built = json.loads(cli("endgames", *small, "--size", 6)[1])
    assert built["entries"] == built["bytes"] == 924  # the ways to put at most 6 seeds into 6 pits
    plain, quick = (
        json.loads(cli("analyse", *small, "--solve", "--set", f"search.endgames={size}")[1]) for size in (0, 6)
    )
    assert quick["moves"] == plain["moves"]
    assert quick["nodes"] < plain["nodes"]


@pytest.mark.parametrize("optimizer", ["ga", "auto", "spsa", "cmaes"])
def test_an_optimizer_tunes_the_search_and_leaves_the_evaluation(tmp_path, optimizer):
    changes = SMALL | {"games": 240, "optimizer": optimizer, "weights.futility_margin.integer": False}
    result = plytune.tune("kalah-search", settings=changes, out=tmp_path / "run", workers=1, progress=False)
    file, learned = WeightsFile.read(result.folder / "weights.json"), learned_weights(make_game("kalah"))
    assert file.tables == learned.tables
    assert all(file.weights[name] == learned.weights[name] for name in make_game("kalah").evaluation.start_weights())
    assert any(file.weights[name] != start for name, start in make_game("kalah").evaluation.search_starts().items())


def test_a_search_run_repeats_and_its_exports_take_the_margins_along(cli, tmp_path):
    changes = [part for key, value in (SMALL | {"games": 240}).items() for part in ("--set", f"{key}={value}")]
    assert cli("tune", "kalah-search", *changes, "--workers", 1, "--out", "run")[0] == 0
    assert json.loads(cli("rerun", "run", "--out", "again", "--workers", 2, "--json")[1])["identical"]
    margin = WeightsFile.read(tmp_path / "run/weights.json").weights["futility_margin"]
    assert "<code>futility_margin</code>" in (tmp_path / "run/report.html").read_text()
    for format_name in ("python", "agent"):
        assert f'"futility_margin": {margin},' in cli("export", "run", "--format", format_name)[1]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"search.selective": False}, "Set search.selective = true"),
        ({"optimizer": "learn"}, "has no gradient"),
        ({"evaluation": "best"}, 'must be "tuned" or "learned"'),
        ({"search.time_ms": 10}, "impossible to repeat"),
    ],
)
def test_a_search_run_that_cannot_work_is_refused(changes, reason):
    with pytest.raises(plytune.InputError, match=reason):
        load_config("kalah-search", changes, to_tune=True)


@pytest.mark.parametrize(
    ("settings", "player", "is_selective"),
    [
        ({}, "learned", False),
        ({}, "learned@6", False),
        ({}, "learned@nodes=20000", True),
        ({}, "learned@time_ms=10", True),
        ({"search.nodes": 500}, "learned", True),
        ({"search.nodes": 500, "search.selective": False}, "learned", False),
        ({"search.selective": False}, "learned@nodes=20000", False),
        ({}, "learned@nodes=20000,selective=false", False),
    ],
)
def test_the_search_is_selective_wherever_nodes_or_time_limit_it(settings, player, is_selective):
    config = load_config("kalah", settings)
    as_saved = load_config(config.table())
    assert [load_player(player, one).search.is_selective for one in (config, as_saved)] == [is_selective] * 2


def test_a_limit_on_nodes_plays_the_selective_searchs_games():
    def moves(player):
        games = fresh_match(KALAH.measuring_arena, 1, 0, 5)
        return KALAH.measuring_arena.play([load_player(player, KALAH), KALAH.start_player], games)

    by_default = moves("tuned@nodes=500")
    assert by_default == moves("tuned@nodes=500,selective=true")
    assert by_default != moves("tuned@nodes=500,selective=false")


def test_a_game_of_your_own_is_searched_at_full_width_until_you_ask():
    assert not load_config(ROOT / "examples/python/config.toml", {"search.nodes": 500}).search.is_selective
