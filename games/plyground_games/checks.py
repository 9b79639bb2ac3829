"""Plays a game at random, to find where its rules break what searches and the referee assume."""

import enum
import math
import random
import re
import time
from dataclasses import dataclass, field
from typing import Any

from plyground_games.game import Game
from plyground_games.own_games import own_traceback
from plyground_games.seats import SEATS, Mover

_MAX_SECONDS = 10
_MOVES_TRIED = 8  # In each position.


@dataclass
class _Flaw(Exception):
    kind: str
    detail: str


@dataclass
class Inspection:
    matches: int = 0
    plies: int = 0
    # For each kind of flaw: a description, and the fewest moves that were found to show it.
    flaws: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    saw_chance: bool = False


def inspect_game(game: Game[Any], matches: int = 200) -> Inspection:
    found, deadline = Inspection(), time.monotonic() + _MAX_SECONDS
    while found.matches < matches and time.monotonic() < deadline:
        moves: list[str] = []
        try:
            _play(game, random.Random(found.matches), moves, found)
        except _Flaw as flaw:
            _note(found, flaw.kind, flaw.detail, moves)
        except Exception as error:
            _note(found, "raises", f"The rules raised an error.\n{own_traceback(error)}", moves)
        found.matches, found.plies = found.matches + 1, found.plies + len(moves)
    if not found.flaws and game.traits.chance and not found.saw_chance:
        _note(found, "traits", "Its traits say that it has chance, but chance never moved.", [])
    return found


def _note(found: Inspection, kind: str, detail: str, moves: list[str]) -> None:
    if kind not in found.flaws or len(moves) < len(found.flaws[kind][1]):
        found.flaws[kind] = (detail, moves)


def _require(holds: object, kind: str, detail: str) -> None:
    if not holds:
        raise _Flaw(kind, detail)


def _play(game: Game[Any], rng: random.Random, moves: list[str], found: Inspection) -> None:
    position, seen, traits = game.start(), set(), game.traits
    while True:
        _check_position(game, position)
        _require(
            traits.positions_recur or position not in seen,
            "traits",
            "A position repeated. Set positions_recur=True in the traits, or add a move counter.",
        )
        seen.add(position)
        if position.mover() is Mover.NOBODY:
            return _check_end(game, position)
        if len(moves) == traits.max_moves:
            detail = f"It had not ended after its max_moves, {traits.max_moves:,}."
            return _require(traits.positions_recur, "ends", detail)
        _check_moves(game, position, rng)
        if position.mover() is Mover.CHANCE:
            found.saw_chance = True
            _check_chances(game, position)
        else:
            _check_features(game, position)
        move = rng.choice(position.moves())
        moves.append(game.move_text(position, move))
        position = position.play(move)


def _check_position(game: Game[Any], position: Any) -> None:
    try:
        hash(position)
    except TypeError as error:
        raise _Flaw("mutates", f"A position must be hashable, so use tuples: {error}.") from None
    mover = position.mover()
    _require(
        isinstance(mover, Mover), "mover", f"mover() returned {mover!r}, which is not a Mover."
    )
    has_moves = len(position.moves()) > 0
    detail = (
        "moves() must be empty exactly when mover() is NOBODY. If a seat is stuck, let it pass."
    )
    _require(has_moves == (mover is not Mover.NOBODY), "moves", detail)
    for seat in SEATS:
        _require(isinstance(game.view(position, seat), str), "view", "view() must give text.")
    state = game.state(position)
    _require(state and "\n" not in state, "state", f"state() must be one line, unlike {state!r}.")
    restored = game.restore(state)
    is_same = restored == position and _enum_types(restored) == _enum_types(position)
    _require(is_same, "state", f"restore({state!r}) differs from the position in value or types.")


def _enum_types(value: object) -> object:
    """Find the enums in a position. `Mover.FIRST == 0`, but agents compare seats with `is`."""
    if isinstance(value, tuple):
        return list(map(_enum_types, value))
    return type(value) if isinstance(value, enum.Enum) else None


def _check_moves(game: Game[Any], position: Any, rng: random.Random) -> None:
    moves, before = list(position.moves()), (game.state(position), hash(position))
    texts = [game.move_text(position, move) for move in moves]
    _require(len(set(texts)) == len(texts), "text", f"Two moves share a text: {' '.join(texts)}.")
    for text in texts:
        detail = (
            f"A move's text is one word, without commas, semicolons or quotes, unlike {text!r}. "
            "Give the game a move_text(self, position, move)."
        )
        _require(re.fullmatch(r"[^\s,;\"']+", text), "text", detail)
    pairs = list(zip(moves, texts, strict=True))
    for move, text in rng.sample(pairs, min(len(pairs), _MOVES_TRIED)):
        parsed = game.parse_move(position, text)
        _require(parsed == move, "text", f"{text} is read as another move.")
        after = position.play(move)
        _require(after is not None, "mutates", "play() must return the new position.")
        is_unchanged = (game.state(position), hash(position)) == before
        _require(is_unchanged, "mutates", f"Playing {text} changed the position that it came from.")
        detail = f"Playing {text} twice gave two positions. Use Mover.CHANCE instead of random."
        _require(position.play(move) == after, "random", detail)
    _require(list(position.moves()) == moves, "moves", "moves() gave two different answers.")


def _check_chances(game: Game[Any], position: Any) -> None:
    _require(game.traits.chance, "traits", "Chance moves, so its traits must say chance=True.")
    moves, chances = zip(*game.chances(position), strict=True)
    detail = "chances() must give each of moves() a probability above 0."
    _require(list(moves) == list(position.moves()) and min(chances) > 0, "chances", detail)
    total = math.fsum(chances)
    _require(abs(total - 1) < 1e-6, "chances", f"The probabilities add up to {total:g}, not 1.")


def _check_features(game: Game[Any], position: Any) -> None:
    features, weights = game.features(position), game.weights
    detail = f"It has {len(weights)} weights, but features() gave {tuple(features)}."
    _require(len(features) == len(weights), "features", detail)
    _require(math.isfinite(game.evaluate(position)), "features", "Its evaluation is not a number.")


def _check_end(game: Game[Any], position: Any) -> None:
    traits, (first, second) = game.traits, position.utilities()
    low, high, got = traits.min_utility, traits.max_utility, f"the utilities are {first}, {second}"
    detail = f"Its traits say that utilities run from {low:g} to {high:g}, but {got}."
    _require(low <= first <= high and low <= second <= high, "traits", detail)
    detail = f"Its traits say that it is zero-sum, but {got}."
    _require(not traits.zero_sum or abs(first + second) < 1e-9, "traits", detail)
