"""Commands that store no games: analysing, playing in the terminal, endgame tables, and shipping weights."""
