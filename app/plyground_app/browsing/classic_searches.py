"""The examples that the explorer offers, each as the fields of its form."""

_DEEP_CUT = """\
# The root's α cuts far below it.
[
  a: [[5, 3], [6, 9]],
  b: [[[4, 8], [7, 6]], [2, 1]],
]"""

_WEIGHTED_COIN = """\
# MAX bets, then a coin is tossed.
max [
  bold: chance [
    tails 0.4: 5, heads 0.6: 11],
  cautious: chance [
    tails 0.4: 2, heads 0.6: 7],
]"""

_BOUNDED_CHANCE = """\
# No leaf is over 10, so after a
# 1, b cannot average a's 7.
lowest = 0
highest = 10
max [
  a: chance [
    1/2: [8, 9], 1/2: [6, 7]],
  b: chance [
    1/2: [1, 9], 1/2: [10, 10]],
]"""

_RANDOM_OPPONENT = """\
# Minimax plays safe. If MIN moves
# at random, risky is better.
[
  safe: [3, 4, 5],
  risky: [0, 9, 12],
]"""

_NOT_ZERO_SUM = """\
# The seats share at most 10.
total = 10
[
  a: [(5, 4), (6, 3)],
  b: [(2, 7), (1, 9), (8, 2)],
]"""

_THREE_SEATS = """\
# Three seats share at most 9.
lowest = 0
total = 9
[
  a: [[(4, 3, 2), (6, 2, 1)],
      [(0, 2, 7), (5, 1, 3)]],
  b: [[(1, 7, 1), (8, 1, 0)],
      [(3, 2, 4), (2, 2, 5)]],
]"""

CLASSIC_SEARCHES: dict[str, dict[str, str]] = {
    "Minimax": {"algorithm": "minimax"},  # The game `tree` is the two-ply example by default.
    "Alpha-beta": {"algorithm": "alphabeta"},
    "Deep cut": {"tree": _DEEP_CUT},
    "Four coins": {"game": "coins", "parameters": "n=4", "algorithm": "minimax"},
    "Tic-tac-toe": {"game": "tictactoe", "depth": "2", "symmetry": "true", "algorithm": "minimax"},
    "Weighted coin": {"tree": _WEIGHTED_COIN, "algorithm": "minimax"},
    "Cut at chance": {"tree": _BOUNDED_CHANCE},
    "Expectimax": {"tree": _RANDOM_OPPONENT, "algorithm": "expectimax"},
    "Not zero-sum": {"tree": _NOT_ZERO_SUM},
    "Three seats": {"tree": _THREE_SEATS, "algorithm": "maxn"},
}
