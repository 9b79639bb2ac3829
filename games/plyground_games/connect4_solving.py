"""Connect Four's hooks for the exact solver. The engine compiles these functions."""

from typing import Any

from plyground_games.bits import count_bits, lowest_bit
from plyground_games.connect4_planes import open_lines
from plyground_games.grid import mirrored

# A search meets both a position and its mirror image only if it began with few stones played.
_MIRRORED_PLIES = 20


def canonical_key_of(board: Any) -> int:
    """Return one key for a position and its mirror image."""
    key: int = board.key()
    if board.plies > _MIRRORED_PLIES:
        return key
    first = mirrored(board.first, board.width, board.height)
    second = mirrored(board.second, board.width, board.height)
    mirror_key: int = first + (first | second)
    return min(key, mirror_key)


def solver_bounds_of(board: Any) -> tuple[int, int]:
    """Return the least and the most that the mover's margin can be."""
    low, high = board.two_ply_bounds()
    if low == high:
        return low, high
    return low, max(low, _most_against_follow_up(board))


def _most_against_follow_up(board: Any) -> int:
    """Return the most that the mover can score if the opponent answers each move by pairs.

    The opponent pairs each column's empty cells downwards, from the top or from a cell with which
    it wins, and answers a lower cell with the upper one. The cells that are left over can all be
    played at once. If their number is even, it answers one of them with another. If it is odd,
    one column is paired from a threat of the opponent's in another row, which makes it even.
    """
    mine, theirs = board.sides()
    left: int = board.plies_left()
    playable = board.next_cells()
    empty = board.cells & ~(mine | theirs)
    threats = board.winning_cells(theirs) & ~playable
    upper = 0  # The upper cell of each pair, which the opponent gets.
    for row in range(board.height - 1, -1, -2):
        upper |= board.bottom() << row
    reachable = _below(board, threats & upper)
    if left % 2:
        others = threats & reachable  # These are not in an upper row, or they would stop play.
        if not others:
            return (left - 1) // 2
        threat = others & -others
        start = lowest_bit(threat) // (board.height + 1) * (board.height + 1)
        column = ((1 << board.height) - 1) << start
        upper ^= column
        reachable &= ~column | (threat - 1)  # That column is played only below the threat.
    if board.has_four(mine | empty & reachable & (playable | ~upper)):
        return (left - 1) // 2
    unreachable = count_bits(empty & ~reachable)
    if unreachable:
        return -((unreachable + 1) // 2)  # The opponent wins by the first of these cells.
    return -1 if board.has_four(theirs | empty & upper & ~playable) else 0


def _below(board: Any, stops: int) -> int:
    """Return the cells of each column that lie below all of its `stops`."""
    stops |= board.bottom() << board.height
    below: int = (stops - board.bottom()) & ~stops
    return below


def solver_promise_of(board: Any, column: int) -> int:
    """Add to `promise` for the mover's open lines of two stones, and for leaving few replies."""
    after = board.play(column)
    theirs, mine = after.sides()
    free = board.cells & ~theirs
    pairs = 0
    for step in board.steps()[1:]:
        a, b, c, d = mine, mine >> step, mine >> 2 * step, mine >> 3 * step
        pairs += count_bits(open_lines(free, step) & (a & b | c & d | (a | b) & (c | d)))
    promise: int = board.promise(column)
    return promise + 3 * pairs - 4 * count_bits(after.safe_cells())
