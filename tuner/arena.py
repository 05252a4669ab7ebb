"""Where games are played and scored. It holds all that a worker needs, apart from the weights and the schedule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from plytune.engines.adapters.outside_game import Bout, OutsideGame
from plytune.engines.compiler import compiled, native, native_buffer
from plytune.engines.game import Game
from plytune.engines.kernels import BITS_63
from plytune.engines.move_log import MAX_MOVE_BYTES
from plytune.engines.openings import SCOUT_DEPTH
from plytune.engines.playing import Officials, Seat, play_games
from plytune.engines.searcher import SCALE, Searcher, SearchSettings, new_game, new_searcher
from plytune.tuner.books.openings import Openings
from plytune.tuner.config.model import Config
from plytune.tuner.referee import Referee
from plytune.tuner.schedule import GAME_ROW, Games, Integers


@dataclass(frozen=True)
class Arena:
    game: Game[Any]
    player_search: SearchSettings
    opponent_search: SearchSettings
    max_plies: int
    opening_plies: int
    opening_margin: int
    referee: Referee
    book: Openings | None = None

    @classmethod
    def usual(cls, game: Game[Any]) -> "Arena":
        """With the game's own settings."""
        usual, search = game.defaults, SearchSettings(depth=game.defaults.depth)
        limits = usual.max_plies, usual.opening_plies, round(usual.opening_margin * SCALE)
        return cls(game, search, search, *limits, Referee.usual(game))

    @classmethod
    def for_tuning(cls, config: Config) -> "Arena":
        return cls(
            game=config.game,
            player_search=config.search,
            opponent_search=config.search,
            max_plies=config.match.max_plies,
            opening_plies=config.match.opening_plies,
            opening_margin=round(config.match.opening_margin * SCALE),
            referee=config.referee,
            book=config.openings,
        )

    @classmethod
    def for_measuring(cls, config: Config) -> "Arena":
        return replace(cls.for_tuning(config), opening_plies=config.verdict.opening_plies)

    @classmethod
    def for_verdict(cls, config: Config) -> "Arena":
        search = config.verdict_search
        return replace(cls.for_measuring(config), player_search=search, opponent_search=search)

    def play(self, weights: Integers, games: Games) -> list[bytes]:
        """Play and score `games` in place. Their players are rows of `weights`. Returns their logs: see `logs`."""
        logs = self._play(weights, games)
        self.referee.score(games)
        return logs

    def book_opening(self, seed: int) -> str | None:
        return self.book.opening(seed) if self.book else None

    def opening_keys(self, openings: Integers) -> Integers:
        """A hash of the position that each opening seed gives."""
        games = np.zeros(len(openings), GAME_ROW)
        games["opening"] = openings
        idle = SearchSettings(depth=0, ordering=False)
        no_play = replace(self, max_plies=0, player_search=idle, opponent_search=idle)
        no_play.play(np.zeros((1, len(self.game.terms)), np.int64), games)
        return games["opening_key"]

    def seats(self) -> tuple[Seat, Seat, Officials]:
        """The player's, the opponent's and the officials', as `play_games` takes them. They are used again."""
        return _seats(self)

    def close(self) -> None:
        self.game.close()

    def officials(self) -> Officials:
        """New ones, for kernels that run as plain Python."""
        scouting = SearchSettings(depth=SCOUT_DEPTH, killers=False, history=False)
        weights, tiebreak = map(self.game.scaled, (self.referee.weights, self.referee.tiebreak_weights))
        return Officials(
            scout=Seat(_searcher(scouting, weights), []),
            referee=_searcher(SearchSettings(quiescence=self.referee.quiescence), weights),
            tiebreak=_searcher(SearchSettings(), tiebreak),
            max_plies=self.max_plies,
            opening_plies=0 if self.book else self.opening_plies,
            opening_margin=self.opening_margin,
        )

    def _play(self, weights: Integers, games: Games) -> list[bytes]:
        if isinstance(self.game, OutsideGame) and not self.game.compiled:
            return [self._play_outside(self.game, weights, row) for row in games]
        if self.book is None or not len(games):
            return self._play_compiled(self.game.start(), weights, games)
        logs = []
        for alike in np.split(games, np.flatnonzero(np.diff(games["opening"])) + 1):
            opening = self.book.opening(int(alike["opening"][0]))
            moves = self._play_compiled(self.game.parse_position(opening), weights, alike)
            logs += [f"{opening}\n".encode() + log for log in moves]
        games["fingerprint"] = (games["fingerprint"] + games["opening_key"]) & BITS_63
        return logs

    def _play_compiled(self, start: Any, weights: Integers, games: Games) -> list[bytes]:
        log = np.empty(len(games) * self.max_plies * MAX_MOVE_BYTES, np.uint8)
        play: Any = compiled(play_games, type(start))
        play(start, *self.seats(), weights, games, log)
        ends = [0, *games["log_end"].tolist()]
        moves = log[: ends[-1]].tobytes()
        return [moves[begin:end] for begin, end in pairwise(ends)]

    def _play_outside(self, game: OutsideGame, weights: Integers, row: np.void) -> bytes:
        bout = Bout(*(int(row[name]) for name in ("swapped", "opening", "seed")))
        moves = game.play_one(self, (weights[row["player"]].tolist(), weights[row["opponent"]].tolist()), bout)
        for name in vars(bout).keys() - {"player", "opponent"}:
            row[name] = getattr(bout, name)
        opening = self.book_opening(bout.opening) if game.plain() else None  # an engine's log has it already
        return (f"{opening}\n{moves}" if opening else moves).encode(errors="replace")


@lru_cache(maxsize=16)
def load(arena: Arena) -> None:
    """Compile or load the game now, so that the first games take no longer than the rest."""
    arena.play(np.zeros((0, 0), np.int64), np.zeros(0, GAME_ROW))


@lru_cache(maxsize=4)
def _seats(arena: Arena) -> tuple[Seat, Seat, Officials]:
    plain = arena.officials()
    if not arena.game.compiled:
        searches = arena.player_search, arena.opponent_search
        player, opponent = (Seat(_searcher(search), [0] * search.table_size) for search in searches)
        return player, opponent, plain

    def seat(searcher: Searcher, table_size: int = 0) -> Seat:
        return Seat(native(searcher), native_buffer(table_size))

    return (
        seat(_searcher(arena.player_search), arena.player_search.table_size),
        seat(_searcher(arena.opponent_search), arena.opponent_search.table_size),
        plain._replace(
            scout=seat(plain.scout.searcher), referee=native(plain.referee), tiebreak=native(plain.tiebreak)
        ),
    )


def _searcher(settings: SearchSettings, weights: Sequence[int] = (0,)) -> Searcher:
    searcher = new_searcher(settings)
    new_game(searcher, [], list(weights), 0)
    return searcher
