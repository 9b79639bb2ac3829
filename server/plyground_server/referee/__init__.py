"""Judges matches and runs tournaments."""
