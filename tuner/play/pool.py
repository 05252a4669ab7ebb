"""Playing games in batches: in this process, on worker processes, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple, Self

from plytune.engines.base.game import Game
from plytune.engines.core.errors import Failure, log
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.play.arena import Arena, compiled_loop, load
from plytune.tuner.play.forfeits import RecentForfeits
from plytune.tuner.play.signature import signature
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.numbers import counted
from plytune.tuner.workers.pool import Job, Pace, WorkerPool, worker_count
from plytune.tuner.workers.worker import Backend

SECONDS_PER_BYTE = 4e-8  # of weights: a batch lasts at least this long, which is some 20 times what sending takes
_numbers = count()
_arenas: dict[int, Arena] = {}  # those that this process has been sent, by their numbers


class Batch(NamedTuple):
    offset: int  # of its first game, among those asked for
    games: Games
    logs: list[bytes]


class GamePool:
    """A pool of workers that play games. None starts until there is a game to play."""

    def __init__(self, workers: int | str, stops_at_forfeits: bool = True) -> None:
        self._pool = WorkerPool(workers)
        self._forfeits = RecentForfeits() if stops_at_forfeits else None
        self._is_cluster = isinstance(workers, str)
        self._local_workers = workers if isinstance(workers, int) else 0
        self._setups: dict[Arena, _ArenaSetup] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        for setup in self._setups.values():
            if arena := _arenas.pop(setup.number, None):
                arena.close()

    @property
    def is_in_process(self) -> bool:
        return self._pool.in_process

    def start(self, game: Game) -> None:
        """Start the workers now, so that they import what the game needs while the caller prepares."""
        self._pool.start(partial(_import_game_code, type(game)))

    def play(self, arena: Arena, weights: Integers, games: Games) -> Iterator[Batch]:
        """Played copies of `games`, in batches as they finish. How they are batched never changes a game."""
        setup = self._setup(arena)

        def batches() -> Iterator[Job]:
            sent, sending = 0, weights.nbytes * SECONDS_PER_BYTE
            while sent < len(games):
                pace = setup.pace.seconds_per_unit
                size = batch_size(len(games) - sent, self._pool.count, pace, self._pool.backend, sending)
                for first in range(sent, min(len(games), sent + size * max(1, self._pool.count)), size):  # one a worker
                    yield _BatchJob(setup.number, weights, games[first : first + size].copy(), first)
                    sent = first + size

        if len(games):
            for batch in self._pool.results(batches(), setup.pace, setup):
                if self._forfeits:
                    self._forfeits.add(arena.game, batch.games, batch.logs)
                yield batch

    def seconds_per_game(self, arena: Arena) -> float:
        return self._setup(arena).pace.seconds_per_unit

    def fill(self, arena: Arena, weights: Integers, games: Games) -> Iterator[int]:
        """Play `games` in place, for a caller that needs no logs. Yields the count so far, after each batch."""
        played = 0
        for batch in self.play(arena, weights, games):
            games[batch.offset : batch.offset + len(batch.games)] = batch.games
            played += len(batch.games)
            yield played

    def run_jobs(self, arena: Arena, jobs: Sequence[Job]) -> Iterator[Any]:
        """The results of jobs that play games by themselves, as they finish. Workers first load `arena`'s game."""
        if jobs:
            yield from self._pool.results(iter(jobs), Pace(), self._setup(arena))

    def _setup(self, arena: Arena) -> "_ArenaSetup":
        if arena not in self._setups:
            for game, search in arena.sides:
                game.endgames_for(search)  # built here, where the user sees it
            self._share_cores(max(game.threads for game, _ in arena.sides), arena.sides)
            # Taking the signature also compiles the game, once, before the workers need it.
            remote_check = _remote_check(arena) if self._is_cluster else None
            self._setups[arena] = _ArenaSetup(next(_numbers), arena, signature(arena.game), Pace(), remote_check)
        return self._setups[arena]

    def _share_cores(self, threads: int, sides: Sequence[tuple[Game, SearchSettings]]) -> None:
        """Play only as many games at a time as engines with several threads have cores for. Warn once if any waits."""
        cores = worker_count(None)
        if threads > 1 and self._local_workers > (fitting := max(1, cores // threads)):
            self._pool.most_jobs = self._local_workers = fitting
            log.info("Playing %s at a time, since an engine has %s threads.", counted(fitting, "game"), threads)
        busy = self._local_workers * threads
        if busy > cores and (threads > 1 or any(search.timed for _, search in sides)):
            log.warning(
                "Warning: %s with %s each make more engine threads than this machine's %s. Engines will wait for a "
                "core, which distorts timed games. Lower --workers or the option Threads.",
                *(counted(*count) for count in ((self._local_workers, "worker"), (threads, "thread"), (cores, "core"))),
            )
            self._local_workers = 0


def _remote_check(arena: Arena) -> Callable[[], None]:
    """What a worker on another machine calls, to check that it has our source and the arena's programs."""
    from plytune.tuner.workers.identity import BUILD, check_same, digests_of  # only here, since it reads all source

    files = {file for game, _ in arena.sides for file in game.program_files()}
    return partial(check_same, BUILD, digests_of(sorted(files)))


def _import_game_code(kind: type[Game]) -> None:
    """Runs in a worker, which to call it has already imported this module and the game's."""
    compiled_loop(kind)


def batch_size(unsent: int, workers: int, seconds_per_game: float, backend: Backend, sending: float = 0) -> int:
    """The games in each worker's next batch. Batches shrink towards a round's end, so that all finish together."""
    if not seconds_per_game:
        return 1
    share = backend.batch_share * unsent / workers if workers > 1 else unsent
    least = max(backend.shortest_batch_seconds, sending) / seconds_per_game
    most = backend.longest_batch_seconds / seconds_per_game
    return max(1, int(min(max(share, least), most)))


@dataclass(frozen=True, eq=False)
class _ArenaSetup:
    """Sends an arena to a worker. That is done only once, since it may hold a large book or a user's files."""

    number: int
    arena: Arena
    signature: int
    pace: Pace
    remote_check: Callable[[], None] | None

    def __call__(self) -> None:
        """Runs in the worker, which may be on another machine, or have started after plytune was upgraded."""
        if self.remote_check:
            self.remote_check()
        if (found := signature(self.arena.game)) != self.signature:
            raise Failure(f"a worker's engine has the signature {found}, but the games need {self.signature}")
        load(self.arena)
        _arenas[self.number] = self.arena


@dataclass(frozen=True)
class _BatchJob:
    arena_number: int
    weights: Integers
    games: Games
    offset: int

    @property
    def size(self) -> int:
        return len(self.games)

    def __call__(self) -> Batch:
        return Batch(self.offset, self.games, _arenas[self.arena_number].play(self.weights, self.games))

    def pieces(self) -> list[Self]:
        return [replace(self, games=self.games[[place]], offset=self.offset + place) for place in range(self.size)]

    def __str__(self) -> str:
        return f"the game with opening {self.games['opening'][0]} and seed {self.games['seed'][0]}"
