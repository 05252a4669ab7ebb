"""The game interface, one search for all games, and a folder for each game.

Internal: any name here may change in any release, except the module `checkers.agent`.
"""
