"""The interface of a position: a value that says who is to move, and plays moves."""

from collections.abc import Sequence
from typing import Any, Protocol, Self, TypeAlias

from plyground_games.seats import Mover

# A move is any hashable value. Each game chooses its own type.
Move: TypeAlias = Any
# The move of a seat that has left the match, in a game with `removes_forfeiters`.
FORFEIT = "forfeit"
_SEVERAL = Mover.SEVERAL  # Looking up an enum's member is slow.


class Position(Protocol):
    """A state of a game: an immutable, hashable value.

    A seat may move twice running, so ask `mover` rather than assume that seats alternate.
    """

    def __hash__(self) -> int: ...

    def mover(self) -> Mover:
        """Return whose turn it is: `NOBODY` once the game is over."""

    def moves(self) -> Sequence[Move]:
        """Return the legal moves in a fixed order. A finished game has none."""

    def play(self, move: Move, /) -> Self:
        """Return the position after a move. The move is not checked: see `Game.parse_move`."""

    def utilities(self) -> tuple[float, ...]:
        """Return what the finished game is worth to each seat."""


class SimultaneousPosition(Position, Protocol):
    """A position whose `mover` may be `SEVERAL`.

    There `moves` is not called, and `play` takes a *joint move*: a tuple that has each seat's move,
    or None for a seat that is not among the `movers`.
    """

    def movers(self) -> Sequence[Mover]:
        """Return the seats that move now, in order."""

    def moves_of(self, seat: Mover, /) -> Sequence[Move]:
        """Return the legal moves of one of the `movers`, in a fixed order."""


def movers_of(position: Any) -> Sequence[Mover]:
    """Return the seats that move now: none if chance does, or if the game is over."""
    mover = position.mover()
    if mover is Mover.SEVERAL:
        return tuple(position.movers())
    return (mover,) if mover.is_seat else ()


def moves_of(position: Any, seat: Mover) -> Sequence[Move]:
    """Return the legal moves of a seat that moves now, alone or at once with others."""
    is_simultaneous = position.mover() is _SEVERAL
    moves: Sequence[Move] = position.moves_of(seat) if is_simultaneous else position.moves()
    return moves
