"""A game played one move at a time, by people or agents. Nothing is kept between two moves but the list of moves."""
