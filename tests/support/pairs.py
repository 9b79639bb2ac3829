"""A small game whose board only judges moves."""

# Each seat takes two free numbers, and whoever takes the last two wins.
PAIRS = """
import os, time
from plyground_games import JudgedGame

class Taken(Exception):
    pass

class Board:
    def __init__(self):
        self.free, self.turn = set(range(6)), 0

    def __str__(self):
        return str(sorted(self.free))

class Pairs(JudgedGame):
    name = "pairs"
    new_board = Board

    def parse(self, text):
        one, other = map(int, text.removeprefix("take").split(","))
        return [min(one, other), max(one, other)]

    def write(self, move):
        return "take {}, {}".format(*move)

    def apply(self, board, move):
        for number in move:
            if number not in board.free:
                raise Taken(f"{number} is gone")
            board.free.remove(number)
        board.turn = (board.turn + 1) % self.seats

    def to_move(self, board):
        return board.turn if board.free else None

    def winner(self, board):
        return (board.turn - 1) % self.seats

    def propose(self, board, rng):
        return ([one, other] for one in range(7) for other in range(7))
"""
APPLY = "    def apply(self, board, move):\n"


def write_rules(terminal, old="", new=""):
    assert old in PAIRS
    return str(terminal.write("pairs.py", PAIRS.replace(old, new, 1)))
