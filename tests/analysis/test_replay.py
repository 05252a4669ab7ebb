from collections import Counter

import pytest

from plytune.analysis.replay import last_game, read_replay
from plytune.engines.errors import InputError
from plytune.engines.interface import final_margin
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.standing import standing_of


def test_a_stored_game_is_legal_and_ends_as_its_record_says(finished_run):
    with RunFolder(finished_run).reading() as store:
        standing = standing_of(store)
        replays = [read_replay(store, standing.config, n) for n in range(1, last_game(store) + 1)]
    game = standing.config.game
    assert Counter(replay.kind for replay in replays) == {"generation": 600, "checkpoint": 160, "verdict": 200}
    for replay in replays[::7]:
        record = replay.record
        *earlier, last = record.positions(game)
        assert all(move in game.moves(position) for position, move in zip(earlier, record.moves, strict=True))
        margin = final_margin(last) * (-1 if last.turn else 1)
        assert (record.result, record.ending) == ((margin > 0) - (margin < 0), "decisive" if margin else "draw")

    first, second = replays[-2:]
    assert (first.record.names, second.record.names) == (("result", "start"), ("start", "result"))
    assert first.weights == second.weights[::-1] == (standing.weights.weights, standing.config.start_weights)


@pytest.mark.parametrize("game_id", [0, 961, 10**30])
def test_a_game_that_the_run_lacks_is_refused(finished_run, game_id):
    with RunFolder(finished_run).reading() as store, pytest.raises(InputError, match="from 1 to 960"):
        read_replay(store, standing_of(store).config, game_id)
