"""Random openings from which a seat can force a quick win are skipped, in new tournaments only."""

import random
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import pytest

from plyground_games import Game, Mover, Traits, load_game
from plyground_server.schedule.openings import random_opening, undecided_opening
from plyground_server.schedule.seeds import Seed, Seeding

NEW, OLD = (Seed(b"seed", seeding) for seeding in (Seeding.SHARED, Seeding.BY_MATCH))
generated = []  # The move to each `Line` that has been made.


def value(position, depth):
    """Plain minimax for the first seat, in which an unfinished game is worth 0."""
    if position.mover() is Mover.NOBODY:
        return position.utilities()[0]
    if depth == 0:
        return 0
    best = max if position.mover() is Mover.FIRST else min
    return best(value(position.play(move), depth - 1) for move in position.moves())


@pytest.mark.parametrize(
    ("spec", "plies"), [("connect4", 4), ("connect4", 7), ("tictactoe", 4), ("coins:n=12", 3)]
)
def test_exactly_the_openings_that_are_won_within_three_plies_are_replaced(spec, plies):
    game, replaced = load_game(spec), 0

    def is_decided(opening):
        return value(reduce(lambda at, move: at.play(move), opening, game.start()), 3) != 0

    for round in range(1, 61):
        old, new = (seed.opening(game, round, plies) for seed in (OLD, NEW))
        assert (new != old) == is_decided(old)
        assert len(new) == plies
        assert not is_decided(new)
        replaced += new != old
    assert replaced


def test_a_seed_keeps_its_openings_since_stored_tournaments_are_verified_by_them():
    game = load_game("connect4")
    for seed, expected in [
        (OLD, "7756 1324 3147 4216 3367 5524 5566 5424 2635 7764 1521 3163"),
        (NEW, "7756 1324 4612 4216 3367 5524 4612 5424 2635 7764 1521 3163"),
    ]:
        openings = ("".join(map(str, seed.opening(game, round, 4))) for round in range(1, 13))
        assert " ".join(openings) == expected


def test_the_first_opening_stands_if_all_are_decided():
    game = load_game("coins:n=5")
    assert all(NEW.opening(game, n, 2) == OLD.opening(game, n, 2) for n in range(1, 21))


class Line(NamedTuple):
    """The first seat plays 0 to 29. If that was odd, it wins after a move by each of `later`."""

    later: tuple
    seats: int
    played: tuple = ()

    def mover(self):
        if self.played and self.played[0] % 2 == 0:
            return Mover.SECOND  # This line never ends.
        return (Mover.FIRST, *self.later, Mover.NOBODY)[len(self.played)]

    def moves(self):
        return range(3 if self.played and self.played[0] % 2 else 30)

    def play(self, move):
        generated.append(move)
        return self._replace(played=(*self.played, move))

    def utilities(self):
        return (1, *[-1 / (self.seats - 1)] * (self.seats - 1))


@dataclass(frozen=True, kw_only=True)
class Lines(Game):
    later: tuple
    seats: int = 2
    zero_sum: bool = True
    lists_moves: bool = True
    name = "lines"

    @property
    def traits(self):
        return Traits(max_moves=9, seats=self.seats, zero_sum=self.zero_sum)

    def start(self):
        return Line(self.later, self.seats)

    def view(self, position, seat):
        return ""


@pytest.mark.parametrize(
    ("game", "skips"),
    [
        (Lines(later=(Mover.SECOND,)), True),
        (Lines(later=(Mover.FIRST, Mover.FIRST, Mover.FIRST)), True),
        (Lines(later=(Mover.SECOND, Mover.THIRD, Mover.FIRST), seats=3), True),
        (Lines(later=(Mover.SECOND, Mover.FIRST) * 2), False),
        (Lines(later=(Mover.CHANCE,)), False),
        (Lines(later=(Mover.SEVERAL,)), False),
        (Lines(later=(Mover.SECOND,), zero_sum=False), False),
        (Lines(later=(Mover.SECOND,), lists_moves=False), False),
    ],
)
def test_only_a_proven_win_is_skipped_and_the_search_is_bounded(game, skips):
    changed = []
    for seed in range(20):
        unchecked = random_opening(game, 1, random.Random(seed))
        generated.clear()
        changed.append(undecided_opening(game, 1, random.Random(seed)) != unchecked)
        assert len(generated) < 1000  # A full search of the endless line takes more.
    assert any(changed) == skips
