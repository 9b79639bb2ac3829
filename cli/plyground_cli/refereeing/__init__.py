"""Runs a referee in this process, for the commands that play matches."""
