"""Splitting PDN into games. Other games' transcripts have the same layout, with moves of their own."""

import re
from collections.abc import Iterator

from plytune.engines.game.notation import Entry

RESULTS = ("1-0", "0-1", "1/2-1/2", "½-½", "*", "2-0", "0-2", "1-1", "0-0")
NEXT_GAME = r"""\n(?:[ \t]*+\[event|[ \t]*+\n[ \t]*+\[\w++)[ \t]*+\""""  # ends a comment that was left open
TOKEN = re.compile(
    rf"""
      (?P<tag>\[[ \t]*+(?P<name>\w*+)[ \t]*+(?:"(?P<value>(?:[^"\\\n]|\\.)*+)"[ \t]*+\]|(?P<loose>[^\]\n]*+)\]?))
    | (?P<comment>\{{(?:[^}}\n]++|(?!{NEXT_GAME})\n)*+\}}?)
    | (?P<skipped>^[ \t]*+[%\#].*|\$[0-9]++|\.++|[!?]++)
    | (?P<number>[0-9]++[ \t]*+\.(?:[ \t]*+\.)*+)
    | (?P<open>\() | (?P<close>\))
    | (?P<word>[^\s\[{{()$,;]++(?:(?<=[0-9])[ ][-x][ ][0-9]++)*+)
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
# For a game whose moves may print in any way: a tuple or the like, or what looks like a result but has more after it.
END_OF_GAME = r"""(?:\s*+\{[^{}]*+\})*+(?:[ \t]*+\n[ \t]*+\n|\s*+(?:\Z|\[[ \t]*+\w++[ \t]*+"|1[ \t]*+\.))"""
TUPLE = r"""\w*+[(\[][^\s{",=]{0,99}+[,=](?:[^\s{]|(?<=,)[ ])*+"""
FREE_MOVE = rf"(?<![^\s.}}])(?:{TUPLE}|[012]-[012](?=\s)(?!{END_OF_GAME}))"
FREE_TOKEN = re.compile(f"(?P<move>{FREE_MOVE}) | {TOKEN.pattern}", TOKEN.flags)
SIGN_OF_PDN = re.compile(r"""^[ \t]*+(?:\[[ \t]*+\w++[ \t]*+["']|\{|1[ \t]*+\.)""", re.MULTILINE)
BLANK_LINE = re.compile(r"\n[ \t]*+\n")


def is_pdn(text: str) -> bool:
    """Whether a line begins with a tag, a comment in braces or the first move's number."""
    return SIGN_OF_PDN.search(text) is not None


def pdn_entries(text: str, first_line: int = 1, free_moves: bool = False) -> Iterator[Entry]:
    """The main line of each game. A game ends at its result, or where the next one clearly begins."""
    entry = None
    line, counted = first_line, 0  # the number of the line at the offset `counted`
    last_end = 0  # of the token before
    depth = 0  # of variations
    in_tags = False  # whether the game has had tags, and no move's number yet
    for token in (FREE_TOKEN if free_moves else TOKEN).finditer(text):
        kind, found = token.lastgroup, token[0]
        after_blank_line = kind == "tag" and BLANK_LINE.search(text, last_end, token.start()) is not None
        last_end = token.end()
        if kind == "skipped" or (kind == "comment" and found.endswith("}")):
            continue
        if entry and in_tags and kind == "tag" and not after_blank_line and token["name"].lower() not in entry.tags:
            entry.ignored += entry.words  # stray text, such as the rest of a wrapped tag
            entry.words = []
        in_tags = kind == "tag" or (in_tags and kind != "number" and entry is not None)
        if entry and _begins_another(entry, token, depth, after_blank_line):
            yield _closed(entry, depth)
            entry, depth = None, 0
        if entry is None:
            if kind == "word" and found in RESULTS:  # the last game's result, written twice
                continue
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            entry = Entry(line)

        if kind == "tag":
            value = token["loose"].strip(" \t\"'") if token["value"] is None else token["value"]
            entry.tags[token["name"].lower()] = value
        elif kind == "comment":
            entry.error = "a comment that opens with { is never closed"
        elif kind == "open":
            depth += 1
        elif kind == "close" and depth:
            depth -= 1
        elif kind == "close":
            entry.error = "a ) closes no variation"
        elif kind in ("word", "move") and not depth:
            if kind == "word" and found.rstrip(".") in RESULTS:
                entry.result = found.rstrip(".")
                yield _closed(entry, depth)
                entry = None
            else:
                entry.words.append(found)
    if entry:
        yield _closed(entry, depth)


def _begins_another(entry: Entry, token: re.Match[str], depth: int, after_blank_line: bool) -> bool:
    if token.lastgroup != "tag":
        return token[0] == "1." and bool(entry.words) and not entry.tags and not depth
    # Positions may follow each other with no move or result between them. But some games just repeat a tag.
    name = token["name"].lower()
    follows_position = "fen" in entry.tags and name in entry.tags and (name == "fen" or after_blank_line)
    return bool(entry.words or entry.error or depth or follows_position)


def _closed(entry: Entry, depth: int) -> Entry:
    entry.position = entry.tags.get("fen", "").strip() or None
    if depth:
        entry.error = entry.error or "a variation that opens with ( is never closed"
    return entry
