"""Othello: enclose the opponent's discs to turn them, and end with the most."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_games.bits import count_bits, wrap
from plyground_games.game import Game, Mover, Traits
from plyground_games.grid import images_of

PASS = 64

_FILES = "abcdefgh"
_CORNERS = wrap(0x8100000000000081)
_RIM = wrap(0xFF818181818181FF)
# For each line of play: the bits from one square to the next, and the squares that can be turned.
_LINES = ((1, 0x7E7E7E7E7E7E7E7E), (8, 0x00FFFFFFFFFFFF00), (7, ~_RIM), (9, ~_RIM))


def _runs(starts: int, through: int, step: int) -> tuple[int, int]:
    """The unbroken runs of `through` that begin beside `starts`: up the bits, and down."""
    up, down = through & starts << step, through & starts >> step
    up, down = up | through & up << step, down | through & down >> step
    pairs = through & through << step
    for _ in range(2):
        up, down = up | pairs & up << 2 * step, down | pairs >> step & down >> 2 * step
    return up, down


def _legal(mine: int, theirs: int) -> int:
    ends = 0
    for step, inner in _LINES:
        up, down = _runs(mine, theirs & inner, step)
        ends |= up << step | down >> step
    return wrap(ends & ~(mine | theirs))


def _turned(disc: int, mine: int, theirs: int) -> int:
    turned = 0
    for step, inner in _LINES:
        up, down = _runs(disc, theirs & inner, step)
        turned |= (up if up << step & mine else 0) | (down if down >> step & mine else 0)
    return turned


def _beside(squares: int) -> int:
    """Next to any of them, along a line on which it could be turned."""
    near = 0
    for step, inner in _LINES:
        near |= (squares & inner) << step | (squares & inner) >> step
    return wrap(near)


def _stable(discs: int) -> int:
    """Some that can never be turned: on every line, they touch the edge or another such."""
    stable, more = 0, discs & _CORNERS
    while more != stable:
        stable, more = more, discs
        for step, inner in _LINES:
            more &= ~inner | stable << step | stable >> step
    return stable


class Discs(NamedTuple):
    """A move is a square's number, from 0 for a1 at the top left to 63 for h8, or `PASS`.

    All but `cell` and `rows` keep to the Python that the engine compiles.
    """

    mine: int  # The discs of the side whose turn it is, as bits.
    theirs: int
    side: int  # 1 if that is black, the first seat, and -1 if it is white.
    legal: int  # The squares that it can play.

    def mover(self) -> Mover:
        if not self.legal and not _legal(self.theirs, self.mine):
            return Mover.NOBODY
        return Mover.FIRST if self.side > 0 else Mover.SECOND

    def moves(self) -> list[int]:
        moves = [square for square in range(64) if self.legal >> square & 1]
        if not self.legal and self.mover() != Mover.NOBODY:
            moves.append(PASS)
        return moves

    def play(self, square: int) -> "Discs":
        mine, theirs = self.mine, self.theirs
        if square != PASS:
            disc = wrap(1 << square)
            turned = _turned(disc, mine, theirs)
            mine, theirs = mine | turned | disc, theirs ^ turned
        return Discs(theirs, mine, -self.side, _legal(theirs, mine))

    def utilities(self) -> tuple[float, float]:
        lead = max(-1, min(1, self.score()))
        return (float(lead), float(-lead))

    def score(self) -> int:
        """Black's lead in discs. Empty squares go to the winner."""
        lead = (count_bits(self.mine) - count_bits(self.theirs)) * self.side
        return lead + max(-1, min(1, lead)) * self.plies_left()

    def features(self) -> tuple[int, int, int, int, int, int]:
        mine, theirs, empty = self.mine, self.theirs, ~(self.mine | self.theirs)
        open_corners = empty & _CORNERS
        # The squares that touch a corner, each by which way the corner lies.
        risky = 0
        for corner, near in ((0, 0x302), (7, 0xC040), (56, 0x203 << 48), (63, 0x40C0 << 48)):
            risky |= near if open_corners >> corner & 1 else 0
        frontier = _beside(empty & ~_RIM) & ~_RIM

        def lead(squares: int) -> int:
            return (count_bits(mine & squares) - count_bits(theirs & squares)) * self.side

        mobility = (count_bits(self.legal) - count_bits(_legal(theirs, mine))) * self.side
        stable = _stable(mine) | _stable(theirs)
        return (
            mobility,
            lead(_CORNERS),
            lead(stable),
            lead(risky & ~_RIM),
            lead(risky & _RIM),
            lead(frontier),
        )

    def planes(self) -> tuple[int, ...]:
        """Each side's discs and moves, and one bit for how far the game has come."""
        mine, theirs = self.mine, self.theirs
        return mine, theirs, self.legal, _legal(theirs, mine), wrap(1 << self.plies_left() % 64)

    def plies_left(self) -> int:
        """Without passes."""
        return 64 - count_bits(self.mine | self.theirs)

    def score_bounds(self) -> tuple[int, int]:
        return -64, 64 - 2 * count_bits(_stable(self.theirs))

    def candidates(self) -> int:
        return self.legal

    def promise(self, square: int) -> int:
        """The fewer answers a move leaves, now or soon, the smaller its tree."""
        after = self.play(square)
        answers = count_bits(after.legal) + count_bits(after.legal & _CORNERS)
        room = count_bits(_beside(after.theirs) & ~(after.mine | after.theirs))
        return 2 * count_bits(_stable(after.theirs)) - 6 * answers - room

    def cell(self, column: int, row: int) -> Mover | None:
        """The seat whose disc is there, if any. Column 1, row 1 is a1, at the top left."""
        if not (1 <= column <= 8 and 1 <= row <= 8):
            raise IndexError(
                f"Columns and rows run from 1 to 8: there is no cell ({column}, {row})."
            )
        return {"X": Mover.FIRST, "O": Mover.SECOND}.get(self.rows()[row - 1][column - 1])

    def rows(self) -> list[str]:
        """The board from the top down, as X (black, the first seat), O and `.`."""
        black, white = (self.mine, self.theirs)[:: self.side]
        marks = ["X" if black >> n & 1 else "O" if white >> n & 1 else "." for n in range(64)]
        return ["".join(marks[start : start + 8]) for start in range(0, 64, 8)]


