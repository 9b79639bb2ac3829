"""Plays the action that leaves it the most room."""

from copy import deepcopy

from referee import Board, Colour, placements


class Agent:
    def __init__(self, colour):
        self.colour = colour
        self.board = Board()

    def action(self):
        legal = [action for action in placements() if not self.board.fault_in(action)]
        return max(legal, key=self.value_of)

    def update(self, colour, action):
        self.board.apply_action(action)

    def value_of(self, action):
        after = deepcopy(self.board)
        after.apply_action(action)
        if after.winner:
            return 100
        return after.red_lead() if self.colour is Colour.RED else -after.red_lead()
