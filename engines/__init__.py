"""The game interface, one search for all games, and a folder for each game."""
