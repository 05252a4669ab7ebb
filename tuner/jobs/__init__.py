"""The jobs that play many games into a folder: a run, a match, a tournament, a study, a fit and a comparison."""
