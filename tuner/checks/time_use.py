"""Where the time of a user's game goes: to which of their functions, or to us. It is found by sampling the stack."""

import copy
import signal
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any, NamedTuple

from plytune.engines.evaluation.precision import number_text
from plytune.engines.game.game import Game
from plytune.engines.game.player import Way

SECONDS = 1.0
SAMPLE_SECONDS = 0.001
US = "plytune"
LARGE_SHARE = 0.3
ADVICE = {
    "deepcopy": "Copy only what a move changes, as in board[:], or change the position in place and define undo.",
    "result": "result is called for every position. Let it stop at the first sign that play goes on.",
    "legal_moves": "Work out in advance what does not depend on the position, such as each square's neighbours.",
    "play": "Keep the position small and flat, such as a tuple or bytes, or change it in place and define undo.",
    **dict.fromkeys(
        ("features", "evaluate", "tables", "cells"),
        "The evaluation is called at every leaf. Drop its dearest parts, or give a grid and let `learn` find patterns.",
    ),
}


class TimeUse(NamedTuple):
    way: Way
    seconds: float  # of CPU time, for one game
    shares: dict[str, float]  # by the user's outermost function, largest first. None are known of machine code
    copying: float  # the share that lies within copy.deepcopy

    def table(self) -> dict[str, Any]:
        way = {"compiled": self.way.is_compiled, "way": self.way.text}
        return way | {"seconds_per_game": self.seconds, "shares": self.shares, "advice": self.advice}

    @property
    def advice(self) -> str:
        if self.copying > LARGE_SHARE:
            return f"deepcopy takes {self.copying:.0%}. {ADVICE['deepcopy']}"
        return ADVICE.get(next(iter(self.shares), US), "")

    def text(self) -> str:
        seconds = number_text(float(f"{self.seconds:.2g}")).removesuffix(".0")
        speed = f"A game takes about {seconds} CPU seconds"
        if self.seconds < 1:
            speed += f", so a core plays {float(f'{1 / self.seconds:.2g}'):,.0f} a second"
        parts = ", ".join(f"{name} {share:.0%}" for name, share in self.shares.items() if share >= 0.01)
        timing = f"{speed}: {parts}.\n  {self.advice}" if parts else f"{speed}."
        return f"{self.way.text}\n{timing}".strip()


def time_use(game: Game, play: Callable[[int], object]) -> TimeUse:
    """Play games for a moment, on the main thread. `play` is told how many."""
    stacks: list[list[CodeType]] = []

    def take_sample(_signal: int, frame: FrameType | None) -> None:
        # Python mostly handles a signal as a function begins, and the time before that was its caller's.
        if frame and frame.f_lineno == frame.f_code.co_firstlineno and not frame.f_code.co_name.startswith("<"):
            frame = frame.f_back
        stacks.append([one.f_code for one, _ in walk_stack(frame)])

    handler = signal.signal(signal.SIGPROF, take_sample)
    games, started = 0, time.process_time()
    signal.setitimer(signal.ITIMER_PROF, SAMPLE_SECONDS, SAMPLE_SECONDS)
    try:
        while time.process_time() - started < SECONDS:
            count = 1 + games // 4  # quick games come in batches, as they do in a run
            play(count)
            games += count
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
    seconds = (time.process_time() - started) / games
    name_of = cache(game.source.users_function)
    outermost = (next(filter(None, map(name_of, reversed(stack))), US) for stack in stacks)
    counts = Counter(outermost)
    way = game.chooser.way()
    if way.is_compiled or counts.keys() <= {US}:
        return TimeUse(way, seconds, {}, 0)
    copying = sum(copy.deepcopy.__code__ in stack for stack in stacks) / len(stacks)
    return TimeUse(way, seconds, {name: round(count / len(stacks), 3) for name, count in counts.most_common()}, copying)
