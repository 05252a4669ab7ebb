"""Formatting numbers for messages and files."""

from plytune.engines.evaluation.precision import PROGRAM_PRECISION, SEARCH_PRECISION


def tidy(value: float, decimals: int = SEARCH_PRECISION.decimals) -> float:
    """The value rounded, and as an int if it is whole, so that it prints well."""
    value = round(float(value), decimals)
    return int(value) if value.is_integer() else value


def tidy_weight(value: float) -> float:
    """The value with every decimal that a weight can have, and without the noise of arithmetic."""
    return PROGRAM_PRECISION.rounded(value)


def plain_number(value: object) -> object:
    """A whole float as an int, since some programs write 6 as 6.0. Any other value is left as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
