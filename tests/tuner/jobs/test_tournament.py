from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from contest_support import faulty_agent, played_games, played_pairs, round_robin, variation_of
from plytune.engines.registry import GAMES
from plytune.tuner.play.matches import fresh_match
from plytune.tuner.store.schema import GAME_COLUMNS
from plytune.tuner.support.schedule import Stream


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        *((game, {"match.max_plies": 30}) for game in GAMES),
        ("kalah", {}),
        ("checkers", {"weights.noise": 0}),
        ("checkers", {"search.nodes": 200}),
        ("checkers", {"match.book": "book.txt", "match.max_plies": 40}),
    ],
)
def test_the_stepwise_loop_plays_and_scores_as_the_compiled_one_does(game, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text("11-15 22-18\n9-13 22-18\n10-14 24-20\n12-16 21-17")
    contest = round_robin(
        game, "start@5" if "search.nodes" in settings else "start@2", "start@1", pairs=5, settings=settings
    )
    config = contest.config.with_whole_book()  # as a tournament plays it, when no entrant was tuned
    arena, two = config.measuring_arena, contest.entrants
    compiled, stepwise = (fresh_match(arena, 1, 0, 5, stream=Stream.ROUND_ROBIN) for _ in range(2))
    logs = arena.play(two, compiled)
    assert [arena.play_live(two, row) for row in stepwise.view(np.recarray)] == logs
    arena.referee.score(stepwise)
    assert [record.log for record in played_games(contest)] == logs
    assert stepwise[[*GAME_COLUMNS, "opening_key"]].tolist() == compiled[[*GAME_COLUMNS, "opening_key"]].tolist()


def test_every_pairing_plays_each_opening_in_both_move_orders():
    contest = round_robin("checkers", "start@1", "random", "sample", pairs=2, settings={"match.max_plies": 20})
    pairs = played_pairs(contest)
    assert 2 * len(pairs) == contest.games
    assert Counter(first.names for first, _ in pairs) == dict.fromkeys(
        [("start@1", "random"), ("start@1", "sample"), ("random", "sample")], 2
    )
    openings = [[variation_of(contest, game).moves[:8] for game in pair] for pair in pairs]
    assert all(first.names == second.names[::-1] for first, second in pairs)
    assert all(first == second for first, second in openings)
    assert len({first for first, _ in openings}) == len(pairs)


def test_the_seed_fixes_the_games_and_the_workers_do_not():
    def games(seed, workers):
        contest = round_robin("kalah", "start", "random", "sample", pairs=2, settings={"seed": seed})
        return [(game.names, game.result, game.log.moves) for game in played_games(contest, workers)]

    assert games(1, workers=1) == games(1, workers=2) != games(2, workers=1)


def test_a_command_plays_from_the_start_with_the_options_and_a_new_seed_each_game(tmp_path):
    script = tmp_path / "echo.py"
    script.write_text("import os, sys\ninput()\nprint('RESIGN!', *sys.argv[1:], os.environ['PLYTUNE_SEED'])")
    command = f"'{script}' {{pits}} {{player}} {{seed}}"
    games = played_games(round_robin("kalah", command, "start", pairs=2, settings={"game.pits": 5}))
    _, pits, players, seeds, from_environment = zip(*(game.reason.split() for game in games), strict=True)
    assert (pits, players) == (("5",) * 4, ("1", "2") * 2)
    assert seeds == from_environment and len(set(seeds)) == 4
    assert {game.log.opening_plies for game in games} == {0}


def test_two_outside_agents_play_each_other_through_extra_turns(tmp_path):
    contest = round_robin("kalah", faulty_agent(tmp_path, "kalah"), "sample")
    for record in played_games(contest):
        turns = "".join(str(position.turn) for position in variation_of(contest, record).positions)
        assert record.ending in ("decisive", "draw")
        assert "00" in turns or "11" in turns


def test_an_entrant_with_its_own_limit_shows_it_under_any_name():
    contest = round_robin("kalah", "Ada=mcts", "mcts@rave=true", "Bo=start@nodes=50", "mcts=start")
    assert contest.record().conditions.endswith(
        ". Ada plays at 4,000 nodes a move. mcts@rave=true plays at 4,000 nodes a move. Bo plays at 50 nodes a move."
    )


def test_a_tournament_gives_the_nodes_of_mcts_and_no_depth_for_it(cli):
    code, out, _ = cli("tournament", "kalah", "start@2", "mcts", "--pairs", 1, "--workers", 1, "--out", "cup")
    assert code == 0
    assert "mcts plays at 4,000 nodes a move." in " ".join(out.split())
    assert Path("cup/games.csv").read_text().splitlines()[1].startswith('1,"start@2","mcts",2,"",')
