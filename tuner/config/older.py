"""Temporary."""

from typing import Any


def upgraded_config(table: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    return table, {}
