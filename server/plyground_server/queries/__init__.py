"""Queries that take a session and plain arguments, and return the model of results."""
