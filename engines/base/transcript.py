"""A game as a run stores it, and as people read it, in PDN or a similar format."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

Tags = Mapping[str, object]  # they include "Result"
END_OF_OPENING = "end of the set opening"  # the comment after the last move that no player chose
NO_BREAK = "\N{NO-BREAK SPACE}"


class GameLog(NamedTuple):
    """The stored moves of a game: as numbers if its rules are compiled, and else as text."""

    data: bytes
    from_book: bool = False  # then a built-in game's log begins with the opening's position and a line break
    opening_plies: int = 0

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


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
