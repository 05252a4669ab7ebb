"""Playing games in batches: in this process, on worker processes, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any, NamedTuple, Self

from plytune.engines.game.game import Game
from plytune.engines.game.our_search import CompiledSearch
from plytune.engines.game.player import Chooser, Player
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.weights import ENTRY_BYTES, Weights
from plytune.engines.programs.faults import RESIGNATION
from plytune.engines.search.endings import CAP, FORFEIT
from plytune.engines.support.errors import Failure, log
from plytune.engines.support.wording import counted
from plytune.tuner.play.arena import Arena, Method, methods_of
from plytune.tuner.play.signature import signature
from plytune.tuner.support.games import Games
from plytune.tuner.workers.pool import Job, Pace, WorkerPool, worker_count
from plytune.tuner.workers.worker import Backend

SECONDS_PER_BYTE = 4e-8  # of weights: a batch lasts at least this long, which is some 20 times what sending takes
_numbers = count()
_received: dict[int, "_Setup"] = {}  # the setups that this process has been sent, by their numbers
RECENT_GAMES, TOO_MANY_FORFEITS = 20, 5


class TooManyForfeits(Failure):
    conversation = ""  # with the programs of the last of those games


class RecentForfeits:
    """Counts the games that were lost by a crash, a hang or an illegal move, whichever worker played them."""

    def __init__(self) -> None:
        self._forfeited: deque[bool] = deque(maxlen=RECENT_GAMES)

    def add(self, game: Game, games: Games, logs: Sequence[GameLog]) -> None:
        """Raises TooManyForfeits if too many of the last games were forfeited."""
        forfeited = (games["ending"] == FORFEIT).tolist()
        if not any(forfeited):
            self._forfeited.extend(forfeited)
            return
        for is_forfeit, winner, played in zip(forfeited, games["winner"], logs, strict=True):
            self._forfeited.append(is_forfeit and played.notes.ending != RESIGNATION)
            if sum(self._forfeited) >= TOO_MANY_FORFEITS:
                loser = "opponent" if winner > 0 else "player"
                failure = TooManyForfeits(
                    f"an engine has forfeited {TOO_MANY_FORFEITS} of the last {len(self._forfeited)} games. "
                    f"In the last, the {loser}'s engine {game.rules.logged_reason(played) or played.notes.reason}"
                )
                failure.conversation = played.details.conversation
                raise failure


class Batch(NamedTuple):
    offset: int  # of its first game, among those asked for
    games: Games
    logs: list[GameLog]
    seconds_per_game: float = 0  # the recent pace of games like these


class GamePool:
    """A pool of workers that play games. None starts until there is a game to play."""

    def __init__(self, workers: int | str | None, stops_at_forfeits: bool = True) -> None:
        """`workers` is a number, or the address of a cluster.

        None means one for each core, except that outside agents, whose moves are timed, play one game at a time.
        """
        self._is_cluster = isinstance(workers, str)
        self._local_workers = 0 if isinstance(workers, str) else worker_count(workers)
        self._pool = WorkerPool(workers or self._local_workers)
        self._outside_pool = self._pool if workers else WorkerPool(1)
        self._forfeits = RecentForfeits() if stops_at_forfeits else None
        self._setups: dict[tuple[Arena, tuple[Method, ...]], _Setup] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        for setup in self._setups.values():
            if _received.pop(setup.number, None):
                setup.arena.close()

    @property
    def is_in_process(self) -> bool:
        return self._pool.in_process

    def start(self, game: Game) -> None:
        """Start the workers now, so that they import what the game needs while the caller prepares."""
        self._pool.start(partial(_import_game_code, type(game.rules), type(game.chooser)))

    def play(self, arena: Arena, players: Sequence[Player], games: Games) -> Iterator[Batch]:
        """Played copies of `games`, in batches as they finish. How they are batched never changes a game."""
        methods, numbers = methods_of(players)
        setup = self._setup(arena, methods)
        weights = [player.weights for player in players]
        pool = self._outside_pool if any(method.chooser.is_outside for method in methods) else self._pool

        def batches() -> Iterator[Job]:
            sent, sending = 0, _sending_seconds(weights)
            while sent < len(games):
                size = batch_size(len(games) - sent, pool.count, setup.pace.seconds_per_unit, pool.backend, sending)
                for first in range(sent, min(len(games), sent + size * max(1, pool.count)), size):  # one a worker
                    yield _BatchJob(setup.number, numbers, weights, games[first : first + size].copy(), first)
                    sent = first + size

        if len(games):
            for batch in pool.results(batches(), setup.pace, setup):
                if (batch.games["ending"] == CAP).any():
                    arena.game.rules.check_cap(arena.max_plies)
                if self._forfeits:
                    self._forfeits.add(arena.game, batch.games, batch.logs)
                yield batch._replace(seconds_per_game=setup.pace.seconds_per_unit)

    def run_jobs(self, arena: Arena, players: Sequence[Player], jobs: Sequence[Job]) -> Iterator[Any]:
        """The results of jobs that play games by themselves, as they finish. Workers first prepare for such players."""
        if jobs:
            yield from self._pool.results(iter(jobs), Pace(), self._setup(arena, methods_of(players)[0]))

    def _setup(self, arena: Arena, methods: Sequence[Method]) -> "_Setup":
        key = arena, tuple(methods)
        setup = self._setups.get(key)
        if setup is None:
            for chooser, search in methods:
                chooser.prepare(search)
            self._share_cores(methods)
            pace = Pace(allowed_per_unit=sum(chooser.longest_game_seconds(arena.max_plies) for chooser, _ in methods))
            remote_check = _remote_check(methods) if self._is_cluster else None
            # Taking the signature also compiles the game, once, before the workers need it.
            setup = self._setups[key] = _Setup(next(_numbers), *key, signature(arena.game), pace, remote_check)
        return setup

    def _share_cores(self, methods: Sequence[Method]) -> None:
        """Play only as many games at a time as engines with several threads have cores for. Warn once if any waits."""
        cores = worker_count(None)
        threads = max((method.chooser.threads for method in methods), default=1)
        fitting = max(1, cores // threads)
        if threads > 1 and self._local_workers > fitting:
            self._pool.most_jobs = self._local_workers = fitting
            log.info("Playing %s at a time, since an engine has %s threads.", counted(fitting, "game"), threads)
        busy = self._local_workers * threads
        if busy > cores and (threads > 1 or any(method.search.timed for method in methods)):
            log.warning(
                "Warning: %s with %s each make more engine threads than this machine's %s. Engines will wait for a "
                "core, which distorts timed games. Lower --workers or the option Threads.",
                counted(self._local_workers, "worker"),
                counted(threads, "thread"),
                counted(cores, "core"),
            )
            self._local_workers = 0


def _remote_check(methods: Sequence[Method]) -> Callable[[], None]:
    """The function by which a worker on another machine checks that it has our source and the players' programs."""
    from plytune.tuner.workers.identity import BUILD, check_same, digests_of  # only here, since it reads all source

    files = {file for method in methods for file in method.chooser.program_files()}
    return partial(check_same, BUILD, digests_of(sorted(files)))


