"""A user's terms and tables, added to a built-in game's evaluation."""
