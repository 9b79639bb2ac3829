"""One search, compiled by Numba from a game's own rules. Importing its modules loads Numba."""
