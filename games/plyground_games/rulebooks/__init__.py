"""Finds the files of an own game, and imports them apart from every other version."""
