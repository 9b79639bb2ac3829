"""The interface of a game, which describes its positions and their moves."""

import json
import math
import operator
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from plyground_common.errors import PlygroundError
from plyground_common.options import changed_options
from plyground_common.wording import brief
from plyground_games.pictures.picture import Picture
from plyground_games.position import Move, Position, movers_of, moves_of
from plyground_games.seats import Mover
from plyground_games.traits import Bounds, Traits


class IllegalMove(PlygroundError, ValueError):
    """A move's text does not name a legal move."""

    refused = True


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
    # Whether `moves()` has every legal move. It has only some of them in a `JudgedGame`.
    lists_moves: ClassVar[bool] = True
    move_separator: ClassVar[str] = " "  # Between the moves of a line.
    # With hidden information, whether `picture` shows only what every seat may see.
    picture_is_public: ClassVar[bool] = False

    @property
    def compiles(self) -> bool:
        """Whether the engine can compile this game's positions."""
        return False

    @property
    def can_offer_moves(self) -> bool:
        """Whether `moves()` and `random_move` work, as built-in agents and random openings need."""
        return True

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

    def picture(self, position: P) -> Picture | None:
        """Describe how a position looks. Without a picture, a game is shown as its `view`."""
        return None

    def cells_of(self, position: P, move: Move, seat: Mover) -> Iterable[Hashable]:
        """Name the cells of the picture that a move touches, in the order that they are clicked."""
        return [self.move_text(position, move)]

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
        is_over = position.mover() is Mover.NOBODY
        return _legal_move({} if is_over else self.moves_by_text(position), text)

    def moves_by_text_of(self, position: P, seat: Mover) -> Mapping[str, Move]:
        """Like `moves_by_text`, for a seat that may be moving at once with others."""
        if position.mover() is not Mover.SEVERAL:
            return self.moves_by_text(position)
        return {self.move_text(position, move): move for move in moves_of(position, seat)}

    def parse_move_of(self, position: P, seat: Mover, text: str) -> Move:
        """Like `parse_move`, for a seat that may be moving at once with others."""
        if position.mover() is not Mover.SEVERAL:
            return self.parse_move(position, text)
        return _legal_move(self.moves_by_text_of(position, seat), text)

    def read_move(self, position: P, word: str, more: Iterator[str]) -> Move:
        """Parse a move for `position.play`. A joint move takes its further words from `more`."""
        if position.mover() is not Mover.SEVERAL:
            return self.parse_move(position, word)
        seats = movers_of(position)
        words = [word, *islice(more, len(seats) - 1)]
        if len(words) < len(seats):
            raise IllegalMove(f"{len(seats)} seats move at once here, so give a move for each.")
        moves = {s: self.parse_move_of(position, s, w) for s, w in zip(seats, words, strict=True)}
        return self.traits.joint_move(moves)

    def texts_of(self, position: P, move: Move) -> list[str]:
        """Write a move for `position.play`: as one word, or a joint move as one for each seat."""
        if position.mover() is not Mover.SEVERAL:
            return [self.move_text(position, move)]
        return [self.move_text(position, move[seat]) for seat in movers_of(position)]

    def split_moves(self, line: str) -> list[str]:
        """Split a line whose moves are joined by `move_separator`."""
        return line.split()

    def parse_moves(self, position: P, text: str) -> Iterator[Move]:
        """Yield the moves that a person typed, starting from a position, or raise `IllegalMove`."""
        words = split_words(text)
        if words and len(words[0]) > 1 and has_short_moves(self):
            words = list("".join(words))
        remaining = iter(words)
        for word in remaining:
            move = self.read_move(position, word, remaining)
            yield move
            position = position.play(move)

    def shows_move(self, position: P, move: Move, seat: Mover) -> bool:
        """Whether a seat may see a move that is made from this position."""
        return not self.traits.hidden_information or position.mover() is seat

    def is_drawn_on_time(self, position: P, seat: Mover) -> bool:
        """Whether a seat whose clock runs out here draws, because its opponent could never win."""
        return False

    def random_move(self, position: P, seat: Mover, rng: random.Random) -> Move:
        return rng.choice(moves_of(position, seat))

    def roll_out(self, position: P, rng: random.Random) -> tuple[tuple[float, ...], int]:
        """Play at random to the end. Return the utilities and the number of moves played."""
        traits = self.traits
        for plies in range(traits.max_moves):
            mover = position.mover()
            if mover is Mover.NOBODY:
                return position.utilities(), plies
            # Each move draws one number, so that rollouts with one seed tend to get the same dice.
            if mover is Mover.CHANCE:
                position = position.play(draw_chance(self, position, rng))
            elif mover is Mover.SEVERAL:
                moves = {s: rng.choices(moves_of(position, s))[0] for s in movers_of(position)}
                position = position.play(traits.joint_move(moves))
            elif self.lists_moves:
                position = position.play(rng.choices(position.moves())[0])
            else:
                position = position.play(self.random_move(position, mover, rng))
        if position.mover() is Mover.NOBODY:
            return position.utilities(), traits.max_moves
        return (traits.draw_utility,) * traits.seats, traits.max_moves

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

    def all_moves(self) -> Iterable[object]:
        """Return the text of every move that a seat can ever make, to number them as actions."""
        return ()

    def encode_position(self, position: P, seat: Mover) -> Any:
        """Write a position for a seat's policy, as an array of numbers with a fixed shape."""
        raise NotImplementedError

    def encode_view(self, view: str, seat: Mover) -> Any:
        """Like `encode_position`, for a game with hidden information."""
        raise NotImplementedError


def draw_chance(game: Game[P], position: P, rng: random.Random) -> Move:
    moves, chances = zip(*game.chances(position), strict=True)
    return rng.choices(moves, chances)[0]


def split_words(text: str) -> list[str]:
    return re.findall(r"[^\s,;\"']+", text)


def has_short_moves(game: Game[Any]) -> bool:
    """Whether the first moves are single characters, which can be typed without spaces."""
    start = game.start()
    moves = moves_of(start, next(iter(movers_of(start)), Mover.CHANCE))
    return all(len(game.move_text(start, move)) == 1 for move in moves)


def _legal_move(legal: Mapping[str, Move], text: str) -> Move:
    if text not in legal:
        choices = f"legal moves are {' '.join(legal)}" if legal else "the game is over"
        raise IllegalMove(f"{brief(text)!r} cannot be played: {choices}.")
    return legal[text]


def _tagged(value: object) -> object:
    """Mark each seat in a value, since JSON would write a seat as a plain number."""
    if isinstance(value, tuple):
        return list(map(_tagged, value))
    return {"mover": value.name} if isinstance(value, Mover) else value


def _untagged(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_untagged, value))
    return Mover[value["mover"]] if isinstance(value, dict) else value
