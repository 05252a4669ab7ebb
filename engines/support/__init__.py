"""Errors, and the cache on disk."""
