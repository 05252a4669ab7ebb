from collections import Counter

import pytest

from plytune.analysis.replay import read_replays
from plytune.engines.kernels.interface import final_margin
from plytune.engines.support.errors import InputError
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.run_folder import RunFolder


def test_a_stored_game_is_legal_and_ends_as_its_record_says(finished_run):
    with RunReader(RunFolder(finished_run)) as reader:
        state, replays = reader.state, read_replays(reader, reader.settings(), 1, reader.last_game())
    game = state.settings.game
    assert Counter(replay.round.kind for replay in replays) == {"generation": 600, "checkpoint": 160, "verdict": 200}
    for replay in replays[::7]:
        record, variation = replay.record, game.rules.read_log(replay.record.log)
        *earlier, last = variation.positions
        assert all(move in game.rules.moves(position) for position, move in zip(earlier, variation.moves, strict=True))
        margin = final_margin(last) * (-1 if last.turn else 1)
        assert (record.result, record.ending) == ((margin > 0) - (margin < 0), "decisive" if margin else "draw")

    first, second = replays[-2:]
    assert (first.record.names, second.record.names) == (("result", "start"), ("start", "result"))
    assert first.sides == second.sides[::-1]
    assert [side.weights for side in first.sides] == [state.weights.weights, state.settings.start_weights]


@pytest.mark.parametrize("game_id", [0, 961, 10**30])
def test_a_game_that_the_run_lacks_is_refused(finished_run, game_id):
    with RunReader(RunFolder(finished_run)) as reader, pytest.raises(InputError, match="from 1 to 960"):
        read_replays(reader, reader.settings(), game_id, game_id)
