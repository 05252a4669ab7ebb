"""An exported agent: one file with our search, a game and a player's weights."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from plytune.engines.game.game import AgentSource
from plytune.engines.registry import agent_protocols
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import InputError, check_range, log
from plytune.tuner.export.bundle import bundle
from plytune.tuner.export.literals import headline, weights_literal
from plytune.tuner.export.packing import PackedTable
from plytune.tuner.export.trial import try_agent
from plytune.tuner.formats.weights_file import WeightsFile

USUAL_MAX_SIZE = 100_000  # characters, which is what CodinGame allows
OPTIONAL_CODE = ("selective", "random_cutoff")  # settings whose code a compact agent has only if they are on
NO_WEIGHTS = "\nWEIGHTS = {}"  # a line that comes before any of the user's
PUBLIC_NAMES = ("choose_move", "rules", "AGENT")
# The steps to which tables may be rounded, as shares of their usual value, from the finest.
ROUNDINGS = [2 ** (-power / 4) for power in range(32, -1, -1)]


@dataclass(frozen=True)
class AgentOptions:
    """Options for an exported agent. All but the size replace the constant of the same name, unless they are None."""

    name: str | None = None
    author: str | None = None
    depth: int | None = None
    seed: int | None = None
    resign: bool = False
    max_size: int | None = None

    def __post_init__(self) -> None:
        for option, text in (("name", self.name), ("author", self.author)):
            if text is not None and not text.strip():
                raise InputError(f"--{option} is blank")
        if self.depth is not None:
            check_range("--depth", self.depth, 1, MAX_DEPTH)
        if self.max_size is not None:
            check_range("--max-size", self.max_size, 1, 10**9)

    def given(self) -> dict[str, object]:
        return {option: value for option, value in asdict(self).items() if value is not None and value is not False}


def as_agent(file: WeightsFile, options: AgentOptions, settings: Mapping[str, Any]) -> str:
    """An agent in one file, which has been tried. This runs the code of a user's game."""
    source = file.game.source.agent_source()
    if source is None:
        raise InputError(
            f"there is no agent protocol for {file.game.name}. Agents are made for {', '.join(agent_protocols())}, "
            "and games in Python or OpenSpiel. The weights alone export as json, python, c or uci"
        )
    if options.resign and not source.can_resign:
        raise InputError(f"--resign does not apply: the {file.game.name.title()} protocol has no way to resign")
    if settings.get("endgames"):
        raise InputError("an agent's one file cannot hold endgame tables, so leave out endgames")
    if options.depth is None and (settings.get("nodes") or settings.get("time_ms")):
        options = replace(options, depth=MAX_DEPTH)
    source = _for_search(source, file, settings)
    constants = replace(options, max_size=None).given() | {"search": dict(settings)}
    # As ASCII literals, a user's words stay text whatever they hold, and whichever encoding the file is saved in.
    values = {name.upper(): ascii(value) for name, value in constants.items()} | dict(source.values)
    values["WEIGHTS"] = "{}"
    needs = " and ".join(["Python 3.10 or later", *sorted(source.libraries)])
    note = f"{headline(file)} This file needs only {needs}. Edit the constants below freely."
    agent = bundle(source.module, values, note, source.extension, source.libraries, source.facts, PUBLIC_NAMES)
    limit = options.max_size or (USUAL_MAX_SIZE if source.facts else None)
    text = _with_weights(agent, file, limit)
    if options.max_size and len(text) > options.max_size:
        raise InputError(
            f"the agent has {len(text):,} characters, and would pass --max-size {options.max_size:,} even with "
            "coarsely rounded tables"
        )
    try_agent(text, source)
    log.info("The agent has %s characters, and needs %s. It has played in a trial.", f"{len(text):,}", needs)
    return text


def _for_search(source: AgentSource, file: WeightsFile, settings: Mapping[str, Any]) -> AgentSource:
    """The source of a compact agent, with what is known of its search. Any other stays as it is."""
    if not source.facts:
        return source
    left_out = tuple(key for key in OPTIONAL_CODE if not settings.get(key))
    facts: dict[str, Any] = {f"searcher.{key}": 0 for key in (*left_out, "endgame_size", "value_every_move")}
    facts |= {"every_move": 0, "self.values_positions": True}
    facts |= {"SearchSettings: self.clock": "", "new_searcher: endgames": b""}
    terms = file.game.evaluation.search_terms
    is_needed = "selective" not in left_out or any(term.name in file.weights for term in terms)
    literals = "".join(f"Term({term.name!a}, {term.start}, 0, 0, 0, ''), " for term in terms if is_needed)
    values = {"LEFT_OUT": ascii(left_out), "SEARCH_WEIGHTS": f"({literals})"}
    return source._replace(values={**source.values, **values}, facts={**source.facts, **facts})


def _with_weights(agent: str, file: WeightsFile, limit: int | None) -> str:
    """The agent with its tables rounded as little as brings it within the limit, or not at all if nothing does."""
    tables = {
        table.name: PackedTable(table, file.tables[table.name])
        for table in file.game.evaluation.tables
        if table.name in file.tables
    }

    def rounded(share: float) -> str:
        texts = {name: f'"{table.text(round(share * table.spread))}"' for name, table in tables.items()}
        return agent.replace(NO_WEIGHTS, f"\nWEIGHTS = {weights_literal(file, texts)}", 1)

    exact = rounded(0)
    if limit is None or len(exact) <= limit:
        return exact
    fitting = bisect_left(ROUNDINGS, True, key=lambda share: len(rounded(share)) <= limit)
    if fitting == len(ROUNDINGS):
        return exact
    log.warning(
        "To fit into %s characters, the tables are rounded to steps of %.1f%% of their usual value. "
        "--max-size %d keeps them exact.",
        f"{limit:,}",
        100 * ROUNDINGS[fitting],
        len(exact),
    )
    return rounded(ROUNDINGS[fitting])
