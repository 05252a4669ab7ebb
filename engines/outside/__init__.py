"""Other people's agents, each in its own process, behind one interface."""
