"""Configs: their model, and the way to it from a file, a name or a table."""
