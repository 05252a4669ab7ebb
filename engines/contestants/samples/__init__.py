"""A simple agent for each protocol: an opponent to measure against, and a starter to copy."""

from pathlib import Path

from plytune.engines.errors import unknown_name

SAMPLES = {game: Path(__file__).with_name(f"{game}_sample.py") for game in ("checkers", "kalah")}


def sample_source(game: str) -> str:
    if game.lower() not in SAMPLES:
        raise unknown_name("game with an agent protocol", game, SAMPLES)
    return SAMPLES[game.lower()].read_text(encoding="utf-8")
