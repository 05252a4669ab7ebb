"""What is said to and by a program during one game, and the log that is made of it."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

MAX_BYTES = 1 << 20  # that are kept of one program in one game
TOLD, PRINTED, ON_STDERR, REMARK = "<", ">", "!", "#"
LEGEND = (
    f"Each line has the seconds, the side, and {TOLD} for what it was told, {PRINTED} for what it printed, "
    f"or {ON_STDERR} for its stderr."
)


class Said(NamedTuple):
    time: float  # on the monotonic clock, or 0 for a remark that comes first
    mark: str
    data: bytes


class Conversation:
    """Keeps the latest of what was said. Every game pays for it, so nothing is decoded until a log is wanted."""

    def __init__(self) -> None:
        self._said: deque[Said] = deque()
        self._size = self._dropped = 0

    def add(self, mark: str, data: bytes) -> None:
        self._said.append(Said(time.monotonic(), mark, data[-MAX_BYTES:]))
        self._size += len(self._said[-1].data)
        self._dropped += max(0, len(data) - MAX_BYTES)
        while self._size > MAX_BYTES:
            oldest = len(self._said.popleft().data)
            self._size -= oldest
            self._dropped += oldest

    def take(self) -> list[Said]:
        """All that was said since the last call."""
        said = [remark(f"the first {self._dropped:,} bytes are left out")] if self._dropped else []
        said += self._said
        self._said.clear()
        self._size = self._dropped = 0
        return said


def remark(text: str) -> Said:
    return Said(0, REMARK, f"{text}\n".encode())


def log_text(by_side: Mapping[str, Sequence[Said]]) -> str:
    """The conversations of a game's programs, merged in the order of time. It is empty if no program played."""
    lines = [(line, side) for side, said in by_side.items() for line in _whole_lines(said)]
    lines.sort(key=lambda entry: entry[0].time)
    start = next((line.time for line, _ in lines if line.time), 0)
    return "".join(
        f"{max(0, line.time - start):8.3f} {side} {line.mark} {line.data.decode(errors='replace').rstrip()}\n"
        for line, side in lines
    )


def _whole_lines(said: Sequence[Said]) -> Iterator[Said]:
    """A line may have been read in several pieces. It gets the time of the last."""
    unended: dict[str, Said] = {}
    for piece in said:
        before = unended.pop(piece.mark, None)
        *lines, rest = (before.data + piece.data if before else piece.data).split(b"\n")
        yield from (piece._replace(data=line) for line in lines)
        if rest:
            unended[piece.mark] = piece._replace(data=rest)
    yield from unended.values()
