"""Finds what is wrong with an agent or with a game's rules."""
