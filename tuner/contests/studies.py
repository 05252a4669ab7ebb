"""Planning the studies: round robins at several depths, each with the sample opponent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median_low
from typing import NamedTuple

from plytune.engines.game.protocol import SAMPLE
from plytune.engines.programs.faults import Limits
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import InputError, check_range, shorten
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import load_entrants
from plytune.tuner.contests.round_robin import MAX_CONTEST_GAMES, RoundRobin
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import split_name
from plytune.tuner.play.record import SELF_PLAY, ContestRecord
from plytune.tuner.runs.players import load_player
from plytune.tuner.support.files import printable
from plytune.tuner.workers.pool import worker_count

MIN_PAIRS = 10  # so that every pairing has at least 20 games
SAMPLE_PAIRS = 15  # at most: each game starts a process, and most are one-sided
MAX_DEPTHS = 12
GENEROUS_LIMITS = Limits(time_ms=60_000)  # the sample has a fixed depth, and load must not change a result
MAX_EVALUATIONS = 8  # more cannot be told apart in a plot
NODE_COUNT_POSITIONS = 50
QUICK_GAME_DEPTH = 6  # a game that can afford this depth gets larger studies by default


class Study(NamedTuple):
    kind: str
    contests: list[RoundRobin]
    conditions: str
    depths: list[int]
    evaluations: list[str]  # the names of the first entrants of its first round robin


@dataclass(frozen=True)
class StudyRequest:
    """What the user asked for. Each study has its own defaults for the rest."""

    config: Config
    players: Sequence[str] = ()
    depths: str | None = None
    pairs: int | None = None
    workers: int | None = None

    def size(self, depths: Sequence[int], pairs: int, min_depths: int) -> tuple[Sequence[int], int]:
        """The depths and the number of pairs that the user asked for, or else the given defaults."""
        pairs = pairs if self.pairs is None else self.pairs
        depths = depths if self.depths is None else parse_depths(self.depths)
        check_range("the number of pairs", pairs, MIN_PAIRS, MAX_CONTEST_GAMES // 2)
        check_range("the number of different depths", len(depths), min_depths, MAX_DEPTHS)
        return depths, pairs

    def evaluation(self, text: str) -> NamedPlayer:
        name, source = split_name(text)
        player = load_player(source, self.config)
        if player.has_own_limit:
            raise InputError(f"{text!r} has a limit or a depth of its own, but a study sets the depths. Use --depths.")
        return replace(player, name=printable(name))

    def round_robin(self, players: Sequence[NamedPlayer], pairs: int, number: int = 0, title: str = "") -> RoundRobin:
        """A round robin whose last entrant is the sample opponent."""
        config, workers = self.config, worker_count(self.workers)
        players = [player.under(config.search) for player in players]
        entrants, sample_pairs = [*players, *load_entrants([SAMPLE], config, GENEROUS_LIMITS)], min(pairs, SAMPLE_PAIRS)
        limits = GENEROUS_LIMITS, pairs, sample_pairs
        return RoundRobin(config.measuring_arena, config.plan.seed, entrants, *limits, workers, number, title=title)

    def planned(self, kind: str, contests: list[RoundRobin], depths: Sequence[int], names: list[str]) -> Study:
        self.config.game.new_engine({}, self.config.search)  # refuses a game that our search does not play
        size = f"Depths: {', '.join(map(str, depths))}. Pairs of games in a pairing: {contests[0].pairs:,}."
        return Study(f"{kind} study", contests, f"{contests[0].setting} {size}", list(depths), names)


def depth_study(request: StudyRequest) -> Study:
    """One evaluation at several depths, in one round robin."""
    text, *others = request.players or ["tuned"]
    if others:
        raise InputError(f"the depth study takes one player, not {len(request.players)}")
    deepest = request.config.game.defaults.study_depth
    depths, pairs = request.size(range(1, deepest + 1), 50 if deepest >= QUICK_GAME_DEPTH else 20, min_depths=2)
    player = request.evaluation(text)
    contest = request.round_robin([replace(player, name=f"{player.name}@{one}", depth=one) for one in depths], pairs)
    return request.planned("depth", [contest], depths, [player.name])


def nodes_per_move(contest: RoundRobin, record: ContestRecord, depths: int) -> list[int]:
    """What a move costs each of the first entrants, in nodes, which unlike seconds are the same on every machine."""
    games = record.games
    with contest.arena.game.running():
        lines = [game.positions for game in games[:: -(-len(games) // NODE_COUNT_POSITIONS)]]
        positions = [line[number * len(line) // len(lines)] for number, line in enumerate(lines)]
        engines = (one.chooser.new_engine(one.weights, one.search, contest.seed) for one in contest.entrants[:depths])
        return [round(fmean(engine.think(position).nodes for position in positions)) for engine in engines]


def evaluation_study(request: StudyRequest) -> Study:
    """Several evaluations in a round robin at each depth, and then each against itself."""
    texts = request.players or ["tuned"]
    if len(texts) == 1 and texts[0].lower() != "start":
        texts = ["start", *texts]
    check_range("the number of evaluations", len(texts), 2, MAX_EVALUATIONS)
    is_quick = request.config.game.defaults.study_depth >= QUICK_GAME_DEPTH
    depths, pairs = request.size((2, 4, 6) if is_quick else (1, 2, 3), 200 if is_quick else 50, min_depths=1)
    players = list(map(request.evaluation, texts))
    if len({*(player.name for player in players), SAMPLE}) <= len(texts):
        raise InputError(f"the evaluations must have different names, and none may be called {SAMPLE!r}")

    contests = [
        request.round_robin([replace(one, depth=depth) for one in players], pairs, depth, f"At depth {depth}")
        for depth in depths
    ]
    # Predictions are judged on self-play, or an evaluation would get credit for spotting the stronger player's side.
    for number, player in enumerate(players, start=MAX_DEPTH + 1):
        copies = [replace(player, name=name, depth=median_low(depths)) for name in (player.name, f"{player.name} #2")]
        contests.append(
            replace(
                contests[0],
                entrants=[one.under(request.config.search) for one in copies],
                number=number,
                title=SELF_PLAY,
            )
        )
    check_range("the number of games", sum(contest.games for contest in contests), 0, MAX_CONTEST_GAMES)
    return request.planned("evaluation", contests, depths, [player.name for player in players])


def parse_depths(text: str) -> list[int]:
    try:
        depths = sorted({int(word) for word in text.split(",")})
    except ValueError:
        raise InputError(f"--depths {shorten(text)!r} must be whole numbers with commas, such as 2,4,6") from None
    for depth in depths:
        check_range("a depth", depth, 1, MAX_DEPTH)
    return depths