def _import_game_code(rules: type[Rules[Any]], chooser: type[Chooser]) -> None:
    """Import a game's code in a worker. Unpickling the two classes has already imported their modules."""
    if issubclass(chooser, CompiledSearch):
        import_module("plytune.tuner.play.compiled_games")


def _sending_seconds(sets: Sequence[Weights]) -> float:
    tables = {weights.entries for weights in sets}  # those that players share are sent once
    return SECONDS_PER_BYTE * (sum(map(len, tables)) + ENTRY_BYTES * sum(len(weights.terms) for weights in sets))


def batch_size(unsent: int, workers: int, seconds_per_game: float, backend: Backend, sending: float = 0) -> int:
    """The games in each worker's next batch. Batches shrink towards a round's end, so that all finish together."""
    if not seconds_per_game:
        return 1
    share = backend.batch_share * unsent / workers if workers > 1 else unsent
    least = max(backend.shortest_batch_seconds, sending) / seconds_per_game
    most = backend.longest_batch_seconds / seconds_per_game
    return max(1, int(min(max(share, least), most)))


@dataclass(frozen=True, eq=False)
class _Setup:
    """The arena and methods of some batches. A worker gets them only once, since a book or a user's files are large."""

    number: int
    arena: Arena
    methods: tuple[Method, ...]
    signature: int
    pace: Pace
    remote_check: Callable[[], None] | None

    def __call__(self) -> None:
        """Runs in the worker, which may be on another machine, or have started after plytune was upgraded."""
        if _received.get(self.number) is self:  # this process is its own worker, and has done it before
            return
        if self.remote_check:
            self.remote_check()
        found = signature(self.arena.game)
        if found != self.signature:
            raise Failure(f"a worker's engine has the signature {found}, but the games need {self.signature}")
        self.arena.load()
        for chooser, search in self.methods:
            chooser.prepare(search)
        _received[self.number] = self


@dataclass(frozen=True)
class _BatchJob:
    setup_number: int
    method_numbers: list[int]  # of each player
    weights: list[Weights]
    games: Games
    offset: int

    @property
    def size(self) -> int:
        return len(self.games)

    def __call__(self) -> Batch:
        setup = _received[self.setup_number]
        methods = (setup.methods[number] for number in self.method_numbers)
        players = [
            Player(chooser, weights, search) for (chooser, search), weights in zip(methods, self.weights, strict=True)
        ]
        return Batch(self.offset, self.games, setup.arena.play(players, self.games))

    def pieces(self) -> list[Self]:
        return [replace(self, games=self.games[[place]], offset=self.offset + place) for place in range(self.size)]

    def __str__(self) -> str:
        return f"the game with opening {self.games['opening'][0]} and seed {self.games['seed'][0]}"
