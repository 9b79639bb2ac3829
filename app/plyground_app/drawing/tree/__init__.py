"""Draws a traced search."""
