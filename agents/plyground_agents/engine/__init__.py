"""One search, compiled by Numba from a game's own rules. Most of its modules load Numba."""
