"""Configs: their model, and loading them from a file, a name or a dict."""
