"""Builds an OpenSpiel state that a seat cannot tell from the real one, from its view alone.

The other seats' secrets are made up, so only the seat's own observations of it mean anything.
"""

import re
from collections.abc import Callable
from typing import Any

from plyground_games.adapters.openspiel import OpenSpiel

_FACES = 6
# In sheriff, the first action of each kind.
_SHERIFF_ACTIONS = {"feedback": 0, "num_illegal_items": 2, "bribe": 6}


def stand_in(game: OpenSpiel, view: str, seat: int) -> Any:
    """Return a state in which the seat is to move and has this view, or None if none is known."""
    if game.game not in _HISTORIES:
        return None
    state = game.native.new_initial_state()
    for action in _HISTORIES[game.game](view, seat, game.traits.seats):
        state.apply_action(action)
    return state


def _numbers(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))


def _deal(seen: list[int], seat: int, seats: int) -> list[int]:
    """Give the seat the first card that it has seen, and the others cards that it has not."""
    others = [card for card in range(seats + len(seen)) if card not in seen][: seats - 1]
    return [*others[:seat], seen[0], *others[seat:]]


def _kuhn_poker(view: str, seat: int, seats: int) -> list[int]:
    bets = ["pb".index(letter) for letter in re.findall("[pb]", view)]
    return _deal(_numbers(view), seat, seats) + bets


def _leduc_poker(view: str, seat: int, seats: int) -> list[int]:
    fields = {name: _numbers(text) for name, text in re.findall(r"\[(\w+): ([^]]*)", view)}
    public = fields.get("Public", [])
    deal = _deal(fields["Private"] + public, seat, seats)
    return deal + fields["Round1"] + public + fields["Round2"]


def _liars_dice(view: str, seat: int, seats: int) -> list[int]:
    dice, *bids = view.split()
    rolls = [int(face) - 1 for face in dice] * seats
    return rolls + [(count - 1) * _FACES + face - 1 for count, face in map(_numbers, bids)]


def _first_sealed_auction(view: str, seat: int, seats: int) -> list[int]:
    _, value = _numbers(view)
    return [value] * seats + [0] * seat


def _sheriff(view: str, seat: int, seats: int) -> list[int]:
    unseen_load = "num_illegal_items:0" if seat else ""
    steps = re.findall(r"(\w+):(\d+)", f"{unseen_load} {view}")
    return [_SHERIFF_ACTIONS[kind] + int(amount) for kind, amount in steps]


_HISTORIES: dict[str, Callable[[str, int, int], list[int]]] = {
    "first_sealed_auction": _first_sealed_auction,
    "kuhn_poker": _kuhn_poker,
    "leduc_poker": _leduc_poker,
    "liars_dice": _liars_dice,
    "sheriff": _sheriff,
}
