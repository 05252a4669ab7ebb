"""Checks that an engine accepts the options and obeys the search limits of a config."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.engine import RunningEngine, limits_text
from plytune.engines.driver.options import THREADS_OPTION, Option, Value, option_named, value_text, values_in_force
from plytune.engines.programs.faults import Fault, Forfeit
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges
from plytune.engines.support.wording import counted

NODE_SLACK = 50_000  # engines check their node count only now and then
FIRST_WAIT_MS = 2000
FIRST_SEARCH_MS = 100  # for an engine that ignores a limit on depth


def option_problems(
    dialect: Dialect, options: Mapping[str, Option], fixed: Mapping[str, Value], ranges: Mapping[str, Any]
) -> Iterator[Problem]:
    """`ranges` has the range of each weight, or for a choice one of its values."""
    yield from value_problems(options, fixed)
    yield from value_problems(options, ranges)
    tuned = {name.lower() for name in ranges}
    for name in {name.lower() for name in fixed} & tuned:
        yield Problem(f"{name!r} is both in {dialect.options_table} and in [weights]. Keep one.")

    values_now = values_in_force(options, fixed)
    threads = [(name, "1", "games vary") for name in options if THREADS_OPTION.fullmatch(name)]
    for name, wanted, harm in (("ownbook", "false", "its book chooses the moves"), *threads):
        if name in options and values_now[name] != wanted:
            key = options[name].name if name.isalnum() else f'"{options[name].name}"'
            yield Problem(f"set {key} = {wanted} in {dialect.options_table}, or {harm}", fatal=False)
    yield from dialect.rule_problems(values_now, tuned)


def value_problems(options: Mapping[str, Option], values: Mapping[str, Value] | Ranges) -> Iterator[Problem]:
    """What the engine's options do not allow, of fixed values or of the ranges to be tuned."""
    for name, value in values.items():
        try:
            option = option_named(options, name)
        except InputError as error:
            yield Problem(str(error))
            continue
        if reason := _why_refused(option, value):
            yield Problem(f"the engine's option {option.name!r} {reason}")


def _why_refused(option: Option, given: Value | tuple[float, float]) -> str | None:
    values = given if isinstance(given, tuple) else (given,)
    texts = " to ".join(dict.fromkeys(map(value_text, values)))
    if option.type == "spin":
        if any(type(value) is not int for value in values):
            advice = ". Give its weight integer = true and a whole unit" if isinstance(given, tuple) else ""
            return f"takes whole numbers, not {texts}{advice}"
        if option.min is not None and option.max is not None:
            inside = all(option.min <= int(value) <= option.max for value in values)
            return None if inside else f"runs from {option.min} to {option.max}, but is given {texts}"
    elif isinstance(given, tuple) and option.type != "string":  # real numbers go as strings
        return f"is of type {option.type}, which cannot be tuned"
    elif option.type == "check" and texts not in ("true", "false"):
        return f"takes true or false, not {texts}"
    elif option.choices and option.choice(texts) is None:
        return f"takes one of {', '.join(option.choices)}, not {texts}"
    return None


def limit_problems(dialect: Dialect, engine: RunningEngine, limits: SearchSettings) -> Iterator[Problem]:
    """The search limits that the engine ignores. Such an engine may never answer, so its `info` lines count too."""
    if limits.clock:  # overrunning it loses a game, which is sign enough
        limits = replace(limits, clock="", time_ms=limits.time_ms or FIRST_SEARCH_MS)
    started = time.monotonic()
    try:
        allowed_ms = round(limits.time_ms) + FIRST_WAIT_MS
        search = engine.go(dialect.trial_position, limits_text(limits), allowed_ms, limits.timed)
    except Forfeit as forfeit:
        if forfeit.fault not in (Fault.HANG, Fault.OVERTIME):
            raise
        search = engine.last_search()
    taken_ms = (time.monotonic() - started) * 1000
    ignored = f"the engine ignores `go {limits_text(limits)}`"
    if limits.nodes and search.nodes > 2 * limits.nodes + NODE_SLACK:
        advice = "Give it a time instead, as with --set search.clock=10+0.1 or --set search.time_ms=20."
        yield Problem(f"{ignored}: it searched {counted(search.nodes, 'node')}. {advice}")
    if limits.depth < MAX_DEPTH and search.depth > limits.depth + 1:
        yield Problem(f"{ignored}: it reached depth {search.depth}. Use another limit in [search].")
    if limits.time_ms and taken_ms > 2 * limits.time_ms + 1000:
        yield Problem(f"{ignored}: it took {taken_ms:,.0f} ms. Use another limit in [search].")
