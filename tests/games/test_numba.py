"""Connect Four's core compiles as it is written, so a fast search needs no copy of the rules."""

import inspect

import numba
from numba.core import types
from numba.extending import overload, overload_method

from plyground_games import Mover, load_game
from plyground_games.bits import count_bits
from plyground_games.connect4 import Board
from support.positions import random_match

CORE = ["mover", "moves", "play", "utilities", "steps", "has_four", "open_lines", "features"]


def lend_to_numba(name):
    method = getattr(Board, name)

    def choose(self, *_):
        return method if self.instance_class is Board else None

    choose.__signature__ = inspect.signature(method)
    overload_method(types.BaseNamedTuple, name)(choose)


for name in CORE:
    lend_to_numba(name)


@overload(count_bits)
def _count_bits(bits):
    def count(bits):
        total = 0
        while bits:
            bits &= bits - 1
            total += 1
        return total

    return count


@numba.njit
def perft(board, depth):
    if depth == 0:
        return 1
    total = 0
    for move in board.moves():
        total += perft(board.play(move), depth - 1)
    return total


@numba.njit
def describe(board):
    return board.mover(), board.moves(), board.utilities(), board.features()


def test_the_compiled_rules_count_as_the_plain_ones_do():
    assert perft(load_game("connect4").start(), 8) == 5_673_234


def test_the_compiled_rules_describe_positions_as_the_plain_ones_do():
    boards = [board for seed in range(30) for board in random_match(load_game("connect4"), seed)]
    assert [describe(board) for board in boards] == [describe.py_func(board) for board in boards]
    assert describe(boards[-1])[0] is Mover.NOBODY
