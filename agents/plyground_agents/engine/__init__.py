"""The engine is a search that Numba compiles from a game's rules. Most modules here load Numba."""
