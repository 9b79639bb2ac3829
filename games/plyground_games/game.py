"""The interface of a game: a `Position` plays moves, and a `Game` describes positions."""

import enum
import json
import math
import operator
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeAlias, TypeVar

from plyground_common.errors import PlygroundError
from plyground_common.options import changed_options
from plyground_common.wording import brief

# A move is any hashable value. Each game chooses its own type.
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

    def __repr__(self) -> str:
        return f"Mover.{self.name}"


SEATS = (Mover.FIRST, Mover.SECOND)


class IllegalMove(PlygroundError, ValueError):
    """A move's text does not name a legal move."""

    refused = True


class Position(Protocol):
    """A state of a game: an immutable, hashable value.

    A seat may move twice running, so ask `mover` rather than assume that seats alternate.
    """

    def __hash__(self) -> int: ...

    def mover(self) -> Mover:
        """Return whose turn it is: `NOBODY` once the game is over."""

    def moves(self) -> Sequence[Move]:
        """Return the legal moves in a fixed order. A finished game has none."""

    def play(self, move: Move, /) -> Self:
        """Return the position after a move. The move is not checked: see `Game.parse_move`."""

    def utilities(self) -> tuple[float, float]:
        """Return what the finished game is worth to the first seat and to the second."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The properties of a game that decide which agents can play it."""

    max_moves: int  # A match that reaches this many moves, chance included, is drawn.
    chance: bool = False
    hidden_information: bool = False
    zero_sum: bool = True
    min_utility: float = -1.0
    max_utility: float = 1.0
    positions_recur: bool = False  # Whether positions can repeat, making the game tree infinite.


class Bounds(NamedTuple):
    """The limits that a search may assume for utilities it has not seen. Any may be infinite."""

    lowest: float  # Of one seat's utility.
    highest: float
    total: float  # The greatest sum of both seats' utilities.


P = TypeVar("P", bound=Position)


