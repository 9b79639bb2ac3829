"""Draws charts and search trees."""
