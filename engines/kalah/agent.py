"""A Kalah agent. Run it with 1 or 2 for its player: player 1 starts and owns the pits from 0 up.

It reads `move`, `opponent N` and `quit`, and answers each `move` with one pit on stdout. The board and the value
of each move go to stderr, or with --stdout to stdout as well.
"""

import argparse
import os

from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.protocol import KalahAgent, agent_search
from plytune.engines.search.engine import Engine
from plytune.engines.support.errors import InputError

NAME = "Darwin Seedcounter"
AUTHOR = "plytune"
DEPTH = 8  # plies; each sowing is one
SEARCH = dict[str, int]()  # further settings, such as {"time_ms": 500}
SEED = 1  # of the evaluation's noise, and the choice between equal moves
PITS = 6  # a side
SEEDS_PER_PIT = 4
VARIANT = "standard"  # standard or empty_capture
WEIGHTS = Kalah.evaluation.tuned_weights()


def new_agent(player: int, all_on_stdout: bool = False) -> KalahAgent:
    game = Kalah(PITS, SEEDS_PER_PIT, VARIANT)
    games_seed = os.environ.get("PLYTUNE_SEED", "")  # a tournament sets it, so that the games differ
    seed = SEED + (int(games_seed) if games_seed.isdecimal() else 0)
    return KalahAgent(
        game, Engine(Kalah.evaluation.scaled(WEIGHTS), agent_search(DEPTH, **SEARCH), seed), player, all_on_stdout
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", type=int, choices=(1, 2))
    parser.add_argument("--stdout", action="store_true", help="put all output on stdout")
    arguments = parser.parse_args()
    try:
        new_agent(arguments.player, arguments.stdout).run(f"{NAME}, by {AUTHOR},")
    except InputError as error:
        parser.error(f"a constant at the top of this file is wrong: {error}")
    except KeyboardInterrupt:
        parser.exit(130)
    except BrokenPipeError:
        os._exit(1)  # the host has gone, and an orderly exit would try to flush the pipe again


if __name__ == "__main__":
    main()
