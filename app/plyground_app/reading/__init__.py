"""Reads results from a database or from a referee."""
