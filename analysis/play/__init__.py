"""An agent's side of a game in the browser: its move, its reasons and its comment."""
