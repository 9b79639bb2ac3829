"""Reads the files that a user names: games, openings, tables and tournaments."""
