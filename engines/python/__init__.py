"""A user's game in plain Python."""
