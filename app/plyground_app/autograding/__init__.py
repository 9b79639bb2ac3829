"""Marks one submission at a time, inside Gradescope."""
