"""The data that `fit` reads: tables of features, sparse matrices, and positions or games with their results."""
