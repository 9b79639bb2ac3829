"""Computes OpenSpiel's information-state tensor for a seat that is to move, from its view alone.

In three games a stand-in state would take a search, so OpenSpiel's layouts are written out here.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from plyground_agents.adapters.spiel.stand_ins import stand_in
from plyground_games import SpecError
from plyground_games.adapters.openspiel import OpenSpiel

# Each part of a tensor is its length, and the places in it that are 1.
_Parts = Iterator[tuple[int, Collection[int]]]

_CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]
_PASSES = ("No Pass", "Left", "Across", "Right")
_POINTS_LENGTH, _POINTS_OF_NONE = 36, 10  # A score in hearts is written in unary, from -10.
_TRICK_COLUMNS, _COLUMN_WIDTH = 7, 3


def information_tensor(game: OpenSpiel, view: str, seat: int) -> list[float]:
    if game.game in _LAYOUTS:
        parts = _LAYOUTS[game.game](view, seat, game.native.get_parameters())
        tensor = [float(place in ones) for length, ones in parts for place in range(length)]
        return tensor + [0.0] * (game.native.information_state_tensor_size() - len(tensor))
    if (state := stand_in(game, view, seat)) is None:
        raise SpecError(f"{game} has no information-state tensor.")
    return list(state.information_state_tensor(seat))


def _field(view: str, name: str) -> list[str]:
    """Return the words that follow `NAME:` on its line."""
    found = re.search(rf"{name}:(.*)", view)
    return found[1].split() if found else []


def _goofspiel(view: str, seat: int, parameters: dict[str, Any]) -> _Parts:
    cards, seats = parameters["num_cards"], parameters["players"]
    points, hand, winners, prizes, bids = (
        list(map(int, _field(view, name)))
        for name in ("Points", "hand", "Win sequence", "Point card sequence", "action sequence")
    )
    for total in points[seat:] + points[:seat]:
        yield cards * (cards + 1) // 2 + 1, [total]
    yield cards, [card - 1 for card in hand]
    prizes = [prize - 1 for prize in prizes]
    for length, sequence in [(seats, winners), (cards, prizes), (cards, bids)]:
        for turn in range(cards):
            yield length, sequence[turn : turn + 1]


def _battleship(view: str, seat: int, parameters: dict[str, Any]) -> _Parts:
    yield 1, []  # The game is not over.
    yield 2, [seat]
    yield 2, [seat]  # The seat to move.
    for kind, row, column, result in re.findall(r"/([a-z]+)_(\d+)_(\d+):?(\w?)", view):
        yield 2, [{"h": 0, "v": 1, "shot": seat, "oppshot": 1 - seat}[kind]]
        yield parameters["board_height"], [int(row)]
        yield parameters["board_width"], [int(column)]
        if kind.endswith("shot"):
            yield 3, ["WHS".index(result)] if result else []


def _hearts(view: str, seat: int, parameters: dict[str, Any]) -> _Parts:
    suits = re.findall(r"(?m)^([CDHS]) ([2-9TJQKA]+)$", view)
    hand = {rank + suit for suit, ranks in suits for rank in ranks}
    passed, received = set(_field(view, "Passed Cards")), set(_field(view, "Received Cards"))
    # A line is a trick, in columns that are headed N, E, S, W, N, E and S.
    lines = view.partition("Tricks:\n")[2].partition("\n\n")[0].splitlines()[1:]
    starts = range(0, _TRICK_COLUMNS * _COLUMN_WIDTH, _COLUMN_WIDTH)
    tricks = [[line[start : start + 2].strip() for start in starts] for line in lines]
    played = {card for trick in tricks for card in trick[seat::4] if card}
    dealt = (hand | played | passed) - received

    yield len(_PASSES), [_PASSES.index(" ".join(_field(view, "Pass Direction")))]
    for cards in (dealt, passed, received, hand):
        yield len(_CARDS), set(map(_CARDS.index, cards))
    for name in "NESW":
        points = sum(map(int, _field(view, f"\n{name}")))
        yield _POINTS_LENGTH, range(_POINTS_OF_NONE + points)
    for trick in tricks:
        for card in trick:
            yield len(_CARDS), [_CARDS.index(card)] if card else []


_LAYOUTS: dict[str, Callable[[str, int, dict[str, Any]], _Parts]] = {
    "battleship": _battleship,
    "goofspiel": _goofspiel,
    "hearts": _hearts,
}
