"""The command that writes simple agents to begin from."""

import shlex
from pathlib import Path

from plytune.engines.game.protocol import Starter
from plytune.engines.registry import agent_protocols
from plytune.engines.support.errors import InputError, unknown_name
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.model import Config
from plytune.tuner.support.files import write_new


def sample(game: str, kind: str | None, out: Path | None, force: bool) -> str:
    """Write a game's starters, and return what to print. That is the source itself, for a single one with no `out`.

    Where a game has several kinds, an `out` with no suffix is a folder for them all, by default the present one.
    """
    config = load_config(game)
    starters = _starters(config, game)
    is_folder = len(starters) > 1 and (out is None or out.is_dir() or not out.suffix)
    if kind is not None:
        if kind.lower() not in starters:
            raise unknown_name(f"kind of starter for {config.game.label}:", kind, starters)
        starters = {kind.lower(): starters[kind.lower()]}
    if out is None and len(starters) == 1:
        return next(iter(starters.values())).text
    if is_folder:
        files = {(out or Path()) / starter.file: starter for starter in starters.values()}
    else:
        assert out
        files = {out: _starter_for(out, list(starters.values()))}
    for file in files:
        if file.exists() and not force:  # before any is written
            raise InputError(f"{file} already exists. Choose another name, or replace it with --force.")
    for file, starter in files.items():
        _write(file, starter.text, force, is_folder)
    if not config.game.rules.speaks_ugi:
        return f"{out}\n"
    return f"Wrote {' and '.join(map(str, files))}.\n{_next_steps(config, game, files)}"


def _starters(config: Config, game: str) -> dict[str, Starter]:
    try:
        protocol = config.game.rules.protocol()
    except InputError:
        unknown = unknown_name("game with an agent protocol", game, agent_protocols())
        raise InputError(f"{unknown}, or a config with rules of your own") from None
    config.game.rules.check_ready()
    with config.game.running():
        return protocol.starters()


def _starter_for(out: Path, starters: list[Starter]) -> Starter:
    """The first starter that a file with this suffix can hold."""
    return next((starter for starter in starters if Path(starter.file).suffix == out.suffix), starters[0])


def _write(file: Path, text: str, force: bool, makes_folder: bool) -> None:
    try:
        if makes_folder:
            file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {file.parent}: {error.strerror}") from None
    write_new(file, text, force)


def _next_steps(config: Config, game: str, files: dict[Path, Starter]) -> str:
    rules = config.inputs.origins.get(config.game.options()["file"], "")
    lines, entrants = [], []
    for file, starter in files.items():
        words = {"file": str(file), "program": str(file.with_suffix("")), "rules": rules}
        quoted = {key: shlex.quote(word) for key, word in words.items()}
        if starter.build:
            lines.append(f"Build: {starter.build.format(**quoted)}")
        entrants.append(starter.entrant.format(**words))
    watched = [*entrants, "mcts"][: min(config.game.rules.players, 2)]
    command = shlex.join(["plytune", "tournament", game, *watched, "--watch"])
    return "\n".join([*lines, f"Next: {command}\n"])
