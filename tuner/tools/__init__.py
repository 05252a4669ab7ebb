"""Commands that store no games: analysing a position, playing in the terminal, endgame tables, and `bench`."""
