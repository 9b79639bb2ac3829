"""The rules of kalah.py, written so that the engine can compile them."""

from dataclasses import dataclass
from typing import NamedTuple

from plyground_games import SEATS, Game, Mover, Picture, SpecError, Traits

PITS = 6
BITS = 8  # A row is one integer: this many bits for each pit, and then for the store.
FULL = (1 << BITS) - 1


def seeds_at(row, place):
    return row >> BITS * place & FULL


def in_pits(row):
    total = 0
    for place in range(PITS):
        total += seeds_at(row, place)
    return total


class Board(NamedTuple):
    mine: int  # The row of the seat whose turn it is.
    theirs: int
    side: int  # 1 if that is the first seat, and -1 if it is the second.

    def mover(self):
        if not in_pits(self.mine) or not in_pits(self.theirs):
            return Mover.NOBODY
        return Mover.FIRST if self.side > 0 else Mover.SECOND

    def moves(self):
        row = 0 if self.mover() == Mover.NOBODY else self.mine
        return [pit for pit in range(1, PITS + 1) if seeds_at(row, pit - 1)]

    def play(self, pit):
        mine, theirs, side = self
        place, hand = pit - 1, seeds_at(mine, pit - 1)
        mine -= hand << BITS * place
        for _ in range(hand):
            place = place + 1 if place < 2 * PITS else 0
            if place <= PITS:
                mine += 1 << BITS * place
            else:
                theirs += 1 << BITS * (place - PITS - 1)
        if place == PITS:
            return Board(mine, theirs, side)
        if place < PITS and seeds_at(mine, place) == 1:
            opposite = PITS - 1 - place
            taken = seeds_at(theirs, opposite)
            if taken:  # A last seed in an empty pit captures.
                mine += (taken + 1 << BITS * PITS) - (1 << BITS * place)
                theirs -= taken << BITS * opposite
        return Board(theirs, mine, -side)

    def stored(self):
        """The mover's lead in the stores."""
        return seeds_at(self.mine, PITS) - seeds_at(self.theirs, PITS)

    def score(self):
        """At the end, each seat keeps what is left on its side."""
        return self.side * (self.stored() + in_pits(self.mine) - in_pits(self.theirs))

    def utilities(self):
        result = max(-1, min(1, self.score()))
        return result, -result

    # The methods from here on are optional hooks.

    def features(self):
        return self.side * self.stored(), self.side * (in_pits(self.mine) - in_pits(self.theirs))

    def candidates(self):
        pits = 0
        for pit in range(1, PITS + 1):
            pits |= (seeds_at(self.mine, pit - 1) > 0) << pit
        return pits

    def promise(self, pit):
        """Try first the moves that earn another turn, and then those that store the most."""
        after = self.play(pit)
        return pit + (1000 if after.side == self.side else -8 * after.stored())

    def plies_left(self):
        return 2 * (in_pits(self.mine) + in_pits(self.theirs))

    def score_bounds(self):
        in_play = in_pits(self.mine) + in_pits(self.theirs)
        return self.stored() - in_play, self.stored() + in_play


def rows_shown(position):
    """Each seat's row. At the end, what is left on a seat's side has gone to its store."""
    rows = (position.mine, position.theirs)[:: position.side]
    if position.mover() is Mover.NOBODY:
        return [seeds_at(row, PITS) + in_pits(row) << BITS * PITS for row in rows]
    return rows


@dataclass(frozen=True)
class FastKalah(Game):
    seeds: int = 4

    name = "fast-kalah"
    summary = "Sow a pit's seeds, 1 to 6 towards your store. Ending in your store, you go again."
    opening_plies = 2
    evaluation_scale = 6
    compiles = True

    def __post_init__(self):
        if not 1 <= self.seeds <= FULL // (2 * PITS):
            raise SpecError(f"seeds must be from 1 to {FULL // (2 * PITS)}, so that all fit a pit.")

    @property
    def traits(self):
        return Traits(max_moves=100 * self.seeds)

    def start(self):
        row = sum(self.seeds << BITS * place for place in range(PITS))
        return Board(row, row, 1)

    def view(self, position, seat):
        first, second = rows_shown(position)
        top = " ".join(f"{seeds_at(second, place):2}" for place in reversed(range(PITS)))
        bottom = " ".join(f"{seeds_at(first, place):2}" for place in range(PITS))
        stores = seeds_at(first, PITS), seeds_at(second, PITS)
        return f"[{stores[1]:2}] {top}       second\n     {bottom} [{stores[0]:2}]  first"

    def picture(self, position):
        picture = Picture("circle", top_seat=Mover.SECOND)
        for seat, side, row in zip(SEATS, (1, -1), rows_shown(position), strict=True):
            picture.cell(seat, side * 3.5, 0, text=seeds_at(row, PITS), colour=seat, height=2)
            for pit in range(1, PITS + 1):
                seeds = seeds_at(row, pit - 1)
                picture.cell((seat, pit), side * (pit - 3.5), side / 2, text=seeds)
                picture.label(side * (pit - 3.5), side * 1.2, pit)
        return picture

    def cells_of(self, position, move, seat):
        return [(seat, move)]

    def score(self, position):
        return position.score()

    @property
    def weights(self):
        return {"stored": 1, "on_own_side": 0.25}

    def features(self, position):
        return position.features()
