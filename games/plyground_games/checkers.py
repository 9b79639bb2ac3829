"""Checkers, as English draughts: men move forward, captures are forced, kings go both ways."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_games import board_text
from plyground_games.bits import count_bits, lowest_bit
from plyground_games.game import Game
from plyground_games.pictures import grids
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover
from plyground_games.traits import Traits

QUIET_PLIES = 80  # Forty moves each with no capture and no man moved make a draw.

# Squares 1 to 32 are bits, with a spare bit after every eight. So a diagonal step is always a
# shift of 4 or 5 bits, and a step off the board lands on no square.
_BITS = [number + number // 8 for number in range(32)]
_SQUARES = sum(1 << bit for bit in _BITS)
_FIRST_ROW, _LAST_ROW = 0xF, 0xF << 31
_MIDDLE = sum(1 << _BITS[number - 1] for number in (10, 11, 14, 15, 18, 19, 22, 23))
_STEPS = (4, 5, -4, -5)  # The first two are forward for black.

# A move packs its starting bit, a flag for jumps, its number of steps, and each step's direction.
_JUMPS, _ONE_STEP, _DIRECTIONS_AT = 1 << 6, 1 << 7, 11


def _shifted(squares: int, step: int) -> int:
    return (squares << step if step > 0 else squares >> -step) & _SQUARES


def _length(move: int) -> int:
    return move // _ONE_STEP % 16


def _step(move: int, number: int) -> int:
    return _STEPS[move >> _DIRECTIONS_AT + 2 * number & 3]


def _extended(move: int, direction: int) -> int:
    return move + _ONE_STEP + (direction << _DIRECTIONS_AT + 2 * _length(move))


class Pieces(NamedTuple):
    """A position. A move is a whole path, packed into an integer: see `Checkers.move_text`.

    The engine compiles the methods above `cell`, so they use only the Python that Numba supports.
    """

    mine: int  # The pieces of the side whose turn it is, as bits.
    theirs: int
    kings: int
    side: int  # 1 if that is black, the first seat, and -1 if it is white.
    quiet: int  # Plies since a capture or a man's move.

    def mover(self) -> Mover:
        if self.quiet >= QUIET_PLIES or self.is_stuck():
            return Mover.NOBODY
        return Mover.FIRST if self.side > 0 else Mover.SECOND

    def moves(self) -> list[int]:
        moves = self.jumps()
        if not moves:
            for direction in range(4):
                starts = self.steppers(_STEPS[direction])
                while starts:
                    moves.append(_extended(lowest_bit(starts), direction))
                    starts &= starts - 1
        if self.quiet >= QUIET_PLIES:
            moves.clear()
        return moves

    def play(self, move: int) -> "Pieces":
        start, end, taken = self.follow(move)
        kings = self.kings & ~(taken | start)
        if self.kings & start or end & (_FIRST_ROW | _LAST_ROW):
            kings |= end
        quiet = self.quiet + 1 if self.kings & start and not taken else 0
        return Pieces(self.theirs & ~taken, self.mine & ~start | end, kings, -self.side, quiet)

    def utilities(self) -> tuple[float, float]:
        """A side that cannot move has lost."""
        return (-1.0 * self.side, 1.0 * self.side) if self.is_stuck() else (0.0, 0.0)

    def follow(self, move: int) -> tuple[int, int, int]:
        """Return a move's first square, last square and captured squares, as bits."""
        start = end = 1 << move % _JUMPS
        taken = 0
        for number in range(_length(move)):
            end = _shifted(end, _step(move, number))
            if move & _JUMPS:
                taken |= end
                end = _shifted(end, _step(move, number))
        return start, end, taken

    def black_and_white(self) -> tuple[int, int]:
        return (self.mine, self.theirs) if self.side > 0 else (self.theirs, self.mine)

    def facing(self, step: int) -> int:
        """Return the mover's pieces that may go in a direction."""
        return self.mine if step * self.side > 0 else self.mine & self.kings

    def steppers(self, step: int) -> int:
        return self.facing(step) & _shifted(_SQUARES & ~(self.mine | self.theirs), -step)

    def jumpers(self) -> int:
        empty, movable = _SQUARES & ~(self.mine | self.theirs), 0
        for step in _STEPS:
            movable |= self.facing(step) & _shifted(self.theirs & _shifted(empty, -step), -step)
        return movable

    def is_stuck(self) -> bool:
        movable = self.jumpers()
        for step in _STEPS:
            movable |= self.steppers(step)
        return not movable

    def jumps(self) -> list[int]:
        """List the complete jump sequences. A man's sequence ends when it reaches the last row."""
        paths = [0][:0]  # An empty list, written so that Numba can infer its type.
        starts = self.jumpers()
        while starts:
            paths.append(lowest_bit(starts) | _JUMPS)
            starts &= starts - 1
        index = 0
        while index < len(paths):
            path, is_complete = paths[index], True
            start, end, taken = self.follow(path)
            empty = ~(self.mine | self.theirs) | start
            for direction, step in enumerate(_STEPS):
                over = _shifted(end, step) & self.theirs & ~taken
                if start & self.facing(step) and _shifted(over, step) & empty:
                    paths.append(_extended(path, direction))
                    is_complete = False
            if is_complete:
                index += 1
            else:
                paths.pop(index)
        return paths

    def features(self) -> tuple[int, int, int, int, int, int]:
        black, white = self.black_and_white()
        men, lead = ~self.kings, count_bits(black) - count_bits(white)
        return (
            count_bits(black & men) - count_bits(white & men),
            count_bits(black & ~men) - count_bits(white & ~men),
            count_bits(black & men & _FIRST_ROW) - count_bits(white & men & _LAST_ROW),
            count_bits(black & _MIDDLE) - count_bits(white & _MIDDLE),
            count_bits((black & men) >> 18) - count_bits(white & men & (1 << 17) - 1),
            lead * (24 - count_bits(black | white)),  # A lead counts for more as pieces are traded.
        )

    def planes(self) -> tuple[int, ...]:
        """Return each side's men and kings. Seats face opposite ways, so each has its planes."""
        my_men, my_kings = self.mine & ~self.kings, self.mine & self.kings
        their_men, their_kings = self.theirs & ~self.kings, self.theirs & self.kings
        if self.side < 0:
            return 0, 0, 0, 0, my_men, my_kings, their_men, their_kings
        return my_men, my_kings, their_men, their_kings, 0, 0, 0, 0

    def is_quiet(self) -> bool:
        return not self.jumpers()

    def cell(self, column: int, row: int) -> Mover | None:
        """Return the seat whose piece is in a cell. Column 1, row 1 is at the bottom left."""
        return board_text.owner(self.rows()[::-1], column, row)

    def rows(self) -> list[str]:
        """Return the rows from the top down: x and X are black's men and kings, o and O white's."""
        black, white = self.black_and_white()
        rows = [["."] * 8 for _ in range(8)]
        for number, bit in enumerate(_BITS):
            mark = "x" if black >> bit & 1 else "o" if white >> bit & 1 else "."
            row, index = divmod(number, 4)
            rows[row][2 * index + 1 - row % 2] = mark.upper() if self.kings >> bit & 1 else mark
        return list(map("".join, rows))

    def __repr__(self) -> str:
        return board_text.describe(self, self.rows())

    def _repr_svg_(self) -> str:
        return grids.checkers(self.rows()).svg()


