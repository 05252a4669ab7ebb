"""Getting games played: in this process, on worker processes, or on a cluster."""
