"""Plays a game at random, to find where its rules break what searches and the referee assume."""

import enum
import math
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from plyground_games.game import Game
from plyground_games.judged import JudgedGame
from plyground_games.leaks import find_leak
from plyground_games.match_pictures import MatchPicture
from plyground_games.move_lists import plies_along
from plyground_games.own_games import own_traceback
from plyground_games.position import FORFEIT, Move, movers_of, moves_of
from plyground_games.random_play import choosers, play_turn, sample
from plyground_games.seats import Mover
from plyground_games.traits import Traits

_MAX_SECONDS = 10
_MAX_JUDGED_MATCH_SECONDS = 30  # One random move can take thousands of tries.
_FORFEIT_CHANCE = 0.2  # At each turn of a seat's, in a match with forfeits.
_ROUNDING = 1e-9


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
    movers: set[Mover] = field(default_factory=set)  # Every answer that `mover()` gave.


def inspect_game(game: Game[Any], matches: int = 200) -> Inspection:
    play = _play_judged if isinstance(game, JudgedGame) else _play
    found, deadline, traits = Inspection(), time.monotonic() + _MAX_SECONDS, game.traits
    while found.matches < matches and time.monotonic() < deadline:
        moves: list[str] = []
        with _noting_flaws(found, moves):
            play(game, random.Random(found.matches), moves, found)
            _check_picture(game, moves)
        found.matches, found.plies = found.matches + 1, found.plies + len(moves)
    if not found.flaws and traits.chance and Mover.CHANCE not in found.movers:
        _note(found, "traits", "Its traits say that it has chance, but chance never moved.", [])
    if not found.flaws and traits.simultaneous and Mover.SEVERAL not in found.movers:
        _note(found, "traits", "Its traits say simultaneous, but mover() was never SEVERAL.", [])
    if not found.flaws and traits.hidden_information:
        with _noting_flaws(found, []):
            if leak := find_leak(game, _MAX_SECONDS):
                _note(found, "leak", leak.detail, leak.moves)
    return found


@contextmanager
def _noting_flaws(found: Inspection, moves: list[str]) -> Iterator[None]:
    try:
        yield
    except _Flaw as flaw:
        _note(found, flaw.kind, flaw.detail, moves)
    except Exception as error:
        _note(found, "raises", f"The rules raised an error.\n{own_traceback(error)}", moves)


def _note(found: Inspection, kind: str, detail: str, moves: list[str]) -> None:
    """Keep the shortest line of play, and one with a forfeit only if the flaw needs it."""
    flaws = [found.flaws.get(kind, (detail, moves)), (detail, moves)]
    found.flaws[kind] = min(flaws, key=lambda flaw: (FORFEIT in flaw[1], len(flaw[1])))


def _require(holds: object, kind: str, detail: str) -> None:
    if not holds:
        raise _Flaw(kind, detail)


def _play(game: Game[Any], rng: random.Random, moves: list[str], found: Inspection) -> None:
    position, seen, traits = game.start(), set(), game.traits
    # Seats forfeit in every other match. The referee ends a match unless two seats remain.
    may_leave = traits.seats - 2 if traits.removes_forfeiters and found.matches % 2 else 0
    left: set[Mover] = set()
    for plies in range(traits.max_moves + 1):
        _check_position(game, position)
        _require(
            traits.positions_recur or position not in seen,
            "traits",
            "A position repeated. Set positions_recur=True in the traits, or add a move counter.",
        )
        seen.add(position)
        found.movers.add(mover := position.mover())
        if mover is Mover.NOBODY:
            _check_end(game, position, left)
            break
        if plies == traits.max_moves:
            detail = f"It had not ended after its max_moves, {traits.max_moves:,}."
            _require(traits.positions_recur, "ends", detail)
            break
        if mover is Mover.CHANCE:
            _check_chances(game, position)
        else:
            _check_features(game, position)
        chosen = {seat: _check_moves(game, position, seat, rng) for seat in choosers(position)}
        _check_play(game, position, chosen, rng)
        for seat in movers_of(position):
            if len(left) < may_leave and rng.random() < _FORFEIT_CHANCE:
                left.add(seat)
        moves += [FORFEIT if s in left else game.move_text(position, chosen[s]) for s in chosen]
        chosen |= {seat: FORFEIT for seat in chosen if seat in left}
        after = play_turn(game, position, chosen)
        detail = "play(FORFEIT) must return a new position, in which the game goes on."
        _require(not left.issuperset(chosen) or after not in (None, position), "forfeit", detail)
        position = after


