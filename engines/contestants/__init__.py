"""Those who play in a tournament, behind one interface: our search, and other people's agents in processes."""
