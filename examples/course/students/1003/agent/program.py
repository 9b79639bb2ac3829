"""Finds empty cells, but forgets that an elbow must touch its own colour."""

import random

from referee import placements


class Agent:
    def __init__(self, colour):
        self.taken = set()

    def action(self):
        return random.choice([each for each in placements() if self.taken.isdisjoint(each.cells)])

    def update(self, colour, action):
        self.taken |= action.cells