def _play_judged(game: Any, rng: random.Random, moves: list[str], found: Inspection) -> None:
    """With no `propose`, only the start can be checked."""
    position, seat = game.start(), Mover.FIRST
    deadline = time.monotonic() + _MAX_JUDGED_MATCH_SECONDS
    detail = "Two new boards are drawn differently. Give the game a draw(self, board) that works."
    _require(game.view(position, seat) == game.view(game.start(), seat), "view", detail)
    while position.mover() is not Mover.NOBODY and game.can_offer_moves:
        detail = f"It had not ended after its max_moves, {game.max_moves:,}."
        _require(len(moves) < game.max_moves, "ends", detail)
        _check_features(game, position)
        before = game.view(position, seat)
        _require(isinstance(before, str), "view", "draw() must give text.")
        is_copied = position.board() is not position.shared_board
        _require(is_copied, "mutates", "copy.deepcopy must give a new board.")
        moves.append(text := game.random_move(position, position.mover(), rng))
        after = position.play(text)
        detail = "Playing on a copy of a board changed the original. Is it kept in a global?"
        _require(game.view(position, seat) == before, "mutates", detail)
        game.apply(again := position.board(), game.parse(text))
        detail = f"Playing {text} twice gave two boards. These rules can have no chance."
        _require(game.draw(again) == game.view(after, seat), "random", detail)
        position = after
        if time.monotonic() > deadline:
            break
    if position.mover() is Mover.NOBODY:
        _check_end(game, position, set())


def _check_position(game: Game[Any], position: Any) -> None:
    try:
        hash(position)
    except TypeError as error:
        raise _Flaw("mutates", f"A position must be hashable, so use tuples: {error}.") from None
    _check_movers(game.traits, position)
    if position.mover() is Mover.SEVERAL:
        for seat in movers_of(position):
            detail = f"moves_of({seat!r}) is empty. If a seat is stuck, leave it out of movers()."
            _require(len(position.moves_of(seat)), "moves", detail)
    elif position.mover() is not Mover.NOBODY or hasattr(position, "moves"):
        detail = (
            "moves() must be empty exactly when mover() is NOBODY. If a seat is stuck, let it pass."
        )
        _require(
            bool(len(position.moves())) == (position.mover() is not Mover.NOBODY), "moves", detail
        )
    for seat in game.traits.all_seats:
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


def _check_movers(traits: Traits, position: Any) -> None:
    mover = position.mover()
    _require(
        isinstance(mover, Mover), "mover", f"mover() returned {mover!r}, which is not a Mover."
    )
    if mover is Mover.SEVERAL:
        detail = "Several seats move at once, so its traits must say simultaneous=True."
        _require(traits.simultaneous, "traits", detail)
        detail = "Where mover() is SEVERAL, a position needs movers() and moves_of(seat)."
        _require(hasattr(position, "movers") and hasattr(position, "moves_of"), "mover", detail)
        seats = list(position.movers())
        are_seats = all(isinstance(seat, Mover) and seat.is_seat for seat in seats)
        detail = f"movers() must give one or more seats, in order and each once, unlike {seats}."
        _require(seats and are_seats and seats == sorted(set(seats)), "mover", detail)
    for seat in movers_of(position):
        detail = f"Its traits say seats={traits.seats}, but the {seat.word} seat is to move."
        _require(seat < traits.seats, "traits", detail)


