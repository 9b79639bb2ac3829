"""Encodes a user's game by its own methods, or else by what can be derived from its rules."""

import random
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from numbers import Real
from typing import Any

from plyground_agents.adapters.encodings.encoding import Encoder, Encoding, hook_of, one_hot
from plyground_games import Game, Mover, SpecError
from plyground_games.position import movers_of, moves_of
from plyground_games.random_play import choosers, play_turn
from plyground_games.untimed_match import UntimedMatch

_MOST_POSITIONS = 10_000  # Of a game that is small enough to list.
_MOST_TURNS = 20 * _MOST_POSITIONS
_LARGEST_NUMBER = 2**24  # A float32 would round a larger one, such as a bitboard.
_TRIAL_MATCHES = 5


def derived_encoding(game: Game[Any]) -> Encoding:
    return Encoding(game, list(game.all_moves()) or _listed_moves(game), _encoder(game))


def one_hot_encoder(game: Game[Any]) -> Encoder:
    """Give a place of its own to each state of a small game, or to each view if it hides any."""
    positions = _positions(game)
    if positions is None:
        raise SpecError(
            f"The positions of {game} cannot be encoded. Give the game a method `{hook_of(game)}`, "
            "which returns what the seat sees as a list of numbers, always of one length."
        )
    seats, is_hidden = game.traits.all_seats, game.traits.hidden_information
    if is_hidden:
        texts = {game.view(position, seat) for position in positions for seat in seats}
    else:
        texts = set(map(game.state, positions))
    places = {text: place for place, text in enumerate(sorted(texts))}

    def encode(seen: Any, seat: Mover) -> Any:
        # Only a forfeit leads to a position that has no place.
        place = places.get(seen if is_hidden else game.state(seen), -1)
        bits = one_hot(place, len(places) + len(seats))
        bits[len(places) + seat] = True
        return bits

    return encode


def _encoder(game: Game[Any]) -> Encoder:
    rules = type(game)
    if not game.traits.hidden_information and rules.encode_position is not Game.encode_position:
        return game.encode_position
    if game.traits.hidden_information and rules.encode_view is not Game.encode_view:
        return game.encode_view
    if game.traits.hidden_information and rules.encode_position is not Game.encode_position:
        raise SpecError(
            f"{game} has hidden information, so its agents get no position. Give it a method "
            f"`{hook_of(game)}` in place of `encode_position`."
        )
    if not game.traits.hidden_information and game.lists_moves and _is_numeric(game):
        return partial(_fields_and_seat, game.traits.seats)
    return one_hot_encoder(game)


def _fields_and_seat(seats: int, position: Any, seat: Mover) -> list[float]:
    return [*map(float, _flattened(position)), *map(float, one_hot(seat, seats))]


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def _is_numeric(game: Game[Any]) -> bool:
    """Whether the positions of a few random matches are tuples of equally many small numbers."""
    rng, length = random.Random(0), len(list(_flattened(game.start())))
    for _ in range(_TRIAL_MATCHES):
        match = UntimedMatch(game, lambda _: rng, keeps_moves=False)
        while True:
            fields = list(_flattened(match.position))
            if len(fields) != length or not all(map(_is_small_number, fields)):
                return False
            if match.outcome:
                break
            match.play(rng.choice(match.legal_moves()))
    return True


def _is_small_number(value: object) -> bool:
    return isinstance(value, Real) and abs(float(value)) <= _LARGEST_NUMBER


def _listed_moves(game: Game[Any]) -> list[str]:
    """List the texts of all seats' moves in a small game, with shorter texts first."""
    positions = _positions(game)
    if positions is None:
        raise SpecError(
            f"The moves of {game} cannot be numbered. Give the game a method `all_moves(self)`, "
            "which returns the text of every move that a seat can ever make."
        )
    turns = ((position, seat) for position in positions for seat in movers_of(position))
    texts = {text for turn in turns for text in game.moves_by_text_of(*turn)}
    return sorted(texts, key=lambda text: (len(text), text))


@lru_cache(maxsize=1)
def _positions(game: Game[Any]) -> set[Any] | None:
    """Return every position that a match can reach, or None if they cannot be listed."""
    if not game.lists_moves:
        return None
    found, latest, turns = {game.start()}, [game.start()], 0
    for _ in range(game.traits.max_moves):
        earlier, latest = latest, []
        for child in (child for position in earlier for child in _children(game, position)):
            turns += 1
            if child not in found:
                found.add(child)
                latest.append(child)
            if len(found) > _MOST_POSITIONS or turns > _MOST_TURNS:
                return None
        if not latest:
            break
    return found


def _children(game: Game[Any], position: Any) -> Iterator[Any]:
    if position.mover() is not Mover.NOBODY:
        seats = choosers(position)
        for moves in product(*(moves_of(position, seat) for seat in seats)):
            yield play_turn(game, position, dict(zip(seats, moves, strict=True)))
