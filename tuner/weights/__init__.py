"""Weights coming in as players, and going out to other programs."""
