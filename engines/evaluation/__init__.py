"""Evaluations: their terms, tables and search weights, and the names of those."""
