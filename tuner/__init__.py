"""Config, matches and referee, optimizers, statistics, workers, the run store and export.

Internal: any name here may change in any release.
"""
