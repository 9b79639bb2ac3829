"""Reads the files that a user names: games, opening books, PGN and CSV."""
