"""plytune beside its peers and its targets. `make bench` runs these."""
