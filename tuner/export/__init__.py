"""Weights for other programs: as a file, as an agent, or written into a source."""
