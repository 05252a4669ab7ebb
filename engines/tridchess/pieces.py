"""The sides and the kinds of piece: their numbers, letters and values."""

from plytune.engines.kernels.marks import lookup

WHITE, BLACK = 0, 1
SIDES = ("White", "Black")
EMPTY, BISHOP, ROOK, QUEEN, KNIGHT, KING, PAWN, UNMOVED_PAWN = range(8)
KINDS = 8  # a piece is its kind, plus this if it is Black's
LETTERS = ".BRQNKPU.brqnkpu"  # by piece

worth = lookup((0, 3, 5, 9, 3, 0, 1, 1))  # of each kind, in pawns
