"""Whole games: the arena, its openings, the referee and the score."""

from collections import Counter

import numpy as np
import pytest

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate, final_margin, is_drawn, play
from plytune.engines.kernels.move_log import read_moves
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.endings import CAP, DRAW_RULE, ENDINGS, FINISHED, REPETITION
from plytune.engines.search.searcher import SearchSettings, position_key
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.match import new_match, play_match
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.play.matches import fresh_openings, match_schedule
from plytune.tuner.play.signature import signature
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.support.games import GAME_ROW, JUDGES, count_outcomes
from plytune.tuner.support.schedule import Stream, opening_seeds

SIGNATURES = {"checkers": 130427, "kalah": 50243, "tridchess": 308536}


def played(config, pairs):
    games = match_schedule(1, Stream.MATCH, 0, opening_seeds(1, Stream.MATCH, 0, pairs))
    players = [config.start_player] * 2
    return games, players, config.tuning_arena.play(players, games)


def positions(game, log):
    line = [game.rules.start()]
    for move in read_moves(log.moves):
        assert move in game.rules.moves(line[-1])
        line.append(play(line[-1], move))
    return line


@pytest.mark.parametrize("name", GAMES)
def test_the_signature_is_pinned(name):
    """A refactoring or a speed-up leaves it alone. A commit that changes it says why, and ships weights again."""
    assert signature(make_game(name)) == SIGNATURES[name]


@pytest.mark.parametrize(
    ("name", "pairs", "endings"),
    [("checkers", 150, set(ENDINGS[: CAP + 1])), ("kalah", 20, {"finished"}), ("tridchess", 6, {"finished", "cap"})],
)
def test_recorded_games_replay_to_their_recorded_end(name, pairs, endings):
    config = load_config(name, {"search.depth": 1, "match.max_plies": 170, "referee.quiescence": False})
    game = config.game
    games, _, logs = played(config, pairs)
    assert {ENDINGS[ending] for ending in games["ending"]} >= endings
    for row, log in zip(games, logs, strict=True):
        line = positions(game, log)
        last, starter = line[-1], -1 if row["swapped"] else 1
        times = Counter(map(position_key, line))
        assert max(Counter(map(position_key, line[:-1])).values()) < 3
        assert not any(map(is_drawn, line[:-1]))
        by_rules = DRAW_RULE if is_drawn(last) else REPETITION if times[position_key(last)] == 3 else CAP
        assert row["ending"] == (by_rules if game.rules.moves(last) else FINISHED)
        assert row["plies"] == len(line) - 1 <= 170
        won = 0 if game.rules.moves(last) else np.sign(final_margin(last)) * (-1 if last.turn else 1)
        assert row["result"] == starter * won
        if row["ending"] != FINISHED:
            assert row["view"] == starter * evaluate(last, game.evaluation.scaled(config.referee.weights).row())
            assert row["tiebreak"] == starter * evaluate(
                last, game.evaluation.scaled(config.referee.tiebreak_weights).row()
            )


@pytest.mark.parametrize("search", [{"search.depth": 3}, {"search.nodes": 300}, {"search.random_cutoff": 0.3}])
def test_a_game_does_not_depend_on_the_games_before_it(search):
    config = load_config("checkers", search)
    games, players, logs = played(config, pairs=5)
    assert [config.tuning_arena.play(players, games[[index]])[0] for index in range(9, -1, -1)] == logs[::-1]


@pytest.mark.parametrize("name", GAMES)
def test_a_pair_shares_a_level_opening(name):
    config = load_config(name, {"search.depth": 1, "match.max_plies": 20})
    games, _, logs = played(config, pairs=20)
    lines = [positions(config.game, log)[: config.match.opening_plies + 1] for log in logs]
    assert lines[::2] == lines[1::2]
    assert len({line[-1] for line in lines}) > 15
    assert games["swapped"].tolist() == [0, 1] * 20
    scout = config.game.new_engine(config.referee.weights, SearchSettings(depth=2))
    assert all(abs(scout.think(line[-1]).value) <= config.match.opening_margin for line in lines)


def test_measuring_never_meets_an_opening_of_tuning_or_of_an_earlier_verdict():
    arena = load_config("kalah").tuning_arena
    tuning = set(arena.opening_keys(opening_seeds(1, Stream.GENERATION, 1, 20_000)).tolist())
    used = set()
    first, second = (
        set(arena.opening_keys(fresh_openings(arena, 1, Stream.VERDICT, stage, 1000, used)).tolist())
        for stage in (1, 2)
    )
    assert len(first) == len(second) == 1000
    assert not (first & second or tuning & (first | second))


@pytest.mark.parametrize(
    ("ending", "result", "view", "tiebreak", "judge", "points"),
    [
        (FINISHED, 1, -900, -900, "rules", 2),
        (FINISHED, -1, 900, 900, "rules", -2),
        (REPETITION, 0, 900, 900, "rules", 0),
        (DRAW_RULE, 0, 900, 900, "referee", 1),
        (CAP, 0, 51, -900, "referee", 1),
        (CAP, 0, -51, 900, "referee", -1),
        (CAP, 0, 50, -101, "tiebreak", -1),
        (CAP, 0, -50, 100, "tie", 0),
    ],
)
def test_the_referee(ending, result, view, tiebreak, judge, points):
    games = np.zeros(1, GAME_ROW)
    games[["ending", "result", "view", "tiebreak"]] = (ending, result, view * SCALE, tiebreak * SCALE)
    load_config("checkers", {"referee.judges": ["cap", "draw_rule"]}).referee.score(games)
    assert JUDGES[games["judge"][0]] == judge
    assert games["points"][0] == points
    assert games["winner"][0] == np.sign(points)
    outcome = judge if judge != "rules" else "decisive" if result else ENDINGS[ending]
    assert {name: count for name, count in count_outcomes(games).items() if count} == {outcome: 1}


def match(name, player, opponent, pairs, changes=None):
    config = load_config(name, changes)
    players = load_player(player, config), load_player(opponent, config)
    return play_match(config, players, pairs, workers=1)


def test_depth_wins_from_either_seat():
    assert match("kalah", "start@4", "start@1", 100).verdict == "better"
    assert match("kalah", "random", "start@2", 100).verdict == "worse"


@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_weights_beat_the_start_weights(name):
    assert match(name, "tuned@2", "start@2", 60).verdict == "better"


def test_a_pair_that_repeats_another_is_not_counted():
    score = match("kalah", "start", "start", 100, {"game.pits": 1})
    assert score.pairs + score.repeated_pairs == 100
    assert score.pairs < 3
    assert score.verdict == "unclear"
    assert "not counted" in score.cautions[-1]


def test_too_few_openings_get_a_warning(caplog):
    match("kalah", "start@1", "start@1", 20, {"match.opening_plies": 5})
    assert caplog.text == ""
    match("kalah", "start@1", "start@1", 20, {"match.opening_plies": 1})
    assert "too few different openings of 1 ply in kalah" in caplog.text


def test_an_interrupted_sequential_test_tells_where_it_stood(tmp_path, monkeypatch):
    def interrupt(status):
        if status.done == 201:
            raise KeyboardInterrupt(status.activity)

    monkeypatch.setattr("plytune.tuner.play.pool.batch_size", lambda *_: 1)
    config = load_config("kalah", {"search.depth": 1})
    players = [load_player(name, config) for name in ("start", "start@noise=5")]
    with pytest.raises(KeyboardInterrupt, match=r"After 100 pairs: .* Elo .* LLR"):
        play_job(new_match(config, players, 500, Sprt(0, 1), tmp_path), 1, progress=interrupt)
