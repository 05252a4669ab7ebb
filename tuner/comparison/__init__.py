"""Comparing optimizers at equal budgets."""