@dataclass(frozen=True)
class Checkers(Game[Pieces]):
    name = "checkers"
    summary = "English draughts, on squares 1 to 32. Moves are like 11-15 and 15x22x31."
    opening_plies = 3
    evaluation_scale = 150.0
    compiles = True

    @property
    def traits(self) -> Traits:
        return Traits(max_moves=1000)

    @cached_property
    def weights(self) -> dict[str, float]:
        return {"men": 100, "kings": 135, "back_row": 8, "middle": 5, "advanced": 4, "trades": 2}

    def features(self, position: Pieces) -> tuple[int, ...]:
        return position.features()

    def start(self) -> Pieces:
        black, white = (sum(1 << bit for bit in bits) for bits in (_BITS[:12], _BITS[20:]))
        return Pieces(black, white, 0, 1, 0)

    def move_text(self, position: Pieces, move: int) -> str:
        path, stride = [move % _JUMPS], 2 if move & _JUMPS else 1
        for number in range(_length(move)):
            path.append(path[-1] + stride * _step(move, number))
        return ("x" if move & _JUMPS else "-").join(str(_BITS.index(bit) + 1) for bit in path)

    def view(self, position: Pieces, seat: Mover) -> str:
        """Draw the board, with the squares' numbers beside it."""
        lines = []
        for above, row in enumerate(position.rows()):
            numbers = "  ".join(f"{4 * above + index:2}" for index in range(1, 5))
            lines.append(f"{' '.join(row)}   {'  ' * (1 - above % 2)}{numbers}")
        return "\n".join(lines)

    def picture(self, position: Pieces) -> Picture:
        picture = grids.checkers(position.rows())
        if position.moves() and position.jumpers():
            colour = "Black" if position.side > 0 else "White"
            picture.note = f"{colour} can capture, and so must."
        return picture

    def cells_of(self, position: Pieces, move: int, seat: Mover) -> list[str]:
        return re.split("[-x]", self.move_text(position, move))

    def state(self, position: Pieces) -> str:
        def listed(pieces: int) -> str:
            return ",".join(
                f"K{number}" if position.kings >> bit & 1 else str(number)
                for number, bit in enumerate(_BITS, 1)
                if pieces >> bit & 1
            )

        black, white = map(listed, position.black_and_white())
        return f"{'B' if position.side > 0 else 'W'}:W{white}:B{black} {position.quiet}"

    def restore(self, state: str) -> Pieces:
        squares = r"((?:K?(?:[12]\d|3[012]|[1-9])\b,?)*)"
        found = re.fullmatch(rf"([BW]):W{squares}:B{squares}(?: (\d\d?))?", state[:400])
        if not found:
            raise ValueError(
                "A position is the mover and each side's squares, like 'B:W21,K5:B1,2'."
            )
        white, black, kings = (
            sum({1 << _BITS[int(number) - 1] for number in re.findall(pattern, text)})
            for pattern, text in [(r"\d+", found[2]), (r"\d+", found[3]), (r"K(\d+)", state)]
        )
        if white & black or (black & _LAST_ROW | white & _FIRST_ROW) & ~kings:
            raise ValueError("A square holds one piece, and a man on its last row is a king.")
        mine, theirs, side = (black, white, 1) if found[1] == "B" else (white, black, -1)
        return Pieces(mine, theirs, kings, side, int(found[4] or 0))
