"""The quiet positions of stored games as training data: lines `POSITION | score | result`, for the side that starts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.player import Player, Seat
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.interface import is_chance, seat_of
from plytune.engines.kernels.move_log import LARGEST_VALUE
from plytune.engines.programs.faults import Forfeit, Resignation
from plytune.engines.support.errors import Failure
from plytune.engines.support.wording import counted
from plytune.tuner.learning.stored_games import StoredGame, stored_games
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.pool import GamePool
from plytune.tuner.store.folder import Folder

GAMES_PER_JOB, JOBS_AT_ONCE = 25, 256


class Choice(NamedTuple):
    """What a search made of a position."""

    move: int
    score: float | None  # for the player to move. None if it gave none, or found the result certain


class Lines(NamedTuple):
    number: int  # of the job that made them
    text: str
    counts: Counter[str]


def fair_games(folder: Folder, counts: Counter[str]) -> Iterator[StoredGame]:
    """A folder's games in order, without those that were forfeited or that repeat another. These are counted."""
    seen: set[int] = set()
    for game, _ in stored_games(folder):
        if game.is_forfeit:
            counts["forfeited_games"] += 1
        elif hash(game.log.moves) in seen:
            counts["repeated_games"] += 1
        else:
            seen.add(hash(game.log.moves))
            yield game


@dataclass(frozen=True)
class Labeller:
    """Turns games into lines. The `scorer` searches the positions of a game that has no scores, or else of all."""

    game: Game
    writer: Rules[Any]  # the rules that played the games, which are never run
    scorer: Player | None
    rescores: bool

    def lines(self, stored: StoredGame, counts: Counter[str]) -> Iterator[str]:
        rules, first_ply = self.game.rules, stored.log.opening_plies
        variation = rules.read_log(stored.log, self.writer)
        scores = _stored_scores(stored.log)
        choices: Iterable[Choice | None] = map(Choice, variation.moves, scores or [None] * len(variation.moves))
        if self.scorer and (self.rescores or not scores):
            counts["searched_games"] += 1
            choices = self._searched(self.scorer, variation, first_ply)
        counts["games"] += 1
        for ply, (choice, position) in enumerate(zip(choices, variation.positions, strict=False)):
            if ply < first_ply or is_chance(position):
                continue
            if choice is None or not rules.is_quiet(position, choice.move):
                counts["not_quiet"] += 1
                continue
            sign = -1 if seat_of(position) else 1
            score = None if choice.score is None else rules.training_score(sign * choice.score)
            if score is None:
                counts["no_score"] += 1
                continue
            counts["positions"] += 1
            yield f"{rules.training_text(position)} | {score} | {stored.result:.1f}\n"

    def _searched(self, scorer: Player, variation: Variation, first_ply: int) -> list[Choice | None]:
        """The scorer's choice at each ply, or None where no move could make the position quiet."""
        rules = self.game.rules
        history = rules.new_history(variation.start)
        choices: list[Choice | None] = []
        with closing(scorer.agent(Seat())) as agent:
            agent.introduce()
            for ply, move in enumerate(variation.moves):
                position, reply = history.present, None
                if ply >= first_ply and not is_chance(position) and rules.is_quiet(position):
                    history.clocks = [None] * rules.players  # each search has a full clock
                    reply = agent.choose(history)
                choices.append(reply and Choice(reply.move, (reply.info or MoveInfo()).score))
                history.add(move)
        return choices


def _stored_scores(log: GameLog) -> list[float | None]:
    """Each ply's score for the player to move, as a learner or an agent has reported it. Empty if there is none."""
    scores = [info.score if info else None for info in log.move_infos()]
    if log.values:
        values = np.frombuffer(log.values, "<i4").tolist()
        return [value / SCALE if abs(value) < LARGEST_VALUE else None for value in values]
    return scores if any(score is not None for score in scores) else []


@dataclass(frozen=True)
class _LabelJob:
    labeller: Labeller
    number: int
    games: Sequence[StoredGame]

    @property
    def size(self) -> int:
        return len(self.games)

    def __call__(self) -> Lines:
        counts: Counter[str] = Counter()
        try:
            with self.labeller.game.running():
                text = "".join(line for game in self.games for line in self.labeller.lines(game, counts))
        except (Forfeit, Resignation) as fault:
            raise Failure(f"the player that gives the scores has failed: {fault}") from None
        return Lines(self.number, text, counts)

    def pieces(self) -> list[Self]:
        return [self]  # or its lines would lose their place

    def __str__(self) -> str:
        return f"the positions of {counted(len(self.games), 'game')}"


def labelled_lines(labeller: Labeller, games: Iterator[StoredGame], pool: GamePool) -> Iterator[Lines]:
    """The games' lines in the order of the games, however many workers make them."""
    arena, players = Arena.default(labeller.game), [labeller.scorer] if labeller.scorer else []
    batches = iter(lambda: list(islice(games, GAMES_PER_JOB)), [])
    while jobs := [_LabelJob(labeller, *batch) for batch in enumerate(islice(batches, JOBS_AT_ONCE))]:
        early: dict[int, Lines] = {}
        due = 0
        for lines in pool.run_jobs(arena, players, jobs):
            early[lines.number] = lines
            while due in early:
                yield early.pop(due)
                due += 1
