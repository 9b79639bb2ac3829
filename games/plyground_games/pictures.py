"""Draws positions and matches for notebooks. Nothing here needs JavaScript."""

import secrets
from collections.abc import Sequence
from html import escape
from typing import Any

from plyground_common.wording import printable
from plyground_games.board_pictures import DRAWN_GAMES, empty_board_svg, pieces_svg, rows_svg
from plyground_games.game import Game
from plyground_games.move_lists import plies_along
from plyground_games.position import Position, movers_of
from plyground_games.seats import Mover

_MOST_PLIES = 500  # A longer match shows only its end, so that the notebook stays small.

# Each position follows a radio button, and is shown while that button is checked.
_STYLE = """<style>
.plyground-match {display: grid; justify-items: start; position: relative}
.plyground-match > * {grid-area: 2 / 1}
.plyground-match > b {grid-area: 1 / 1; margin-bottom: 0.4em}
.plyground-match > input {position: absolute; opacity: 0; pointer-events: none}
.plyground-match > input + div {display: none !important}
.plyground-match > input:checked + div {display: block !important}
.plyground-match svg {display: block; max-width: none}
.plyground-match label {display: inline-block; margin: 0.3em 0.3em 0 0; padding: 0.1em 0.7em;
  border: 1px solid #8888; border-radius: 4px; cursor: pointer; user-select: none}
.plyground-match > input:focus-visible + div label {border-color: #1c63b0}
</style>"""


def position_svg(game: Game[Any], position: Any) -> str:
    """Draw the position's board, or its text view if the game has no drawn board."""
    if has_board(game):
        return rows_svg(game.name, position.rows())
    lines = printable(spectator_view(game, position)).expandtabs().split("\n")
    texts = [f'<text y="{18 * n}">{escape(line)}</text>' for n, line in enumerate(lines, 1)]
    width, height = 9 * max(map(len, lines)) + 9, 18 * len(lines) + 9
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="monospace" font-size="14" xml:space="preserve" style="background:#fff">'
        f"{''.join(texts)}</svg>"
    )


def match_html(game: Game[Any], moves: Sequence[str], title: str) -> str:
    """Draw a match to step through, by buttons or arrow keys. It opens on the final position."""
    positions, texts = _steps(game, moves)
    name = f"p{secrets.token_hex(4)}"  # Keeps the matches on one page apart.
    first, last = max(0, len(texts) - _MOST_PLIES), len(texts)
    parts = [_STYLE, '<div class="plyground-match">', f"<b>{escape(printable(title))}</b>"]
    if has_board(game):
        parts.append(empty_board_svg(game.name, positions[0].rows()))
    for ply in range(first, last + 1):
        picture = _picture(game, positions[ply], positions[max(0, ply - 1)])
        targets = {"«": first, "‹": max(first, ply - 1), "›": min(last, ply + 1), "»": last}  # noqa: RUF001
        buttons = "".join(
            f'<label for="{name}-{to}">{sign}</label>' for sign, to in targets.items()
        )
        caption = f"Ply {ply} of {last}: {escape(printable(texts[ply - 1]))}" if ply else "Start"
        # Where a viewer removes the style sheet, `hidden` leaves only the final position.
        checked, hidden = (" checked", "") if ply == last else ("", " hidden")
        parts.append(f'<input type="radio" name="{name}" id="{name}-{ply}"{checked}>')
        parts.append(f"<div{hidden}>{picture}{buttons} {caption}</div>")
    return "".join([*parts, "</div>"])


def spectator_view(game: Game[Any], position: Position) -> str:
    """Return the position as text. With hidden information, that is every seat's view."""
    if not game.traits.hidden_information:
        return game.view(position, Mover.FIRST)
    seats = game.traits.all_seats
    return "\n\n".join(f"{s.word.capitalize()}:\n{game.view(position, s)}" for s in seats)


def _steps(game: Game[Any], moves: Sequence[str]) -> tuple[list[Any], list[str]]:
    """Return the positions, and the text of each step between them. Moves at once are one step."""
    positions, texts, at_once = [game.start()], list[str](), list[str]()
    for ply in plies_along(game, moves):
        at_once.append(ply.text)
        if len(at_once) >= len(movers_of(positions[-1])):
            positions.append(ply.position)
            texts.append(", ".join(at_once))
            at_once.clear()
    return positions, texts


def has_board(game: Game[Any]) -> bool:
    return game.name in DRAWN_GAMES and not game.rules_hash


def _picture(game: Game[Any], position: Any, previous: Any) -> str:
    if has_board(game):
        return pieces_svg(game.name, position.rows(), previous.rows())
    return f"<pre>{escape(printable(spectator_view(game, position)))}</pre>"
