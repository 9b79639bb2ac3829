"""What a game is: positions that know the rules, and a `Game` that describes them."""

import enum
import json
import math
import operator
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeAlias, TypeVar

from plyground_common.options import changed_options
from plyground_common.wording import brief

# Any hashable value. Each game says which it uses.
Move: TypeAlias = Any


class Mover(enum.IntEnum):
    """Whose turn it is. The two seats double as indexes into a pair of utilities."""

    FIRST = 0
    SECOND = 1
    CHANCE = 2
    NOBODY = 3

    @property
    def other(self) -> "Mover":
        """The opposing seat."""
        return SEATS[1 - self]


SEATS = (Mover.FIRST, Mover.SECOND)


class IllegalMove(ValueError):
    """A move's text names no move that can be made."""


class Position(Protocol):
    """A state of a game: an immutable, hashable value.

    A seat may move twice running, so ask `mover` rather than assume that seats alternate.
    """

    def __hash__(self) -> int: ...

    def mover(self) -> Mover:
        """Whose turn it is; `NOBODY` once the game is over."""

    def moves(self) -> Sequence[Move]:
        """The mover's legal moves (chance's too) in a fixed order; none once the game is over."""

    def play(self, move: Move, /) -> Self:
        """The position after one of `moves`. It does not check: see `Game.parse_move`."""

    def utilities(self) -> tuple[float, float]:
        """What the finished game is worth to the first seat and to the second."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What an agent must know of a game to say whether it can play it."""

    max_moves: int  # A match that reaches this many moves, chance included, is drawn.
    chance: bool = False
    hidden_information: bool = False
    zero_sum: bool = True
    min_utility: float = -1.0
    max_utility: float = 1.0
    positions_recur: bool = False  # Whether one can come again, so that its tree has no end.


class Bounds(NamedTuple):
    """What a search may assume of the utilities that it has not seen. Any may be infinite."""

    lowest: float  # Of one seat's.
    highest: float
    total: float  # The most that the two seats' can add up to.


P = TypeVar("P", bound=Position)


@dataclass(frozen=True)
class Game(ABC, Generic[P]):
    """A set of rules. A subclass is a frozen dataclass whose fields are its parameters."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    # Plies of random opening. Small games have none: there it would decide the match.
    opening_plies: ClassVar[int] = 0
    # The evaluation at which a seat is taken to be halfway from a draw to a win.
    evaluation_scale: ClassVar[float] = 1.0
    # Fields of a position that never change. The engine compiles them in.
    fixed_fields: ClassVar[tuple[str, ...]] = ()
    # Of the source of a game that is not built in. Whoever loads it sets this.
    rules_hash: ClassVar[str] = ""

    @property
    def compiles(self) -> bool:
        """Whether its positions keep to the Python that the engine compiles."""
        return False

    @cached_property
    def spec(self) -> str:
        """The text that `load_game` turns back into this game."""
        if not self.rules_hash:
            return self.title
        return f"{self.title}{',' if ':' in self.title else ':'}rules={self.rules_hash}"

    @property
    def title(self) -> str:
        """Its name and parameters, whichever version of its rules this is."""
        options = changed_options(self)
        return f"{self.name}:{options}" if options else self.name

    def __str__(self) -> str:
        """Short enough for a message."""
        return brief(self.title)

    def __reduce__(self) -> tuple[Any, ...]:
        from plyground_games.catalogue import load_game

        return load_game, (self.spec,)  # Another process may not have imported its module.

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def start(self) -> P: ...

    @abstractmethod
    def view(self, position: P, seat: Mover) -> str:
        """What a seat sees, drawn for a person to read."""

    def state(self, position: P) -> str:
        """One line from which `restore` rebuilds the position exactly.

        As written, both serve a `NamedTuple` of numbers, texts, seats and tuples of those.
        """
        return json.dumps(_tagged(position), separators=(",", ":"))

    def restore(self, state: str) -> P:
        """Raises `ValueError` if the text is not a state of this game."""
        start: Any = self.start()
        fields = json.loads(state)
        if not isinstance(fields, list) or len(fields) != len(start):
            raise ValueError(f"A position is written like {self.state(start)}.")
        try:
            position: P = type(start)(*map(_untagged, fields))
        except (KeyError, TypeError):
            raise ValueError('A seat is written like {"mover":"FIRST"}.') from None
        return position

    def bounds(self, seat: Mover) -> Bounds:
        traits = self.traits
        return Bounds(traits.min_utility, traits.max_utility, 0 if traits.zero_sum else math.inf)

    def score(self, position: P) -> float:
        """The first seat's margin in a finished game. A win's is at least the highest utility."""
        return position.utilities()[Mover.FIRST]

    def chances(self, position: P) -> Sequence[tuple[Move, float]]:
        """Chance's moves with their probabilities: equal ones, unless a game says otherwise."""
        moves = position.moves()
        return [(move, 1 / len(moves)) for move in moves]

    def move_text(self, position: P, move: Move) -> str:
        return str(move)

    def moves_by_text(self, position: P) -> Mapping[str, Move]:
        """The legal ones."""
        return {self.move_text(position, move): move for move in position.moves()}

    def parse_move(self, position: P, text: str) -> Move:
        legal = self.moves_by_text(position)
        if text not in legal:
            choices = f"legal moves are {' '.join(legal)}" if legal else "the game is over"
            raise IllegalMove(f"{brief(text)!r} cannot be played: {choices}.")
        return legal[text]

    def shows_move(self, position: P, move: Move, seat: Mover) -> bool:
        """Whether a seat may see a move that is made from this position."""
        return not self.traits.hidden_information or position.mover() is seat

    def is_drawn_on_time(self, position: P, seat: Mover) -> bool:
        """Whether a seat whose clock runs out here draws, because its opponent could never win."""
        return False

    def roll_out(self, position: P, rng: random.Random) -> tuple[tuple[float, float], int]:
        """Plays at random to the end. Gives the utilities, and how many moves it took."""
        traits = self.traits
        for plies in range(traits.max_moves):
            if (mover := position.mover()) is Mover.NOBODY:
                return position.utilities(), plies
            # One draw for each move, so that two rollouts from one seed tend to get the same dice.
            if mover is Mover.CHANCE:
                position = position.play(draw_chance(self, position, rng))
            else:
                position = position.play(rng.choices(position.moves())[0])
        if position.mover() is Mover.NOBODY:
            return position.utilities(), traits.max_moves
        return ((traits.min_utility + traits.max_utility) / 2,) * 2, traits.max_moves

    def symmetries(self, position: P) -> Iterable[P]:
        """The position and all that are equivalent to it."""
        return [position]

    @property
    def weights(self) -> Mapping[str, float]:
        """The name and weight of each of `features`."""
        return {}

    def features(self, position: P) -> Sequence[float]:
        """Measures of an unfinished position, as the first seat sees it."""
        return ()

    def evaluate(self, position: P) -> float:
        """How good an unfinished position looks for the first seat."""
        total: float = sum(map(operator.mul, self.weights.values(), self.features(position)))
        return total


def draw_chance(game: Game[P], position: P, rng: random.Random) -> Move:
    moves, chances = zip(*game.chances(position), strict=True)
    return rng.choices(moves, chances)[0]


def _tagged(value: object) -> object:
    """JSON would write a seat as a mere number."""
    if isinstance(value, tuple):
        return list(map(_tagged, value))
    return {"mover": value.name} if isinstance(value, Mover) else value


def _untagged(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_untagged, value))
    return Mover[value["mover"]] if isinstance(value, dict) else value
