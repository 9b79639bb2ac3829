"""A game tree, grown as a search walks it.

Counting, limits, leaf values and move order are here, so that each algorithm's file holds only the
algorithm.
"""

import enum
import functools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from time import monotonic
from typing import Any, TypeVar, cast

from plyground_agents.search.requirements import require_turns, require_two_in_turn
from plyground_games import Bounds, Game, Move, Mover, Position

Utilities = tuple[float, ...]  # One number for each seat.
# Called in place of each step of a search, with that step's function and arguments.
Observer = Callable[..., Any]
Evaluation = Callable[[Position], float]  # For the first seat of two.
F = TypeVar("F", bound=Callable[..., Any])

# Sums that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-12
# Estimates stay within this share of a win, so that any win beats any estimate.
BEST_ESTIMATE = 0.99
_ROLLOUTS_PER_ESTIMATE = 4
PLIES_PER_NODE = 10  # This many plies of a rollout take about as long as one node of a search.

NO_EVALUATION = "This game has no evaluation, so an unfinished one is estimated by random rollouts."


class Kind(enum.Enum):
    MAX = enum.auto()  # The searching seat moves.
    MIN = enum.auto()  # Another seat moves.
    CHANCE = enum.auto()
    LEAF = enum.auto()  # The game is over, or the search goes no deeper.


# Looking up an enum's member is slow, and every node needs these.
_MAX, _MIN, _LEAF = Kind.MAX, Kind.MIN, Kind.LEAF
_CHANCE, _NOBODY = Mover.CHANCE, Mover.NOBODY


class OutOfNodes(Exception):
    """The search has visited as many nodes as it may."""


class OutOfTime(Exception):
    """The search has reached its deadline."""


@dataclass
class Search:
    """The state of one search for `seat`. A value that is one number is that seat's utility."""

    game: Game[Any]
    seat: Mover
    max_nodes: float = math.inf
    deadline: float = math.inf  # On `time.monotonic`.
    # A result shrinks by this share for each ply before it: win quickly, lose slowly.
    discount: float = 1e-6
    by_score: bool = False  # Values a finished game by its margin, such as the stones to spare.
    order: Callable[["Node"], Sequence[Move]] | None = None  # Replaces the default move order.
    observer: Observer | None = None
    evaluate: Evaluation | None = None  # Replaces the game's evaluation.
    seed: int = 0  # For the rollouts that estimate a game with no evaluation.

    nodes: int = field(default=0, init=False)
    estimates: int = field(default=0, init=False)  # Leaves at which the game was not over.
    # The history heuristic: for each ply, how well each move has done there.
    history: defaultdict[int, defaultdict[Move, int]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(int)), init=False
    )

    def __post_init__(self) -> None:
        traits = self.game.traits
        require_turns(self.game, "This search")
        if self.evaluate:
            require_two_in_turn(self.game, "An evaluation")
        self.seats = traits.all_seats
        self.is_zero_sum = traits.zero_sum
        # Whether one seat's gain is exactly the loss of the only other.
        self.is_strictly_competitive = traits.zero_sum and traits.seats == 2
        self.rolls_out = not (self.evaluate or has_evaluation(self.game))
        self.bounds = [self._bounds_of(seat) for seat in self.seats]
        lowest = max(traits.min_utility, self.bounds[self.seat].lowest)
        highest = min(traits.max_utility, self.bounds[self.seat].highest)
        self._draw_value = (lowest + highest) / 2
        sign = 1 if self.seat is Mover.FIRST else -1
        self._estimate_range = sign * BEST_ESTIMATE * (highest - self._draw_value)

    @functools.cached_property
    def totals_with(self) -> list[dict[Mover, float]]:
        """The greatest sum of two seats' utilities, indexed by one seat and then the other."""

        def total(*two: Mover) -> float:
            rest = sum(self.bounds[seat].lowest for seat in self.seats if seat not in two)
            return self.bounds[two[0]].total - rest

        return [{b: total(a, b) for b in self.seats if b is not a} for a in self.seats]

    def root(self, position: Position, depth: float = math.inf) -> "Node":
        """The tree of `depth` plies below a position. Chance's moves are not counted as plies."""
        return Node(self, position, None, 0, depth)

    def estimate(self, position: Position) -> float:
        """The searching seat's estimated utility in an unfinished position."""
        if self.rolls_out:
            return self.rollout_values(position)[self.seat]
        self.estimates += 1
        return self.utility_for((self.evaluate or self.game.evaluate)(position))

    def rollout_values(self, position: Position) -> Utilities:
        """Estimate all utilities by random play. Shared seeds keep the estimates comparable."""
        self.estimates += 1
        seeds = (f"{self.seed} {n}" for n in range(_ROLLOUTS_PER_ESTIMATE))
        ends = [self.game.roll_out(position, random.Random(seed)) for seed in seeds]
        self.nodes += sum(plies for _, plies in ends) // PLIES_PER_NODE
        means = tuple(fmean(utilities[seat] for utilities, _ in ends) for seat in self.seats)
        if not self.is_zero_sum:
            return means
        if not self.is_strictly_competitive:
            return tuple(BEST_ESTIMATE * mean for mean in means)
        own = self._draw_value + BEST_ESTIMATE * (means[self.seat] - self._draw_value)
        return (own, -own) if self.seat is Mover.FIRST else (-own, own)

    def utility_for(self, evaluation: float) -> float:
        """Map an evaluation to a utility between a loss and a win, keeping the order of values."""
        divisor = abs(evaluation) + self.game.evaluation_scale
        return self._draw_value + self._estimate_range * evaluation / divisor

    def evaluation_for(self, estimate: float) -> float:
        """Invert `utility_for`. The result is from the searching seat's point of view."""
        share = (estimate - self._draw_value) / (abs(self._estimate_range) or 1)
        return round(self.game.evaluation_scale * share / (1 - abs(share)), 9)

    def _bounds_of(self, seat: Mover) -> Bounds:
        lowest, highest, total = self.game.bounds(seat)
        if self.by_score and type(self.game).score is not Game.score:
            return Bounds(-math.inf, math.inf, total)  # Margins have no known bounds.
        if self.discount:  # Discounting moves values towards 0.
            return Bounds(min(lowest, 0), max(highest, 0), max(total, 0))
        return Bounds(lowest, highest, total)


