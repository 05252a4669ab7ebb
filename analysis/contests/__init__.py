"""Tournaments and studies: their standings, files and plots."""
