"""Trying a config before its budget is spent."""
