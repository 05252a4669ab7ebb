"""The rules of an exported agent that plays a game of OpenSpiel. Its positions are OpenSpiel's states."""

from importlib import import_module

from plytune.engines.openspiel.cells import Planes
from plytune.engines.openspiel.plain_cells import PlainCells
from plytune.engines.openspiel.rules import spiel_functions

SPIEL_GAME = "tic_tac_toe"
READING: Planes | PlainCells | None = None
EACH_SIDE = False

SPIEL_RULES = spiel_functions(import_module("pyspiel").load_game(SPIEL_GAME), READING, EACH_SIDE)
