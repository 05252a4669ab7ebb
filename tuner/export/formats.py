"""Exporting weights for other programs, alone or inside a playing agent."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from plytune.engines.driver.options import value_text
from plytune.engines.support.errors import InputError, log, shorten, unknown_name
from plytune.tuner.export.agents import AgentOptions, as_agent
from plytune.tuner.export.c_header import as_c_header
from plytune.tuner.export.literals import exported_terms, headline, weights_literal
from plytune.tuner.formats.parameters import fishtest_list, openbench_list
from plytune.tuner.formats.weights_file import WeightsFile

Ranges = Mapping[str, dict[str, Any]]  # of the tuned weights: min, max, step, integer and r_end
PARAMETER_LISTS = {"spsa": openbench_list, "fishtest": fishtest_list}
SUFFIXES = {"": "json", ".json": "json"} | dict.fromkeys((".h", ".hpp", ".c", ".cpp"), "c")


def format_for(out: Path | None) -> str:
    """The format that a file's suffix implies, for when none is named."""
    suffix = out.suffix.lower() if out else ""
    if suffix not in SUFFIXES:
        raise InputError(
            f"say what {out} is to be: --format agent plays, and {', '.join(FORMATS)} are the weights alone"
        )
    return SUFFIXES[suffix]


def export(
    file: WeightsFile,
    format_name: str,
    agent: AgentOptions | None = None,
    depth: int | None = None,
    settings: Mapping[str, Any] | None = None,
    ranges: Callable[[], Ranges] = dict,
) -> str:
    """The text of an export. `depth` and `settings` are the player's own, and override the options of `agent`."""
    agent = agent or AgentOptions()
    known = [*FORMATS, *PARAMETER_LISTS, "agent"]
    name = format_name.lower()
    if name not in known:
        raise unknown_name("format", format_name, known)
    check_exportable(file, depth)
    if name == "agent":
        return as_agent(file, replace(agent, depth=depth or agent.depth), settings or {})
    if agent.given():
        raise InputError(f"--{next(iter(agent.given())).replace('_', '-')} only goes with --format agent")
    if settings:
        raise InputError(f"the setting {next(iter(settings))} only goes with --format agent")
    if name in PARAMETER_LISTS:
        return PARAMETER_LISTS[name](_parameters(file, ranges()))
    return FORMATS[name](file)


def check_exportable(file: WeightsFile, depth: int | None) -> None:
    if depth == 0:
        raise InputError("the player 'random' has no weights to export")
    verdict = file.source.get("verdict")
    if verdict in ("worse", "unclear"):
        log.warning("These weights are not shown to be better: their verdict is %s.", verdict)


def as_python(file: WeightsFile) -> str:
    return f"# {headline(file)}\nWEIGHTS = {weights_literal(file, file.tables)}\n"


def as_uci_commands(file: WeightsFile) -> str:
    _refuse_tables(file, "a UCI option")
    values = file.game.evaluation.option_values({term.name: file.weights[term.name] for term in exported_terms(file)})
    return "".join(f"setoption name {name} value {value_text(value)}\n" for name, value in values.items())


def _parameters(file: WeightsFile, ranges: Ranges) -> Ranges:
    """The tuned weights as the start of another SPSA tune. A choice is no number, and is left out."""
    _refuse_tables(file, "a line of a parameter list")
    if not ranges:
        raise InputError(
            "a parameter list has each weight's range, so export a run folder, or name a config with --game"
        )
    values = file.game.evaluation.option_values(file.weights)
    choices = [name for name in ranges if isinstance(values[name], str)]
    if len(choices) == len(ranges):
        raise InputError("SPSA tunes only numbers, but all these weights are choices")
    if choices:
        log.warning("SPSA tunes only numbers, so these are left out: %s", ", ".join(choices))
    return {name: _starting_at(name, values[name], own) for name, own in ranges.items() if name not in choices}


def _starting_at(name: str, value: float, weight: dict[str, Any]) -> dict[str, Any]:
    """OpenBench refuses a start outside the range."""
    if not weight["min"] <= value <= weight["max"]:
        log.warning("The range of %s is widened to hold its value, %s.", name, value_text(value))
    return weight | {"start": value, "min": min(weight["min"], value), "max": max(weight["max"], value)}


def _refuse_tables(file: WeightsFile, what: str) -> None:
    if file.tables:
        raise InputError(
            f"these weights have tables ({shorten(', '.join(file.tables))}), but {what} holds one number. "
            "They export as json, python or c"
        )


FORMATS: dict[str, Callable[[WeightsFile], str]] = {
    "json": WeightsFile.json,
    "python": as_python,
    "c": as_c_header,
    "uci": as_uci_commands,
}