def _check_moves(game: Game[Any], position: Any, seat: Mover, rng: random.Random) -> Move:
    """Check the texts of a seat's moves, or of chance's. Return one of the moves at random."""
    moves = list(moves_of(position, seat))
    texts = [game.move_text(position, move) for move in moves]
    _require(len(set(texts)) == len(texts), "text", f"Two moves share a text: {' '.join(texts)}.")
    for text in texts:
        detail = (
            f"A move's text is one word, without commas, semicolons or quotes, unlike {text!r}. "
            "Give the game a move_text(self, position, move)."
        )
        _require(re.fullmatch(r"[^\s,;\"']+", text), "text", detail)
    detail = f"With removes_forfeiters, the text {FORFEIT} is kept for a seat that has left."
    _require(not game.traits.removes_forfeiters or FORFEIT not in texts, "text", detail)
    for move, text in sample(list(zip(moves, texts, strict=True)), rng):
        parsed = game.parse_move_of(position, seat, text)
        _require(parsed == move, "text", f"{text} is read as another move.")
    return rng.choice(moves)


def _check_play(
    game: Game[Any], position: Any, chosen: dict[Mover, Move], rng: random.Random
) -> None:
    """Try several moves of each seat's, each together with the others' `chosen` moves."""
    before = (game.state(position), hash(position))
    for seat in chosen:
        moves = list(moves_of(position, seat))
        for move in sample(moves, rng):
            turn = chosen | {seat: move}
            text = " ".join(game.move_text(position, each) for each in turn.values())
            after = play_turn(game, position, turn)
            _require(after is not None, "mutates", "play() must return the new position.")
            detail = f"Playing {text} changed the position that it came from."
            _require((game.state(position), hash(position)) == before, "mutates", detail)
            detail = f"Playing {text} twice gave two positions. Use Mover.CHANCE instead of random."
            _require(play_turn(game, position, turn) == after, "random", detail)
        name = "moves_of" if position.mover() is Mover.SEVERAL else "moves"
        detail = f"{name}() gave two different answers."
        _require(list(moves_of(position, seat)) == moves, "moves", detail)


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


def _check_picture(game: Game[Any], moves: list[str]) -> None:
    """Draw a match. If that fails, keep only the moves that lead to the fault."""
    picture, plies = MatchPicture(game), plies_along(game, list(moves))
    while picture.latest and not picture.fault and (ply := next(plies, None)):
        picture.add(ply)
    if picture.fault:
        del moves[picture.plies :]
        raise _Flaw("picture", f"Its picture cannot be drawn.\n{own_traceback(picture.fault)}")
    rules = type(game)
    if game.rules_hash and rules.picture is not Game.picture:
        _require(picture.latest, "picture", "picture() gave None. It must return its Picture.")
    if picture.latest and rules.cells_of is not Game.cells_of and len(set(moves)) > 2:
        detail = "cells_of() named no cell of the picture, for any move. It gives a list of names."
        _require(picture.has_marked_a_move, "picture", detail)


def _check_end(game: Game[Any], position: Any, left: set[Mover]) -> None:
    """The referee replaces the utilities of the seats that `left`, so any number will do there."""
    traits, utilities = game.traits, position.utilities()
    got = f"the utilities are {', '.join(map(str, utilities))}"
    detail = f"Its traits say seats={traits.seats}, but {got}."
    _require(len(utilities) == traits.seats, "traits", detail)
    low, high = traits.min_utility, traits.max_utility
    detail = f"Its traits say that utilities run from {low:g} to {high:g}, but {got}."
    stayed = [utilities[seat] for seat in traits.all_seats if seat not in left]
    is_within = all(low - _ROUNDING <= utility <= high + _ROUNDING for utility in stayed)
    _require(is_within and math.isfinite(sum(utilities)), "traits", detail)
    detail = f"Its traits say that it is zero-sum, but {got}."
    _require(left or not traits.zero_sum or abs(sum(utilities)) < _ROUNDING, "traits", detail)
    _require(left or math.isfinite(game.score(position)), "traits", "Its score is not a number.")
