"""Tables, plots and reports, all read from a run's store.

Internal: any name here may change in any release.
"""
