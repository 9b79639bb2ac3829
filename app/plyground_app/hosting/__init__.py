"""Runs a referee in this process, and enters agents in it."""
