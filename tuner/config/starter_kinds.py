"""The starters that `plytune init` writes, grouped by what the user brings."""

STARTERS = {
    "A game for two, with features that you choose": {
        "python": "Connect Four in plain Python. Take this one if you are unsure.",
        "tables": "The same, with a table of values that is learned by self-play.",
        "network": "Tic-tac-toe, with a small neural network to evolve.",
    },
    "A board game for two, learned from its rules alone": {
        "grid": "Othello in plain Python.",
        "hex": "Hex on a NumPy array, which plytune compiles, so that it runs much faster.",
        "c": "Othello in C. It shows the way for C++ and Rust too.",
    },
    "A game with dice, or for one player": {
        "dice": "Pig for two, which also shows the way for three or more.",
        "tetris": "One player, with features.",
        "2048": "One player, learned from the rules alone.",
    },
    "A program that already plays": {
        "uci": "A chess engine, whose options are tuned. It needs --engine.",
        "function": "A Python function that plays a whole game, perhaps with hidden cards.",
        "command": "The same, as a program in any language.",
    },
    "An evaluation for rules that exist": {
        "terms": "More features for a built-in game.",
        "chess": "Piece-square tables for chess, which are fitted to your games.",
        "openspiel": "Features for a game of OpenSpiel.",
    },
    "Rules on bitboards, written as the built-in games are": {
        "compiled": "Connect Four, with features.",
        "compiled-grid": "Connect Four, learned from its rules alone.",
    },
}
KINDS = [kind for group in STARTERS.values() for kind in group]
FITTED_KINDS = ["chess"]  # whose next step is `fit`, and not `tune`
