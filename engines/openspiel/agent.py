"""The rules of an exported agent that plays a game of OpenSpiel. Its positions are OpenSpiel's states."""

from importlib import import_module

from plytune.engines.openspiel.cells import Planes
from plytune.engines.openspiel.rules import spiel_functions

SPIEL_GAME = "tic_tac_toe"
PLANES: Planes | None = None
EACH_SIDE = False

SPIEL_RULES = spiel_functions(import_module("pyspiel").load_game(SPIEL_GAME), PLANES, EACH_SIDE)
