"""Playing and scoring games under one set of match settings."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from plytune.engines.base.agent import Explorer
from plytune.engines.base.game import Game, MatchRunner
from plytune.engines.base.rules import Conditions
from plytune.engines.core.errors import InputError
from plytune.engines.core.hashing import stable_hash
from plytune.engines.core.move_log import NO_VALUE, VALUE_BYTES, write_values
from plytune.engines.core.terms import SCALE, Weights
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.search.searcher import SearchSettings, position_key
from plytune.tuner.formats.books.book import Openings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.loop import LiveGame, Spectator
from plytune.tuner.play.player import Player, Seat
from plytune.tuner.play.referee import RefereeSettings
from plytune.tuner.support.games import GAME_ROW, Games, Integers

MAX_RECORD = 1 << 16  # characters that are kept of what a match runner says of a game
MAX_RECORD_PLIES = 30_000


@dataclass(frozen=True)
class Arena:
    """A game with its search, opening and referee settings: all that a worker needs, apart from the weights."""

    game: Game
    player_search: SearchSettings
    opponent_search: SearchSettings
    max_plies: int
    opening_plies: int
    opening_margin: int  # in thousandths
    referee: RefereeSettings
    book: Openings | None = None
    exploring: bool = False  # for a learner: a few moves are random, and each log ends with the search's values
    engines: tuple[Game | None, Game | None] = (None, None)  # of the player and the opponent, if they are `uci:` ones
    fixed_opponents: tuple["Arena", ...] = ()  # the arena of a game against each of the last rows of weights

    @classmethod
    def default(cls, game: Game) -> "Arena":
        """An arena with the game's own settings."""
        own, search = game.defaults, SearchSettings(depth=game.defaults.depth)
        if own.nodes:
            search = search.changed({"nodes": own.nodes})
        limits = own.max_plies, own.opening_plies, round(own.opening_margin * SCALE)
        return cls(game, search, search, *limits, RefereeSettings.default(game))

    @cached_property
    def conditions(self) -> Conditions:
        referee, opening_plies = self.referee, 0 if self.book else self.opening_plies
        view, tiebreak = (tuple(self.game.scaled(one)) for one in (referee.weights, referee.tiebreak_weights))
        limits = self.max_plies, opening_plies, self.opening_margin
        return Conditions(*limits, view, tiebreak, referee.quiescence, self.exploring)

    def between(self, player: Player, opponent: Player) -> "Arena":
        """This arena with each player's own limits and settings."""
        searches = player.search(self.player_search), opponent.search(self.opponent_search)
        engines = player.engine, opponent.engine
        return replace(self, player_search=searches[0], opponent_search=searches[1], engines=engines)

    @property
    def sides(self) -> list[tuple[Game, SearchSettings]]:
        """Every side that may play in it: the game as that side has it, and its search."""
        own = zip(self.engines, (self.player_search, self.opponent_search), strict=True)
        others = (side for arena in self.fixed_opponents for side in arena.sides)
        return [*((engine or self.game, search) for engine, search in own), *others]

    def play(self, weights: Integers, games: Games) -> list[bytes]:
        """Play and score `games` in place, and return their logs. Their players are rows of `weights`."""
        if self.fixed_opponents and len(games):
            first, parts = len(weights) - len(self.fixed_opponents), np.flatnonzero(np.diff(games["opponent"])) + 1
            arenas = ((self.fixed_opponents[part["opponent"][0] - first], part) for part in np.split(games, parts))
            return [log for arena, part in arenas for log in arena.play(weights, part)]
        if play_compiled := compiled_loop(type(self.game)):
            with self.game.running():
                logs = play_compiled(self, weights, games)
            games["start_key"] = games["opening_key"]
        else:
            slots = {*games["player"].tolist(), *games["opponent"].tolist()}
            # A row whose search weights are all 0 names none, and would get their start values.
            off = dict.fromkeys(self.game.search_starts(), 0)
            named = {slot: off | self.game.named(weights[slot].tolist()) for slot in slots}
            logs = [self._play_one([named[row.player], named[row.opponent]], row) for row in games.view(np.recarray)]
        self.referee.score(games)
        return logs

    def opening_keys(self, openings: Integers) -> Integers:
        """A hash of the position that each opening seed gives."""
        return self.opened(openings)["opening_key"]

    def opened(self, openings: Integers) -> Games:
        """A game for each opening seed, played no further than its opening."""
        games = np.zeros(len(openings), GAME_ROW)
        games["opening"] = openings
        idle = SearchSettings(depth=0, ordering=False)
        no_play = replace(self, max_plies=0, player_search=idle, opponent_search=idle, fixed_opponents=())
        no_play.play(np.zeros((1, len(self.game.terms)), np.int64), games)
        return games

    def play_live(
        self, players: Sequence[Player], row: Any, seat: Seat, spectator: Spectator | None = None
    ) -> tuple[LiveGame, bytes]:
        """Play one game in the stepwise loop, and fill in its row of the schedule. Returns the game and its log."""
        rules, book = self.game.rules(), self.book.opening(int(row.opening)) if self.book else None
        opening = rules.opening(self.conditions, int(row.opening), book)
        row.opening_key, row.opening_plies = position_key(opening.end), len(opening.moves)
        row.start_key = rules.identify(opening.end)
        live = LiveGame(rules, line := rules.new_line(opening.start, self.max_plies), spectator)
        if not self.max_plies:
            return live, b""
        for move in opening.moves:
            if not line.over:
                line.add(move)
        with ExitStack() as started:
            agents = []
            for role, search in enumerate((self.player_search, self.opponent_search)):
                own = replace(seat, search=search, seed=int(row.seed), role=role, side=role ^ int(row.swapped))
                agent = started.enter_context(closing(players[role].agent(own)))
                agents.append(Explorer(agent, own.seed) if self.exploring else agent)
            live.play(agents[::-1] if row.swapped else agents)
        sign, (view, tiebreak) = -1 if row.swapped else 1, rules.assess(self.conditions, line)
        row.ending, row.result, row.view, row.tiebreak = line.ending, sign * line.result, sign * view, sign * tiebreak
        log, row.fingerprint = rules.write_log(line, book, str(live.loss or ""))
        row.plies, row.nodes = len(line.moves), live.nodes
        if self.exploring:
            values, stored = (
                [NO_VALUE] * (len(line.moves) - len(live.values)) + live.values,
                [0] * VALUE_BYTES * len(line.moves),
            )
            write_values(values, len(values), stored, 0)
            log += bytes(stored)
        return live, log

    def close(self) -> None:
        self.game.close()

    def _play_one(self, named: list[dict[str, Any]], row: Any) -> bytes:
        first, second = named[::-1] if row.swapped else named
        which = f"opening {row.opening} and seed {row.seed}"
        try:
            if isinstance(self.game, MatchRunner):
                which = f"seed {row.opening % PORTABLE_SEEDS}"
                return self._run_match(self.game, first, second, row)
            with self.game.running():
                players = [
                    Player("", WeightsFile(self.game, {} if engine else weights), engine=engine)
                    for weights, engine in zip(named, self.engines, strict=True)
                ]
                return self.play_live(players, row, Seat())[1]
        except InputError as error:
            if not self.game.terms:
                raise
            first, second = ({term.name: one[term.name] for term in self.game.terms} for one in (first, second))
            raise InputError(
                f"{error}\n  In the game with {which}, between the weights {first} (first) and {second}."
            ) from error.__cause__

    def _run_match(self, runner: MatchRunner, first: Weights, second: Weights, row: Any) -> bytes:
        # Both games of a pair have this seed, so it is their opening.
        seed = row.opening_key = row.start_key = int(row.opening) % PORTABLE_SEEDS
        if not self.max_plies:
            return b""
        result, record = runner.play(dict(first), dict(second), seed)
        row.result, row.plies = -result if row.swapped else result, min(len(record.split()), MAX_RECORD_PLIES)
        row.fingerprint = stable_hash(f"{result} {record or row.seed}")  # games with no record all count as different
        return record[:MAX_RECORD].encode(errors="replace")


@lru_cache(maxsize=16)
def load(arena: Arena) -> None:
    """Compile or load the game now, so that the first games take no longer than the rest."""
    arena.play(np.zeros((0, 0), np.int64), np.zeros(0, GAME_ROW))


def compiled_loop(kind: type[Game]) -> Callable[[Arena, Integers, Games], list[bytes]] | None:
    """The loop that plays whole batches, for a game whose rules are kernels."""
    if not kind.compiled:
        return None
    from plytune.tuner.play.compiled_games import play_compiled  # only here, since it loads Numba

    return play_compiled
