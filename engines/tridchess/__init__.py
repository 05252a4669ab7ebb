"""Tri-D chess, by Jens Meder's tournament rules."""
