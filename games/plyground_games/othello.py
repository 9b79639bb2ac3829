"""Othello: enclose the opponent's discs to flip them, and end with the most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_games import board_text
from plyground_games.bits import count_bits, lowest_bit, wrap
from plyground_games.game import Game, split_words
from plyground_games.grid import images_of
from plyground_games.pictures import grids
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover
from plyground_games.traits import Traits

PASS = 64

_FILES = "abcdefgh"
_CORNERS = wrap(0x8100000000000081)
_EDGES = wrap(0xFF818181818181FF)
# For each direction: the bit distance between squares, and the squares that can be flipped.
_LINES = ((1, 0x7E7E7E7E7E7E7E7E), (8, 0x00FFFFFFFFFFFF00), (7, ~_EDGES), (9, ~_EDGES))


def _runs(starts: int, through: int, step: int) -> tuple[int, int]:
    """Return the unbroken runs of `through` next to `starts`, toward higher and lower bits."""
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


def _flipped(disc: int, mine: int, theirs: int) -> int:
    flipped = 0
    for step, inner in _LINES:
        up, down = _runs(disc, theirs & inner, step)
        flipped |= (up if up << step & mine else 0) | (down if down >> step & mine else 0)
    return flipped


def _beside(squares: int) -> int:
    """Return the neighbours of `squares`, in the directions in which they could be flipped."""
    near = 0
    for step, inner in _LINES:
        near |= (squares & inner) << step | (squares & inner) >> step
    return wrap(near)


def _stable(discs: int) -> int:
    """Find discs that cannot be flipped: in each direction, they touch an edge or stable disc."""
    stable, more = 0, discs & _CORNERS
    while more != stable:
        stable, more = more, discs
        for step, inner in _LINES:
            more &= ~inner | stable << step | stable >> step
    return stable


class Discs(NamedTuple):
    """A position. A move is `PASS` or a square, from 0 for a1 at the top left to 63 for h8.

    The engine compiles the methods above `cell`, so they use only the Python that Numba supports.
    """

    mine: int  # The discs of the side whose turn it is, as bits.
    theirs: int
    side: int  # 1 if that is black, the first seat, and -1 if it is white.
    legal: int  # The squares that the mover can play.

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
            flipped = _flipped(disc, mine, theirs)
            mine, theirs = mine | flipped | disc, theirs ^ flipped
        return Discs(theirs, mine, -self.side, _legal(theirs, mine))

    def utilities(self) -> tuple[float, float]:
        lead = max(-1, min(1, self.score()))
        return (float(lead), float(-lead))

    def score(self) -> int:
        """Return black's lead in discs. Empty squares go to the winner."""
        lead = (count_bits(self.mine) - count_bits(self.theirs)) * self.side
        return lead + max(-1, min(1, lead)) * self.plies_left()

    def features(self) -> tuple[int, ...]:
        """Return black's lead in each of the things that `Othello.weights` names."""
        mine, theirs, empty = self.mine, self.theirs, ~(self.mine | self.theirs)
        open_corners = empty & _CORNERS
        # The squares next to an empty corner.
        risky = 0
        for corner, near in ((0, 0x302), (7, 0xC040), (56, 0x203 << 48), (63, 0x40C0 << 48)):
            risky |= near if open_corners >> corner & 1 else 0
        frontier = _beside(empty & ~_EDGES) & ~_EDGES

        def lead(squares: int) -> int:
            return (count_bits(mine & squares) - count_bits(theirs & squares)) * self.side

        legal, replies = self.legal, _legal(theirs, mine)
        my_moves, their_moves = count_bits(legal), count_bits(replies)
        mobility = (my_moves - their_moves) * self.side
        corners, inside = lead(_CORNERS), lead(risky & ~_EDGES)
        # A safe move on an edge that the other side cannot take can be saved for later.
        spare = (legal ^ replies) & _EDGES & ~risky
        spare_moves = (count_bits(spare & legal) - count_bits(spare & replies)) * self.side
        left = count_bits(empty)
        played = 60 - left
        return (
            mobility,
            corners,
            lead(_stable(mine) | _stable(theirs)),
            inside,
            lead(risky & _EDGES),
            lead(frontier),
            int(mobility * played / (my_moves + their_moves + 2)),
            corners * left,
            inside * left,
            spare_moves * played,
            (self.side if left % 2 else -self.side) * played,
        )

    def planes(self) -> tuple[int, ...]:
        """Return each side's discs and moves, and one bit that marks the game's progress."""
        mine, theirs = self.mine, self.theirs
        return mine, theirs, self.legal, _legal(theirs, mine), wrap(1 << self.plies_left() % 64)

    def images(self) -> list["Discs"]:
        """Return the position in each of its eight rotations and reflections."""
        mine, theirs, legal = images_of(self.mine), images_of(self.theirs), images_of(self.legal)
        return [Discs(mine[n], theirs[n], self.side, legal[n]) for n in range(8)]

    def plies_left(self) -> int:
        """Return the number of empty squares, which leaves out passes."""
        return 64 - count_bits(self.mine | self.theirs)

    def score_bounds(self) -> tuple[int, int]:
        return -64, 64 - 2 * count_bits(_stable(self.theirs))

    def candidates(self) -> int:
        return self.legal

    def promise(self, square: int) -> int:
        """Rank a move for search order. Leaving fewer replies makes a smaller tree."""
        after = self.play(square)
        replies = count_bits(after.legal) + count_bits(after.legal & _CORNERS)
        room = count_bits(_beside(after.theirs) & ~(after.mine | after.theirs))
        return 2 * count_bits(_stable(after.theirs)) - 6 * replies - room

    def solver_promise(self, square: int) -> int:
        """Far from the end, also rank a move by the best that the opponent can do in reply."""
        promise = self.promise(square)
        if self.plies_left() < 14:
            return promise
        after = self.play(square)
        replies, best = after.legal, -200
        while replies:
            best = max(best, after.promise(lowest_bit(replies)))
            replies &= replies - 1
        return 2 * promise - best

    def cell(self, column: int, row: int) -> Mover | None:
        """Return the seat whose disc is in a cell. Column 1, row 1 is a1, at the top left."""
        return board_text.owner(self.rows(), column, row)

    def rows(self) -> list[str]:
        """Return the rows from the top down, as X (black, the first seat), O and `.`."""
        black, white = (self.mine, self.theirs) if self.side > 0 else (self.theirs, self.mine)
        marks = ["X" if black >> n & 1 else "O" if white >> n & 1 else "." for n in range(64)]
        return ["".join(marks[start : start + 8]) for start in range(0, 64, 8)]

    def __repr__(self) -> str:
        return board_text.describe(self, self.rows())

    def _repr_svg_(self) -> str:
        return grids.othello(self.rows()).svg()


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
            # These change with the stage of the game. Their weights are left to `evolve`.
            "late_mobility": 0,
            "early_corners": 0,
            "early_inside_empty_corners": 0,
            "late_spare_moves": 0,
            "late_last_move": 0,
        }

    def features(self, position: Discs) -> tuple[int, ...]:
        return position.features()

    def start(self) -> Discs:
        return self.restore(f"{'-' * 27}OX{'-' * 6}XO{'-' * 27} X")

    def move_text(self, position: Discs, move: int) -> str:
        return "pass" if move == PASS else f"{_FILES[move % 8]}{move // 8 + 1}"

    def parse_moves(self, position: Discs, text: str) -> Iterator[int]:
        """Read a transcript, which may be in capitals, have no spaces, and leave out passes."""
        for word in split_words(text.lower()):
            for typed in re.findall(r"[a-h][1-8]|pass|.+", word):
                if typed != "pass" and position.moves() == [PASS]:
                    yield PASS
                    position = position.play(PASS)
                move = self.parse_move(position, typed)
                yield move
                position = position.play(move)

    def view(self, position: Discs, seat: Mover) -> str:
        lines = [f"{number} {' '.join(row)}" for number, row in enumerate(position.rows(), 1)]
        return "\n".join([f"  {' '.join(_FILES)}", *lines])

    def picture(self, position: Discs) -> Picture:
        picture = grids.othello(position.rows())
        if position.moves() == [PASS]:
            colour = "Black" if position.side > 0 else "White"
            picture.note = f"{colour} can flip no disc, and so must pass."
        return picture

    def state(self, position: Discs) -> str:
        return f"{''.join(position.rows()).replace('.', '-')} {'X' if position.side > 0 else 'O'}"

    def restore(self, state: str) -> Discs:
        if not re.fullmatch(r"[XO-]{64} [XO]", state):
            raise ValueError("A position is 64 of X, O and '-', a space, and the mover: X or O.")
        side, marks = (1, "XO") if state[-1] == "X" else (-1, "OX")
        mine, theirs = (
            wrap(sum(1 << square for square in range(64) if state[square] == mark))
            for mark in marks
        )
        return Discs(mine, theirs, side, _legal(mine, theirs))

    def symmetries(self, position: Discs) -> set[Discs]:
        return set(position.images())
