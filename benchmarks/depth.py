"""Time to depth 8 with material only, beside OpenSpiel's Python alpha-beta.

The 20 positions come from 4 to 23 random plies, and each has a choice of moves. A ply is a whole jump or one sowing
on both sides. Neither side extends captures or adds noise, and both must give the same value in every position; for
that our table orders moves but cuts nothing off. The peer counts material in the quickest way that its state offers.
Our time includes clearing the table before each pass over the positions, and is the mean of ten passes because one is
so short. Three repeats, in CPU time.
"""

from collections.abc import Iterator
from math import copysign

from benchmarks.measuring import Row, side_by_side, timed
from benchmarks.spiel import WIN, State, alpha_beta, random_position
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings, is_decided
from plytune.engines.support.errors import Failure

TARGETS = {"checkers": 100, "kalah": 40}
MATERIAL = {"checkers": {"man": 100, "king": 130}, "kalah": {"store": 100}}
OUR_PASSES = 10


def checkers_material(state: State) -> float:
    text = state.to_string()  # a first player's king is an 8, and so is one rank's label
    return float(100 * (text.count("o") - text.count("+")) + 130 * (text.count("8") - 1 - text.count("*")))


def kalah_material(state: State) -> float:
    seeds: list[float] = state.observation_tensor(0)
    return 100 * (seeds[7] - seeds[0])


def compare(quick: bool) -> Iterator[Row]:
    for name in TARGETS:
        yield compare_game(name, depth=6, count=4, repeats=1) if quick else compare_game(name, 8, 20, 3)


def compare_game(name: str, depth: int, count: int, repeats: int) -> Row:
    game, material = make_game(name), checkers_material if name == "checkers" else kalah_material
    positions = [random_position(game, plies=4 + number, seed=number) for number in range(count)]
    engine = game.new_engine(MATERIAL[name], SearchSettings(depth=depth, quiescence=False, table_cutoffs=False))

    def our_values() -> list[float]:
        engine.new_game()
        return [engine.think(twins.position).value for twins in positions]

    expected = [copysign(WIN, value) if is_decided(value) else value for value in our_values()]

    def their_pass() -> None:
        for twins, ours in zip(positions, expected, strict=True):
            if (theirs := alpha_beta(name, twins.state, depth, material)[0]) != ours:
                raise Failure(
                    f"OpenSpiel gives {game.rules.position_text(twins.position)} the value {theirs}, not {ours}"
                )

    ours, theirs = side_by_side(
        repeats,
        lambda: 1000 * timed(lambda: [our_values() for _ in range(OUR_PASSES)]) / OUR_PASSES,
        lambda: 1000 * timed(their_pass),
    )
    speed = theirs / ours
    heading = f"{name}: time to depth {depth}, {count} positions", "OpenSpiel's Python alpha-beta", f"{TARGETS[name]}×"
    return Row(*heading, f"{speed:×}", speed.median >= TARGETS[name], f"{ours: ms} against {theirs: ms}")
