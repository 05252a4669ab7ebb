"""Playing and scoring games under one set of match settings."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.driver.clock import Clock, time_control_text
from plytune.engines.evaluation.terms import SCALE, NamedWeights
from plytune.engines.game.agent import Dice, Explorer
from plytune.engines.game.game import Game
from plytune.engines.game.hidden_rules import MatchRunner
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import packed
from plytune.engines.game.our_search import CompiledSearch
from plytune.engines.game.player import Chooser, Player, Seat
from plytune.engines.game.rules import Conditions
from plytune.engines.game.transcript import Details, GameLog
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.interface import WHOLE_SHARE
from plytune.engines.kernels.move_log import NO_VALUE, VALUE_BYTES, write_values
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.conversation import log_text
from plytune.engines.programs.faults import Forfeit
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.search.batch import score_for_seat
from plytune.engines.search.endings import FORFEIT
from plytune.engines.search.searcher import SearchSettings, position_key
from plytune.engines.support.errors import InputError
from plytune.tuner.formats.books.book import Openings
from plytune.tuner.play.loop import LiveGame, Spectator
from plytune.tuner.play.referee import RefereeSettings
from plytune.tuner.support.games import GAME_ROW, Games, Integers
from plytune.tuner.support.seating import Seating, Unrefereed, seating_for

MAX_RECORD = 1 << 16  # characters that are kept of what a user's own match says of a game
MAX_RECORD_PLIES = 30_000
IDLE = SearchSettings(depth=0, ordering=False)  # for games that go no further than their opening


class Method(NamedTuple):
    """A player without its weights. The candidates of a run all have the same."""

    chooser: Chooser
    search: SearchSettings


def methods_of(players: Sequence[Player]) -> tuple[list[Method], list[int]]:
    """The different methods of these players, and for each player the number of its own."""
    methods: list[Method] = []
    numbers = []
    for player in players:
        method = Method(player.chooser, player.search)
        if method not in methods:
            methods.append(method)
        numbers.append(methods.index(method))
    return methods, numbers


@dataclass(frozen=True)
class Arena:
    """A game with its openings and its referee: all that a worker needs, apart from the players."""

    game: Game
    max_plies: int
    opening_plies: int
    opening_margin: int  # in thousandths
    referee: RefereeSettings
    book: Openings | None = None
    exploring: bool = False  # for a learner: some moves are random, and each log has the search's values
    random_percent: int = 0  # of the moves, if it is exploring
    logs_every_game: bool = False  # or else only one that is forfeited keeps what its programs said

    @classmethod
    def default(cls, game: Game) -> "Arena":
        """An arena with the game's own settings."""
        own = game.defaults
        margin = round(own.opening_margin * SCALE)
        return cls(game, own.max_plies, own.opening_plies, margin, RefereeSettings.default(game))

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(
            evaluation=self.game.evaluation,
            max_plies=self.max_plies,
            opening_plies=0 if self.book else self.opening_plies,
            opening_margin=self.opening_margin,
            referee_weights=self.game.evaluation.scaled(self.referee.weights),
            tiebreak_weights=self.game.evaluation.scaled(self.referee.tiebreak_weights),
            referee_quiescence=self.referee.quiescence,
            exploring=self.exploring,
            random_percent=self.random_percent,
        )

    @cached_property
    def seating(self) -> Seating:
        return seating_for(self.game.rules.players)

    def without_openings(self) -> "Arena":
        """This arena with every game from the start position, as for a player who cannot be given another."""
        return replace(self, opening_plies=0, book=None)

    def play(self, players: Sequence[Player], games: Games) -> list[GameLog]:
        """Play and score `games` in place, and return their logs. Their `player` and `opponent` index `players`."""
        logs = []
        for alike in _with_same_methods(players, games):
            two = players[alike["player"][0]], players[alike["opponent"][0]]
            if all(isinstance(player.chooser, CompiledSearch) for player in two):
                logs += self._play_compiled(players, two[0].search, two[1].search, alike)
            else:
                logs += [self._play_one(players, row) for row in alike.view(np.recarray)]
        if len(games) and self.game.rules.has_chance():
            games["opening_key"] = games["start_key"] = games["opening"]
        self.score(games)
        return logs

    def score(self, games: Games) -> None:
        """Fill in the judge, winner and points of games that have been played."""
        (self.seating if isinstance(self.seating, Unrefereed) else self.referee).score(games)

    def load(self) -> None:
        """Compile or load the game now, so that the first games take no longer than the rest."""
        if isinstance(self.game.chooser, CompiledSearch):
            self._play_compiled([], IDLE, IDLE, np.zeros(0, GAME_ROW))

    def opening_keys(self, openings: Integers) -> Integers:
        """A hash of the position that each opening seed gives."""
        return self.opened(openings)["opening_key"]

    def opened(self, openings: Integers) -> Games:
        """A game for each opening seed, played no further than its opening."""
        games = np.zeros(len(openings), GAME_ROW)
        games["opening"] = openings
        replace(self, max_plies=0).play([Player(self.game.chooser, Weights(), IDLE)], games)
        return games

    def play_live(self, players: Sequence[Player], row: Any, spectator: Spectator | None = None) -> GameLog:
        """Play one game in the stepwise loop, and fill in its row, which is not scored yet."""
        two, stop = (players[row.player], players[row.opponent]), Event()
        if not any(player.chooser.is_outside for player in two):
            return self._play_stepwise(two, row, stop, spectator)
        # On a thread, so that Ctrl-C cannot land between starting a process and tracking it.
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(self._play_stepwise, two, row, stop, spectator).result()
            finally:
                stop.set()

    def close(self) -> None:
        self.game.rules.close()

    def _first_position(self, opening: int) -> str | None:
        """The text of the position that a game begins from, unless that is the usual start."""
        return self.book.opening(opening) if self.book else self.game.rules.set_up(opening)

    def _play_compiled(
        self, players: Sequence[Player], search: SearchSettings, opponent_search: SearchSettings, games: Games
    ) -> list[GameLog]:
        from plytune.tuner.play.compiled_games import UNPLAYED, compiled_loop  # only here, since it loads Numba

        with self.game.running():
            loop = compiled_loop(self.game.chooser, self.conditions, search, opponent_search)
            try:
                return loop.play([player.weights for player in players], games, self._first_position)
            except InputError as error:
                unplayed = games[games["log_end"] == UNPLAYED].view(np.recarray)
                if not len(unplayed):
                    raise
                raise self._in_game(error, players, unplayed[0]) from error.__cause__

    def _play_one(self, players: Sequence[Player], row: Any) -> GameLog:
        try:
            if isinstance(self.game.rules, MatchRunner):
                return self._run_match(self.game.rules, self._weights_by_seat(players, row), row)
            with self.game.running():
                return self.play_live(players, row)
        except InputError as error:
            raise self._in_game(error, players, row) from error.__cause__

    def _in_game(self, error: InputError, players: Sequence[Player], row: Any) -> InputError:
        """The error, with the game in which it arose."""
        if not self.game.evaluation.terms:
            return error
        which = f"opening {row.opening} and seed {row.seed}"
        if isinstance(self.game.rules, MatchRunner):
            which = f"seed {row.opening % PORTABLE_SEEDS}"
        first, *others = self._weights_by_seat(players, row)
        if not others:
            return InputError(f"{error}\n  In the game with {which}, with the weights {first}.")
        rest = " and ".join(map(str, others))
        return InputError(f"{error}\n  In the game with {which}, between the weights {first} (first) and {rest}.")

    def _weights_by_seat(self, players: Sequence[Player], row: Any) -> list[NamedWeights]:
        return [self.game.evaluation.named_terms(players[slot].weights) for slot in self.seating.slots(row)]

    def _play_stepwise(self, two: Sequence[Player], row: Any, stop: Event, spectator: Spectator | None) -> GameLog:
        rules = self.game.rules
        book = self._first_position(int(row.opening))
        opening = rules.opening(self.conditions, int(row.opening), book)
        row.opening_key = position_key(opening.end)
        row.opening_plies = len(opening.moves)
        row.start_key = rules.identify(opening.end)
        if not self.max_plies:
            return GameLog(b"")
        history = rules.new_history(opening.start, self.max_plies)
        for move in opening.moves:
            if not history.over:
                history.add(move)

        live = LiveGame(rules, history, spectator)
        own_seat = int(row.swapped) % rules.players
        searches = [two[seat != own_seat].search for seat in range(rules.players)]
        history.clocks = [Clock.started(search.clock) if search.clock else None for search in searches]
        with ExitStack() as started:
            agents, seated = [], {}
            for role, player in enumerate(two[: rules.players]):
                seat = Seat(int(row.seed), role, role ^ min(own_seat, 1), stop)
                agent = started.enter_context(closing(player.agent(seat)))
                seated[self._side_name(role, own_seat)] = agent
                agents.append(Explorer(agent, seat.seed, self.random_percent) if self.exploring else agent)
            if rules.players == 2 and own_seat:
                agents, own_seat = agents[::-1], 0
            live.play(agents, Dice(int(row.opening)), own_seat)

        self._note_outcome(row, history)
        row.plies, row.nodes = len(history.moves), sum(info.nodes for info in live.infos if info)
        moves, row.fingerprint = rules.write_log(history, book, str(live.loss or ""))
        values = _stored_values(live.values, len(history.moves)) if self.exploring else b""
        details = Details(date.today().isoformat(), tuple(map(time_control_text, searches)), packed(live.infos))
        said = {side: agent.conversation() for side, agent in seated.items()}  # or an engine's next game would get it
        if self.logs_every_game or isinstance(live.loss, Forfeit):
            details = replace(details, conversation=log_text(said))
        return GameLog(moves, bool(book), len(opening.moves), values, live.notes(), details)

    def _side_name(self, role: int, own_seat: int) -> str:
        """What a log calls the player, whose role is 0, or the opponent, who has all the other seats."""
        names = self.game.rules.seat_names
        return " and ".join(name for seat, name in enumerate(names) if (seat != own_seat) == role)

    def _note_outcome(self, row: Any, history: GameHistory) -> None:
        rules, row.ending = self.game.rules, history.ending
        if rules.players == 2:
            sign = -1 if row.swapped else 1  # turns a value for the side that starts into one for the player
            referee_value, tiebreak = rules.assess(self.conditions, history)
            row.result, row.view, row.tiebreak = sign * history.result, sign * referee_value, sign * tiebreak
        elif history.ending >= FORFEIT and rules.players > 2:
            row.result, row.view = history.result, WHOLE_SHARE if history.result > 0 else 0
        else:
            row.result, row.view = score_for_seat(history.present, int(row.swapped))

    def _run_match(self, runner: MatchRunner, weights: Sequence[NamedWeights], row: Any) -> GameLog:
        # Both games of a pair have this seed, so it is their opening.
        seed = row.opening_key = row.start_key = int(row.opening) % PORTABLE_SEEDS
        if not self.max_plies:
            return GameLog(b"")
        numbers, record = runner.play(weights, seed)
        row.result, row.view = self.seating.outcome(numbers, int(row.swapped))
        result = self.seating.outcome(numbers, 0)[0] if len(numbers) == 2 else numbers
        row.plies = min(len(record.split()), MAX_RECORD_PLIES)
        row.fingerprint = stable_hash(f"{result} {record or row.seed}")  # games with no record all count as different
        return GameLog(record[:MAX_RECORD].encode(errors="replace"))


def _with_same_methods(players: Sequence[Player], games: Games) -> list[Games]:
    """The games in stretches, within each of which the players differ only in their weights."""
    methods, numbers = methods_of(players)
    if not len(games):
        return []
    if len(methods) == 1:
        return [games]
    pairings = np.take(numbers, games["player"]) * len(methods) + np.take(numbers, games["opponent"])
    return np.split(games, np.flatnonzero(np.diff(pairings)) + 1)


def _stored_values(found: list[int], plies: int) -> bytes:
    """The values that the agents found, as the compiled loop logs them. The opening's plies have none."""
    stored = [0] * VALUE_BYTES * plies
    write_values([NO_VALUE] * (plies - len(found)) + found, plies, stored, 0)
    return bytes(stored)
