"""Playing round robins among our players and outside agents."""
