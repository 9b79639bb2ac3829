"""`check` accuses a view that gives secrets away, and no honest one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from plyground_games import Game, Mover, Traits
from plyground_games.checks import inspect_game


class Line(NamedTuple):
    turns: str  # Each is "0", "1" or "2" for a seat, or "*" for chance.
    past: str

    def mover(self):
        turn = self.turns[len(self.past) :][:1]
        return Mover.NOBODY if not turn else Mover.CHANCE if turn == "*" else Mover(int(turn))

    def moves(self):
        return "" if self.mover() is Mover.NOBODY else "123"

    def play(self, move):
        return Line(self.turns, self.past + move)

    def utilities(self):
        return (0,) * (3 if "2" in self.turns else 2)


@dataclass(frozen=True)
class Secrets(Game):
    turns: str
    sees: Callable  # Gives a seat's view of the moves so far.
    public: tuple = ()  # The plies that `shows_move` shows to all.

    name = "secrets"

    @property
    def traits(self):
        seats, chance = len(self.start().utilities()), "*" in self.turns
        return Traits(max_moves=9, seats=seats, chance=chance, hidden_information=True)

    def start(self):
        return Line(self.turns, "")

    def view(self, position, seat):
        return str(self.sees(position.past, seat))

    def shows_move(self, position, move, seat):
        return len(position.past) in self.public or position.mover() is seat


def own_card(past, seat):
    return past[seat : seat + 1]


HONEST = {
    "the end of a round": Secrets("0101", lambda past, _: past[: len(past) // 2 * 2]),
    "rounds of three": Secrets("012012", lambda past, _: past[: len(past) // 3 * 3]),
    "bets in the view": Secrets("**010", lambda past, seat: own_card(past, seat) + past[2:]),
    "a showdown": Secrets("**0101", lambda p, s: p if p[4:] else own_card(p, s), (2, 3, 4, 5)),
    "hit or miss": Secrets("0111", lambda p, _: [shot == p[0] for shot in p[1:]], (1, 2, 3)),
    "a hint": Secrets("1011", lambda past, _: past[1:2] > "1", (0,)),
    "the sum of two dice": Secrets("**01", lambda past, _: (sum(map(int, past[:2])), past[2:])),
    "a duel that a third watches": Secrets("2012", lambda p, _: p if p[2:] else p[:1], (0,)),
    "public moves": Secrets("0101", lambda past, _: past, (0, 1, 2, 3)),
}


@pytest.mark.parametrize("name", HONEST)
def test_a_move_that_is_shown_later_or_in_part_is_no_leak(name):
    assert not inspect_game(HONEST[name], matches=1).flaws


@pytest.mark.parametrize(
    ("game", "whose", "finding", "plies"),
    [
        (Secrets("0101", lambda past, _: past), "the first seat's", "No view hides", 1),
        (Secrets("0101", lambda past, _: past[-1:]), "the first seat's", "No view hides", 1),
        (Secrets("**01", lambda past, _: past), "chance's", "No view hides", 3),
        (
            Secrets("**101", lambda past, seat: own_card(past, seat) + past[2:], (2,)),
            "the first seat's",
            "given away at once",
            4,
        ),
    ],
)
def test_a_leak_is_shown_with_its_seat_and_two_lines_and_views(game, whose, finding, plies):
    detail, moves = inspect_game(game, matches=1).flaws["leak"]
    head, view, other_line, other_view, *_ = detail.splitlines()
    assert head == f"The second seat's view depends on a hidden move of {whose}. It sees"
    assert finding in detail
    other_moves = other_line.split()[2:-2]
    assert len(moves) == len(other_moves) == plies
    assert view != other_view
    for shown, line in [(view, moves), (other_view, other_moves)]:
        assert shown.strip() == f"| {game.sees(''.join(line), Mover.SECOND)}"
