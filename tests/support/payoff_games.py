"""Small games with secrets or with more seats, and agents for them."""

# The seats take turns, but the second does not see the first's choice until it has made its own.
TRUCE = """
from dataclasses import dataclass
from typing import NamedTuple

from plyground_games import Game, Mover, Traits

GAINS = {("keep", "keep"): 3, ("keep", "break"): 0, ("break", "keep"): 5, ("break", "break"): 1}


class Talks(NamedTuple):
    choices: tuple

    def mover(self):
        return Mover.NOBODY if len(self.choices) == 20 else Mover(len(self.choices) % 2)

    def moves(self):
        return () if len(self.choices) == 20 else ("keep", "break")

    def play(self, move):
        return Talks((*self.choices, move))

    def utilities(self):
        days = list(zip(self.choices[::2], self.choices[1::2]))
        return sum(GAINS[day] for day in days), sum(GAINS[day[::-1]] for day in days)


@dataclass(frozen=True)
class Truce(Game):
    name = "truce"
    traits = Traits(
        max_moves=20, hidden_information=True, zero_sum=False, min_utility=0, max_utility=50
    )

    def start(self):
        return Talks(())

    def view(self, position, seat):
        settled = position.choices[: len(position.choices) // 2 * 2]
        return f"The {seat.word} seat has been told: {' '.join(settled[1 - seat :: 2])}"
"""
GRIM = 'return "break" if "break" in turn.view else "keep"'
BREAKER = 'return "break"'


def write_truce(terminal):
    terminal.write("truce.py", TRUCE)
    terminal.write_agent("grim.py", GRIM)
    terminal.write_agent("breaker.py", BREAKER)


def write_crowd_agent(terminal, name, choose):
    """An agent that says that it understands more than two seats."""
    path = terminal.write_agent(name, choose)
    path.write_text(path.read_text() + "    max_seats = 8\n")
