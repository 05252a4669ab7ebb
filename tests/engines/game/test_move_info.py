"""The score, depth, time and nodes that are kept of each move."""

import json
import math

from plytune.engines.game.move_info import MoveInfo, packed, unpacked


def test_every_kind_of_report_is_read_back():
    infos = [
        None,
        MoveInfo(31, None, 12, 520, 123_456),
        MoveInfo(-0.125, None, 4, 0, 10**15, seat=7),
        MoveInfo(0),
        MoveInfo(mate=-4, seat=1),
        MoveInfo(mate=0),
        MoveInfo(time_ms=3),
    ]
    assert unpacked(packed(infos)) == infos
    assert len(packed(infos[:2])) == 10


def test_a_lead_is_for_the_side_that_starts():
    infos = MoveInfo(5), MoveInfo(5, seat=1), MoveInfo(mate=3, seat=1), MoveInfo(mate=0, seat=1), MoveInfo()
    assert [info.lead for info in infos] == [5, -5, -math.inf, math.inf, None]


def test_our_search_and_mcts_report_their_moves(cli):
    assert cli("match", "kalah", "tuned@2", "mcts@nodes=50", "--pairs=1", "--workers=1", "--out=out")[0] == 0
    (game,) = json.loads(cli("replay", "out", 1, "--json")[1])["games"]
    infos = game["move_info"]
    assert len(infos) == len(game["moves"])
    assert infos[: game["opening_plies"]] == [None] * game["opening_plies"]
    ours, others = ([info for info in infos if info and info["seat"] == seat] for seat in (0, 1))
    assert ours[0]["depth"] == 2
    assert ours[0]["score"] is not None
    assert {info["score"] for info in others} == {None}
    assert min(info["nodes"] for info in ours + others) > 0
    assert json.loads(cli("rerun", "out", "--workers=1", "--json")[1])["identical"]
