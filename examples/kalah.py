"""Kalah: sow seeds around the board, and end with the most in your store."""

from dataclasses import dataclass
from typing import NamedTuple

from plyground_games import SEATS, Game, Mover, Picture, Traits

PITS = 6
STORES = (PITS, 2 * PITS + 1)  # Each seat's pits lie just before its store.


class Board(NamedTuple):
    seeds: tuple[int, ...]
    seat: Mover

    def row(self, seat):
        return self.seeds[STORES[seat] - PITS : STORES[seat]]

    def mover(self):
        return (
            self.seat
            if any(self.row(Mover.FIRST)) and any(self.row(Mover.SECOND))
            else Mover.NOBODY
        )

    def moves(self):
        if self.mover() is Mover.NOBODY:
            return []
        return [pit for pit, seeds in enumerate(self.row(self.seat), 1) if seeds]

    def play(self, pit):
        seeds, store = list(self.seeds), STORES[self.seat]
        place = store - PITS + pit - 1
        hand, seeds[place] = seeds[place], 0
        while hand:
            place = (place + 1) % len(seeds)
            if place != STORES[self.seat.other]:
                seeds[place], hand = seeds[place] + 1, hand - 1
        opposite = 2 * PITS - place
        if store - PITS <= place < store and seeds[place] == 1 and seeds[opposite]:
            seeds[store] += 1 + seeds[opposite]  # A last seed in an empty pit captures.
            seeds[place] = seeds[opposite] = 0
        return Board(tuple(seeds), self.seat if place == store else self.seat.other)

    def pits(self, seat):
        """At the end, what is left on a seat's side goes to its store."""
        return (0,) * PITS if self.mover() is Mover.NOBODY else self.row(seat)

    def stored(self, seat):
        return self.seeds[STORES[seat]] + sum(self.row(seat)) - sum(self.pits(seat))

    def utilities(self):
        lead = sum(self.seeds[: PITS + 1]) - sum(self.seeds[PITS + 1 :])
        result = (lead > 0) - (lead < 0)
        return result, -result


@dataclass(frozen=True)
class Kalah(Game):
    seeds: int = 4

    name = "kalah"
    summary = "Sow a pit's seeds, 1 to 6 towards your store. Ending in your store, you go again."
    opening_plies = 2
    evaluation_scale = 6

    @property
    def traits(self):
        return Traits(max_moves=100 * self.seeds)

    def start(self):
        return Board(((self.seeds,) * PITS + (0,)) * 2, Mover.FIRST)

    def view(self, position, seat):
        second = " ".join(f"{seeds:2}" for seeds in reversed(position.pits(Mover.SECOND)))
        first = " ".join(f"{seeds:2}" for seeds in position.pits(Mover.FIRST))
        stores = [position.stored(each) for each in SEATS]
        return f"[{stores[1]:2}] {second}       second\n     {first} [{stores[0]:2}]  first"

    def picture(self, position):
        picture = Picture("circle", top_seat=Mover.SECOND)
        for seat, side in zip(SEATS, (1, -1), strict=True):
            for pit, seeds in enumerate(position.pits(seat), 1):
                x = side * (pit - 3.5)
                picture.cell((seat, pit), x, side / 2, text=seeds)
                picture.label(x, side * 1.2, pit)
            picture.cell(seat, side * 3.5, 0, text=position.stored(seat), colour=seat, height=2)
            picture.cell(seat.word, side * 3.5, side * 1.3, seat, shape="point")
        if position.mover() is Mover.NOBODY:
            picture.caption = "Leftover seeds go to the store on their side."
        return picture

    def cells_of(self, position, move, seat):
        return [(seat, move)]

    @property
    def weights(self):
        return {"stored": 1, "on_own_side": 0.25}

    def features(self, position):
        stored = position.seeds[STORES[0]] - position.seeds[STORES[1]]
        return stored, sum(position.row(Mover.FIRST)) - sum(position.row(Mover.SECOND))
