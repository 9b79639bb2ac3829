"""The colours that a picture may use."""

import re
from functools import lru_cache

from plyground_games.seats import Mover

# These suit a white page. On the pages, their classes give them the theme's colours.
THEME = {
    "paper": "#ffffff",
    "plain": "#eceff3",
    "wash": "#d3e6f8",
    "rule": "#c9ced6",
    "quiet": "#566372",
    "ink": "#1b2530",
    "first": "#1163ae",
    "second": "#b84a00",
    "third": "#06714f",
    "fourth": "#a4478a",
    "fifth": "#1b2530",
    "sixth": "#8f6d00",
    "seventh": "#b71f2a",
    "eighth": "#566372",
}
DARK, LIGHT = "#1b1f24", "#ffffff"

_NAMED = {
    "black": DARK,
    "white": "#f7f5ee",
    "grey": "#9aa3ad",
    "gray": "#9aa3ad",
    "red": "#dd3b32",
    "orange": "#f08a24",
    "yellow": "#ffd23f",
    "green": "#23805a",
    "blue": "#1c63b0",
    "purple": "#7d46ab",
    "pink": "#f2a0c4",
    "brown": "#96653d",
}


@lru_cache(maxsize=256)
def checked_colour(colour: str | Mover) -> str:
    """Return a name in `THEME`, or else a code like #c62828."""
    name = colour.word if isinstance(colour, Mover) else str(colour).lower()
    if re.fullmatch(r"#[0-9a-f]{3}", name):
        return "#" + "".join(2 * digit for digit in name[1:])
    if name in THEME or name in _NAMED or re.fullmatch(r"#[0-9a-f]{6}", name):
        return _NAMED.get(name, name)
    raise ValueError(
        f"{colour!r} is no colour. Give a seat, a code like #c62828, or one of {', '.join(_NAMED)}"
    )


def ink_on(colour: str) -> str:
    """The colour of text that can be read on a background of a checked colour."""
    if colour in THEME:
        return "ink" if colour in ("paper", "plain", "wash", "rule") else "paper"
    red, green, blue = bytes.fromhex(colour[1:])
    return LIGHT if 0.3 * red + 0.59 * green + 0.11 * blue < 140 else DARK
