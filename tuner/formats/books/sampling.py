"""Cutting a book's text into games without reading their moves, and drawing a sample of a large one."""

import math
import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, count, islice, tee
from operator import itemgetter
from typing import NamedTuple

from plytune.engines.support.errors import InputError
from plytune.tuner.formats.books.pdn import RESULTS, is_pdn
from plytune.tuner.support.files import MAX_BOOK_BYTES

MAX_WHOLE_GAMES = 100_000
SAMPLE_GAMES = 50_000  # checked within seconds, and each half outlasts a sequential test at its default cap
MAX_LINES = 20_000_000
GAME_IN_LIST = re.compile(r"\s*+(?![#%]|//|final *:)\S", re.IGNORECASE)
TAG = re.compile(r'\[\s*+\w++\s*+"')
FIRST_MOVE = re.compile(r"1\.(?! *\.)")

Passage = tuple[int, str]  # the number of its first line, and its text


class Sample(NamedTuple):
    """The parts of a book that are to be read."""

    passages: list[Passage]
    is_pdn: bool  # or PGN; if not, it is a list
    drawn_from: int = 0  # the number of games in the book, if they are not all here

    @property
    def notes(self) -> list[str]:
        drawn = f"{len(self.passages):,} of the book's {self.drawn_from:,} games are taken, drawn by the seed"
        return [drawn] if self.drawn_from else []


def whole_or_sample(chunks: Iterator[str], seed: int) -> Sample:
    """All of a book as one passage, unless it has more than MAX_BOOK_BYTES."""
    head, size = [], 0
    for chunk in chunks:
        head.append(chunk)
        size += len(chunk)
        if size > MAX_BOOK_BYTES:
            return sample(chain(head, chunks), seed)
    text = "".join(head)
    return Sample([(1, text)], is_pdn(text))


def sample(chunks: Iterator[str], seed: int) -> Sample:
    """A passage for each game of a book in its order. Of more than MAX_WHOLE_GAMES, some are drawn at random."""
    first = next(chunks, "")
    pdn = is_pdn(first)
    lines = chain.from_iterable(line_batches(chain([first], chunks), MAX_LINES))
    games = pdn_games(lines) if pdn else _list_games(lines)
    head = list(islice(games, MAX_WHOLE_GAMES + 1))
    if len(head) <= MAX_WHOLE_GAMES:
        return Sample(head, pdn)
    counter = count()  # counts the games as they pass, without a loop in Python
    counted_games = map(itemgetter(0), zip(chain(head, games), counter, strict=False))
    drawn = _reservoir(counted_games, SAMPLE_GAMES, random.Random(seed))
    return Sample(sorted(drawn), pdn, next(counter))


def _reservoir(games: Iterator[Passage], size: int, rng: random.Random) -> list[Passage]:
    """A uniform sample by Li's Algorithm L, which leaps over the games that it does not take, and so is quick."""
    drawn, chance = list(islice(games, size)), 1.0
    while True:
        chance *= rng.random() ** (1 / size)
        leap = int(math.log1p(-rng.random()) / math.log1p(-chance))
        game = next(islice(games, leap, None), None)
        if game is None:
            return drawn
        drawn[int(rng.random() * size)] = game


def line_batches(chunks: Iterable[str], limit: int) -> Iterator[list[str]]:
    """The lines that end in each chunk."""
    unfinished, total = "", 0
    for chunk in chunks:
        *lines, unfinished = (unfinished + chunk).split("\n")
        if len(unfinished) > MAX_BOOK_BYTES:
            raise InputError(f"line {total + 1:,} is longer than the limit of {MAX_BOOK_BYTES >> 20} MB")
        total += len(lines)
        if total > limit:
            raise InputError(f"it has more than the limit of {limit:,} lines")
        yield lines
    yield [unfinished]


def _list_games(lines: Iterable[str]) -> Iterator[Passage]:
    kept, tested = tee(lines)
    return compress(enumerate(kept, start=1), map(GAME_IN_LIST.match, tested))


def pdn_games(lines: Iterable[str]) -> Iterator[Passage]:
    """A game begins at a tag after moves, or where move 1 comes again: after a blank line, if the game has tags."""
    first, game = 1, list[str]()
    has_tags = has_moves = has_first_move = False
    for number, written in enumerate(lines, start=1):
        line = written.strip()
        is_tag, is_first_move = bool(TAG.match(line)), bool(FIRST_MOVE.match(line))
        if is_tag and has_moves and has_tags and not has_first_move and _continues_tags(game, line):
            has_moves = False  # it was stray text
        if (is_tag and has_moves) or (is_first_move and has_first_move and not (has_tags and game[-1])):
            yield first, "\n".join(game)
            first, game = number, []
            has_tags = has_moves = has_first_move = False
        game.append(line)
        has_tags |= is_tag
        has_first_move |= is_first_move
        has_moves |= line[:1] not in "[{%#;" or line.endswith(RESULTS)
    yield first, "\n".join(game)


def _continues_tags(game: list[str], tag: str) -> bool:
    """Whether a tag is one that the game lacks, with no blank line or result before it."""
    name = tag[: tag.index('"') + 1]
    return bool(game[-1]) and not game[-1].endswith(RESULTS) and not any(line.startswith(name) for line in game)
