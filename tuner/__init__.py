"""Config, matches and referee, optimizers, statistics, workers, the run store and export."""
