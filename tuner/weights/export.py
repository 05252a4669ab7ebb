"""Weights written out for other programs, bare or inside a playing agent."""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import chain, count
from pathlib import Path

from plytune.engines.adapters.outside_game import OutsideGame
from plytune.engines.errors import InputError, check_range, unknown_name
from plytune.engines.game import NOISE, Term
from plytune.engines.searcher import MAX_DEPTH
from plytune.tuner.weights.bundle import bundle
from plytune.tuner.weights.file import WeightsFile
from plytune.tuner.weights.players import Player

# Plain Python fills a table slowly, and a large one takes too long to clear on the referee's clock.
PLAIN_CHECKERS = {"TABLE_MB": "1", "ENGINE": "Engine(Checkers().scaled(WEIGHTS), timed_search(DEPTH, TABLE_MB), SEED)"}
SUFFIXES = {"": "json", ".json": "json"} | dict.fromkeys((".h", ".hpp", ".c", ".cpp"), "c")
log = logging.getLogger("plytune")


@dataclass(frozen=True)
class AgentOptions:
    """Each replaces the agent's constant of the same name. None keeps the agent's own."""

    name: str | None = None
    author: str | None = None
    depth: int | None = None
    seed: int | None = None
    resign: bool = False

    def __post_init__(self) -> None:
        for option, text in (("name", self.name), ("author", self.author)):
            if text is not None and not text.strip():
                raise InputError(f"--{option} is blank")
        if self.depth is not None:
            check_range("--depth", self.depth, 1, MAX_DEPTH)

    def given(self) -> dict[str, object]:
        return {option: value for option, value in asdict(self).items() if value is not None and value is not False}


def format_for(out: Path | None) -> str:
    """When none is named."""
    suffix = out.suffix.lower() if out else ""
    if suffix not in SUFFIXES:
        raise InputError(
            f"say what {out} is to be: --format agent plays, and {', '.join(FORMATS)} are the weights alone"
        )
    return SUFFIXES[suffix]


def export(player: Player, format_name: str, agent: AgentOptions | None = None) -> str:
    agent = agent or AgentOptions()
    if format_name.lower() not in (known := [*FORMATS, "agent"]):
        raise unknown_name("format", format_name, known)
    if player.depth == 0:
        raise InputError("the player 'random' has no weights to export")
    if (verdict := player.file.source.get("verdict")) in ("worse", "unclear"):
        log.warning("These weights are not shown to be better: their verdict is %s.", verdict)
    if format_name.lower() == "agent":
        return as_agent(player, agent)
    if agent.given():
        raise InputError(f"--{next(iter(agent.given()))} only goes with --format agent")
    return FORMATS[format_name.lower()](player)


def headline(file: WeightsFile) -> str:
    """One line for a comment. The source comes from a user's file, so only plain characters are kept."""
    source = ", ".join(f"{key} {value}" for key, value in file.source.items())
    line = f"Weights for {file.game.label} from plytune ({source or 'no source'})."
    return re.sub(r"[^A-Za-z0-9 .,+_()-]", " ", line)  # no colon: Python would obey a comment with "coding: ..."


def exported_terms(player: Player) -> list[Term]:
    """The noise that we add to a user's own game means nothing to their program while it is 0."""
    game = player.file.game
    ours = NOISE.name if isinstance(game, OutsideGame) and game.adds_noise and not game.plain() else None
    return [term for term in game.terms if term.name != ours or player.weights[term.name]]


def weights_literal(player: Player) -> str:
    terms = exported_terms(player)
    remarks = {term.name: term.meaning and f"  # {term.meaning}" for term in terms}
    # JSON would write a rare letter as two halves, which Python does not join.
    keys = {name: json.dumps(name) if name.isascii() else ascii(name) for name in remarks}
    lines = [f"    {keys[name]}: {player.weights[name]!r},{remark}\n" for name, remark in remarks.items()]
    return f"{{\n{''.join(lines)}}}"


def as_python(player: Player) -> str:
    return f"# {headline(player.file)}\nWEIGHTS = {weights_literal(player)}\n"


def as_agent(player: Player, options: AgentOptions) -> str:
    """One file that needs only the standard library. A player's own depth comes before that of the options."""
    game = player.file.game
    constants = options.given() | ({"depth": player.depth} if player.depth else {})
    if game.plain() not in (None, game):
        raise InputError(f"an agent's file cannot hold terms of your own. The weights export as {', '.join(FORMATS)}")
    if game.name == "checkers":
        main, code = "plytune.engines.checkers.agent", PLAIN_CHECKERS
    elif game.name == "kalah":
        if options.resign:
            raise InputError("--resign is for checkers: the Kalah protocol has no way to resign")
        main, code, rules = "plytune.engines.kalah.agent", {}, game.options()
        constants |= {"pits": rules["pits"], "seeds_per_pit": rules["seeds"], "variant": rules["variant"]}
    else:
        raise InputError(
            f"there is no agent protocol for {game.name}, only for checkers and kalah. "
            f"Its weights export as {', '.join(FORMATS)}"
        )
    # As ASCII literals, a user's words stay text whatever they hold, and whichever encoding the file is saved in.
    values = {name.upper(): ascii(value) for name, value in constants.items()} | {"WEIGHTS": weights_literal(player)}
    note = f"{headline(player.file)} This file needs only Python 3.11 or later. Edit the constants below freely."
    return bundle(main, values | code, note)


def as_c_header(player: Player) -> str:
    game = player.file.game
    prefix = _macro_part(game.label)
    macros: dict[str, str] = {}
    for term in exported_terms(player):
        stem = f"{prefix}_{_macro_part(term.name)}"
        macro = next(name for name in chain([stem], (f"{stem}_{number}" for number in count(2))) if name not in macros)
        # No star, slash or question mark, with which a user's name could end the comment.
        remark = term.meaning or re.sub(r"[^ -~]|[*/?\\]", "_", term.name)
        macros[macro] = f"#define {macro} ({player.weights[term.name]!r}) /* {remark} */\n"
    lines = macros.values()
    guard = f"PLYTUNE_{prefix}_WEIGHTS_H"
    return f"/* {headline(player.file)} */\n#ifndef {guard}\n#define {guard}\n\n{''.join(lines)}\n#endif\n"


def _macro_part(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")


def as_uci_commands(player: Player) -> str:
    return "".join(
        f"setoption name {term.name} value {player.weights[term.name]!r}\n" for term in exported_terms(player)
    )


FORMATS: dict[str, Callable[[Player], str]] = {
    "json": lambda player: player.file.json(),
    "python": as_python,
    "c": as_c_header,
    "uci": as_uci_commands,
}
