"""Compiling a user's plain Python rules with Numba, where it can."""
