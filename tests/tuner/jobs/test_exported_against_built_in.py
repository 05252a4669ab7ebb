"""Both of our own sides of each protocol, under our referee."""

import pytest

from contest_support import played_games, round_robin

BUILT_IN = {
    "checkers": "plytune.engines.checkers.agent",
    "kalah": "plytune agent kalah --depth 4 --seed {seed} --player noisy.json",
}


@pytest.mark.parametrize(("games", "workers"), [(2, 1), pytest.param(200, 2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("game", BUILT_IN)
def test_no_game_is_forfeited(cli, tmp_path, game, games, workers):
    # A command gets no opening, so only noise makes its games differ, and the shipped weights have little.
    (tmp_path / "noisy.json").write_text('{"store": 100, "noise": 300}')
    assert cli("export", "tuned", "--game", game, "--format", "agent", "--depth", 3, "--out", "exported.py")[0] == 0
    played = played_games(round_robin(game, "exported.py", BUILT_IN[game], pairs=games // 2, max_ply=3), workers)
    assert len(played) == games
    assert [record for record in played if record.reason or any(record.log.notes.false_claims)] == []
    assert len({record.log.moves for record in played}) >= games / 4  # not one game over and over
