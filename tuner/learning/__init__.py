"""Fitting weights to labelled positions."""
