"""The commands of outside agents. They ran in the user's folder, and may name files of an earlier installation."""

import os
import sys
from collections.abc import Container
from pathlib import Path

from plytune.engines.programs.commands import OUR_AGENTS, agent_folder, stored_program
from plytune.engines.programs.workspace import Home
from plytune.tuner.store.schema import Json


def with_present_program(player: Json, submissions: Container[str]) -> Json:
    """An outside agent gets full paths, and a copy of its folder to play in. `submissions` are the user's own files."""
    program = [_present_word(word, submissions) for word in player["program"]]
    folder = agent_folder(program) if program else None
    return player | {"program": stored_program(program), "home": Home(str(folder or ""))}


def full_path(word: str) -> str:
    return os.path.abspath(word)  # noqa: PTH100  (a link stays where it lies)


def _present_word(word: str, submissions: Container[str]) -> str:
    if word in submissions or (os.sep in word and os.path.isdir(word)):  # noqa: PTH112
        return full_path(word)
    path = Path(word)
    # A release listed every file among the submissions, except for its own interpreter and its own agents.
    if path.is_absolute() and path.name.startswith("python"):
        return sys.executable
    if path.is_absolute() and path.match("engines/*/*.py"):
        return str(OUR_AGENTS / path.parent.name / path.name)
    return word
