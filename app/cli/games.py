"""The commands that play, count and analyse games outside a run."""

import time
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from plytune.cli.configs import game_config
from plytune.cli.options import (
    PLAYERS,
    AsJson,
    Changes,
    ClusterAddress,
    Depth,
    GameArgument,
    PlayerArgument,
    PositionText,
    Seed,
    WorkerCount,
)
from plytune.cli.output import answer
from plytune.engines.errors import InputError

MATCH_PAIRS, SPRT_PAIRS = 500, 20_000
BIAS = "The test stopped when the score looked decisive, so this Elo is biased. Measure it without --sprt."


def match(
    game: GameArgument,
    player: PlayerArgument,
    opponent: PlayerArgument,
    depth: Depth = None,
    pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            help=f"Openings, each played from both sides. Default: {MATCH_PAIRS}; with --sprt a cap of {SPRT_PAIRS:,}.",
        ),
    ] = None,
    sprt: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="Stop as soon as the games decide between these two Elo figures.")
    ] = None,
    seed: Seed = None,
    workers: WorkerCount = None,
    cluster: ClusterAddress = None,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Play paired games, and give the first player's Elo over the second."""
    from plytune.progress import showing_progress
    from plytune.tuner.match import play_match, play_until_decided
    from plytune.tuner.stats.sprt import Sprt
    from plytune.tuner.weights.players import load_player
    from plytune.tuner.workers.pool import where_to_play

    config = game_config(game, changes, {"search.depth": depth, "seed": seed})
    players = load_player(player, config), load_player(opponent, config)
    test, where = None if sprt is None else Sprt.parse(sprt), where_to_play(workers, cluster)
    if pairs is None:
        pairs = SPRT_PAIRS if test else MATCH_PAIRS
    config.warn_if_few_openings(0, pairs)
    with showing_progress() as show:
        if test:
            score = play_until_decided(config, *players, test, pairs, where, show)
        else:
            score = play_match(config, *players, pairs, where, show)

    searches = [one.search(config.search) for one in players]
    table, cautions, decision = score.table(), score.cautions, []
    if test:
        table |= test.table(score.pentanomial)
        at_cap = f"The test reached its cap of {pairs:,} pairs. Raise --pairs, or set the bounds further apart."
        cautions.append(at_cap if table["sprt"] == "inconclusive" else BIAS)
        decision.append(f"Sequential test: {test.text(score.pentanomial)}")
    answer(
        as_json,
        table | {"cautions": cautions, "depths": [search.depth for search in searches]},
        *decision,
        f"{player} against {opponent}: {score.estimate}{config.at(searches[0]) if searches[0] == searches[1] else ''}",
        f"  {score.evidence}",
        f"  pairs scoring 0, 0.5, 1, 1.5 and 2 points: {' '.join(map(str, score.pentanomial))}",
        *(f"  {caution}" for caution in cautions),
    )


def elo(
    counts: Annotated[
        tuple[int, int, int, int, int],
        Argument(metavar="N0 N1 N2 N3 N4", help="Pairs in which the player took 0, 0.5, 1, 1.5 and 2 points."),
    ],
    sprt: Annotated[str | None, Option(metavar="LOW,HIGH", help="Also test HIGH Elo against LOW.")] = None,
    as_json: AsJson = False,
) -> None:
    """Give the statistics of a match from its counts of pairs."""
    from plytune.tuner.stats.elo import caution, estimate
    from plytune.tuner.stats.sprt import Sprt

    found, warning = estimate(counts), caution(counts)
    table: dict[str, object] = {f"n{cell}": count for cell, count in enumerate(counts)}
    table |= asdict(found) | {"cautions": [warning] if warning else []}
    lines = [
        f"{found} from {sum(counts):,} pairs",
        f"  normalized Elo {found.nelo:+.1f} ± {found.nelo_95:.1f}; likelihood of superiority {found.los:.1%}",
    ]
    if sprt is not None:
        test = Sprt.parse(sprt)
        table |= test.table(counts)
        lines.append(f"  {test.text(counts)}")
    answer(as_json, table, *lines, *([f"  {warning}"] if warning else []))


def perft(
    game: GameArgument,
    depth: Annotated[int, Argument(metavar="DEPTH", help="Plies.")],
    position: PositionText = None,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Count the sequences of legal moves of one length."""
    rules = game_config(game, changes).game
    with rules.running():
        start = rules.start() if position is None else rules.parse_position(position)

        from plytune.engines.perft import perft as count

        count(start, min(depth, 1), as_python=not rules.compiled)  # compiles or loads
        started = time.perf_counter()
        nodes = count(start, depth, as_python=not rules.compiled)
    answer(as_json, {"nodes": nodes, "seconds": time.perf_counter() - started}, str(nodes))


def analyse(
    game: GameArgument,
    position: PositionText = None,
    player: Annotated[
        str | None,
        Option("--player", metavar="PLAYER", help=f"Whose weights: {PLAYERS}. Default: tuned, or else start."),
    ] = None,
    depth: Depth = None,
    time_ms: Annotated[int | None, Option("--time", metavar="MS", min=1, help="Search for this long.")] = None,
    solve: Annotated[bool, Option("--solve", help="Kalah's exact final margins, within --time or 5 minutes.")] = False,
    seed: Seed = None,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Give the value of every move in a position."""
    from plytune.analysis.position import analyse_position, solve_position

    if depth is not None and (solve or time_ms):
        raise InputError("--depth cannot go with --time or --solve")
    config = game_config(game, changes, {"search.depth": depth, "seed": seed})
    player = player or ("tuned" if config.game.plain() else "start")
    with config.game.running():
        found = (
            solve_position(config, position, time_ms) if solve else analyse_position(config, position, player, time_ms)
        )
        table, text = found.table(), found.text()
    answer(as_json, table, text)


def bench(
    games: Annotated[list[str] | None, Argument(metavar="GAME", help="Default: every game.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the engines' speed on one core, and print their node-count signatures."""
    from plytune.engines.registry import GAMES
    from plytune.tuner.signature import measure_speed, signature

    table: dict[str, Any] = {}
    lines = [f"{'game':<10} {'signature':>10} {'depth':>6} {'games/s':>10} {'nodes/s':>12}"]
    for game in [game_config(name, None).game for name in games or GAMES]:
        speed = measure_speed(game, seconds=2)
        table[game.name] = {"signature": signature(game)} | speed._asdict()
        rates = f"{speed.games_per_second:>10,.1f} {speed.nodes_per_second:>12,.0f}"
        lines.append(f"{game.name:<10} {signature(game):>10} {speed.depth:>6} {rates}")
    answer(as_json, table, *lines)


COMMANDS = (match, elo, perft, analyse, bench)
