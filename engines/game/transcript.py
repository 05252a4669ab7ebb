"""A game as a run stores it, and as people read it, in PDN or a similar format."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from plytune.engines.game.move_info import MoveInfo, unpacked

Tags = Mapping[str, object]  # they include "Result"
END_OF_OPENING = "end of the set opening"  # the comment after the last move that no player chose
NO_TIME_CONTROL = "-"
NO_BREAK = "\N{NO-BREAK SPACE}"


class Notes(NamedTuple):
    """What the agents of a game said or did wrong. Each pair has the side that starts first."""

    introductions: tuple[str, ...] = ("", "")
    false_claims: tuple[str, ...] = ("", "")  # each side's first, if it came with a legal move
    ending: str = ""  # a Fault or RESIGNATION, if one of those ended the game
    reason: str = ""  # for that ending


NO_NOTES = Notes()


class Termination(NamedTuple):
    """How a game ended, as the value of that tag. A format with standard values chooses one by the `kind`."""

    kind: str  # such as "repetition" or "overtime"
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Details:
    """How a game of the stepwise loop was played. It holds times, so two logs are equal whatever their details."""

    date: str = field(default="", compare=False)  # such as 2026-12-31
    time_controls: tuple[str, ...] = field(default=(), compare=False)  # by seat, as PGN writes them
    move_info: bytes = field(default=b"", compare=False)
    # With its programs, if it was forfeited or a log is asked for. The store does not keep this.
    conversation: str = field(default="", compare=False)

    def time_tags(self, sides: Iterable[str]) -> Tags:
        """One tag for a limit on time that all sides share, or else one for each side. No limit gives no tag."""
        controls = set(self.time_controls)
        if len(controls) > 1:
            return {f"{side}TimeControl": control for side, control in zip(sides, self.time_controls, strict=True)}
        return {"TimeControl": controls.pop()} if controls - {NO_TIME_CONTROL} else {}


NO_DETAILS = Details()


class GameLog(NamedTuple):
    """What is kept of a game, beside its row."""

    moves: bytes  # as numbers if its rules are compiled, and else as text
    from_book: bool = False  # then a built-in game's moves begin with the opening's position and a line break
    opening_plies: int = 0
    values: bytes = b""  # that the search found at each ply, in a learner's games
    notes: Notes = NO_NOTES
    details: Details = NO_DETAILS

    @property
    def text(self) -> str:
        return self.moves.decode(errors="replace")

    def move_infos(self) -> list[MoveInfo | None]:
        """For each ply, what its player reported, if anything. A game of the compiled loop has an empty list."""
        return unpacked(self.details.move_info)


def transcript_text(tags: Tags, plies: Iterable[str]) -> str:
    """A transcript: the tags, then the plies and the result, wrapped at 79 characters between plies."""
    words = " ".join([*(ply.replace(" ", NO_BREAK) for ply in plies), str(tags["Result"])])
    lines = textwrap.fill(words, 79, break_on_hyphens=False, break_long_words=False).replace(NO_BREAK, " ")
    return f"{tag_lines(tags)}\n{lines}\n"


def numbered_plies(moves: Iterable[str], turns: Iterable[int], opening_plies: int) -> Iterator[str]:
    """Each move, after its number if it begins a turn."""
    number, last_turn = 0, None
    for ply, (text, turn) in enumerate(zip(moves, turns, strict=False), start=1):
        if last_turn is None or (last_turn and not turn):
            number += 1
            text = f"{number}{'...' if turn else '.'} {text}"
        last_turn = turn
        yield f"{text} {{{END_OF_OPENING}}}" if ply == opening_plies else text


def tag_lines(tags: Tags) -> str:
    escaped = {tag: str(value).replace("\\", "\\\\").replace('"', '\\"') for tag, value in tags.items()}
    return "".join(f'[{tag} "{value}"]\n' for tag, value in escaped.items())
