"""Starts agents as commands."""
