"""Tables, plots and reports, all read from a run's store."""