class Node:
    """A position at its place in a search. Creating a node counts as visiting it."""

    __slots__ = ("depth", "kind", "move", "mover", "ply", "position", "search")

    def __init__(
        self, search: Search, position: Position, move: Move, ply: int, depth: float
    ) -> None:
        if search.nodes >= search.max_nodes:
            raise OutOfNodes
        if monotonic() >= search.deadline:
            raise OutOfTime
        search.nodes += 1
        self.search = search
        self.position = position
        self.move = move  # The move that led here.
        self.ply = ply  # Plies above this node.
        self.depth = depth  # Plies left below it.

        self.mover = mover = position.mover()
        if mover is _CHANCE and (depth or not search.rolls_out):  # A rollout throws the dice.
            self.kind = Kind.CHANCE
        elif mover is _NOBODY or depth == 0:
            self.kind = _LEAF
        else:
            self.kind = _MAX if mover is search.seat else _MIN

    @property
    def branching(self) -> int:
        return len(self.position.moves() if self.kind is Kind.CHANCE else self._moves())

    def leaf_value(self) -> float:
        """The searching seat's utility if the game is over, otherwise an estimate."""
        if self.mover is _NOBODY:
            return self.leaf_values()[self.search.seat]
        return self.search.estimate(self.position)

    def leaf_values(self) -> Utilities:
        """Every seat's utility if the game is over, otherwise estimates."""
        search = self.search
        if self.mover is not Mover.NOBODY and search.rolls_out:
            return search.rollout_values(self.position)
        if self.mover is not Mover.NOBODY:
            # An evaluation is for one seat, so the other seat gets the rest of the total.
            own, total = search.estimate(self.position), search.bounds[search.seat].total
            other = -own if search.is_zero_sum else min(own, total - own)
            return (own, other) if search.seat is Mover.FIRST else (other, own)
        if search.by_score and search.is_strictly_competitive:
            score = search.game.score(self.position)
            return (score, 0 - score)
        share = 1 - search.discount * self.ply
        return tuple([utility * share for utility in self.position.utilities()])

    def children(self) -> Iterator["Node"]:
        """The children of a MAX or MIN node, in the game's order."""
        return self._after(self._moves())

    def ordered_children(self) -> Iterator["Node"]:
        """The children of a MAX or MIN node, first those whose moves did best at this ply."""
        if self.search.order:
            return self.children()
        history = self.search.history[self.ply]
        return self._after(sorted(self.position.moves(), key=history.__getitem__, reverse=True))

    def record_good_move(self, child: "Node") -> None:
        """Credit a child's move in the history. A deeper subtree counts for more."""
        self.search.history[self.ply][child.move] += int(min(self.depth, 10)) ** 2

    def chance_children(self) -> Iterator[tuple[float, "Node"]]:
        """The children of a chance node, each with its probability."""
        search, position = self.search, self.position
        for move, probability in search.game.chances(position):
            yield probability, Node(search, position.play(move), move, self.ply, self.depth)

    def _moves(self) -> Sequence[Move]:
        return self.search.order(self) if self.search.order else self.position.moves()

    def _after(self, moves: Iterable[Move]) -> Iterator["Node"]:
        search, position, ply, depth = self.search, self.position, self.ply + 1, self.depth - 1
        for move in moves:
            yield Node(search, position.play(move), move, ply, depth)


def observed(algorithm: F) -> F:
    """Pass each call of a search through its observer, which may count, record or cache it."""

    @functools.wraps(algorithm)
    def step(node: Node, *args: Any) -> Any:
        if observer := node.search.observer:
            return observer(algorithm, node, *args)
        return algorithm(node, *args)

    return cast(F, step)


def has_evaluation(game: Game[Any]) -> bool:
    """Whether the game has an evaluation. One number cannot stand for more than two seats."""
    is_defined = bool(game.weights) or type(game).evaluate is not Game.evaluate
    return is_defined and game.traits.seats == 2


def best_of(values: Mapping[Move, float]) -> list[Move]:
    """The moves of the highest value."""
    best = max(values.values())
    return [move for move, value in values.items() if is_tie(value, best)]


def is_tie(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


def just_under(value: float) -> float:
    """A number just low enough not to tie with `value`."""
    return value - 1000 * _ROUNDING * max(1, abs(value))


def expected_value(outcomes: Iterable[tuple[float, float]]) -> float:
    """Add up each outcome's probability times its value, in order, as alpha-beta does.

    From Python 3.12 `sum` rounds differently, so with it the searches would disagree.
    """
    total = 0.0
    for probability, value in outcomes:
        total += probability * value
    return total
