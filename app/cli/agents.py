"""The command that plays as an agent for someone else's referee."""

from typing import Annotated

from typer import Argument, Option

from plytune.cli.configs import agent_config
from plytune.cli.options import PLAYERS, GameOptions
from plytune.engines.errors import InputError, check_range


def agent(
    game: Annotated[str, Argument(metavar="GAME", help="kalah, or a config that names it.")],
    side: Annotated[int, Argument(metavar="1|2", help="Player 1 starts and owns pits 0-5; player 2 owns 7-12.")],
    player: Annotated[str, Option("--player", metavar="PLAYER", help=f"Whose weights: {PLAYERS}.")] = "tuned",
    depth: Annotated[int | None, Option(metavar="N", help="Search depth in plies. Default: 8.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the noise, and of the choice between equals.")] = 1,
    changes: GameOptions = None,
    all_on_stdout: Annotated[bool, Option("--stdout", help="Put boards and values on stdout too.")] = False,
) -> None:
    """Play Kalah on stdin and stdout: reads move, opponent N and quit."""
    from plytune.engines.kalah.game import Kalah
    from plytune.engines.kalah.protocol import USUAL_DEPTH, KalahAgent, exact_search
    from plytune.engines.searcher import MAX_DEPTH
    from plytune.tuner.weights.players import load_player

    config = agent_config(game, changes)
    if not isinstance(config.game, Kalah):
        raise InputError(
            f"this command plays kalah, not {config.game.name}. "
            "The checkers agent is a module: plytune.engines.checkers.agent"
        )
    if side not in (1, 2):
        raise InputError(f"the player is {side}, but must be 1 or 2")
    depth = USUAL_DEPTH if depth is None else depth
    check_range("--depth", depth, 1, MAX_DEPTH)
    chosen = load_player(player, config)

    from plytune.engines.compiled_engine import CompiledEngine

    engine = CompiledEngine(config.game, chosen.weights, chosen.search(exact_search(depth)), seed)
    playing = KalahAgent(config.game, engine, side, all_on_stdout)
    playing.run(f"plytune ({player})")


COMMANDS = (agent,)
