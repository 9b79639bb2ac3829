"""Plays the first action that is legal."""

from referee import Board, placements


class Agent:
    def __init__(self, colour):
        self.board = Board()

    def action(self):
        return next(action for action in placements() if not self.board.fault_in(action))

    def update(self, colour, action):
        self.board.apply_action(action)
