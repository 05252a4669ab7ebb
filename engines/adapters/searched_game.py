"""Outside games that our own search plays."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

from plytune.engines.adapters.outside_game import Bout, Conditions, Inputs, OutsideGame, Problem, TwoWeights
from plytune.engines.adapters.user_code import UserCode, load_code
from plytune.engines.errors import InputError
from plytune.engines.game import NOISE, MatchDefaults, Term
from plytune.engines.interface import play
from plytune.engines.move_log import MAX_MOVE_BYTES, read_moves
from plytune.engines.playing import play_games
from plytune.engines.searcher import MAX_TERMS

START = "the start"  # as a position's text


@dataclass(frozen=True, kw_only=True)
class SearchedGame(OutsideGame):
    data: tuple[str, ...] = ()  # files that the code reads

    adds_noise = True
    max_terms = MAX_TERMS - 50  # leaves room for a shipped game's terms

    @property
    @abstractmethod
    def code_option(self) -> str:
        """The option that names the user's file."""

    @property
    def code(self) -> UserCode:
        return load_code(getattr(self, self.code_option), self.files)

    @property
    def terms(self) -> tuple[Term, ...]:
        """Noise is off unless the config asks for it, since we cannot know what is small in this evaluation."""
        step = min(term.step for term in self.own_terms)
        return (*self.own_terms, NOISE._replace(start=0, max=10 * step, step=step))

    @property
    def defaults(self) -> MatchDefaults:
        start = {term.name: term.start for term in self.own_terms}
        return super().defaults._replace(referee_weights=start, tiebreak_weights=start)

    def with_inputs(self, inputs: Inputs) -> Self:
        key, named = f"game.{self.code_option}", getattr(self, self.code_option)
        options: dict[str, Any] = {
            self.code_option: inputs.code(key, named),
            "data": tuple(inputs.data("game.data", path, named) for path in self.data),
        }
        return replace(self, **options, files=inputs.contents())

    def running(self) -> AbstractContextManager[None]:
        return self.code.running()

    def parse_position(self, text: str) -> Any:
        """The moves that lead to it. A move may have spaces after its commas, as Python prints a tuple."""
        words = re.sub(r",\s+", ",", text.strip().removeprefix(START)).split()
        return reduce(lambda position, word: play(position, self.parse_move(position, word)), words, self.start())

    def play_one(self, conditions: Conditions, weights: TwoWeights, bout: Bout) -> str:
        player, opponent, officials = conditions.seats()
        log = [0] * (conditions.max_plies * MAX_MOVE_BYTES)
        opening = conditions.book_opening(bout.opening)
        try:
            with self.running():
                start = self.parse_position(opening) if opening else self.start()
                play_games(start, player, opponent, officials, weights, [bout], log)
                return " ".join(self._move_texts(start, read_moves(bytes(log[: bout.log_end]))))
        except InputError as error:
            first, second = map(self.named, weights[::-1] if bout.swapped else weights)
            raise InputError(
                f"{error}\n  In the game with opening {bout.opening} and seed {bout.seed}, "
                f"between the weights {first} (first) and {second}."
            ) from error.__cause__

    def problems(self, conditions: Conditions, ranges: Mapping[str, tuple[float, float]]) -> Iterator[Problem]:
        with self.running():
            self.start()
        return iter(())

    def _move_texts(self, position: Any, moves: list[int]) -> Iterator[str]:
        for move in moves:
            yield self.move_text(position, move)
            position = play(position, move)
