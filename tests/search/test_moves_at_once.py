"""Monte Carlo tree search where seats move at once."""

import random
from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import pytest

from plyground_agents.practice import play_match
from plyground_agents.search import Budget
from plyground_agents.search.mcts import mcts
from plyground_games import SEATS, Game, Mover, Traits, load_game


class Throw(NamedTuple):
    payoffs: tuple  # The first seat's, by its own move and then the other's.
    played: tuple = ()

    def mover(self):
        return Mover.NOBODY if self.played else Mover.SEVERAL

    def movers(self):
        return SEATS

    def moves_of(self, seat):
        return range(len(self.payoffs))

    def play(self, moves):
        return Throw(self.payoffs, moves)

    def utilities(self):
        first = self.payoffs[self.played[0]][self.played[1]]
        return first, -first


@dataclass(frozen=True)
class Matrix(Game):
    payoffs: tuple

    name = "matrix"
    traits = Traits(max_moves=1, simultaneous=True)

    def start(self):
        return Throw(self.payoffs)

    def view(self, position, seat):
        return ""


def shares(game, seat, searches, nodes=30):
    found = (
        mcts(game, game.start(), seat, Budget(nodes=nodes), random.Random(seed), 0.7)
        for seed in range(searches)
    )
    return {move: n / searches for move, n in Counter(each.move for each in found).items()}


@pytest.mark.parametrize(
    ("payoffs", "value", "searches", "nodes"),
    [
        (((1, -1), (-1, 1)), 0, 400, 10),
        (((0, -1, 1), (1, 0, -1), (-1, 1, 0)), 0, 400, 10),
        (((1, -0.5), (-0.5, 0)), -0.125, 50, 500),  # Best play is 1:3.
    ],
    ids=["pennies", "rock-paper-scissors", "uneven pennies"],
)
def test_no_reply_gains_much_against_its_mix_of_moves(payoffs, value, searches, nodes):
    mix = shares(Matrix(payoffs), Mover.FIRST, searches, nodes)
    against = [
        sum(p * payoffs[move][reply] for move, p in mix.items()) for reply in range(len(payoffs))
    ]
    assert min(against) > value - 0.12


@pytest.mark.parametrize("seat", SEATS)
def test_it_does_not_expect_the_other_seat_to_copy_its_move(seat):
    assert shares(load_game("dilemma:rounds=1"), seat, 30, nodes=100) == {"D": 1}


def test_it_moves_when_there_is_time_for_only_one_rollout():
    game = load_game("tron:seats=4")
    found = mcts(game, game.start(), Mover.THIRD, Budget(seconds=0), random.Random(0), 0.7)
    assert found.move in game.start().moves_of(Mover.THIRD)


@pytest.mark.parametrize("seats", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_it_beats_random_play_at_tron(seats):
    utilities = []
    for seed in range(4 * seats):
        entrants = [
            f"mcts:nodes={125 * seats}" if seat == seed % seats else "random"
            for seat in range(seats)
        ]
        match = play_match(f"tron:seats={seats},size={4 + seats}", *entrants, seed=seed)
        utilities.append(match.utilities[seed % seats])
    assert fmean(utilities) > 0.5  # Random play would get 0.
