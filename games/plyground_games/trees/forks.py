"""A typed tree's nodes, and the shortest text that stands for them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from plyground_games.seats import ALL_SEATS, Mover


@dataclass(eq=False)
class Fork:
    """A node of a tree. A node with no branches is a leaf."""

    mover: Mover
    branches: dict[str, "Fork"] = field(default_factory=dict)
    probabilities: dict[str, Fraction] = field(default_factory=dict)
    utilities: tuple[float, ...] = ()

    def descendants(self) -> Iterator["Fork"]:
        yield self
        for branch in self.branches.values():
            yield from branch.descendants()


@dataclass
class Notation:
    root: Fork
    declared: dict[str, float]
    has_vectors: bool  # Whether a leaf is written with a utility for each seat.
    seats: int

    def __str__(self) -> str:
        """Write the tree in its shortest form, with no spaces."""
        declarations = "".join(f"{key}={plain(value)};" for key, value in self.declared.items())
        return declarations + self._write(self.root, Mover.FIRST)

    def _write(self, fork: Fork, next_seat: Mover) -> str:
        if not fork.branches:
            numbers = list(map(plain, fork.utilities))
            return f"({','.join(numbers)})" if self.has_vectors else numbers[0]
        parts = []
        quote = '"' if add_up_like_probabilities(fork.branches) else ""
        for number, (label, branch) in enumerate(fork.branches.items(), 1):
            if fork.probabilities:
                head = f'"{label}"{fork.probabilities[label]}:'
            else:
                head = "" if label == str(number) else f"{quote}{label}{quote}:"
            parts.append(head + self._write(branch, seat_after(fork.mover, next_seat, self.seats)))
        words = {mover: word for word, mover in kinds_of_node(self.seats).items()}
        return f"{'' if fork.mover is next_seat else words[fork.mover]}[{','.join(parts)}]"


def kinds_of_node(seats: int) -> dict[str, Mover]:
    """The words that may stand before a node's [, with who moves there."""
    words = ["max", "min"] if seats == 2 else [seat.word for seat in ALL_SEATS[:seats]]
    return dict(zip(words, ALL_SEATS, strict=False)) | {"chance": Mover.CHANCE}


def as_probability(label: str) -> float:
    """Return the probability that a label such as 0.4 looks like, or else 0."""
    return float(label) if re.fullmatch(r"0?\.\d+", label) else 0


def add_up_like_probabilities(labels: Iterable[str]) -> bool:
    """Whether the labels add up to about 1, allowing for rounding and for a typing error."""
    return 0.85 < sum(map(as_probability, labels)) < 1.15


def seat_after(mover: Mover, next_seat: Mover, seats: int) -> Mover:
    return next_seat if mover is Mover.CHANCE else mover.next(seats)


def plain(number: float) -> str:
    return repr(number).removesuffix(".0")
