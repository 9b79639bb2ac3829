"""What a network sees of a Connect Four board. The engine compiles these functions."""

from typing import Any


def planes_of(board: Any) -> tuple[int, ...]:
    """Return both sides' stones, winning cells and prospects, and the cells that can be played.

    Which rows are good depends on the seat, so each seat's turns have planes of their own.
    Stored networks read the planes by their place, so add a new one only at the end.
    """
    mine, theirs = board.sides()
    stones = (mine, theirs, board.winning_cells(mine), board.winning_cells(theirs))
    prospects = _prospects(board, mine, theirs) + _prospects(board, theirs, mine)
    blank, playable = (0, 0, 0, 0), (board.next_cells(),)
    if board.plies % 2:
        return blank + stones + blank + blank + prospects + playable
    return stones + blank + prospects + blank + blank + playable


def _prospects(board: Any, stones: int, blockers: int) -> tuple[int, int, int, int]:
    """Return the cells that make three in each direction but up, and those that make no four."""
    free = board.cells & ~blockers
    up, falling, level, rising = board.steps()
    useful = 0
    for step in (up, falling, level, rising):
        useful |= _cells_of(open_lines(free, step), step)
    return (
        _third_cells(stones, free, falling),
        _third_cells(stones, free, level),
        _third_cells(stones, free, rising),
        free & ~useful,
    )


def _third_cells(stones: int, free: int, step: int) -> int:
    """Return the empty cells of the open lines that hold two stones or more."""
    a, b, c, d = stones, stones >> step, stones >> 2 * step, stones >> 3 * step
    lines = open_lines(free, step) & (a & b | c & d | (a | b) & (c | d))
    return _cells_of(lines, step) & ~stones


def open_lines(free: int, step: int) -> int:
    """Return the first cell of each line of four free cells."""
    pairs = free & free >> step
    return pairs & pairs >> 2 * step


def _cells_of(lines: int, step: int) -> int:
    pairs = lines | lines << step
    return pairs | pairs << 2 * step
