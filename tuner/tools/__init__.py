"""Commands that store no games: analysing a position, playing in the terminal, and building endgame tables."""
