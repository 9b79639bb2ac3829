"""Lays a student's feedback out as one HTML file, which needs nothing from outside itself."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from plyground_app.marking.feedback_files.losses import Losses
from plyground_app.marking.feedback_files.replays import Replay, Turn
from plyground_app.marking.feedback_files.searches import SearchFeedback
from plyground_app.marking.feedback_files.summary import Summary
from plyground_common.wording import printable
from plyground_games.match_pictures import MatchPicture

_MOST_TURNS = 500
_MOST_CHARACTERS = 50_000  # For the boards of one replay, besides the last.
_MOST_PICTURE_CHARACTERS = 120_000


class _Excerpt(NamedTuple):
    """A replay as the page holds it. A long one loses its first turns, to keep the page small."""

    left_out: int
    turns: list[Turn]
    picture: Markup  # Of every turn, if the game has a picture.
    own_piece: Markup
    data: dict[str, Any]  # For the script. Empty if there are no boards to step through.


def as_page(summary: Summary, losses: Losses, search: SearchFeedback | None = None) -> str:
    return _template().render(summary=summary, losses=losses, search=search)


@functools.cache
def _template() -> jinja2.Template:
    folder = files(__package__)
    style, script, layout = (
        folder.joinpath(f"page.{suffix}").read_text("utf-8") for suffix in ("css", "js", "html")
    )
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; "
        f"style-src {_hash_source(style)}; script-src {_hash_source(script)}"
    )
    environment = jinja2.Environment(
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    trusted = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    return environment.from_string(layout, trusted | {"excerpt_of": _excerpt})


def _hash_source(text: str) -> str:
    """Name an inline style or script, as a Content-Security-Policy allows it."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _excerpt(replay: Replay) -> _Excerpt:
    turns = replay.turns[-_MOST_TURNS:]
    picture, own_piece, data = "", "", dict[str, Any]()
    if replay.picture:
        plies = list(accumulate(map(len, replay.turns), initial=0))
        picture, plies = _latest_plies(replay.picture, plies[-len(turns) - 1 :])
        turns, data = turns[len(turns) - len(plies) + 1 :], {"plies": plies}
        own_piece = replay.picture.own_piece_svg()
    elif replay.boards:
        undoings = _undoings(replay.boards[-len(turns) - 1 :])
        turns = turns[len(turns) - len(undoings) :]
        data = {"last": replay.boards[-1], "undoings": undoings}
    if data:
        movers = sorted({move.mover for turn in turns for move in turn})
        data["movers"] = list(map(printable, movers))
        data["moversOf"] = [[movers.index(move.mover) for move in turn] for turn in turns]
    return _Excerpt(len(replay.turns) - len(turns), turns, Markup(picture), Markup(own_piece), data)


def _latest_plies(picture: MatchPicture, plies: list[int]) -> tuple[str, list[int]]:
    """Draw as many of the last plies as the page has room for. Return the SVG, and those plies."""
    room = len(picture.svg(plies[-1])) + _MOST_PICTURE_CHARACTERS
    while len(svg := picture.svg(plies[0])) > room:
        plies = plies[max(1, len(plies) // 5) :]
    return svg, plies


def _undoings(boards: Sequence[Sequence[str]]) -> list[dict[int, str | None]]:
    """Return the lines that change as each turn is taken back, from the last turn on.

    A line is given by its number, and is None if the earlier board does not have it.
    """
    undoings, size = [], 0
    for earlier, later in zip(boards[-2::-1], boards[::-1], strict=False):
        pairs = enumerate(zip_longest(earlier, later))
        changed = {number: old for number, (old, new) in pairs if old != new}
        size += len(str(changed))
        if size > _MOST_CHARACTERS:
            break
        undoings.append(changed)
    return undoings
