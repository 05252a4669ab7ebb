"""The conditions of a match as OpenBench writes them, such as 8.0+0.08s Threads=1 Hash=16MB."""

from collections.abc import Iterable

from plytune.engines.driver.clock import TimeControl
from plytune.engines.game.player import Player
from plytune.engines.search.searcher import MAX_DEPTH


def player_conditions(player: Player) -> str:
    """A player's limits, and an engine's threads and hash."""
    search, chooser = player.search, player.chooser
    limits = {
        "clock": search.clock and clock_text(search.clock),
        "time_ms": search.time_ms and f"MT={search.time_ms:g}",
        "nodes": search.nodes and f"N={search.nodes}",
        "depth": search.depth < MAX_DEPTH and f"D={search.depth}",
    }
    words = [text for key, text in limits.items() if text and key in chooser.limits]
    return " ".join([*words, *chooser.resources()])


def match_conditions(of_players: Iterable[str]) -> str:
    """The conditions that both players share, or else those of each."""
    distinct = list(dict.fromkeys(of_players))
    return distinct[0] if len(distinct) == 1 else " vs ".join(text or "-" for text in distinct)


def clock_text(clock: str) -> str:
    """Raises InputError if this is no clock."""
    control = TimeControl.parse(clock)
    moves = f"{control.moves}/" if control.moves else ""
    increment = f"{control.increment_ms / 1000:.3f}".removesuffix("0")
    return f"{moves}{control.time_ms / 1000}+{increment}s"
