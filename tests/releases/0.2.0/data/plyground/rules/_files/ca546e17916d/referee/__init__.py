"""Elbows, as its course hands it out. Nothing in this package knows of Plyground."""

from .actions import Cell, Place, placements
from .board import Board, Colour, IllegalAction

__all__ = ["Board", "Cell", "Colour", "IllegalAction", "Place", "placements"]
