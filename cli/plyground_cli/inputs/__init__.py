"""Turns what a user typed, and the files that it names, into checked values."""
