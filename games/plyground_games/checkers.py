"""Checkers, as English draughts: men move forward, captures are forced, kings go both ways."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_games.bits import count_bits, lowest_bit
from plyground_games.game import Game, Mover, Traits

QUIET_PLIES = 80  # Forty moves each with no capture and no man moved make a draw.

# Squares 1 to 32 are bits, with a spare one after every eight. So a diagonal step is always 4 or
# 5 bits, and one off the board lands on no square.
_BITS = [number + number // 8 for number in range(32)]
_SQUARES = sum(1 << bit for bit in _BITS)
_FIRST_ROW, _LAST_ROW = 0xF, 0xF << 31
_MIDDLE = sum(1 << _BITS[number - 1] for number in (10, 11, 14, 15, 18, 19, 22, 23))
_STEPS = (4, 5, -4, -5)  # The first two are black's way forward.

# A move is its first bit, whether it jumps, its number of steps, and two bits for each step.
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
    """A move is a whole path, packed into an integer: see `Checkers.move_text`.

    All but `cell` and `rows` keep to the Python that the engine compiles.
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
        """Where a move starts and ends, and what it captures."""
        start = end = 1 << move % _JUMPS
        taken = 0
        for number in range(_length(move)):
            end = _shifted(end, _step(move, number))
            if move & _JUMPS:
                taken |= end
                end = _shifted(end, _step(move, number))
        return start, end, taken

    def facing(self, step: int) -> int:
        return self.mine if step * self.side > 0 else self.mine & self.kings

    def steppers(self, step: int) -> int:
        return self.facing(step) & _shifted(_SQUARES & ~(self.mine | self.theirs), -step)

    def jumpers(self) -> int:
        empty, able = _SQUARES & ~(self.mine | self.theirs), 0
        for step in _STEPS:
            able |= self.facing(step) & _shifted(self.theirs & _shifted(empty, -step), -step)
        return able

    def is_stuck(self) -> bool:
        able = self.jumpers()
        for step in _STEPS:
            able |= self.steppers(step)
        return not able

    def jumps(self) -> list[int]:
        """Each as far as it goes. A man that reaches the last row has no way on, so it stops."""
        paths, starts = [0][:0], self.jumpers()
        while starts:
            paths.append(lowest_bit(starts) | _JUMPS)
            starts &= starts - 1
        place = 0
        while place < len(paths):
            path, is_whole = paths[place], True
            start, end, taken = self.follow(path)
            empty = ~(self.mine | self.theirs) | start
            for direction, step in enumerate(_STEPS):
                over = _shifted(end, step) & self.theirs & ~taken
                if start & self.facing(step) and _shifted(over, step) & empty:
                    paths.append(_extended(path, direction))
                    is_whole = False
            if is_whole:
                place += 1
            else:
                paths.pop(place)
        return paths

    def features(self) -> tuple[int, int, int, int, int, int]:
        black, white = (self.mine, self.theirs) if self.side > 0 else (self.theirs, self.mine)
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
        """Each side's men and kings. The seats face opposite ways, so each has its own planes."""
        my_men, my_kings = self.mine & ~self.kings, self.mine & self.kings
        their_men, their_kings = self.theirs & ~self.kings, self.theirs & self.kings
        if self.side < 0:
            return 0, 0, 0, 0, my_men, my_kings, their_men, their_kings
        return my_men, my_kings, their_men, their_kings, 0, 0, 0, 0

    def is_quiet(self) -> bool:
        return not self.jumpers()

    def cell(self, column: int, row: int) -> Mover | None:
        """The seat whose piece is there, if any. Column 1, row 1 is at the bottom left."""
        if not (1 <= column <= 8 and 1 <= row <= 8):
            raise IndexError(
                f"Columns and rows run from 1 to 8: there is no cell ({column}, {row})."
            )
        return {"X": Mover.FIRST, "O": Mover.SECOND}.get(self.rows()[-row][column - 1].upper())

    def rows(self) -> list[str]:
        """From the top down: x is black's man and X its king, o and O are white's."""
        black, white = (self.mine, self.theirs)[:: self.side]
        rows = [["."] * 8 for _ in range(8)]
        for number, bit in enumerate(_BITS):
            mark = "x" if black >> bit & 1 else "o" if white >> bit & 1 else "."
            row, place = divmod(number, 4)
            rows[row][2 * place + 1 - row % 2] = mark.upper() if self.kings >> bit & 1 else mark
        return list(map("".join, rows))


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
        """With the squares' numbers beside it."""
        lines = []
        for above, row in enumerate(position.rows()):
            numbers = "  ".join(f"{4 * above + place:2}" for place in range(1, 5))
            lines.append(f"{' '.join(row)}   {'  ' * (1 - above % 2)}{numbers}")
        return "\n".join(lines)

    def state(self, position: Pieces) -> str:
        black, white = (
            ",".join(
                f"{'K' * (position.kings >> bit & 1)}{number}"
                for number, bit in enumerate(_BITS, 1)
                if pieces >> bit & 1
            )
            for pieces in (position.mine, position.theirs)[:: position.side]
        )
        return f"{'B' if position.side > 0 else 'W'}:W{white}:B{black} {position.quiet}"

    def restore(self, state: str) -> Pieces:
        squares = r"((?:K?(?:[12]\d|3[012]|[1-9])\b,?)*)"
        if not (found := re.fullmatch(rf"([BW]):W{squares}:B{squares}(?: (\d\d?))?", state[:400])):
            raise ValueError(
                "A position is the mover and each side's squares, like 'B:W21,K5:B1,2'."
            )
        white, black, kings = (
            sum({1 << _BITS[int(number) - 1] for number in re.findall(pattern, text)})
            for pattern, text in [(r"\d+", found[2]), (r"\d+", found[3]), (r"K(\d+)", state)]
        )
        if white & black or (black & _LAST_ROW | white & _FIRST_ROW) & ~kings:
            raise ValueError("A square holds one piece, and a man on its last row is a king.")
        side = 1 if found[1] == "B" else -1
        mine, theirs = (black, white)[::side]
        return Pieces(mine, theirs, kings, side, int(found[4] or 0))
