"""The results of the games in a PGN file, read as a stream. No move is played, so none is checked."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, takewhile
from pathlib import Path
from sys import intern
from typing import NamedTuple

from plytune.engines.support.errors import InputError, error_prefix, log, shorten
from plytune.tuner.formats.books.unpacking import text_chunks

MAX_BYTES = 32 << 30  # of a file, once it is unpacked
MAX_GAMES = 2_000_000
MAX_GAME_LENGTH = 8 << 20  # characters
RESULTS = {"1-0": 1, "0-1": -1, "1/2-1/2": 0, "½-½": 0, "1/2": 0, "*": None}
# Some programs do not escape the quotes within a value, so it ends only at a quote and a bracket.
TAG = re.compile(r'\[[ \t]*+(\w++)[ \t]*+"([^"\n]*+(?:"(?![ \t]*+\])[^"\n]*+)*+)"[ \t]*+\]')
BARE_TAG = re.sub(r"\((?!\?)", "(?:", TAG.pattern)
EVENT = r"\[(?i:event)\s"
OTHER_TAGS = rf"(?:\s*+(?!{EVENT}){BARE_TAG})*+"
# A game's tags. A second Event tag begins the next game, since a file may have no moves at all.
TAGS = re.compile(rf"\n(?=[ \t]*+{BARE_TAG}){OTHER_TAGS}(?:\s*+{BARE_TAG})?+{OTHER_TAGS}")
COMMENT = re.compile(r"\{([^}]*+)\}?")
ESCAPE = re.compile(r'\\(["\\])')
OUR_SIDES = ("white", "black", "player1", "player2", "first", "second")
ROUND = re.compile("[0-9]{1,9}")

# PGN's standard is Latin-1, but most programs write UTF-8.
OR_LATIN_1 = "plytune-latin-1"


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(OR_LATIN_1, _as_latin_1)


class PgnGame(NamedTuple):
    white: str
    black: str
    result: int | None  # for White: 1, 0 or -1, or None if the game is unfinished
    round: int  # 0 if it has no number
    opening: int  # a hash of its FEN and book moves, or 0 if it has neither
    fingerprint: int  # a hash of its moves, or 0 if it has none
    termination: str  # in lower case
    white_clock: str
    black_clock: str


def read_results(paths: Iterable[Path]) -> list[PgnGame]:
    """The games of these files, which may be compressed."""
    games: list[PgnGame] = []
    for path in paths:
        try:
            with path.open("rb") as file, error_prefix(f"{path}: "):
                for game in pgn_games(text_chunks(file, MAX_BYTES, OR_LATIN_1)):
                    games.append(game)
                    if len(games) > MAX_GAMES:
                        raise InputError(f"there are more than the limit of {MAX_GAMES:,} games")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
    return games


def pgn_games(chunks: Iterable[str]) -> Iterator[PgnGame]:
    number = 0
    for number, (tags, moves) in enumerate(_game_texts(chunks), start=1):
        try:
            yield _game(_tags(tags), moves)
        except InputError as error:
            raise InputError(f"game {number:,} {error}") from None
    if not number:
        raise InputError('it has no game with tags such as [White "name"], so it is not PGN')


def _game_texts(chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each game's tags, and all that follows them up to the next tags."""
    text, has_games = "\n", False
    for chunk in chunks:
        text += chunk.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "")  # joined files have one each
        sections = list(TAGS.finditer(text, 0, text.rfind("\n")))  # the last line may go on in the next chunk
        for section, following in pairwise(sections):
            yield section[0], text[section.end() : following.start()]
        has_games |= len(sections) > 1
        if sections:
            text = text[sections[-1].start() :]
        if len(text) > MAX_GAME_LENGTH:
            raise InputError(f"it has no new game for more than the limit of {MAX_GAME_LENGTH >> 20} MB")
    sections = list(TAGS.finditer(text))
    if has_games and _is_cut_short(text[sections[-1].start() :]):
        log.warning("Note: the file ends within the tags of a game, which is left out.")
        text = text[: sections.pop().start()]
    ends = [section.start() for section in sections[1:]] + [len(text)]
    for section, end in zip(sections, ends, strict=False):
        yield section[0], text[section.end() : end]


def _is_cut_short(game: str) -> bool:
    """Whether a game's text has nothing but tags, and ends before its result."""
    has_result = any(name.lower() == "result" for name, _ in TAG.findall(game))
    return not has_result and all(line.startswith("[") for line in game.split("\n") if line.strip())


def _tags(text: str) -> dict[str, str]:
    written = TAG.findall(text)
    tags = {name.lower(): value for name, value in written}
    if len(tags) < len(written) and sum(name.lower() == "white" for name, _ in written) > 1:
        raise InputError("has two White tags. Each game must begin with an Event tag, or end with its result")
    return tags


def _game(tags: Mapping[str, str], movetext: str) -> PgnGame:
    parts = COMMENT.split(movetext)
    moves, comments = parts[::2], parts[1::2]
    book = sum(1 for _ in takewhile(lambda comment: "book" in comment.lower(), comments))
    opening = tags.get("fen", "") + _without_spaces(moves[:book])
    played = _without_spaces(moves)
    numbered = ROUND.match(tags.get("round", ""))
    clock = tags.get("timecontrol", "")
    return PgnGame(
        *_names(tags),
        result=_result(tags, moves[-1]),
        round=int(numbered[0]) if numbered else 0,
        opening=hash(opening) if opening else 0,
        fingerprint=hash(played) if played and played not in RESULTS else 0,
        termination=intern(tags.get("termination", "").lower()),
        white_clock=intern(tags.get("whitetimecontrol", clock)),
        black_clock=intern(tags.get("blacktimecontrol", clock)),
    )


def _without_spaces(texts: Iterable[str]) -> str:
    return "".join(texts).replace(" ", "").replace("\n", "")


def _names(tags: Mapping[str, str]) -> tuple[str, str]:
    """Who wins by 1-0, and who by 0-1. In our own files, whatever the game, that is the order of the tags."""
    if tags.get("event", "").startswith("plytune "):
        sides = [side for side in tags if side in OUR_SIDES]
    elif "gametype" in tags:
        raise InputError("is PDN, in which programs differ on whose win 1-0 is")
    else:
        sides = [side for side in ("white", "black") if side in tags]
    if len(sides) != 2:
        raise InputError("needs two players, in the tags White and Black")
    white, black = (intern(ESCAPE.sub(r"\1", tags[side]).strip()) for side in sides)
    if white == black:
        raise InputError(f"has {shorten(white, 40)!r} on both sides. Each engine needs a name of its own")
    return white, black


def _result(tags: Mapping[str, str], last_moves: str) -> int | None:
    """The result in the tag, which the last word repeats unless the file is cut short."""
    last_word = "".join(last_moves.rsplit(maxsplit=1)[-1:])
    stated = tags.get("result", last_word).strip()
    if stated not in RESULTS:
        raise InputError(f"has the result {shorten(stated, 40)!r}, but that must be 1-0, 0-1, 1/2-1/2 or *")
    known = {RESULTS[stated], RESULTS.get(last_word)} - {None}
    if len(known) > 1:
        raise InputError(f"has the result {stated} in its tag, but {last_word} after its moves")
    return known.pop() if known else None