@dataclass(frozen=True)
class Othello(Game[Discs]):
    name = "othello"
    summary = "Enclose discs to turn them. Moves are squares, with a1 at the top left, or pass."
    opening_plies = 4
    evaluation_scale = 100.0
    compiles = True

    @property
    def traits(self) -> Traits:
        return Traits(max_moves=120)

    @property
    def fillings(self) -> int:
        return 3**64

    def score(self, position: Discs) -> float:
        return position.score()

    @cached_property
    def weights(self) -> dict[str, float]:
        return {
            "mobility": 5,
            "corners": 25,
            "stable": 8,
            "inside_empty_corners": -25,
            "beside_empty_corners": -8,
            "frontier": -3,
        }

    def features(self, position: Discs) -> tuple[int, ...]:
        return position.features()

    def start(self) -> Discs:
        return self.restore(f"{'-' * 27}OX{'-' * 6}XO{'-' * 27} X")

    def move_text(self, position: Discs, move: int) -> str:
        return "pass" if move == PASS else f"{_FILES[move % 8]}{move // 8 + 1}"

    def view(self, position: Discs, seat: Mover) -> str:
        lines = [f"{number} {' '.join(row)}" for number, row in enumerate(position.rows(), 1)]
        return "\n".join([f"  {' '.join(_FILES)}", *lines])

    def state(self, position: Discs) -> str:
        return f"{''.join(position.rows()).replace('.', '-')} {'X' if position.side > 0 else 'O'}"

    def restore(self, state: str) -> Discs:
        if not re.fullmatch(r"[XO-]{64} [XO]", state):
            raise ValueError("A position is 64 of X, O and '-', a space, and the mover: X or O.")
        side = 1 if state[-1] == "X" else -1
        mine, theirs = (
            wrap(sum(1 << square for square in range(64) if state[square] == mark))
            for mark in "XO"[::side]
        )
        return Discs(mine, theirs, side, _legal(mine, theirs))

    def symmetries(self, position: Discs) -> set[Discs]:
        mine, theirs, legal = map(images_of, (position.mine, position.theirs, position.legal))
        return set(map(Discs, mine, theirs, [position.side] * 8, legal))
