"""Draws a match for a notebook, to step through without JavaScript."""

import secrets
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from plyground_common.wording import printable
from plyground_games.game import Game
from plyground_games.match_pictures import MatchPicture, spectator_view
from plyground_games.move_lists import plies_along
from plyground_games.position import Position, movers_of

_MOST_STEPS = 500  # A longer match shows only its end, so that the notebook stays small.

# Each step's controls follow a radio button, and are shown while that button is checked.
# The button also sets --ply. A shape's opacity is above 0 only if that ply is in its range.
_STYLE = """<style>
.plyground-match {display: grid; justify-items: start; position: relative}
.plyground-match > b {grid-area: 1 / 1; margin-bottom: 0.4em}
.plyground-match > svg {grid-area: 2 / 1; max-width: none}
.plyground-match > svg > g[style] {display: inline;
  opacity: calc((var(--ply) - var(--from) + 1) * (var(--until) - var(--ply)))}
.plyground-match > input {position: absolute; opacity: 0; pointer-events: none}
.plyground-match > input + div {grid-area: 3 / 1; display: none !important}
.plyground-match > input:checked + div {display: block !important}
.plyground-match label {display: inline-block; margin: 0.3em 0.3em 0 0; padding: 0.1em 0.7em;
  border: 1px solid #8888; border-radius: 4px; cursor: pointer; user-select: none}
.plyground-match > input:focus-visible + div label {border-color: #1c63b0}
</style>"""


class _Step(NamedTuple):
    plies: int  # The moves made so far. Those made at once are one step.
    text: str
    position: Any


def match_html(game: Game[Any], moves: Sequence[str], title: str) -> str:
    """Draw a match to step through, by buttons or arrow keys. It opens on the final position."""
    steps, picture = _steps(game, moves)
    name = f"p{secrets.token_hex(4)}"  # Keeps the matches on one page apart.
    last = len(steps) - 1
    first = max(0, last - _MOST_STEPS)
    parts = [_STYLE, '<div class="plyground-match">', f"<b>{escape(printable(title))}</b>"]
    rules = []
    for number, step in enumerate(steps[first:], first):
        targets = {"«": first, "‹": max(first, number - 1), "›": min(last, number + 1), "»": last}  # noqa: RUF001
        buttons = "".join(
            f'<label for="{name}-{to}">{sign}</label>' for sign, to in targets.items()
        )
        caption = f"Ply {number} of {last}: {escape(printable(step.text))}" if number else "Start"
        view = "" if picture.latest else _view_html(game, step.position)
        # Where a viewer removes the style sheet, `hidden` leaves only the final position.
        checked, hidden = (" checked", "") if number == last else ("", " hidden")
        parts.append(f'<input type="radio" name="{name}" id="{name}-{number}"{checked}>')
        parts.append(f"<div{hidden}>{view}{buttons} {caption}</div>")
        rules.append(f"#{name}-{number}:checked~svg{{--ply:{step.plies}}}")
    if picture.latest:
        parts.append(picture.svg(steps[first].plies, 'style="--from:{};--until:{}"'.format))
        parts.append(f"<style>{''.join(rules)}</style>")
    return "".join([*parts, "</div>"])


def _view_html(game: Game[Any], position: Position) -> str:
    return f"<pre>{escape(printable(spectator_view(game, position)))}</pre>"


def _steps(game: Game[Any], moves: Sequence[str]) -> tuple[list[_Step], MatchPicture]:
    steps, picture, at_once = [_Step(0, "", game.start())], MatchPicture(game), list[str]()
    for ply in plies_along(game, moves):
        picture.add(ply)
        at_once.append(ply.text)
        if len(at_once) >= len(movers_of(steps[-1].position)):
            steps.append(_Step(picture.plies, ", ".join(at_once), ply.position))
            at_once.clear()
    return steps, picture
