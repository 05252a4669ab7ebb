"""The command that plays a match. The libraries for reports are loaded only if it has a folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from plytune.commands.stored import finishing, stored_players
from plytune.engines.support.errors import check_range
from plytune.progress import showing_progress
from plytune.tuner.config.model import Config
from plytune.tuner.contests.match import match_plan, play_match, play_until_decided
from plytune.tuner.play.match_result import MatchResult
from plytune.tuner.play.matches import MAX_PAIRS
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.runs.players import load_player
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.contest import ContestFolder, ContestStore
from plytune.tuner.support.schedule import Stream
from plytune.tuner.support.sections import whole_number
from plytune.tuner.support.stopping import saving

MATCH_PAIRS, SPRT_PAIRS = 500, 20_000


def match(
    config: Config,
    names: Sequence[str],
    pairs: int | None,
    test: Sprt | None,
    out: Path | None,
    workers: int | str,
    progress: bool = True,
) -> MatchResult:
    """Play a match between two players, given as on the command line. With a `test`, `pairs` is its cap."""
    players = [load_player(name, config) for name in names]
    plan = match_plan(config, players, (SPRT_PAIRS if test else MATCH_PAIRS) if pairs is None else pairs, test)
    if out is None:
        return _played(config, players, plan, workers, progress)
    folder = ContestFolder.begun(out, config, plan, [[player.table() for player in players]])
    with finishing(folder, workers if isinstance(workers, str) else None) as store:
        return _finished(folder, store, config, stored_match(folder, store, config, players, workers, progress))


def resume_match(
    folder: ContestFolder, store: ContestStore, games: int | None, workers: int | str, progress: bool
) -> MatchResult:
    """Finish a match. `games` raises the cap of a sequential test, which stays valid however long it goes on."""
    config, (players,) = stored_players(folder, store)
    if games is not None:
        check_range("--games, the test's new cap,", whole_number("games", games), store.plan["games"], 2 * MAX_PAIRS)
        folder.check_unchanged(store, config)
        store.reopen(store.plan | {"pairs": games // 2, "games": games // 2 * 2})
    return _finished(folder, store, config, stored_match(folder, store, config, players, workers, progress))


def stored_match(
    folder: ContestFolder,
    store: ContestStore,
    config: Config,
    players: Sequence[NamedPlayer],
    workers: int | str,
    progress: bool,
) -> MatchResult:
    """Play what is left of the folder's match, and write its games, also after an interrupt."""
    folder.check_unchanged(store, config)
    try:
        score = _played(config, players, store.plan, workers, progress, store).score
    except KeyboardInterrupt:
        with saving, suppress(OSError):
            _write_games(folder, store, store.metadata("result"))
        raise
    _write_games(folder, store, score.table())
    return MatchResult(store.plan, score, folder.path)


def _played(
    config: Config,
    players: Sequence[NamedPlayer],
    plan: dict[str, Any],
    workers: int | str,
    progress: bool,
    store: ContestStore | None = None,
) -> MatchResult:
    with showing_progress(progress) as show:
        if plan["sprt"]:
            test, stream = Sprt.from_stored(plan["sprt"]), Stream(plan.get("stream", Stream.MATCH))
            score = play_until_decided(config, players, test, plan["pairs"], workers, show, store, stream)
        else:
            score = play_match(config, players, plan["pairs"], workers, show, store, plan.get("openings", ()))
    return MatchResult(plan, score)


def _write_games(folder: ContestFolder, store: ContestStore, result: dict[str, Any] | None) -> None:
    from plytune.analysis.contests.games import write_games
    from plytune.analysis.contests.stored import stored_records
    from plytune.engines.chess.clock import TimeControl

    tags = {"TimeControl": TimeControl.parse(clock)} if (clock := store.plan["clock"]) else {}
    write_games(folder.path, *stored_records(store, result)[0], tags=tags)


def _finished(folder: ContestFolder, store: ContestStore, config: Config, result: MatchResult) -> MatchResult:
    from plytune.analysis.contests.match import match_document, write_match

    write_match(folder.path, config.game, result)
    store.finish(result.table(), match_document(config.game, result).table())
    return result
