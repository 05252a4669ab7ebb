"""Browsing a folder of runs and tournaments: quickly, read-only, and without running anything that it names."""
