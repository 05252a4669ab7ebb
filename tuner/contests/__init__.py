"""Playing outside a run: matches, tournaments and studies."""