@dataclass(frozen=True)
class Game(ABC, Generic[P]):
    """A set of rules. A subclass is a frozen dataclass whose fields are its parameters."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    # The length of a random opening. Small games have none, since it would decide the match.
    opening_plies: ClassVar[int] = 0
    # The evaluation at which a seat is taken to be halfway from a draw to a win.
    evaluation_scale: ClassVar[float] = 1.0
    # Fields of a position that never change. The engine compiles them in.
    fixed_fields: ClassVar[tuple[str, ...]] = ()
    # The hash of the source of a game that is not built in. `own_games` sets it.
    rules_hash: ClassVar[str] = ""

    @property
    def compiles(self) -> bool:
        """Whether the engine can compile this game's positions."""
        return False

    @cached_property
    def spec(self) -> str:
        """The text that `load_game` turns back into this game."""
        if not self.rules_hash:
            return self.title
        return f"{self.title}{',' if ':' in self.title else ':'}rules={self.rules_hash}"

    @property
    def title(self) -> str:
        """The game's name and parameters, without the hash of its rules."""
        options = changed_options(self)
        return f"{self.name}:{options}" if options else self.name

    def __str__(self) -> str:
        return brief(self.title)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the parameters, and no cached property."""
        parameters = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        return partial(type(self), **parameters), ()

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def start(self) -> P: ...

    @abstractmethod
    def view(self, position: P, seat: Mover) -> str:
        """Draw what a seat sees, as text for a person."""

    def state(self, position: P) -> str:
        """Write the position as one line, from which `restore` rebuilds it exactly.

        The default works for a `NamedTuple` of numbers, strings, seats and tuples of those.
        """
        return json.dumps(_tagged(position), separators=(",", ":"))

    def restore(self, state: str) -> P:
        """Rebuild a position from its `state`, or raise `ValueError`."""
        start: Any = self.start()
        values = json.loads(state)
        if not isinstance(values, list) or len(values) != len(start):
            raise ValueError(f"A position is written like {self.state(start)}.")
        try:
            position: P = type(start)(*map(_untagged, values))
        except (KeyError, TypeError):
            raise ValueError('A seat is written like {"mover":"FIRST"}.') from None
        return position

    def bounds(self, seat: Mover) -> Bounds:
        traits = self.traits
        return Bounds(traits.min_utility, traits.max_utility, 0 if traits.zero_sum else math.inf)

    def score(self, position: P) -> float:
        """Return the first seat's final margin. A win scores at least the highest utility."""
        return position.utilities()[Mover.FIRST]

    def chances(self, position: P) -> Sequence[tuple[Move, float]]:
        """Return chance's moves with their probabilities, which are equal by default."""
        moves = position.moves()
        return [(move, 1 / len(moves)) for move in moves]

    def move_text(self, position: P, move: Move) -> str:
        return str(move)

    def moves_by_text(self, position: P) -> Mapping[str, Move]:
        """Return the legal moves, each keyed by its text."""
        return {self.move_text(position, move): move for move in position.moves()}

    def parse_move(self, position: P, text: str) -> Move:
        legal = self.moves_by_text(position)
        if text not in legal:
            choices = f"legal moves are {' '.join(legal)}" if legal else "the game is over"
            raise IllegalMove(f"{brief(text)!r} cannot be played: {choices}.")
        return legal[text]

    def parse_moves(self, position: P, text: str) -> Iterator[Move]:
        """Yield the moves that a person typed, starting from a position, or raise `IllegalMove`."""
        words = split_words(text)
        if words and len(words[0]) > 1 and has_short_moves(self):
            words = list("".join(words))
        for word in words:
            move = self.parse_move(position, word)
            yield move
            position = position.play(move)

    def shows_move(self, position: P, move: Move, seat: Mover) -> bool:
        """Whether a seat may see a move that is made from this position."""
        return not self.traits.hidden_information or position.mover() is seat

    def is_drawn_on_time(self, position: P, seat: Mover) -> bool:
        """Whether a seat whose clock runs out here draws, because its opponent could never win."""
        return False

    def roll_out(self, position: P, rng: random.Random) -> tuple[tuple[float, float], int]:
        """Play at random to the end. Return the utilities and the number of moves played."""
        traits = self.traits
        for plies in range(traits.max_moves):
            mover = position.mover()
            if mover is Mover.NOBODY:
                return position.utilities(), plies
            # Each move draws one number, so that rollouts with one seed tend to get the same dice.
            if mover is Mover.CHANCE:
                position = position.play(draw_chance(self, position, rng))
            else:
                position = position.play(rng.choices(position.moves())[0])
        if position.mover() is Mover.NOBODY:
            return position.utilities(), traits.max_moves
        draw = (traits.min_utility + traits.max_utility) / 2
        return (draw, draw), traits.max_moves

    def symmetries(self, position: P) -> Iterable[P]:
        """Return the position and every position that is equivalent to it."""
        return [position]

    @property
    def weights(self) -> Mapping[str, float]:
        """The name and weight of each of `features`."""
        return {}

    def features(self, position: P) -> Sequence[float]:
        """Measure an unfinished position, from the first seat's side."""
        return ()

    def evaluate(self, position: P) -> float:
        """Estimate how good an unfinished position is for the first seat."""
        total: float = sum(map(operator.mul, self.weights.values(), self.features(position)))
        return total


def draw_chance(game: Game[P], position: P, rng: random.Random) -> Move:
    moves, chances = zip(*game.chances(position), strict=True)
    return rng.choices(moves, chances)[0]


def split_words(text: str) -> list[str]:
    return re.findall(r"[^\s,;\"']+", text)


def positions_along(game: Game[Any], moves: Iterable[str]) -> Iterator[Any]:
    """Yield the game's start, and then the position after each of the moves' texts."""
    position = game.start()
    yield position
    for text in moves:
        position = position.play(game.parse_move(position, text))
        yield position


def has_short_moves(game: Game[Any]) -> bool:
    """Whether the first moves are single characters, which can be typed without spaces."""
    start = game.start()
    return all(len(game.move_text(start, move)) == 1 for move in start.moves())


def _tagged(value: object) -> object:
    """Mark each seat in a value, since JSON would write a seat as a plain number."""
    if isinstance(value, tuple):
        return list(map(_tagged, value))
    return {"mover": value.name} if isinstance(value, Mover) else value


def _untagged(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_untagged, value))
    return Mover[value["mover"]] if isinstance(value, dict) else value
