import csv
import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.output.sheets import csv_text, markdown_table
from plytune.engines.game.transcript import GameLog, Notes
from plytune.engines.registry import make_game
from plytune.engines.search.endings import FINISHED, FORFEIT
from plytune.tuner.play.record import GameRecord
from plytune.tuner.play.scoring import counted_flags, score_of
from plytune.tuner.support.games import GAME_ROW

AWKWARD = ["=1+1", "@SUM(A1)", "-2", "007", 'say "hi", \\ok', "a|b", "<b>*x*</b> _y_ [z](u) `c` &amp;", "a_b"]


def pair(player, opponent, results, games, ending="decisive", opening=0):
    """`results` are the player's, and `games` tell the moves apart."""
    rows = np.zeros(2, GAME_ROW)
    rows["swapped"], rows["winner"], rows["result"], rows["fingerprint"] = (0, 1), results, results, games
    rows["start_key"], rows["plies"], rows["ending"] = opening, 9, FORFEIT if ending == "crash" else FINISHED
    log = GameLog(b"", notes=Notes(ending=ending))
    return tuple(
        GameRecord.from_row(make_game("checkers"), 1, "", (player, opponent), row, log) for row in rows[:, None]
    )


def test_standings_and_crosstable():
    pairs = [pair("a", "b", (1, 0), (1, 2)), pair("a", "c", (-1, -1), (1, 2)), pair("b", "c", (1, -1), (1, 2))]
    results = Results(list("abc"), pairs)
    assert results.standings[["rank", "name", "score", "wins", "draws", "losses"]].to_numpy().tolist() == [
        [1, "c", 0.75, 3, 0, 1],
        [2, "a", 0.375, 1, 1, 2],
        [2, "b", 0.375, 1, 1, 2],
    ]
    assert results.crosstable.set_index("").loc["a", ["b", "c"]].tolist() == [0.75, 0]
    assert results.crosstable_sheet().iloc[1].tolist() == ["#2", "a", "0 / 2", "", "1.5 / 2"]
    assert results.pairings[["player", "opponent", "score"]].iloc[0].tolist() == ["b", "a", 0.25]


def test_only_a_copy_of_a_whole_pair_is_left_out():
    pairs = [pair("a", "b", (1, 1), (1, 2), opening=opening) for opening in (1, 1, 2)]
    assert counted_flags([*pairs, pair("a", "c", (1, 1), (1, 2), opening=1)]) == [True, False, True, True]


@pytest.mark.parametrize("ending", ["crash", "decisive"])
def test_losses_that_look_alike_all_count(ending):
    wins = [pair("a", "b", (1, 1), (number, number)) for number in range(1, 11)]
    losses = [pair("a", "b", (-1, -1), (0, 0), ending)] * 30
    standings = Results(["a", "b"], wins + losses).standings
    assert standings[["name", "score", "losses"]].to_numpy().tolist() == [["b", 0.75, 20], ["a", 0.25, 60]]


@pytest.mark.parametrize("openings", [4, 50, 200])
def test_two_entrants_get_the_interval_of_their_match(openings):
    chance = np.random.default_rng(1)
    luck = chance.choice([1, 1, -1], openings)
    results = [(luck[number % openings], chance.choice([1, -1])) for number in range(200)]
    pairs = [pair("a", "b", results[number], (number, number), opening=number % openings) for number in range(200)]
    match = score_of(np.concatenate([game.row for both in pairs for game in both])).estimate
    rating = Results(["a", "b"], pairs, anchor=1).standings.loc[0]
    assert (rating["elo_low"], rating["elo_high"]) == pytest.approx((match.elo_low, match.elo_high))


def test_agents_that_take_no_openings_are_measured_by_their_different_games():
    pairs = [pair("a", "b", (1, 1), (number, number)) for number in range(20)]
    assert Results(["a", "b"], pairs).scores[0, 1].effective_pairs == 1
    assert Results(["a", "b"], pairs, without_openings=["a"]).scores[0, 1].effective_pairs == 20


def test_repeats_neither_move_a_rating_nor_narrow_its_interval():
    once, often = (Results(["a", "b"], [pair("a", "b", (1, 1), (1, 2))] * times) for times in (1, 50))
    assert often.standings.drop(columns="played").equals(once.standings.drop(columns="played"))
    assert "49 of 50 pairs" in cautions(often)[0]


def test_always_crashing_is_no_way_up_the_table():
    strong = list("abcde")
    pairs = [pair(one, other, (1, -1), (1, 2)) for one in strong for other in strong if one < other]
    for number in range(20):
        pairs += [pair(name, "weak", (1, 1), (number, number)) for name in strong]
        pairs += [pair(name, "crasher", (1, 1), (0, 0), "crash") for name in [*strong, "weak"]]
    standings = Results([*strong, "crasher", "weak"], pairs).standings
    assert standings["name"].tolist()[-2:] == ["weak", "crasher"]
    assert standings["forfeits"].tolist()[-2:] == [0, 240]
    assert standings["losses"].tolist()[-1] == 240


def test_names_stay_text_in_csv():
    text = csv_text(pd.DataFrame({"=name": AWKWARD, "elo": -1.5}))
    rows = list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))
    assert rows == [["'=name", "elo"], *([name, -1.5] for name in ["'=1+1", "'@SUM(A1)", "'-2", *AWKWARD[3:]])]


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text_in_markdown(name):
    tokens = MarkdownIt().enable("table").parse(markdown_table(pd.DataFrame({"name": [name], "elo": [1]})))
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.type == "inline"]
    assert cells[2:] == [[("text", name)], [("text", "1")]]


def test_names_stay_text_in_pdn():
    record = GameRecord(('a"] [Result "1-0', "b\\"), -1, "crash", reason='raised "this"')
    lines = record.transcript(make_game("checkers")).splitlines()
    assert lines[2:5] == ['[Black "a\\"] [Result \\"1-0"]', '[White "b\\\\"]', '[Result "0-1"]']
    assert lines[5].endswith('forfeits (crash): it raised \\"this\\""]')
