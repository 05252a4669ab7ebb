"""The studies: round robins at several depths, each with the sample opponent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median_low

from plytune.engines.programs.commands import SAMPLE
from plytune.engines.programs.faults import Limits
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import InputError, check_range, shorten, unknown_name
from plytune.tuner.config.model import Config
from plytune.tuner.jobs import prediction
from plytune.tuner.jobs.entrants import load_entrants
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.tournament import MAX_CONTEST_GAMES, RoundRobin, Schedule, Tournament, begin_round_robins
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import split_name
from plytune.tuner.play.record import SELF_PLAY
from plytune.tuner.play.scoring import counted_flags
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import read_contests
from plytune.tuner.store.schema import Json
from plytune.tuner.support.files import printable

MIN_PAIRS = 10  # so that every pairing has at least 20 games
SAMPLE_PAIRS = 15  # at most: each game starts a process, and most are one-sided
MAX_DEPTHS = 12
GENEROUS_LIMITS = Limits(time_ms=60_000)  # the sample has a fixed depth, and load must not change a result
MAX_EVALUATIONS = 8  # more cannot be told apart in a plot
NODE_COUNT_POSITIONS = 50
QUICK_GAME_DEPTH = 6  # a game that can afford this depth gets larger studies by default


@dataclass(frozen=True)
class StudyRequest:
    """What the user asked for. Each study has its own defaults for the rest."""

    config: Config
    players: Sequence[str] = ()
    depths: Sequence[int] | None = None
    pairs: int | None = None
    out: Path | None = None

    @property
    def is_quick_game(self) -> bool:
        return self.config.game.defaults.study_depth >= QUICK_GAME_DEPTH

    def size(self, depths: Sequence[int], pairs: int, min_depths: int) -> tuple[list[int], int]:
        """The depths and the number of pairs that the user asked for, or else the given defaults."""
        pairs = pairs if self.pairs is None else self.pairs
        depths = sorted(set(depths if self.depths is None else self.depths))
        for depth in depths:
            check_range("a depth", depth, 1, MAX_DEPTH)
        check_range("the number of pairs", pairs, MIN_PAIRS, MAX_CONTEST_GAMES // 2)
        check_range("the number of different depths", len(depths), min_depths, MAX_DEPTHS)
        return depths, pairs

    def evaluation(self, text: str) -> NamedPlayer:
        name, source = split_name(text)
        player = load_player(source, self.config)
        if player.has_own_limit:
            raise InputError(f"{text!r} has a limit or a depth of its own, but a study sets the depths. Use --depths.")
        return replace(player, name=printable(name))

    def at_depth(self, player: NamedPlayer, depth: int, name: str | None = None) -> NamedPlayer:
        return replace(player, name=name or player.name, depth=depth).under(self.config.search)

    def round_robin(self, players: Sequence[NamedPlayer], pairs: int, number: int = 0, title: str = "") -> RoundRobin:
        """A round robin whose last entrant is the sample opponent."""
        entrants = [*players, *load_entrants([SAMPLE], self.config, GENEROUS_LIMITS)]
        schedule = Schedule(pairs, min(pairs, SAMPLE_PAIRS), number)
        return RoundRobin(self.config, entrants, GENEROUS_LIMITS, schedule, title=title)

    def begin(self, kind: str, contests: list[RoundRobin], depths: list[int], names: list[str]) -> Folder:
        """`names` are those of the first entrants of the first round robin."""
        first = contests[0].entrants[0]
        first.chooser.new_engine(first.weights, first.search)  # refuses a game that our search does not play
        size = f"Depths: {', '.join(map(str, depths))}. Pairs of games in a pairing: {contests[0].schedule.pairs:,}."
        conditions = f"{contests[0].setting} {size}"
        return begin_round_robins(kind, contests, self.out, conditions=conditions, depths=depths, evaluations=names)


def new_study(kind: str, request: StudyRequest) -> Folder:
    studies = {"depth": _new_depth_study, "evaluation": _new_evaluation_study}
    if kind.lower() not in studies:
        raise unknown_name("study", kind, studies)
    request.config.seating.require_two("a study rates by Elo, which", "Use `plytune match`, as with start@depth=2.")
    return studies[kind.lower()](request)


def parse_depths(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise InputError(f"--depths {shorten(text)!r} must be whole numbers with commas, such as 2,4,6") from None


def _new_depth_study(request: StudyRequest) -> Folder:
    """One evaluation at several depths, in one round robin."""
    text, *others = request.players or ["tuned"]
    if others:
        raise InputError(f"the depth study takes one player, not {len(request.players)}")
    deepest = request.config.game.defaults.study_depth
    depths, pairs = request.size(range(1, deepest + 1), 50 if request.is_quick_game else 20, min_depths=2)
    player = request.evaluation(text)
    entrants = [request.at_depth(player, depth, f"{player.name}@{depth}") for depth in depths]
    return request.begin("depth study", [request.round_robin(entrants, pairs)], depths, [player.name])


def _new_evaluation_study(request: StudyRequest) -> Folder:
    """Several evaluations in a round robin at each depth, and then each against itself."""
    texts = request.players or ["tuned"]
    if len(texts) == 1 and texts[0].lower() != "start":
        texts = ["start", *texts]
    check_range("the number of evaluations", len(texts), 2, MAX_EVALUATIONS)
    usual_depths, usual_pairs = ((2, 4, 6), 200) if request.is_quick_game else ((1, 2, 3), 50)
    depths, pairs = request.size(usual_depths, usual_pairs, min_depths=1)
    players = list(map(request.evaluation, texts))
    names = [player.name for player in players]
    if len({*names, SAMPLE}) <= len(names):
        raise InputError(f"the evaluations must have different names, and none may be called {SAMPLE!r}")
    contests = [
        request.round_robin([request.at_depth(one, depth) for one in players], pairs, depth, f"At depth {depth}")
        for depth in depths
    ]
    # Predictions are judged on self-play, or an evaluation would get credit for spotting the stronger player's side.
    for number, player in enumerate(players, start=MAX_DEPTH + 1):
        copies = [request.at_depth(player, median_low(depths), name) for name in (player.name, f"{player.name} #2")]
        schedule = replace(contests[0].schedule, number=number)
        contests.append(replace(contests[0], entrants=copies, schedule=schedule, title=SELF_PLAY))
    check_range("the number of games", sum(contest.games for contest in contests), 0, MAX_CONTEST_GAMES)
    return request.begin("evaluation study", contests, depths, names)


class DepthStudy(Tournament):
    def play(self) -> Json:
        """It also measures what a move costs at each depth, in nodes, which are the same on every machine."""
        super().play()
        rules, games = self.config.game.rules, read_contests(self.store, self.config)[0].games
        sample = games[:: -(-len(games) // NODE_COUNT_POSITIONS)]
        cost = []
        with rules.running():
            lines = [rules.read_log(game.log).positions for game in sample]
            positions = [line[number * len(line) // len(lines)] for number, line in enumerate(lines)]
            for depth, player in zip(self.plan["depths"], self.entrants[0], strict=False):
                engine = player.chooser.new_engine(player.weights, player.search, self.config.plan.seed)
                cost.append({"depth": depth, "nodes": round(fmean(engine.think(one).nodes for one in positions))})
        return {"tables": {"cost": cost}}


class EvaluationStudy(Tournament):
    def play(self) -> Json:
        """It also measures how well each evaluation predicts the results of the self-play games."""
        super().play()
        game = self.config.game
        self_play = [contest for contest in read_contests(self.store, self.config) if contest.title == SELF_PLAY]
        pairs = [
            pair
            for contest in self_play
            for pair, is_counted in zip(contest.pairs, counted_flags(contest.pairs), strict=True)
            if is_counted
        ]
        evaluations = {player.name: player.file.with_tables for player in self.entrants[0][:-1]}
        with game.running():
            valued = prediction.valued_positions(game, evaluations, pairs)
        running = prediction.forecasts(valued)
        tables = {
            "agreement": prediction.agreement(valued),
            "prediction": prediction.accuracy(running),
            "calibration": prediction.calibration(running),
        }
        return {"tables": {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}}
