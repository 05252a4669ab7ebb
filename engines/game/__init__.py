"""A game as its parts: rules, an evaluation, and the players who choose moves by it."""
