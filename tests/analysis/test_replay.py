from collections import Counter

import pytest

from plytune.analysis.runs.replay import read_replays
from plytune.engines.kernels.interface import final_margin
from plytune.engines.support.errors import InputError
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.reader import RunReader


def test_a_stored_game_is_legal_and_ends_as_its_record_says(finished_run):
    with RunReader(RunFolder(finished_run)) as reader:
        state, replays = reader.state, read_replays(reader, 1, reader.last_game())
    game = state.config.game
    assert Counter(replay.row["kind"] for replay in replays) == {"generation": 600, "checkpoint": 160, "verdict": 200}
    for replay in replays[::7]:
        record, variation = replay.record, game.rules.read_log(replay.log)
        *earlier, last = variation.positions
        assert all(move in game.rules.moves(position) for position, move in zip(earlier, variation.moves, strict=True))
        margin = final_margin(last) * (-1 if last.turn else 1)
        assert (record.result, record.ending) == ((margin > 0) - (margin < 0), "decisive" if margin else "draw")

    first, second = replays[-2:]
    assert (first.record.names, second.record.names) == (("result", "start"), ("start", "result"))
    assert first.weights == second.weights[::-1] == (state.weights.weights, state.config.start_weights)


@pytest.mark.parametrize("game_id", [0, 961, 10**30])
def test_a_game_that_the_run_lacks_is_refused(finished_run, game_id):
    with RunReader(RunFolder(finished_run)) as reader, pytest.raises(InputError, match="from 1 to 960"):
        read_replays(reader, game_id, game_id)
