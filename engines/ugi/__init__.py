"""UGI, the Universal Game Interface, by which other people's modules and programs play a user's game."""
