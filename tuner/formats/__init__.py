"""The files that come in: books, labelled positions, weights and parameter lists."""
